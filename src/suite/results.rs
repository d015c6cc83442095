//! Each test with its verdict, and `results.json`. Users keep those files: docs/test-reporters.md has the format.

use super::costs::Costs;
use super::outcome::{Status, VERSION};
use super::{Figures, Origin, Suite, Test};
use crate::analysis::FunctionRow;
use crate::error::{Error, Result};
use crate::memory::collected;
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

    /// A test to a line, so that two files diff well.
    pub fn results_json(&self, results: &[TestResult], origin: &Origin) -> Result<String> {
        #[derive(Serialize)]
        struct Stored<'a> {
            #[serde(flatten)]
            test: &'a TestResult<'a>,
            functions: Vec<FunctionRow<'a>>,
            costs: &'a [(usize, f64)],
        }
        let Costs { functions, of_test } = self.costs();
        let line = |(test, Test { outcome, .. }): (&TestResult, &Test)| {
            let costs = outcome.measured.and_then(|number| of_test.get(&number)).map_or(&[][..], Vec::as_slice);
            let files: Vec<_> = test.functions.iter().map(|row| Some(path_from(&self.root, row.file?))).collect();
            let rows =
                test.functions.iter().zip(&files).map(|(row, file)| FunctionRow { file: file.as_deref(), ..*row });
            json(&Stored { test, functions: rows.collect(), costs })
        };
        let tests = results.iter().zip(&self.tests).map(line).collect::<Result<Vec<_>>>()?.join(",\n");
        let functions = functions.iter().map(json).collect::<Result<Vec<_>>>()?.join(",\n");
        let (origin, hooks) = (json(origin)?, self.hooks_json()?);
        let origin = &origin[1..origin.len() - 1];
        Ok(format!(
            "{{\"version\":{VERSION},{origin},\"tests\":[\n{tests}\n]{hooks},\"functions\":[\n{functions}\n]}}\n"
        ))
    }
}

fn json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(Error::limit)
}
