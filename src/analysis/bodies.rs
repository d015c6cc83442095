//! The source of functions, as far as it takes to tell whose a line is.

use crate::load::called_names;
use crate::model::{FunctionId, Position, Profile};
use crate::sources::{function_length, source_lines, source_text};
use std::collections::{BTreeMap, BTreeSet};

const LONGEST_FUNCTION: usize = 500;
const MOST_NAMES: usize = 100;

pub struct Body {
    pub position: Position,
    pub text: String,
}

impl Body {
    pub fn of(profile: &Profile, id: FunctionId) -> Option<Self> {
        Self::of_each(profile, [id]).remove(&id)
    }

    /// Reads each file once.
    pub fn of_each(profile: &Profile, ids: impl IntoIterator<Item = FunctionId>) -> BTreeMap<FunctionId, Self> {
        let by_file: BTreeSet<_> =
            ids.into_iter().filter_map(|id| Some((profile.functions.file_of(id)?, id))).collect();
        let mut bodies = BTreeMap::new();
        for in_file in Vec::from_iter(by_file).chunk_by(|a, b| a.0 == b.0) {
            let Some(text) = source_text(&profile.sources, in_file[0].0) else { continue };
            let lines: Vec<_> = source_lines(&text).collect();
            let body = |&(_, id): &(&str, FunctionId)| Some((id, Self::at(&lines, profile.functions[id].position)?));
            bodies.extend(in_file.iter().filter_map(body));
        }
        bodies
    }

    /// Whether a function that starts here can have the line, which spares reading those that cannot.
    pub fn may_have(start: Position, line: u32) -> bool {
        line.checked_sub(start.line).is_some_and(|below| (below as usize) < LONGEST_FUNCTION)
    }

    fn at(lines: &[&str], position: Position) -> Option<Self> {
        let lines = lines.get(position.line.checked_sub(1)? as usize..)?;
        let text = lines[..lines.len().min(LONGEST_FUNCTION)].join("\n");
        let text = &text[text.char_indices().nth(position.column.saturating_sub(1) as usize)?.0..];
        Some(Self { position, text: text[..function_length(text)?].into() })
    }

    pub fn has_line(&self, line: u32) -> bool {
        (self.position.line..self.position.line + self.text.lines().count() as u32).contains(&line)
    }

    /// The function of the same file that has this line, among those that this one calls, directly or not.
    pub fn callee_with_line(self, file: &str, line: u32) -> Option<(String, Position)> {
        let lines: Vec<_> = source_lines(file).collect();
        let (mut next, mut tried) = (vec![self], BTreeSet::new());
        while let Some(caller) = next.pop() {
            for name in called_names(&caller.text, "") {
                if tried.len() >= MOST_NAMES || !tried.insert(name.to_string()) {
                    continue;
                }
                for body in definitions(&lines, name) {
                    if body.has_line(line) {
                        return Some((name.into(), body.position));
                    }
                    next.push(body);
                }
            }
        }
        None
    }
}

/// V8 places a function at its parameters.
fn definitions(lines: &[&str], name: &str) -> Vec<Body> {
    let define = |at: usize, line: &str| {
        let (before, after) = line.split_once(name)?;
        let (between, _) = after.split_once('(')?;
        let is_whole = !before.ends_with(|it: char| it.is_alphanumeric() || it == '_');
        let is_plain = between.split([' ', '=', ':']).all(|word| matches!(word, "" | "function" | "async"));
        let column = [before, name, between].concat().chars().count() as u32 + 1;
        (is_whole && is_plain).then(|| Body::at(lines, Position { line: at as u32 + 1, column }))?
    };
    lines.iter().enumerate().filter_map(|(at, line)| define(at, line)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_traced_through_the_functions_that_are_called() {
        let file = "function pairs(a) {\n  for (;;);\n}\nconst count = (a) => pairs(a);\nconst top = (a) => count(a);\nfunction other() {}";
        let top = || Body::at(&file.lines().collect::<Vec<_>>(), Position { line: 5, column: 13 }).unwrap();
        assert_eq!(top().callee_with_line(file, 2), Some(("pairs".into(), Position { line: 1, column: 15 })));
        assert_eq!(top().callee_with_line(file, 6), None);
    }
}
