//! A test run: what each test cost, in which functions, and whether that is over its budget.
//!
//! Beside the tests, a recording becomes a [`MeasuredFile`], which is packed and sent on. The reporter gathers those
//! in a [`Suite`], as one profile with a thread for each test.

mod baseline;
mod clock;
mod frames;
mod measuring;
mod noise;
mod outcome;
mod packing;
mod results;

pub use baseline::Baseline;
pub use clock::thread_cpu_time;
pub use measuring::{Figures, MeasuredFile};
pub use noise::{NOISE_FLOOR, Noise};
pub use outcome::{Outcome, Status};
pub use results::TestResult;

use crate::analysis::{Analysis, Cost};
use crate::error::Result;
use crate::memory::{TryGrow, collected};
use crate::model::{Draft, FunctionId, Functions, Profile, Samples, Sources, Thread, Unit, Weights};
use crate::symbols::{Project, file_of_path, name_app_packages};
use crate::transform::merge;
use noise::Earlier;
use std::path::Path;
use std::sync::Arc;

const FUNCTIONS_PER_TEST: usize = 10;

struct Test {
    outcome: Outcome,
    figures: Figures,
    hottest: Vec<(FunctionId, Cost)>,
    /// None unless both runs measured it alone.
    earlier: Option<Earlier>,
}

pub struct Suite {
    /// Thread `i` is test `i`.
    pub analysis: Analysis,
    pub noise: Noise,
    tests: Vec<Test>,
    root: String,
}

impl Suite {
    pub fn of(files: Vec<MeasuredFile>, outcomes: Vec<Outcome>, mut baseline: Baseline, root: &Path) -> Result<Self> {
        let (tree, _) = Draft::default().build(1)?;
        let mut profiles = vec![Profile::new(Unit::Milliseconds, Functions::new()?, tree, Vec::new())];
        let mut figures = Vec::new();
        for file in files {
            profiles.try_push(file.profile)?;
            figures.try_extend(file.figures.into_iter())?;
        }
        let mut profile = merge(&profiles)?;
        drop(profiles);
        let unmeasured = Thread::new(Samples::new(Vec::new(), Weights::Listed(vec![0.0])));
        profile.threads = collected(outcomes.iter().map(|test| Thread {
            name: Some(test.name.clone()),
            ..test.measured.map_or(&unmeasured, |index| &profile.threads[index]).clone()
        }))?;
        profile.name = Some("Tests".into());
        profile.sources = Arc::new(Sources { root: Some(root.into()), ..Sources::default() });
        name_app_packages(&mut profile.functions, &Project::new(root));
        let analysis = Analysis::new(profile);
        let hottest = analysis.hottest_by_thread(FUNCTIONS_PER_TEST)?;
        let tests = collected(outcomes.into_iter().zip(hottest).map(|(outcome, hottest)| {
            let figures = outcome.measured.map_or_else(Figures::default, |index| figures[index]);
            let earlier = baseline.take(&outcome).filter(|_| outcome.measured.is_some() && !figures.overlapping);
            Test { outcome, figures, hottest, earlier }
        }))?;
        let noise = Noise::of(tests.iter().filter_map(|test| Some((test.earlier?.cpu, test.figures.cpu))))?;
        Ok(Self { analysis, noise, tests, root: file_of_path(root) })
    }

    /// Whether any test could be held against the baseline.
    pub fn is_compared(&self) -> bool {
        self.tests.iter().any(|test| test.earlier.is_some())
    }
}
