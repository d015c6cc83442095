//! Each test with its verdict, and `results.json`. Users keep those files: docs/test-reporters.md has the format.

use super::costs::Costs;
use super::outcome::{Status, VERSION};
use super::run::RunTest;
use super::varying::checksum;
use super::{Figures, Origin, Run, Suite, Test};
use crate::analysis::FunctionRow;
use crate::error::{Error, Result};
use crate::memory::collected;
use crate::sources::source_text;
use crate::symbols::path_from;
use foldhash::HashMap;
use serde::Serialize;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TestResult<'a> {
    pub file: &'a str,
    pub project: Option<&'a str>,
    pub name: &'a str,
    pub status: Status,
    #[serde(flatten)]
    pub figures: Figures,
    pub budget: Option<f64>,
    /// It is over either of its budgets.
    pub over_budget: bool,
    #[serde(skip)]
    pub is_over_time: bool,
    /// The `allocationBudget`, if it is over that.
    #[serde(skip)]
    pub passed_allocation_budget: Option<f64>,
    #[serde(skip)]
    pub functions: Vec<FunctionRow<'a>>,
    /// Its CPU time in the baseline, if it has grown beyond the noise since.
    #[serde(skip)]
    pub grew_from: Option<f64>,
}

impl Suite {
    pub fn results(&self) -> Result<Vec<TestResult<'_>>> {
        let grown: HashMap<_, _> = self.growth.iter().flat_map(|it| &it.tests).map(|it| (it.index, it.base)).collect();
        collected(self.tests.iter().enumerate().map(|(index, Test { outcome: test, figures, hottest })| {
            let is_judged = !figures.overlapping && test.status != Status::Skipped;
            let is_over_time = is_judged && test.budget.is_some_and(|budget| figures.cpu > budget);
            let passed_allocation_budget =
                test.allocation_budget.filter(|&most| is_judged && figures.allocated > Some(most));
            TestResult {
                file: &test.file,
                project: test.project.as_deref(),
                name: &test.name,
                status: test.status,
                figures: *figures,
                budget: test.budget,
                over_budget: is_over_time || passed_allocation_budget.is_some(),
                is_over_time,
                passed_allocation_budget,
                functions: hottest.iter().map(|&(id, cost)| self.analysis.row_without_alias(id, cost)).collect(),
                grew_from: grown.get(&index).copied(),
            }
        }))
    }

    /// What a later run reads from `results.json`.
    pub fn as_run(&self, results: &[TestResult], origin: Origin) -> Result<Run> {
        let Costs { functions, mut of_test } = self.costs()?;
        let tests = collected(results.iter().zip(&self.tests).map(|(test, Test { outcome, .. })| {
            RunTest::of(test, outcome.measured.and_then(|number| of_test.remove(&number)).unwrap_or_default())
        }))?;
        let profile = &self.analysis.profile;
        let files = profile.functions.files().filter(|_| profile.metric.is_steps());
        let summed = |file| Some((path_from(&self.root, file), checksum(&source_text(&profile.sources, file)?)));
        Ok(Run { origin, tests, functions, files: files.filter_map(summed).collect() })
    }

    /// A test to a line, so that two files diff well.
    pub fn results_json(&self, results: &[TestResult], run: &Run) -> Result<String> {
        #[derive(Serialize)]
        struct Stored<'a> {
            #[serde(flatten)]
            test: &'a TestResult<'a>,
            functions: Vec<FunctionRow<'a>>,
            costs: &'a [(usize, f64)],
        }
        let line = |(test, RunTest { costs, .. }): (&TestResult, &RunTest)| {
            let files: Vec<_> = test.functions.iter().map(|row| Some(path_from(&self.root, row.file?))).collect();
            let rows =
                test.functions.iter().zip(&files).map(|(row, file)| FunctionRow { file: file.as_deref(), ..*row });
            json(&Stored { test, functions: rows.collect(), costs })
        };
        let tests = results.iter().zip(&run.tests).map(line).collect::<Result<Vec<_>>>()?.join(",\n");
        let functions = run.functions.iter().map(json).collect::<Result<Vec<_>>>()?.join(",\n");
        let files = serde_json::to_string_pretty(&run.files).map_err(Error::limit)?;
        let files = if run.files.is_empty() { String::new() } else { format!(",\"files\":{files}") };
        let (origin, hooks) = (json(&run.origin)?, self.hooks_json()?);
        let origin = &origin[1..origin.len() - 1];
        Ok(format!(
            "{{\"version\":{VERSION},{origin},\"tests\":[\n{tests}\n]{hooks},\"functions\":[\n{functions}\n]{files}}}\n"
        ))
    }
}

fn json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(Error::limit)
}
