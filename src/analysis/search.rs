//! Finds the functions that a person means by a name, a place, a file or a package.

use super::{Analysis, RowSort};
use crate::error::{Error, Result};
use crate::memory::filled;
use crate::model::FunctionId;
use crate::symbols::{file_of_url, place};

impl Analysis {
    /// The first of these readings that matches anything counts: a whole name, `file:line` or `file:line:column`, a
    /// line that was sampled, a file, a package, a whole alias, a part of a name, a part of an alias. The largest total
    /// comes first, and there is one.
    pub fn search(&self, text: &str) -> Result<Vec<FunctionId>> {
        let functions = &self.profile.functions;
        let (lower_case, path) = (text.to_lowercase(), file_of_url(text).replace('\\', "/"));
        let path = path.trim_start_matches("./");
        let is_at = |id: FunctionId| {
            let (file, position) = (functions.file_of(id).unwrap_or_default(), functions[id].position);
            [None, Some(position.column)].iter().any(|&at| ends_with_path(&place(file, Some(position.line), at), path))
        };
        let is_in = |id: FunctionId, path: &str| functions.file_of(id).is_some_and(|file| ends_with_path(file, path));
        let on_line = path.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse::<u32>().ok()?)));
        let mut lines = on_line.map(|(file, _)| self.lines_of(|id| is_in(id, file))).transpose()?.unwrap_or_default();
        lines.retain(|_, rows| rows.iter().any(|row| row.line == on_line.map(|(_, line)| line)));

        let ranked = self.ranked_functions(RowSort::Total, usize::MAX)?;
        let readings: [&dyn Fn(FunctionId) -> bool; 8] = [
            &|id| &*functions[id].name == text,
            &is_at,
            &|id| lines.contains_key(&id),
            &|id| is_in(id, path),
            &|id| functions.package_of(id) == text,
            // Every alias has a space, so the search for part of a plain name reads no source.
            &|id| text.contains(' ') && self.alias(id) == Some(text),
            &|id| functions[id].name.to_lowercase().contains(&lower_case),
            &|id| self.alias(id).is_some_and(|alias| alias.to_lowercase().contains(&lower_case)),
        ];
        let mut found = readings.iter().map(|test| ranked.iter().copied().filter(|&id| test(id)).collect::<Vec<_>>());
        let none = || Error::invalid_argument(format_args!("no sampled function matches {text:?}"));
        let mut found = found.find(|ids| !ids.is_empty()).ok_or_else(none)?;
        // Of functions with the same total the outermost comes first, since the others are among its callees.
        let (tree, costs) = (&self.profile.tree, &self.timings()?.functions);
        let mut depth = filled(functions.count(), u32::MAX)?;
        tree.nodes().for_each(|node| depth[tree.function[node]] = depth[tree.function[node]].min(tree.depth[node]));
        found.sort_by(|&a, &b| costs[b].total.total_cmp(&costs[a].total).then(depth[a].cmp(&depth[b])));
        Ok(found)
    }
}

/// Whether the last parts of `whole` are `ending`.
fn ends_with_path(whole: &str, ending: &str) -> bool {
    whole.strip_suffix(ending.trim_start_matches('/')).is_some_and(|before| before.is_empty() || before.ends_with('/'))
}
