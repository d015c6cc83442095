//! Finds the functions that a person means by a name or a place.

use super::{Analysis, RowSort};
use crate::error::{Error, Result};
use crate::model::FunctionId;

impl Analysis {
    /// By whole name, else by `file:line` or `file:line:column`, else by part of a name. Hottest first, and never none.
    pub fn search(&self, text: &str) -> Result<Vec<FunctionId>> {
        let functions = &self.profile.functions;
        let lower_case = text.to_lowercase();
        let is_at = |id: FunctionId| {
            let (file, position) = (functions.file_of(id).unwrap_or_default(), functions[id].position);
            [format!("/{file}:{}", position.line), format!("/{file}:{}:{}", position.line, position.column)].iter().any(
                |place| place.strip_suffix(text.trim_start_matches('/')).is_some_and(|before| before.ends_with('/')),
            )
        };
        let ranked = self.ranked_functions(RowSort::Own, usize::MAX)?;
        let tests: [&dyn Fn(FunctionId) -> bool; 3] =
            [&|id| &*functions[id].name == text, &is_at, &|id| functions[id].name.to_lowercase().contains(&lower_case)];
        let mut found = tests.iter().map(|test| ranked.iter().copied().filter(|&id| test(id)).collect::<Vec<_>>());
        found
            .find(|ids| !ids.is_empty())
            .ok_or_else(|| Error::invalid_argument(format_args!("no sampled function matches {text:?}")))
    }
}
