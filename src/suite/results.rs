//! Each test with its verdict, and `results.json`. Users keep those files: docs/test-reporters.md has the format.

use super::outcome::{Status, VERSION};
use super::{Figures, Suite, Test};
use crate::analysis::FunctionRow;
use crate::error::{Error, Result};
use crate::memory::collected;
use crate::symbols::path_from;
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
    /// The `maxGrowth` that it has reached.
    #[serde(skip)]
    pub reached_growth: Option<f64>,
}

impl Suite {
    pub fn results(&self) -> Result<Vec<TestResult<'_>>> {
        collected(self.tests.iter().map(|Test { outcome: test, figures, hottest, earlier }| {
            let is_judged = !figures.overlapping && test.status != Status::Skipped;
            let grew_from = earlier.filter(|&it| is_judged && self.noise.is_exceeded(it, figures.cpu)).map(|it| it.cpu);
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
                grew_from,
                reached_growth: test
                    .max_growth
                    .filter(|most| grew_from.is_some_and(|before| figures.cpu >= before * most)),
            }
        }))
    }

    /// A test to a line, so that two files diff well.
    pub fn results_json(&self, results: &[TestResult]) -> Result<String> {
        #[derive(Serialize)]
        struct Stored<'a> {
            #[serde(flatten)]
            test: &'a TestResult<'a>,
            functions: Vec<FunctionRow<'a>>,
        }
        let line = |test: &TestResult| {
            let files: Vec<_> = test.functions.iter().map(|row| Some(path_from(&self.root, row.file?))).collect();
            let rows =
                test.functions.iter().zip(&files).map(|(row, file)| FunctionRow { file: file.as_deref(), ..*row });
            serde_json::to_string(&Stored { test, functions: rows.collect() }).map_err(Error::limit)
        };
        let lines = results.iter().map(line).collect::<Result<Vec<_>>>()?;
        Ok(format!("{{\"version\":{VERSION},\"tests\":[\n{}\n]{}}}\n", lines.join(",\n"), self.hooks_json()?))
    }
}
