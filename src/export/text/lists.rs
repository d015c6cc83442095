//! One table alone: functions, files, packages or categories, by self or by total.

use super::clocks::{cpu_heading, function_cpu, group_cpu, left_out_note};
use super::details::{open_file_command, resumed_note};
use super::names::function_label;
use super::page::{Cell, Page, TextOptions};
use super::shell::shell_word;
use super::value::{format_value, percent};
use crate::analysis::{Analysis, Grouping, RowSort, Tabled};
use crate::error::Result;
use crate::model::Category;
use crate::symbols::{base_name, place};
use serde::Deserialize;

const ROWS: usize = 20;
/// Of the busy time. A row with a larger total is the program itself, and one below it is the better start.
const DRIVER: f64 = 0.8;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum List {
    Functions,
    #[serde(untagged)]
    Groups(Grouping),
}

struct Row {
    own: f64,
    total: f64,
    cpu: Option<Cell>,
    names: Vec<Cell>,
    /// The command that opens it, if it is code of the app or of a dependency.
    command: Option<String>,
}

pub fn list_text(analysis: &Analysis, list: List, options: &TextOptions) -> Result<String> {
    let tabled = analysis.tabled()?;
    let analysis = tabled.ranked;
    let (mut page, top) = (Page::new(options), options.top.unwrap_or(ROWS));
    let (title, names, mut rows) = match list {
        List::Functions => ("Functions", &["function", "where"][..], function_rows(tabled, &page, top)?),
        List::Groups(grouping @ Grouping::Files) => ("Files", &["file"][..], group_rows(tabled, &page, grouping, top)?),
        List::Groups(grouping @ Grouping::Packages) => {
            ("Packages", &["package"][..], group_rows(tabled, &page, grouping, top)?)
        }
        List::Groups(grouping) => ("Categories", &["category"][..], group_rows(tabled, &page, grouping, top)?),
    };
    rows.truncate(top);
    let (unit, busy) = (analysis.profile.unit(), analysis.profile.value(analysis.timings()?.busy()));
    let by_total = options.sort == RowSort::Total;
    let next = rows.iter().filter(|row| !by_total || row.total < DRIVER * busy).find_map(|row| row.command.clone());
    let cells = rows.into_iter().map(|row| {
        let (first, second) = if by_total { (row.total, row.own) } else { (row.own, row.total) };
        let figures = [format_value(first, unit), format!("{:.1}%", percent(first, busy)), format_value(second, unit)];
        figures.map(Cell::Figure).into_iter().chain(row.cpu).chain(row.names).collect()
    });
    let figures = if by_total { ["total", "%", "self"] } else { ["self", "%", "total"] };
    page.add_table(
        0,
        1.0,
        title,
        &[&figures, cpu_heading(tabled, options.sort).as_slice(), names].concat(),
        &cells.collect::<Vec<_>>(),
    );
    let note = if by_total { resumed_note(analysis, None)? } else { None };
    let next = next.map(|command| format!("Drill down: {}", page.name(&command)));
    page.add(1, 1.0, "", left_out_note(tabled).into_iter().chain(note).chain(next), "");
    Ok(page.finish())
}

/// As in the summary, the shares are of the busy time, so idle rows are left out.
fn function_rows(tabled: Tabled, page: &Page, top: usize) -> Result<Vec<Row>> {
    let analysis = tabled.ranked;
    let functions = &analysis.profile.functions;
    let ranked = analysis.ranked_functions(page.options.sort, usize::MAX)?.into_iter();
    let rows = ranked.filter(|&id| functions[id].category != Category::Idle).take(top).map(|id| {
        let row = analysis.function_row(id)?;
        let file = row.file.filter(|_| matches!(row.category, Category::App | Category::Dependency));
        let search = file.map(|file| shell_word(&place(base_name(file), row.line, row.column)));
        let location = page.location(row.name, row.file, row.line, row.column);
        Ok(Row {
            own: row.own,
            total: row.total,
            cpu: function_cpu(tabled, id, page.options.sort)?,
            names: vec![Cell::Name(function_label(functions, id, row.alias)), Cell::Detail(location)],
            command: search.map(|search| format!("{} --function {search}", page.options.command)),
        })
    });
    rows.collect()
}

fn group_rows(tabled: Tabled, page: &Page, grouping: Grouping, top: usize) -> Result<Vec<Row>> {
    let cpu = group_cpu(tabled, grouping, page.options.sort)?;
    let rows = tabled.ranked.group_rows(grouping, page.options.sort, top.saturating_add(1))?.into_iter();
    let idle = if matches!(grouping, Grouping::Categories) { Category::Idle.name() } else { Category::Idle.package() };
    let rows = rows.filter(|row| row.name != idle).map(|row| {
        let (is_code, command) = (!row.name.starts_with('(') && !row.name.starts_with("node:"), &page.options.command);
        let (name, command) = match grouping {
            Grouping::Files => (page.location("", Some(row.name), None, None), Some(open_file_command(page, row.name))),
            Grouping::Packages => (row.name.into(), Some(format!("{command} --function {}", shell_word(row.name)))),
            Grouping::Categories => (row.name.into(), None),
        };
        Row {
            own: row.own,
            total: row.total,
            cpu: cpu(row.name),
            names: vec![Cell::Name(name)],
            command: command.filter(|_| is_code),
        }
    });
    Ok(rows.collect())
}
