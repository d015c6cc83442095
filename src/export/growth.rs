//! What grew in a suite since its baseline, as rows for the report's page.

use super::text::grown_functions;
use crate::model::{FunctionId, Functions};
use crate::suite::{FunctionChange, Growth};
use serde_json::{Value, json};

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
