//! A test run: its costliest tests, what grew, and what is over its budget.

use super::hooks::add_costliest_hooks;
use super::names::shortened;
use super::page::{Page, TextOptions};
use super::value::format_value;
use crate::analysis::FunctionRow;
use crate::model::Unit;
use crate::suite::{HookResult, NOISE_FLOOR, Noise, Status, TestResult};

const FUNCTIONS: usize = 3;
/// Of a test's CPU time: less is not worth a line.
const NOTABLE_SHARE: f64 = 0.05;

pub(super) fn time(value: f64) -> String {
    format_value(value, Unit::Milliseconds)
}

fn size(value: f64) -> String {
    format_value(value, Unit::Bytes)
}

pub fn suite_text(results: &[TestResult], hooks: &[HookResult], noise: Noise, options: &TextOptions) -> String {
    let mut page = Page::new(options);
    let top = options.top.unwrap_or(usize::MAX);
    let mut ran: Vec<_> = results.iter().filter(|test| test.status != Status::Skipped).collect();
    ran.sort_by(|a, b| b.figures.cpu.total_cmp(&a.figures.cpu));

    let over: Vec<_> = ran.iter().filter(|test| test.over_budget).collect();
    let lines = over.iter().flat_map(|test| {
        let budgets = [test.budget.filter(|_| test.is_over_time).map(time), test.passed_allocation_budget.map(size)];
        test_lines(
            &page,
            test,
            budgets.into_iter().flatten().map(|most| format!("over its budget of {most}")).collect(),
        )
    });
    let (head, lines) = (page.heading(&format!("Over budget ({})", over.len())), lines.collect::<Vec<_>>());
    page.add(3, 0.6, &head, lines, "");

    // Tests that overlap each count all that ran meanwhile.
    let sum = |part: fn(&TestResult) -> f64| {
        time(ran.iter().filter(|test| !test.figures.overlapping).fold(0.0, |sum, test| sum + part(test)))
    };
    let totals = format!(
        "{} of CPU time in {} test{}; apart from that {} GC, {} loading modules, {} in hooks",
        page.strong(&sum(|test| test.figures.cpu)),
        ran.len(),
        if ran.len() == 1 { "" } else { "s" },
        sum(|test| test.figures.gc),
        sum(|test| test.figures.loading),
        sum(|test| test.figures.hooks),
    );
    page.add(0, 1.0, "", [totals], "");

    let mut grown: Vec<_> = ran.iter().filter_map(|test| Some((test, test.grew_from?))).collect();
    grown.sort_by(|a, b| (b.0.figures.cpu - b.1).total_cmp(&(a.0.figures.cpu - a.1)));
    // Every test that fails the run is named, whatever `top` is.
    grown.sort_by_key(|(test, _)| test.reached_growth.is_none());
    let failing = grown.iter().filter(|(test, _)| test.reached_growth.is_some()).count();
    let lines = grown.iter().take(top.max(failing).max(1)).flat_map(|(test, before)| {
        let verdict = test.reached_growth.map(|most| format!("over the maxGrowth of {most}"));
        test_lines(&page, test, [format!("was {}", time(*before))].into_iter().chain(verdict).collect())
    });
    let share = (noise.factor - 1.0) * 100.0;
    let title = format!("Grew by over {share:.0}% plus {NOISE_FLOOR} ms since the baseline ({})", grown.len());
    let (head, lines) = (page.heading(&title), lines.collect::<Vec<_>>());
    page.add(2, 0.5, &head, lines, "");

    let costliest = ran.iter().filter(|test| test.figures.cpu > 0.0).take(top);
    let lines: Vec<_> = costliest.flat_map(|test| test_lines(&page, test, Vec::new())).collect();
    page.add(1, 1.0, &page.heading("Costliest tests"), lines, "");
    add_costliest_hooks(&mut page, 1, hooks);
    page.finish()
}

/// The test, and under it the functions to blame.
fn test_lines(page: &Page, test: &TestResult, mut notes: Vec<String>) -> Vec<String> {
    let figures = &test.figures;
    let is_notable = |part: f64| part >= (figures.cpu * NOTABLE_SHARE).max(1.0);
    if figures.overlapping {
        notes.push("overlaps other tests, so it is not judged".into());
    }
    for (part, name) in [(figures.gc, "GC"), (figures.loading, "loading")].into_iter().filter(|it| is_notable(it.0)) {
        notes.push(format!("{} {name}", time(part)));
    }
    notes.extend(figures.allocated.map(|bytes| format!("{} allocated", size(bytes))));
    blamed_lines(page, test.name, (test.project, test.file), figures.cpu, &notes, &test.functions)
}

/// A test or a hook, and under it its functions.
pub(super) fn blamed_lines(
    page: &Page,
    name: &str,
    (project, file): (Option<&str>, &str),
    cpu: f64,
    notes: &[String],
    functions: &[FunctionRow],
) -> Vec<String> {
    let notes = if notes.is_empty() { String::new() } else { format!("  ({})", notes.join("; ")) };
    let line = |depth: usize, value: f64, name: String, place: &str| {
        let (value, place) = (time(value), page.painted(2, &page.name(place)));
        let indent = "  ".repeat(depth);
        let start = if page.options.markdown { format!("{indent}- {value}") } else { format!("{value:>10}{indent}") };
        format!("{start}  {name}  {place}").trim_end().to_string()
    };
    let place = project.map_or_else(|| file.into(), |project| format!("[{project}] {file}"));
    let title = line(0, cpu, page.strong(&page.name(&shortened(name, 200))), &place) + &notes;
    let blamed = functions.iter().take(FUNCTIONS).filter(|row| row.own >= cpu * NOTABLE_SHARE);
    let functions = blamed.map(|row| {
        line(1, row.own, page.name(&shortened(row.name, 80)), &page.location(row.name, row.file, row.line, row.column))
    });
    [title].into_iter().chain(functions).collect()
}
