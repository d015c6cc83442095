//! A test run: its costliest tests, what grew, and what is over its budget.

use super::findings::{Finding, Place, plain};
use super::growth::{add_growth, growth_findings};
use super::hooks::add_costliest_hooks;
use super::names::shortened;
use super::page::{Page, TextOptions};
use super::steps::add_steps;
use super::value::format_value;
use crate::analysis::FunctionRow;
use crate::model::Unit;
use crate::suite::{Growth, HookResult, Status, TestResult};
use serde_json::json;

const FUNCTIONS: usize = 3;
/// Of a test's CPU time: less is not worth a line.
const NOTABLE_SHARE: f64 = 0.05;

pub(super) fn time(value: f64) -> String {
    format_value(value, Unit::Milliseconds)
}

fn size(value: f64) -> String {
    format_value(value, Unit::Bytes)
}

/// With their indexes, and the most CPU time first.
fn over_budget<'a>(results: &'a [TestResult<'a>]) -> Vec<(usize, &'a TestResult<'a>)> {
    let mut over: Vec<_> = results.iter().enumerate().filter(|it| it.1.over_budget).collect();
    over.sort_by(|a, b| b.1.figures.cpu.total_cmp(&a.1.figures.cpu));
    over
}

/// For each budget that a test is over: what it used, and the budget.
pub fn budgets_passed(test: &TestResult) -> impl Iterator<Item = [String; 2]> + use<> {
    let of_time = test.budget.filter(|_| test.is_over_time).map(|most| [test.figures.cpu, most].map(time));
    let of_size = test.passed_allocation_budget.zip(test.figures.allocated);
    of_time.into_iter().chain(of_size.map(|(most, used)| [format!("{} allocated", size(used)), size(most)]))
}

/// What grew, and then each test that is over a budget.
pub fn suite_findings(results: &[TestResult], growth: Option<&Growth>, root: &str) -> Vec<Finding> {
    let options = plain(root);
    let page = Page::new(&options);
    let over = over_budget(results).into_iter().map(|(index, test)| {
        let lead = if test.status == Status::Failed { "Failed, and over its budget:" } else { "Over its budget:" };
        let amounts: Vec<_> = budgets_passed(test).map(|it| it.join(" against ")).collect();
        Finding::new(Place::Budgets, lead, page.name(&shortened(test.name, 200)), format!(": {}", amounts.join(", ")))
            .shown_by(json!({ "tab": "tests", "thread": index }))
    });
    growth.into_iter().flat_map(|it| growth_findings(&page, it)).chain(over).collect()
}

pub fn suite_text(
    results: &[TestResult],
    hooks: &[HookResult],
    growth: Option<&Growth>,
    options: &TextOptions,
) -> String {
    let mut page = Page::new(options);
    let top = options.top.unwrap_or(usize::MAX);
    let mut ran: Vec<_> = results.iter().filter(|test| test.status != Status::Skipped).collect();
    if let Some(growth) = growth {
        add_growth(&mut page, growth);
    }
    if ran.iter().any(|test| test.figures.steps.is_some()) {
        add_steps(&mut page, ran, hooks);
        return page.finish();
    }
    ran.sort_by(|a, b| b.figures.cpu.total_cmp(&a.figures.cpu));

    let over = over_budget(results);
    let lines = over.iter().flat_map(|&(_, test)| {
        test_lines(&page, test, budgets_passed(test).map(|[_, most]| format!("over its budget of {most}")).collect())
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
    blamed_lines(page, test.name, (test.project, test.file), (figures.cpu, Unit::Milliseconds), &notes, &test.functions)
}

/// A test or a hook, and under it its functions.
pub(super) fn blamed_lines(
    page: &Page,
    name: &str,
    (project, file): (Option<&str>, &str),
    (cost, unit): (f64, Unit),
    notes: &[String],
    functions: &[FunctionRow],
) -> Vec<String> {
    let notes = if notes.is_empty() { String::new() } else { format!("  ({})", notes.join("; ")) };
    let line =
        |depth, value, name: String, place: &str| cost_line(page, depth, &format_value(value, unit), &name, place);
    let place = test_place(project, file);
    let title = line(0, cost, page.strong(&page.name(&shortened(name, 200))), &place) + &notes;
    let blamed = functions.iter().take(FUNCTIONS).filter(|row| row.own >= cost * NOTABLE_SHARE);
    let functions = blamed.map(|row| {
        line(1, row.own, page.name(&shortened(row.name, 80)), &page.location(row.name, row.file, row.line, row.column))
    });
    [title].into_iter().chain(functions).collect()
}

pub(super) fn test_place(project: Option<&str>, file: &str) -> String {
    project.map_or_else(|| file.into(), |project| format!("[{project}] {file}"))
}

/// An item of a list of tests, or at a depth of 1 a function under its test.
pub(super) fn cost_line(page: &Page, depth: usize, value: &str, name: &str, place: &str) -> String {
    let (indent, place) = ("  ".repeat(depth), page.painted(2, &page.name(place)));
    let start = if page.options.markdown { format!("{indent}- {value}") } else { format!("{value:>10}{indent}") };
    format!("{start}  {name}  {place}").trim_end().to_string()
}
