//! A run as its `results.json` tells it. Both sides of a comparison have this shape.

use super::costs::Place;
use super::outcome::{Status, VERSION};
use super::results::TestResult;
use super::varying::Draws;
use crate::error::{Error, Result};
use crate::gzip;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::collections::{BTreeMap, VecDeque};

const MOST_INFLATED_BYTES: u64 = 1 << 30;

/// Where a run was made. Files of earlier releases do not say.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Origin {
    pub commit: Option<String>,
    pub node: Option<String>,
    pub processor: Option<String>,
    /// Milliseconds between samples.
    pub interval: Option<f64>,
}

#[derive(Deserialize)]
struct Stamp {
    version: u32,
}

#[derive(Deserialize)]
struct Stored {
    commit: Option<String>,
    node: Option<String>,
    processor: Option<String>,
    interval: Option<f64>,
    #[serde(default)]
    functions: Vec<Place>,
    #[serde(default)]
    files: BTreeMap<String, u32>,
    tests: Vec<RunTest>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RunTest {
    pub file: String,
    pub project: Option<String>,
    pub name: String,
    status: Status,
    wall: Option<f64>,
    pub cpu: f64,
    #[serde(default)]
    pub gc: f64,
    #[serde(default)]
    hooks: f64,
    hook_cpu: Option<f64>,
    #[serde(default)]
    pub between: f64,
    #[serde(default)]
    overlapping: bool,
    pub steps: Option<f64>,
    hook_steps: Option<f64>,
    #[serde(default)]
    pub varies: bool,
    pub draws: Option<Draws>,
    /// What each of the run's functions took in the body and the hooks.
    #[serde(default)]
    pub costs: Vec<(usize, f64)>,
    /// All that earlier releases stored of functions.
    #[serde(default)]
    functions: Vec<Hottest>,
}

#[derive(Deserialize)]
struct Hottest {
    name: String,
    file: Option<String>,
    line: Option<u32>,
    column: Option<u32>,
    #[serde(rename = "self")]
    own: f64,
}

impl RunTest {
    pub(super) fn of(test: &TestResult, costs: Vec<(usize, f64)>) -> Self {
        let figures = test.figures;
        Self {
            file: test.file.into(),
            project: test.project.map(Into::into),
            name: test.name.into(),
            status: test.status,
            wall: Some(figures.wall),
            cpu: figures.cpu,
            gc: figures.gc,
            hooks: figures.hooks,
            hook_cpu: Some(figures.hook_cpu),
            between: figures.between,
            overlapping: figures.overlapping,
            steps: figures.steps,
            hook_steps: figures.hook_steps,
            varies: figures.varies,
            draws: figures.draws,
            costs,
            functions: Vec::new(),
        }
    }

    /// In steps where those were counted, or else in milliseconds.
    pub fn body(&self) -> f64 {
        self.steps.unwrap_or(self.cpu)
    }

    /// Earlier releases did not tell a hook's loading and collecting apart.
    fn in_hooks(&self) -> f64 {
        self.hook_steps.or(self.hook_cpu).unwrap_or(self.hooks)
    }

    /// A test that was not measured has neither wall time nor steps.
    fn is_measured_alone(&self) -> bool {
        !self.overlapping && (self.steps.is_some() || self.wall != Some(0.0))
    }

    fn key(&self) -> (Option<&str>, &str, &str) {
        (self.project.as_deref(), &self.file, &self.name)
    }
}

/// A test that both runs measured. `index` is its place in the later run.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub index: usize,
    pub base: &'a RunTest,
    pub head: &'a RunTest,
    /// Not beside a test that came or went, with which a `beforeAll` or an `afterAll` may have moved.
    has_hooks: bool,
}

impl Pair<'_> {
    /// In the earlier run and the later, hooks included.
    pub fn costs(&self) -> [f64; 2] {
        [self.base, self.head].map(|test| test.body() + if self.has_hooks { test.in_hooks() } else { 0.0 })
    }
}

/// Of the earlier run and the later, hooks included.
pub fn totals(pairs: &[Pair]) -> [f64; 2] {
    pairs.iter().map(Pair::costs).fold([0.0; 2], |sum, it| [sum[0] + it[0], sum[1] + it[1]])
}

