//! One function: its callers, its callees, and its hot lines with their source.

use super::clocks::left_out_note;
use super::details::resumed_note;
use super::names::{printable, shortened};
use super::page::{Cell, Page, TextOptions};
use super::tiers::add_tiers;
use super::value::{format_value, percent};
use crate::analysis::{Analysis, FunctionRow, Pruning, TreeKind, TreeView};
use crate::error::Result;
use crate::model::{FunctionId, MapFault};
use crate::sources::{source_lines, source_text};
use crate::symbols::{place, relative_to};

const ROWS: usize = 10;
const LONGEST_SOURCE_LINE: usize = 120;

pub fn function_text(analysis: &Analysis, search: &str, options: &TextOptions) -> Result<String> {
    let tabled = analysis.tabled()?;
    let analysis = tabled.ranked;
    let found = analysis.search(search)?;
    let (row, top) = (analysis.function_row(found[0])?, options.top.unwrap_or(ROWS));
    let value = |value: f64| format_value(value, analysis.profile.unit());
    let busy = analysis.profile.value(analysis.timings()?.busy());
    let mut page = Page::new(options);

    let location = page.name(&page.location(row.name, row.file, row.line, row.column));
    let title = format!("{}  {location}", page.strong(&page.name(&shortened(row.title(), 200))));
    let (own, total) = (percent(row.own, busy), percent(row.total, busy));
    let figures = format!(
        "{} self ({own:.1}% of busy), {} total ({total:.1}%); {}",
        value(row.own),
        value(row.total),
        page.name(row.package)
    );
    let deopt = row.deopt_reason.map(|reason| format!("Deoptimised: {}", page.name(&shortened(reason, 200))));
    let cpu = tabled.cpu.map(|cpu| cpu.function_row(row.id)).transpose()?;
    let cpu = cpu.map(|cpu| format!("CPU: {} self, {} total", value(cpu.own), value(cpu.total)));
    page.add(0, 1.0, "", [title, figures].into_iter().chain(cpu).chain(left_out_note(tabled)).chain(deopt), "");

    let lines = hot_lines(analysis, &row, top)?;
    page.add_block(3, 0.5, "Hot lines", |_| lines);
    add_tiers(&mut page, analysis, &row, top, 3)?;
    for (order, title, kind) in [(1, "Callers", TreeKind::Callers(row.id)), (2, "Callees", TreeKind::Callees(row.id))] {
        let mut rows = Vec::new();
        for (id, total) in first_level(analysis, kind)?.into_iter().take(top) {
            let other = analysis.function_row(id)?;
            let location = page.location(other.name, other.file, other.line, other.column);
            let share = format!("{:.1}%", percent(total, row.total));
            rows.push(vec![
                Cell::Figure(value(total)),
                Cell::Figure(share),
                Cell::Name(other.title().into()),
                Cell::Detail(location),
            ]);
        }
        page.add_table(order, 0.3, title, &["time", "%", "function", "where"], &rows);
    }

    let mut others = Vec::new();
    for &id in found[1..].iter().take(top) {
        let other = analysis.function_row(id)?;
        let file =
            other.file.map(|file| place(relative_to(file, &options.root).unwrap_or(file), other.line, other.column));
        others.push(vec![
            Cell::Figure(value(other.total)),
            Cell::Figure(value(other.own)),
            Cell::Name(other.title().into()),
            Cell::Detail(file.unwrap_or_default()),
        ]);
    }
    page.add_table(4, 0.3, "Other matches (choose one by its place)", &["total", "self", "function", "where"], &others);
    page.add(5, 0.3, "", source_note(analysis, &row).into_iter().chain(resumed_note(analysis, Some(row.id))?), "");
    Ok(page.finish())
}

/// Why the hot lines have no text, where that is known.
fn source_note(analysis: &Analysis, row: &FunctionRow) -> Option<String> {
    let (profile, file) = (&analysis.profile, row.file?);
    profile.sources.embedded.get(file).filter(|text| text.is_none())?;
    let is_other_text =
        profile.threads.iter().any(|thread| thread.scripts.faults.get(file) == Some(&MapFault::OtherText));
    let why = if is_other_text { "is not the text that ran" } else { "was edited after the recording" };
    Some(format!("Its source is not shown, because the file {why}."))
}

fn first_level(analysis: &Analysis, kind: TreeKind) -> Result<Vec<(FunctionId, f64)>> {
    let mut view = TreeView::new(analysis, kind, Pruning::default())?;
    let children = view.children(analysis, 0)?;
    Ok(children.map(|index| (view.branch(index).function, analysis.profile.value(view.branch(index).total))).collect())
}

/// The hottest lines, in the order of the source.
fn hot_lines(analysis: &Analysis, row: &FunctionRow, top: usize) -> Result<Vec<String>> {
    let mut lines = analysis.lines(row.id)?;
    lines.truncate(top);
    lines.sort_by_key(|line| line.line.unwrap_or(u32::MAX));
    let source = row.file.filter(|_| !lines.is_empty()).and_then(|file| source_text(&analysis.profile.sources, file));
    let texts: Vec<&str> = source.iter().flat_map(|source| source_lines(source)).collect();
    let shown = lines.iter().map(|line| {
        let (value, share) = (format_value(line.own, analysis.profile.unit()), percent(line.own, row.own));
        let Some(number) = line.line else { return format!("{value:>9} {share:5.1}%  (on no line of its own)") };
        let text = texts
            .get(number as usize - 1)
            .map_or(String::new(), |text| printable(&shortened(text.trim(), LONGEST_SOURCE_LINE).replace('\t', " ")));
        format!("{value:>9} {share:5.1}% {number:>6}  {text}").trim_end().into()
    });
    Ok(shown.collect())
}
