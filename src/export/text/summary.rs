//! A profile on one screen.

use super::allocations::{add_allocators, heap_totals};
use super::clocks::{cpu_heading, function_cpu, group_cpu, left_out_note, split_cell, split_clause};
use super::details::{TASKS, add_plugins, add_run_threads, add_waits, runs_line};
use super::findings::{Place, stated};
use super::imports::add_imports;
use super::label_tables::add_label_tables;
use super::latency::add_latency;
use super::names::{function_label, printable, shortened};
use super::outline::{SMALLEST_NAMED, outline};
use super::page::{Cell, Page, TextOptions};
use super::paths::Paths;
use super::shell::shell_word;
use super::usage::add_jobs;
use super::value::{format_value, percent};
use crate::analysis::{Analysis, FunctionRow, Grouping, LONG_TASK, RowSort, Runs, Summary, Tabled};
use crate::error::Result;
use crate::model::{Category, LabelSet, Metric, ROUTE_LABEL, RUN_LABEL, Unit};
use crate::parallel::both;
use crate::symbols::{ANONYMOUS, base_name, place};

const FUNCTIONS: usize = 10;
const PACKAGES: usize = 5;
const THREADS: usize = 8;

pub fn summary_text(analysis: &Analysis, options: &TextOptions) -> Result<String> {
    // Both halves start from the sums, which each would otherwise make.
    let tabled = analysis.tabled()?;
    tabled.ranked.timings()?;
    let (page, paths) = both(
        analysis.profile.tree.count(),
        || tables(analysis, tabled, options),
        || Paths::of(tabled.ranked, true, SMALLEST_NAMED),
    );
    let (mut page, paths) = (page?, paths?);
    if !analysis.profile.metric.is_steps() {
        page.add_block(Place::HotPaths as u32, 1.0, "Hot paths", |room| outline(&paths, room));
    }
    Ok(page.finish())
}

fn tables<'a>(analysis: &Analysis, tabled: Tabled, options: &'a TextOptions) -> Result<Page<'a>> {
    let top = options.top.unwrap_or(FUNCTIONS);
    // Idle functions are left out below, and must not take the places of others.
    let idle = analysis.profile.functions.all().iter().filter(|function| function.category == Category::Idle);
    let mut summary = analysis.summary(0)?;
    summary.functions = tabled.ranked.function_rows(options.sort, top.saturating_add(idle.count()))?;
    summary.functions.retain(|row| row.category != Category::Idle && (row.own > 0.0 || options.sort == RowSort::Total));
    let mut text = Text { page: Page::new(options), analysis, tabled, summary: &summary, runs: analysis.runs()? };
    text.totals();
    text.drill_down();
    text.warnings();
    for findings in stated(&text.page, analysis, &summary, true)?.chunk_by(|a, b| a.place == b.place) {
        text.page.add(findings[0].place as u32, 0.3, "", findings.iter().map(|it| it.sentence()), "");
    }
    add_jobs(&mut text.page, analysis, Place::Usage as u32);
    add_latency(&mut text.page, analysis, Place::Labels as u32)?;
    add_label_tables(&mut text.page, tabled.ranked, Place::Labels as u32)?;
    add_imports(&mut text.page, Place::Imports as u32, analysis);
    text.functions(top)?;
    add_allocators(&mut text.page, &analysis.profile, &summary, Place::Allocators as u32)?;
    // Each file of `watch` is a thread that ends in a block, so its table stands for both of these.
    if !text.stalls()? {
        text.long_tasks()?;
        add_waits(&mut text.page, analysis, Place::Waits as u32)?;
        text.threads()?;
    }
    add_plugins(&mut text.page, tabled.ranked, Place::Plugins as u32)?;
    text.packages()?;
    Ok(text.page)
}

/// A route speaks for itself.
fn shown_labels(labels: &LabelSet) -> String {
    let shown =
        |(key, value): (&String, &String)| if key == ROUTE_LABEL { value.clone() } else { format!("{key}={value}") };
    labels.iter().filter(|(key, _)| *key != RUN_LABEL).map(shown).collect::<Vec<_>>().join(", ")
}

struct Text<'a, 'options> {
    page: Page<'options>,
    analysis: &'a Analysis,
    tabled: Tabled<'a>,
    summary: &'a Summary<'a>,
    runs: Option<Runs<'a>>,
}

impl Text<'_, '_> {
    fn value(&self, value: f64) -> String {
        format_value(value, self.summary.unit)
    }

    fn share(&self, value: f64) -> String {
        format!("{:.1}%", percent(value, self.summary.busy))
    }

    fn costs(&self, own: f64, total: f64) -> [Cell; 3] {
        let share = percent(own, self.summary.busy - self.tabled.left_out.unwrap_or(0.0));
        [self.value(own), format!("{share:.1}%"), self.value(total)].map(Cell::Figure)
    }

