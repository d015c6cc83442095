//! The parts of a summary that only some profiles have: runs, waits, and the time under a tool's plugins.

use super::names::function_label;
use super::page::{Cell, Page};
use super::shell::shell_word;
use super::value::{format_value, percent};
use crate::analysis::{Analysis, LONG_TASK, Runs};
use crate::error::Result;
use crate::model::{FunctionId, Unit};
use crate::symbols::relative_to;
use serde_json::{Map, Value, json};

pub const TASKS: usize = 3;
const WAITS: usize = 4;
const PLUGINS: usize = 6;

/// The same parts as data, each only where the profile has it.
pub fn summary_details(analysis: &Analysis) -> Result<Map<String, Value>> {
    let threads = analysis.overview()?.threads;
    let parts = [
        ("runs", json!(analysis.runs()?)),
        ("threads", json!(Some(&threads).filter(|threads| threads.len() > 1))),
        ("longTasks", json!(analysis.long_tasks(LONG_TASK, TASKS)?)),
        ("stalls", json!(analysis.stall_causes()?)),
        ("waits", json!(analysis.notable_waits(WAITS)?)),
        ("pool", json!(analysis.pool())),
        ("memoryGrowth", json!(analysis.memory_growth())),
        ("plugins", json!(analysis.plugins(PLUGINS)?)),
        ("imports", json!(analysis.imports())),
        ("importedPackages", json!(analysis.imported_packages())),
        ("unoptimised", json!(analysis.unoptimised()?)),
        ("resumed", json!(analysis.resumed_time(None)?)),
    ];
    let is_empty = |value: &Value| value.is_null() || value.as_array().is_some_and(Vec::is_empty);
    Ok(parts.into_iter().filter(|(_, value)| !is_empty(value)).map(|(key, value)| (key.into(), value)).collect())
}

pub fn runs_line(runs: &Runs, unit: Unit) -> String {
    let [mean, deviation, least, most] =
        [runs.mean, runs.deviation, runs.least, runs.most].map(|it| format_value(it, unit));
    let busy = if unit == Unit::Milliseconds { " busy" } else { "" };
    format!("One run: {mean}{busy} on average, ± {deviation}; from {least} to {most} in {} runs", runs.count)
}

pub fn add_run_threads(page: &mut Page, runs: &Runs, unit: Unit, place: u32) {
    let mut threads: Vec<_> = runs.threads.iter().enumerate().collect();
    threads.sort_by(|a, b| b.1.busy.total_cmp(&a.1.busy));
    let rows = threads.iter().take(8).filter(|_| threads.len() > 1).map(|(index, thread)| {
        let figures =
            [format_value(thread.busy, unit), format!("{:.1}%", percent(thread.busy, runs.mean)), index.to_string()];
        figures.map(Cell::Figure).into_iter().chain([Cell::Name(thread.name.into())]).collect()
    });
    let title = format!("Threads of a run ({})", threads.len());
    page.add_table(place, 0.2, &title, &["mean", "%", "#", "thread"], &rows.collect::<Vec<_>>());
}

pub fn add_waits(page: &mut Page, analysis: &Analysis, place: u32) -> Result<()> {
    let profile = &analysis.profile;
    let (has_threads, value) = (profile.threads.len() > 1, |value| format_value(value, profile.unit()));
    let name = |id: Option<FunctionId>| {
        Cell::Name(id.map_or("-".into(), |id| function_label(&profile.functions, id, analysis.alias(id))))
    };
    let rows = analysis.notable_waits(WAITS)?.into_iter().map(|explained| {
        let wait = &explained.wait;
        let meanwhile =
            explained.meanwhile.map(|it| format!("{} in {}", value(it.busy), profile.threads[it.thread].title()));
        let figures =
            [value(wait.duration), value(wait.start)].into_iter().chain(has_threads.then(|| wait.thread.to_string()));
        let meanwhile = has_threads.then(|| Cell::Detail(meanwhile.unwrap_or_default()));
        figures.map(Cell::Figure).chain(wait.names.map(name)).chain(meanwhile).collect()
    });
    let rows: Vec<_> = rows.collect();
    let mut columns = vec!["lasts", "at", "thread", "ran before", "ran after", "busy meanwhile"];
    columns.retain(|&name| has_threads || !matches!(name, "thread" | "busy meanwhile"));
    page.add_table(place, 0.2, "Longest waits", &columns, &rows);
    Ok(())
}

pub fn add_plugins(page: &mut Page, analysis: &Analysis, place: u32) -> Result<()> {
    let (profile, plugins) = (&analysis.profile, analysis.plugins(PLUGINS)?);
    let (busy, value) = (profile.value(analysis.timings()?.busy()), |value| format_value(value, profile.unit()));
    let Some(first) = plugins.first() else { return Ok(()) };
    let rows = plugins.iter().map(|row| {
        let figures = [value(row.total), format!("{:.1}%", percent(row.total, busy))].map(Cell::Figure);
        let names = [Cell::Name(row.called_by.into()), Cell::Name(short_file(row.file, &page.options.root).into())];
        figures.into_iter().chain(names).collect()
    });
    let rows: Vec<_> = rows.collect();
    page.add_table(place, 0.2, "Under calls into other packages", &["total", "%", "caller", "calls"], &rows);
    let next = [open_file_command(page, first.file), format!("{} --list files --sort total", page.options.command)];
    let [open, list] = next.map(|command| page.name(&command));
    let lines = [format!("Open the first: {open}"), format!("Rank all files: {list}")];
    page.add(place, 0.2, "", lines.into_iter().chain(resumed_note(analysis, None)?), "");
    Ok(())
}

/// An installed file is known by its package and its path there.
pub fn short_file<'a>(file: &'a str, root: &str) -> &'a str {
    file.rsplit_once("/node_modules/").map(|(_, installed)| installed).or(relative_to(file, root)).unwrap_or(file)
}

pub fn open_file_command(page: &Page, file: &str) -> String {
    format!("{} --function {}", page.options.command, shell_word(short_file(file, &page.options.root)))
}

/// For the views that invite a reader to compare totals.
pub fn resumed_note(analysis: &Analysis, near: Option<FunctionId>) -> Result<Option<String>> {
    Ok(analysis.resumed_time(near)?.map(|resumed| {
        let place = if near.is_some() { " of this package's work" } else { "" };
        let resumed = format_value(resumed, analysis.profile.unit());
        format!(
            "{resumed}{place} comes after an await, and is not in the total of what started it. label() follows such work."
        )
    }))
}
