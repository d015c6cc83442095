//! The hooks and fixtures of a run. Each has a row, which sums its calls and names its functions.

use super::measuring::{Figures, MeasuredFile};
use super::{Outcome, Suite};
use crate::analysis::{Analysis, Cost, FunctionRow};
use crate::error::{Error, Result};
use crate::memory::{TryGrow, collected};
use crate::model::{FunctionId, LabelSets, TEST_LABEL};
use crate::symbols::path_from;
use foldhash::HashMap;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// On a hook's samples: the number of its row.
pub const HOOK_LABEL: &str = "hook";
/// On a hook's samples: the number of the test that it is charged to.
pub const FOR_LABEL: &str = "for";

/// What one hook cost for one test.
#[derive(Clone, Serialize, Deserialize)]
pub struct Charge {
    pub name: String,
    /// It serves every file, as Mocha's root hooks do.
    pub is_shared: bool,
    /// The test's place in its file.
    pub test: usize,
    pub figures: Figures,
}

/// A set for each test, in order, and then one for each pair of a row and a test.
pub(super) fn label_sets(first: usize, tests: usize, charges: impl Iterator<Item = (usize, usize)>) -> Arc<LabelSets> {
    let mut sets = LabelSets::default();
    (first..first + tests).for_each(|number| _ = sets.add([(TEST_LABEL.into(), number.to_string())].into()));
    for (row, test) in charges {
        sets.add([(HOOK_LABEL.into(), row.to_string()), (FOR_LABEL.into(), (first + test).to_string())].into());
    }
    Arc::new(sets)
}

#[derive(PartialEq, Eq, Hash, Serialize)]
pub struct HookName {
    /// None for a hook that serves every file.
    pub file: Option<String>,
    pub project: Option<String>,
    pub name: String,
}

/// In milliseconds, as a test's `Figures`.
#[derive(Clone, Copy, Default, Serialize)]
pub struct HookFigures {
    pub cpu: f64,
    pub gc: f64,
    pub loading: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps: Option<f64>,
    /// How many tests it is charged to.
    pub tests: usize,
}

/// By the number of the row.
#[derive(Default)]
pub(super) struct Hooks {
    rows: IndexMap<HookName, HookFigures>,
    hottest: Vec<Vec<(FunctionId, Cost)>>,
}

impl Hooks {
    /// Also gives each file the label sets that they have in the whole run.
    pub fn of(files: &mut [MeasuredFile], outcomes: &[Outcome]) -> Result<Self> {
        let told: HashMap<_, _> = outcomes.iter().filter_map(|test| Some((test.measured?, test))).collect();
        let (mut hooks, mut first) = (Self::default(), 0);
        for file in files {
            let count = file.figures.len();
            // A test that skipped itself has no outcome, though hooks ran for it.
            let neighbour = (first..first + count).find_map(|number| told.get(&number));
            let mut charges = Vec::new();
            for Charge { name, is_shared, test, figures } in &file.charges {
                let outcome = told.get(&(first + test)).or(neighbour);
                let entry = hooks.rows.entry(HookName {
                    file: outcome.filter(|_| !is_shared).map(|it| it.file.clone()),
                    project: outcome.and_then(|it| it.project.clone()),
                    name: name.clone(),
                });
                charges.try_push((entry.index(), *test))?;
                let row = entry.or_default();
                let add = |a: f64, b: f64| ((a + b) * 1000.0).round() / 1000.0;
                *row = HookFigures {
                    cpu: add(row.cpu, figures.cpu),
                    gc: add(row.gc, figures.gc),
                    loading: add(row.loading, figures.loading),
                    steps: figures.steps.map(|steps| steps + row.steps.unwrap_or(0.0)),
                    tests: row.tests + 1,
                };
            }
            file.profile.label_sets = label_sets(first, count, charges.into_iter());
            first += count;
        }
        Ok(hooks)
    }

    pub fn blame(&mut self, analysis: &Analysis) -> Result<()> {
        let costs = analysis.costs_by_label(HOOK_LABEL)?;
        let labels = collected((0..self.rows.len()).map(|row| row.to_string()))?;
        let hottest = |label: &String| costs.get(&Some(label.as_str())).map_or_else(Vec::new, |it| it.hottest.clone());
        self.hottest = collected(labels.iter().map(hottest))?;
        Ok(())
    }
}

#[derive(Serialize)]
pub struct HookResult<'a> {
    #[serde(flatten)]
    pub hook: &'a HookName,
    #[serde(flatten)]
    pub figures: HookFigures,
    pub functions: Vec<FunctionRow<'a>>,
}

impl Suite {
    /// By the number of the row.
    pub fn hook_results(&self) -> Result<Vec<HookResult<'_>>> {
        collected(self.hooks.rows.iter().zip(&self.hooks.hottest).map(|((hook, &figures), hottest)| {
            let functions = hottest.iter().map(|&(id, cost)| self.analysis.row_without_alias(id, cost)).collect();
            HookResult { hook, figures, functions }
        }))
    }

    /// The member `hooks` of `results.json` with the comma before it, or nothing if no hook ran.
    pub(super) fn hooks_json(&self) -> Result<String> {
        let mut results = self.hook_results()?;
        // Files end in another order each time.
        results.sort_by_key(|it| (&it.hook.file, &it.hook.project));
        let line = |result: &HookResult| {
            let files: Vec<_> = result.functions.iter().map(|row| Some(path_from(&self.root, row.file?))).collect();
            let rows = result.functions.iter().zip(&files);
            let functions = rows.map(|(row, file)| FunctionRow { file: file.as_deref(), ..*row }).collect();
            serde_json::to_string(&HookResult { functions, ..*result }).map_err(Error::limit)
        };
        let lines = results.iter().map(line).collect::<Result<Vec<_>>>()?;
        Ok(if lines.is_empty() { String::new() } else { format!(",\"hooks\":[\n{}\n]", lines.join(",\n")) })
    }
}