#[derive(Default)]
pub struct Run {
    pub origin: Origin,
    pub tests: Vec<RunTest>,
    pub functions: Vec<Place>,
    /// Under steps, the checksum of each file that has counted functions.
    pub files: BTreeMap<String, u32>,
}

impl Run {
    /// Adds a `results.json`, which may be one shard's.
    pub fn add(&mut self, bytes: &[u8]) -> Result<()> {
        let fits =
            |size| if size > MOST_INFLATED_BYTES { Err(Error::limit("it inflates to over 1 GB")) } else { Ok(()) };
        let bytes = if bytes.starts_with(gzip::MAGIC) { Cow::Owned(gzip::inflate(bytes, fits)?) } else { bytes.into() };
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let unreadable = |error| Error::malformed(format_args!("it is not a results.json: {error}"));
        let Stamp { version } = serde_json::from_str(&text).map_err(unreadable)?;
        if version != VERSION {
            return Err(Error::unknown_format(format_args!(
                "its version is {version}, and this release reads {VERSION}"
            )));
        }
        let Stored { commit, node, processor, interval, functions, files, tests } =
            serde_json::from_str(&text).map_err(unreadable)?;
        if tests.iter().flat_map(|test| &test.costs).any(|cost| cost.0 >= functions.len()) {
            return Err(Error::malformed("a test's costs name a function that the file does not list"));
        }
        self.origin = Origin { commit, node, processor, interval };
        self.files.extend(files);
        let first = self.functions.len();
        self.functions.extend(functions);
        for mut test in tests {
            test.file = test.file.replace('\\', "/");
            test.costs.iter_mut().for_each(|cost| cost.0 += first);
            let hottest = std::mem::take(&mut test.functions);
            if test.costs.is_empty() {
                for Hottest { name, file, line, column, own } in hottest {
                    test.costs.push((self.functions.len(), own));
                    self.functions.push(Place { name, file, line, column, caller: None });
                }
            }
            self.tests.push(test);
        }
        Ok(())
    }

    pub fn has_steps(&self) -> bool {
        self.tests.iter().any(|test| test.steps.is_some())
    }

    pub fn count_run(&self) -> usize {
        self.tests.iter().filter(|test| test.status != Status::Skipped).count()
    }

    /// By project, file and name; namesakes in their order.
    pub fn pairs_with<'a>(&'a self, base: &'a Run) -> Vec<Pair<'a>> {
        let mut earlier: HashMap<_, VecDeque<_>> = HashMap::default();
        base.tests.iter().enumerate().for_each(|(at, test)| earlier.entry(test.key()).or_default().push_back(at));
        let partner = |(index, head): (usize, &'a RunTest)| {
            let at = earlier.get_mut(&head.key())?.pop_front()?;
            let base = &base.tests[at];
            let have_run = base.status == Status::Passed && head.status != Status::Skipped;
            let are_alike = base.steps.is_some() == head.steps.is_some();
            (have_run && are_alike && base.is_measured_alone() && head.is_measured_alone()).then_some((at, index))
        };
        let places: Vec<_> = self.tests.iter().enumerate().filter_map(partner).collect();
        let before = base.surroundings(places.iter().map(|it| it.0));
        let now = self.surroundings(places.iter().map(|it| it.1));
        let pair = |(at, index): (usize, usize)| {
            let has_hooks = before[at] == now[index] && !now[index].is_beside_unpaired;
            Pair { index, base: &base.tests[at], head: &self.tests[index], has_hooks }
        };
        places.into_iter().map(pair).collect()
    }

    fn surroundings(&self, paired: impl Iterator<Item = usize>) -> Vec<Surroundings> {
        let mut is_paired = vec![false; self.tests.len()];
        paired.for_each(|at| is_paired[at] = true);
        let run: Vec<_> = (0..self.tests.len()).filter(|&at| self.tests[at].status != Status::Skipped).collect();
        let mut all = vec![Surroundings::default(); self.tests.len()];
        for next in run.windows(2).filter(|it| self.tests[it[0]].file == self.tests[it[1]].file) {
            all[next[0]].is_beside_unpaired |= !is_paired[next[1]];
            all[next[1]].is_beside_unpaired |= !is_paired[next[0]];
        }
        run.first().into_iter().chain(run.last()).for_each(|&at| all[at].is_at_an_end = true);
        all
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Surroundings {
    is_beside_unpaired: bool,
    /// The hooks of the whole run count for its first test and its last.
    is_at_an_end: bool,
}
