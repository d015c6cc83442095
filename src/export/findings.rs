//! What the report's page names of a comparison or a suite, beside the findings that it shares with the text.

use super::text::grown_functions;
use crate::analysis::{Comparison, Verdict};
use crate::model::{FunctionId, Functions};
use crate::suite::{FunctionChange, Growth};
use serde_json::{Value, json};

const MOST_CHANGES: usize = 3;

/// The indexes of the largest changes that are beyond the noise. Those that explain the verdict come first.
pub fn largest_changes(Comparison { functions: changes, verdict, .. }: &Comparison) -> Vec<usize> {
    let is_clear = |&index: &usize| matches!(changes[index].verdict, Verdict::Regression | Verdict::Improvement);
    let mut largest: Vec<_> = (0..changes.len()).filter(is_clear).collect();
    largest.sort_by(|&a, &b| changes[b].delta.abs().total_cmp(&changes[a].delta.abs()));
    largest.sort_by_key(|&index| changes[index].verdict != *verdict);
    largest.truncate(MOST_CHANGES);
    largest
}

/// The functions that grew since the baseline, each with its id if the profile has it.
pub fn growth_rows(growth: &Growth, functions: &Functions) -> Value {
    let row = |change: &FunctionChange| {
        let place = &change.place;
        let id = (0..functions.count() as u32).map(FunctionId).find(|&id| {
            let (function, file) = (&functions[id], functions.file_of(id).unwrap_or_default());
            *function.name == place.name
                && (function.position.known_line(), function.position.known_column()) == (place.line, place.column)
                && file.ends_with(place.file.as_deref().unwrap_or_default().trim_start_matches("../"))
        });
        let mut row = json!(change);
        row["fn"] = id.map_or(-1, |id| i64::from(id.0)).into();
        row
    };
    grown_functions(growth).iter().map(row).collect()
}