    fn totals(&mut self) {
        let (page, summary) = (&self.page, self.summary);
        let name = page.name(&shortened(summary.name, 60));
        let title = if page.options.markdown { format!("## {name}\n") } else { page.strong(&name) };
        let samples = format!("{} sample{}", summary.samples, if summary.samples == 1 { "" } else { "s" });
        let figures = if summary.unit == Unit::Milliseconds {
            let [busy, idle, gc, duration] =
                [summary.busy, summary.idle, summary.gc, summary.duration].map(|value| self.value(value));
            let (busy, share, split) = (page.strong(&busy), self.share(summary.gc), split_clause(summary.split));
            if self.analysis.profile.metric.name == Metric::CPU && summary.idle == 0.0 {
                format!("{busy} of CPU, {gc} GC ({share}); {samples} over {duration}")
            } else {
                format!("{busy} busy, {idle} idle, {gc} GC ({share} of busy); {samples} over {duration}{split}")
            }
        } else if self.analysis.profile.metric.is_steps() {
            format!("{} steps; work inside built-ins is not counted", page.strong(&self.value(summary.busy)))
        } else if let Some(line) = heap_totals(page, &self.analysis.profile, summary.total) {
            line
        } else if summary.idle > 0.0 {
            format!("{} without {} idle; {samples}", page.strong(&self.value(summary.busy)), self.value(summary.idle))
        } else {
            format!("{} in total; {samples}", page.strong(&self.value(summary.busy)))
        };
        let runs = self.runs.as_ref().map(|runs| runs_line(runs, summary.unit));
        self.page.add(
            Place::Totals as u32,
            1.0,
            "",
            [title, figures].into_iter().chain(runs).chain(left_out_note(self.tabled)),
            "",
        );
    }

    fn warnings(&mut self) {
        let page = &self.page;
        let bullet = if page.options.markdown { "- " } else { "" };
        let lines = self.summary.warnings.iter().map(|warning| {
            let words = page.name(&shortened(&format!("{}: {}", warning.code, warning.message), 400));
            format!("{bullet}{} {words} (×{})", page.painted(33, "Warning"), warning.count)
        });
        let lines: Vec<_> = lines.take(100).collect();
        self.page.add(Place::Warnings as u32, 0.25, "", lines, "");
    }

    fn functions(&mut self, top: usize) -> Result<()> {
        let sort = self.page.options.sort;
        let row = |row: &FunctionRow| {
            let names = [
                Cell::Name(row.title().into()),
                Cell::Detail(self.page.location(row.name, row.file, row.line, row.column)),
            ];
            let mean = self.runs.as_ref().map(|runs| Cell::Figure(self.value(row.own / runs.count as f64)));
            let cpu = function_cpu(self.tabled, row.id, sort)?;
            Ok(self.costs(row.own, row.total).into_iter().chain(cpu).chain(mean).chain(names).collect())
        };
        let rows: Vec<_> = self.summary.functions.iter().take(top).map(row).collect::<Result<_>>()?;
        let share = if self.page.options.top.is_some() { 1.0 } else { 0.45 };
        let mut columns = vec!["self", "%", "total", "self a run", "function", "where"];
        columns.retain(|&name| name != "self a run" || self.runs.is_some());
        columns.splice(3..3, cpu_heading(self.tabled, sort));
        self.page.add_table(Place::Functions as u32, share, "Functions", &columns, &rows);
        Ok(())
    }

    fn long_tasks(&mut self) -> Result<()> {
        let profile = &self.analysis.profile;
        let tasks = self.analysis.long_tasks(LONG_TASK, TASKS)?;
        // Without the loop's turns, many short callbacks in a row look like one long one.
        let are_blocks = tasks.iter().all(|task| profile.threads[task.thread].turns.is_some());
        let title = if are_blocks { "Longest blocks of the event loop" } else { "Longest busy stretches" };
        let has_labels = tasks.iter().any(|task| !shown_labels(&task.labels).is_empty());
        let has_split = tasks.iter().any(|task| task.split.blocked.is_some());
        let rows = tasks.into_iter().map(|task| {
            let path = &task.path;
            let names: Vec<_> =
                path.iter().map(|&id| function_label(&profile.functions, id, self.analysis.alias(id))).collect();
            let first =
                path.first().map(|&id| (profile.functions.file_of(id), profile.functions[id].position.known_line()));
            let (file, line) = first.unwrap_or_default();
            let thread = (profile.threads.len() > 1).then(|| Cell::Figure(task.thread.to_string()));
            let times = [task.duration, task.start].map(|time| Cell::Figure(self.value(time)));
            times
                .into_iter()
                .chain(thread)
                .chain(has_split.then(|| split_cell(task.split)))
                .chain(has_labels.then(|| Cell::Name(shown_labels(&task.labels))))
                .chain([Cell::Name(names.join(" › ")), Cell::Detail(self.page.location("", file, line, None))])
                .collect()
        });
        let rows: Vec<_> = rows.collect();
        let mut columns = vec!["lasts", "at", "thread", "was", "for", "in", "where"];
        columns.retain(|&name| {
            (name != "thread" || profile.threads.len() > 1)
                && (name != "for" || has_labels)
                && (name != "was" || has_split)
        });
        self.page.add_table(Place::LongTasks as u32, 0.2, title, &columns, &rows);
        Ok(())
    }

