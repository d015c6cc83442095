//! The words and the column that tell computing from blocked and starved.

use super::findings::{Finding, Place};
use super::page::Cell;
use super::value::{format_value, percent};
use crate::analysis::{Grouping, RowSort, Split, Tabled};
use crate::error::Result;
use crate::model::{FunctionId, Metric, Unit};
use foldhash::HashMap;
use serde_json::json;

/// In percent. A smaller part of a block is not named.
const NOTABLE_PART: f64 = 10.0;

fn time(value: f64) -> String {
    format_value(value, Unit::Milliseconds)
}

/// Empty unless the input tells CPU from the rest.
fn parts(split: Split) -> Vec<(f64, &'static str)> {
    let parts = [(split.cpu, "computing"), (split.blocked, "blocked"), (split.starved, "starved")];
    parts.into_iter().filter_map(|(value, word)| Some((split.blocked.and(value)?, word))).collect()
}

/// The end of a summary's first line.
pub fn split_clause(split: Split) -> String {
    let parts: Vec<_> = parts(split).into_iter().map(|(value, word)| format!("{} {word}", time(value))).collect();
    if parts.is_empty() { String::new() } else { format!("; of busy, {}", parts.join(", ")) }
}

/// What a block was: one word, or its notable parts with the largest first.
pub fn split_words(split: Split) -> String {
    let mut parts = parts(split);
    let whole = parts.iter().map(|part| part.0).sum();
    parts.retain(|part| percent(part.0, whole) >= NOTABLE_PART);
    parts.sort_by(|a, b| b.0.total_cmp(&a.0));
    let shares = parts.iter().map(|(value, word)| format!("{:.0}% {word}", percent(*value, whole)));
    if let [(_, word)] = parts[..] { word.into() } else { shares.collect::<Vec<_>>().join(", ") }
}

pub fn split_cell(split: Split) -> Cell {
    Cell::Figure(split_words(split))
}

pub fn starved_finding(tabled: Tabled) -> Option<Finding> {
    let finding =
        Finding::new(Place::Totals, "Waiting for a core took", time(tabled.left_out?), ": no code is to blame");
    Some(finding.shown_by(json!({ "metric": Metric::CPU })))
}

pub fn left_out_note(tabled: Tabled) -> Option<String> {
    tabled.left_out.map(|starved| format!("Self and total leave out {} of waiting for a core.", time(starved)))
}

/// The heading of the column of CPU time, if there is one. It has the figure that the table is sorted by.
pub fn cpu_heading(tabled: Tabled, sort: RowSort) -> Option<&'static str> {
    tabled.cpu.map(|_| if sort == RowSort::Total { "total CPU" } else { "self CPU" })
}

fn sorted_by(sort: RowSort, own: f64, total: f64) -> f64 {
    if sort == RowSort::Total { total } else { own }
}

pub fn function_cpu(tabled: Tabled, id: FunctionId, sort: RowSort) -> Result<Option<Cell>> {
    let row = tabled.cpu.map(|cpu| cpu.function_row(id)).transpose()?;
    Ok(row.map(|row| Cell::Figure(time(sorted_by(sort, row.own, row.total)))))
}

/// Gives the cell of a group by its name.
pub fn group_cpu(tabled: Tabled, grouping: Grouping, sort: RowSort) -> Result<impl Fn(&str) -> Option<Cell>> {
    let rows = tabled.cpu.map(|cpu| cpu.group_rows(grouping, sort, usize::MAX)).transpose()?;
    let times: Option<HashMap<_, _>> =
        rows.map(|rows| rows.iter().map(|row| (row.name, sorted_by(sort, row.own, row.total))).collect());
    Ok(move |name: &str| Some(Cell::Figure(time(times.as_ref()?.get(name).copied().unwrap_or(0.0)))))
}
