//! What the report's page names as findings. The page only adds up the times, since they follow the reader's range.

use crate::analysis::{Comparison, Verdict};
use crate::model::{Category, Functions};
use crate::suite::TestResult;
use serde_json::{Value, json};

/// The share of busy time from which garbage collection is worth a finding.
const NOTABLE_GC: f64 = 0.1;
const MOST_CHANGES: usize = 3;

/// The candidates and thresholds for the findings of any profile.
pub fn criteria(functions: &Functions) -> Value {
    // A name in parentheses, such as `(app)`, stands for code that is in no package.
    let packages = functions.packages().enumerate().filter(|(_, name)| !name.starts_with('('));
    // V8's own frames are named only if nothing else has time, since nobody can open them.
    let last_resort = [Category::Gc, Category::Program].map(|category| category as usize);
    let preferred: Vec<_> =
        (0..Category::NAMES.len()).filter(|it| !last_resort.contains(it) && *it != Category::Idle as usize).collect();
    json!({
        "hottestAmong": [preferred, last_resort],
        "packages": packages.map(|(index, _)| index).collect::<Value>(),
        "notableGc": NOTABLE_GC,
    })
}

/// The indexes of the largest changes that are beyond the noise. Those that explain the verdict come first.
pub fn largest_changes(Comparison { functions: changes, verdict, .. }: &Comparison) -> Vec<usize> {
    let is_clear = |&index: &usize| matches!(changes[index].verdict, Verdict::Regression | Verdict::Improvement);
    let mut largest: Vec<_> = (0..changes.len()).filter(is_clear).collect();
    largest.sort_by(|&a, &b| changes[b].delta.abs().total_cmp(&changes[a].delta.abs()));
    largest.sort_by_key(|&index| changes[index].verdict != *verdict);
    largest.truncate(MOST_CHANGES);
    largest
}

/// The indexes of the tests that are over their budgets, with the most CPU time first.
pub fn over_budget(tests: &[TestResult]) -> Vec<usize> {
    let mut over: Vec<_> = (0..tests.len()).filter(|&index| tests[index].over_budget).collect();
    over.sort_by(|&a, &b| tests[b].figures.cpu.total_cmp(&tests[a].figures.cpu));
    over
}