    /// Returns whether there are any.
    fn stalls(&mut self) -> Result<bool> {
        let causes = self.analysis.stall_causes()?;
        let has_split = causes.iter().any(|cause| cause.split.blocked.is_some());
        let rows = causes.iter().map(|cause| {
            let names: Vec<_> = cause
                .path
                .iter()
                .map(|row| function_label(&self.analysis.profile.functions, row.id, row.alias))
                .collect();
            let more = if cause.unfinished > 0 { "≥ " } else { "" };
            let [longest, total] = [cause.longest, cause.total].map(|time| format!("{more}{}", self.value(time)));
            let figures = [cause.count.to_string(), longest, total, cause.thread.to_string()].map(Cell::Figure);
            let place = self.page.location("", cause.path[0].file, cause.path[0].line, None);
            let was = has_split.then(|| split_cell(cause.split));
            figures.into_iter().chain(was).chain([Cell::Name(names.join(" › ")), Cell::Detail(place)]).collect()
        });
        let rows: Vec<_> = rows.collect();
        let mut columns = vec!["count", "longest", "in all", "thread", "was", "in", "where"];
        columns.retain(|&name| name != "was" || has_split);
        self.page.add_table(Place::Stalls as u32, 0.4, "Stalls by cause", &columns, &rows);
        Ok(!rows.is_empty())
    }

    fn threads(&mut self) -> Result<()> {
        if let Some(runs) = &self.runs {
            add_run_threads(&mut self.page, runs, self.summary.unit, Place::Threads as u32);
            return Ok(());
        }
        let mut threads: Vec<_> = self.analysis.overview()?.threads.into_iter().enumerate().collect();
        if threads.len() < 2 {
            return Ok(());
        }
        threads.sort_by(|a, b| b.1.busy.total_cmp(&a.1.busy));
        let rows = threads.iter().take(THREADS).map(|(index, thread)| {
            let figures = [self.value(thread.busy), self.share(thread.busy), index.to_string()].map(Cell::Figure);
            figures.into_iter().chain([Cell::Name(thread.name.into())]).collect()
        });
        let rows: Vec<_> = rows.collect();
        self.page.add_table(
            Place::Threads as u32,
            0.2,
            &format!("Threads ({})", threads.len()),
            &[if self.summary.unit == Unit::Milliseconds { "busy" } else { "total" }, "%", "#", "thread"],
            &rows,
        );
        Ok(())
    }

    fn packages(&mut self) -> Result<()> {
        let (sort, top) = (self.page.options.sort, self.page.options.top);
        let (share, top) = (if top.is_some() { 0.5 } else { 0.15 }, top.unwrap_or(PACKAGES));
        let cpu = group_cpu(self.tabled, Grouping::Packages, sort)?;
        let packages = self.tabled.ranked.group_rows(Grouping::Packages, sort, top.saturating_add(1))?;
        let busy = packages
            .iter()
            .filter(|row| row.name != Category::Idle.package() && (row.own > 0.0 || sort == RowSort::Total))
            .take(top);
        let rows: Vec<_> = busy
            .map(|row| {
                self.costs(row.own, row.total)
                    .into_iter()
                    .chain(cpu(row.name))
                    .chain([Cell::Name(row.name.into())])
                    .collect()
            })
            .collect();
        let columns = [&["self", "%", "total"], cpu_heading(self.tabled, sort).as_slice(), &["package"]].concat();
        self.page.add_table(Place::Packages as u32, share, "Packages", &columns, &rows);
        Ok(())
    }

    /// The command for the hottest function that has source to show, or else for the hottest.
    fn drill_down(&mut self) {
        let opens = |row: &FunctionRow| self.analysis.search(row.name).is_ok_and(|found| found[0] == row.id);
        let reference = |row: &FunctionRow| {
            let place = row.file.map(|file| place(base_name(file), row.line, row.column));
            let reference = place.filter(|_| row.name == ANONYMOUS || !opens(row)).unwrap_or_else(|| row.name.into());
            Some(reference).filter(|text| text.len() <= 120 && printable(text) == *text && !text.starts_with('-'))
        };
        let rows = &self.summary.functions;
        let with_source = rows.iter().filter(|row| matches!(row.category, Category::App | Category::Dependency));
        if let Some(reference) =
            with_source.chain(rows.iter().filter(|row| row.name != crate::symbols::PROFILER)).find_map(reference)
        {
            let command =
                self.page.name(&format!("{} --function {}", self.page.options.command, shell_word(&reference)));
            self.page.add(Place::DrillDown as u32, 0.5, "", [format!("Drill down: {command}")], "");
        }
    }
}
