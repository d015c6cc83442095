//! The hottest functions' time by line, with the source around those lines.

use super::text::shortened;
use crate::analysis::{Analysis, LineRow, RowSort};
use crate::error::Result;
use crate::model::{Function, FunctionId, Position};
use crate::sources::{function_length, source_lines, source_text};
use foldhash::HashSet;
use serde::Serialize;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

const LISTED_FUNCTIONS: usize = 300;
/// Source is large, and reports get shared.
const FUNCTIONS_WITH_SOURCE: usize = 60;
const HOT_LINES: usize = 40;
const LINES_BEFORE: u32 = 4;
const LINES_AFTER: u32 = 2;
/// In lines. The end of a longer function is not looked for.
const LONGEST_FUNCTION: usize = 2000;
const LONGEST_LINE: usize = 200;

#[derive(Serialize)]
pub struct ListedLine {
    #[serde(flatten)]
    row: LineRow,
    text: Option<String>,
    /// It lies outside the function, so it is a line of a callee that V8 inlined, whose file is not known.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    inlined: bool,
}

/// By function id.
pub fn listings(analysis: &Analysis, with_source: bool) -> Result<BTreeMap<u32, Vec<ListedLine>>> {
    let (functions, costs) = (&analysis.profile.functions, &analysis.timings()?.functions);
    let hottest = analysis.ranked_functions(RowSort::Own, LISTED_FUNCTIONS)?;
    let wanted: HashSet<_> = hottest.iter().copied().collect();
    let lines = analysis.lines_of(|id| wanted.contains(&id))?;
    let mut ranked: Vec<(usize, FunctionId)> =
        hottest.into_iter().filter(|&id| functions[id].file.is_some() && costs[id].own > 0.0).enumerate().collect();
    ranked.sort_by_key(|&(_, id)| functions[id].file);

    let mut listings = BTreeMap::new();
    for in_file in ranked.chunk_by(|a, b| functions[a.1].file == functions[b.1].file) {
        let has_source = |rank: usize| with_source && rank < FUNCTIONS_WITH_SOURCE;
        let file = functions.file_of(in_file[0].1).filter(|_| has_source(in_file[0].0));
        let source = file.and_then(|file| source_text(&analysis.profile.sources, file));
        let texts: Vec<&str> = source.iter().flat_map(|source| source_lines(source)).collect();
        for &(rank, id) in in_file {
            let texts = if has_source(rank) { &texts[..] } else { &[] };
            let rows = lines.get(&id).map_or(&[][..], |rows| rows);
            let listed = listing(rows, own_lines(&functions[id], rows, texts), texts);
            listings.extend((!listed.is_empty()).then_some((id.0, listed)));
        }
    }
    Ok(listings)
}

/// The lines that may be the function's own. Its end is known only from its source.
fn own_lines(function: &Function, rows: &[LineRow], texts: &[&str]) -> RangeInclusive<u32> {
    let Position { line, column } = function.position;
    let last = || {
        // A whole script, and what V8 makes of a class's fields, have no brackets of their own.
        let is_bracketed = line > 0 && (line, column) > (1, 1) && !function.name.starts_with('<');
        let furthest = rows.iter().filter_map(|row| row.line).max().filter(|_| is_bracketed)?;
        let end = texts.len().min(furthest as usize).min(line as usize + LONGEST_FUNCTION);
        let text = texts.get(line as usize - 1..end).filter(|lines| lines.len() > 1)?.join("\n");
        let text = &text[text.char_indices().nth(column.saturating_sub(1) as usize)?.0..];
        let rest = text.split_at(function_length(text)?).1;
        // Where nothing is left, the function may go on beyond the lines that were read.
        (!rest.is_empty()).then(|| (end - rest.matches('\n').count()) as u32)
    };
    line..=last().unwrap_or(u32::MAX)
}

/// `rows` come largest first.
fn listing(rows: &[LineRow], own_lines: RangeInclusive<u32>, texts: &[&str]) -> Vec<ListedLine> {
    let head = *own_lines.start();
    let mut own_of: BTreeMap<u32, f64> = rows.iter().filter_map(|row| Some((row.line?, row.own))).collect();
    let hot = rows
        .iter()
        .filter_map(|row| row.line)
        .filter(|line| own_lines.contains(line))
        .take(HOT_LINES)
        .chain((head > 0).then_some(head));
    let around =
        hot.flat_map(|line| line.saturating_sub(LINES_BEFORE).max(head.min(line))..=line.saturating_add(LINES_AFTER));
    let shown: HashSet<u32> =
        around.filter(|&line| (1..=texts.len()).contains(&(line as usize)) && own_lines.contains(&line)).collect();
    for &line in &shown {
        own_of.entry(line).or_default();
    }
    let listed = own_of.into_iter().map(|(line, own)| ListedLine {
        row: LineRow { line: Some(line), own },
        text: shown.contains(&line).then(|| shortened(texts[line as usize - 1].trim_end(), LONGEST_LINE)),
        inlined: !own_lines.contains(&line),
    });
    let on_no_line = rows.iter().filter(|row| row.line.is_none());
    listed
        .chain(on_no_line.map(|row| ListedLine {
            row: LineRow { line: None, own: row.own },
            text: None,
            inlined: false,
        }))
        .collect()
}
