//! A run against its baseline, in the few lines that a reviewer needs.

use super::findings::{Finding, Place};
use super::names::shortened;
use super::page::{Page, TextOptions};
use super::suite::{cost_line, test_place};
use super::value::format_value;
use crate::model::Unit;
use crate::suite::{FunctionChange, Growth, NOISE_FLOOR, Origin, TestChange, Verdict};
use serde_json::json;

const FUNCTIONS: usize = 5;
/// Of the growth of the function that grew most: less is not worth a line.
const NOTABLE_SHARE: f64 = 0.25;
/// A smaller change of the machine's speed is not told.
const NOTABLE_SLOWNESS: f64 = 1.03;

pub fn growth_text(growth: &Growth, options: &TextOptions) -> String {
    let mut page = Page::new(options);
    add_growth(&mut page, growth);
    page.finish()
}

fn share(factor: f64) -> String {
    let percent = (factor - 1.0) * 100.0;
    if percent.abs() < 9.95 { format!("{percent:.1}%") } else { format!("{percent:.0}%") }
}

fn tests(count: usize) -> String {
    format!("{count} test{}", if count == 1 { "" } else { "s" })
}

/// None unless the suite has grown, since some function always has by chance.
pub fn grown_functions(growth: &Growth) -> &[FunctionChange] {
    if matches!(growth.verdict, Verdict::Regression | Verdict::Inconclusive) { &growth.functions } else { &[] }
}

fn notable_functions(growth: &Growth) -> impl Iterator<Item = &FunctionChange> {
    let least = growth.functions.first().map_or(0.0, |it| (it.head - it.base) * NOTABLE_SHARE);
    grown_functions(growth).iter().filter(move |it| it.head - it.base >= least).take(FUNCTIONS)
}

fn whereabouts(page: &Page, growth: &Growth, change: &FunctionChange) -> String {
    let caller = change.place.caller.as_ref().map(|name| format!("called from {}, ", page.name(&shortened(name, 80))));
    let at_least = if growth.unit == Unit::None || change.tests == growth.compared { "" } else { "at least " };
    format!("{}in {at_least}{}", caller.unwrap_or_default(), tests(change.tests))
}

/// The verdict, the function to blame, and the test that grew most.
pub(super) fn growth_findings(page: &Page, growth: &Growth) -> Vec<Finding> {
    let value = |value| format_value(value, growth.unit);
    let function = notable_functions(growth).next().map(|it| {
        let detail = format!(": +{}, {}", value(it.head - it.base), whereabouts(page, growth, it));
        Finding::new(Place::Growth, "The likeliest cause is", page.name(&shortened(&it.place.name, 80)), detail)
            .shown_by(json!({ "tab": "growth" }))
    });
    let test = growth.tests.first().map(|it| {
        let more = (growth.tests.len() > 1).then(|| format!("; {} grew", tests(growth.tests.len())));
        let detail = format!(": {} → {}{}", value(it.base), value(it.head), more.unwrap_or_default());
        Finding::new(Place::Growth, "Grew since the baseline:", page.name(&shortened(&it.name, 200)), detail)
            .shown_by(json!({ "tab": "tests", "thread": it.index }))
    });
    let verdict = verdict_finding(page, growth).advising(&notes(page, growth).join(" "));
    [Some(verdict), function, test].into_iter().flatten().collect()
}

/// It stands last, where the eye falls when a run ends.
pub(super) fn add_growth(page: &mut Page, growth: &Growth) {
    let value = |value| format_value(value, growth.unit);
    let functions = notable_functions(growth)
        .map(|it| format!("{}  ({})", function_line(page, 0, it, growth.unit), whereabouts(page, growth, it)));
    let (head, functions) = (format!("{}\n", verdict_finding(page, growth).sentence()), functions.collect::<Vec<_>>());
    let gap = if page.options.markdown { "\n" } else { "" };
    let lines = functions.into_iter().chain(notes(page, growth).into_iter().map(|note| format!("{gap}{note}")));
    page.add(9, 1.0, &(head + gap), lines.collect::<Vec<_>>(), "");

    // A test that fails the run by itself is named, whatever `top` is.
    let failing = growth.tests.iter().filter(|test| test.over_max_growth && !growth.suite_grew).count();
    let top = page.options.top.unwrap_or(usize::MAX).max(1);
    let lines_of = |page: &Page, test: &TestChange| {
        let over = growth.max_growth.filter(|_| test.over_max_growth).map(|it| format!("; over the maxGrowth of {it}"));
        let name = page.strong(&page.name(&shortened(&test.name, 200)));
        let line = cost_line(page, 0, &value(test.head), &name, &test_place(test.project.as_deref(), &test.file));
        let title = format!("{line}  (was {}{})", value(test.base), over.unwrap_or_default());
        [Some(title), test.function.as_ref().map(|it| function_line(page, 1, it, growth.unit))].into_iter().flatten()
    };
    let by = growth.noise.map(|noise| format!(" by over {} plus {NOISE_FLOOR} ms", share(noise.factor)));
    let title = format!("Grew{} since the baseline ({})", by.unwrap_or_default(), growth.tests.len());
    let lines: Vec<_> = growth.tests.iter().take(top.max(failing)).flat_map(|test| lines_of(page, test)).collect();
    page.add(10, 0.5, &page.heading(&title), lines, "");

    let title = format!("Not judged, since a clock or chance may explain the change ({})", growth.varying.len());
    let lines: Vec<_> = growth.varying.iter().take(top).flat_map(|test| lines_of(page, test)).collect();
    page.add(11, 0.3, &page.heading(&title), lines, "");
}

fn function_line(page: &Page, depth: usize, change: &FunctionChange, unit: Unit) -> String {
    let place = &change.place;
    let location = page.location(&place.name, place.file.as_deref(), place.line, place.column);
    let delta = format!("+{}", format_value(change.head - change.base, unit));
    cost_line(page, depth, &delta, &page.name(&shortened(&place.name, 80)), &location)
}

fn verdict_finding(page: &Page, growth: &Growth) -> Finding {
    let word = match growth.verdict {
        Verdict::Regression if growth.suite_grew => "Regression",
        Verdict::Regression => "Regression in single tests",
        Verdict::Inconclusive => "Inconclusive",
        Verdict::Improvement => "Improvement",
        Verdict::Unchanged if growth.growth > growth.visible => "Within maxGrowth",
        Verdict::Unchanged => "Unchanged",
    };
    let [base, head] = [growth.base, growth.head].map(|value| format_value(value, growth.unit));
    let mut line = format!(": suite {base} → {head}");
    line += if growth.unit == Unit::None { " steps" } else { "" };
    if growth.growth.is_finite() {
        line += &format!(", {}{}", if growth.growth >= 1.0 { "+" } else { "" }, share(growth.growth));
    }
    if growth.machine.max(1.0 / growth.machine) >= NOTABLE_SLOWNESS {
        let (way, factor) =
            if growth.machine > 1.0 { ("slower", growth.machine) } else { ("faster", 1.0 / growth.machine) };
        let ran = if growth.visible_if_even.is_some() { "may have run" } else { "ran" };
        line += &format!(" allowing for a machine that {ran} {} {way}", share(factor));
    }
    if let Some(most) = growth.max_growth.filter(|_| growth.suite_grew) {
        line += &format!("; over the maxGrowth of {most}");
    }
    Finding::new(Place::Growth, "", page.strong(word), line).shown_by(json!({ "tab": "" }))
}

/// What was compared, and what could have been seen.
fn notes(page: &Page, growth: &Growth) -> Vec<String> {
    let of_all = if growth.compared < growth.run { format!("{} of ", growth.compared) } else { String::new() };
    let [base, head] = &growth.origins;
    let commit = base.commit.as_ref().map(|it| format!(" with {}", page.name(&it.chars().take(7).collect::<String>())));
    let compared = format!("Compared {of_all}{}{}, hooks included.", tests(growth.run), commit.unwrap_or_default());
    if growth.unit == Unit::None {
        return vec![format!("{compared} Any growth in steps would show, but none inside a built-in.")];
    }
    let even = growth.visible_if_even.map(|it| format!(", or {} if all its functions grew alike", share(it)));
    let mut notes = vec![format!(
        "{compared} The least growth of the suite that would show is {}{}.",
        share(growth.visible),
        even.unwrap_or_default()
    )];
    if let Some(most) =
        growth.max_growth.filter(|&most| most < growth.visible_if_even.unwrap_or(growth.visible) && !growth.fails())
    {
        notes.push(format!(
            "The noise of these runs does not support a maxGrowth of {most}. The option steps has no noise."
        ));
    }
    for member in [|it: &Origin| it.node.clone().map(|it| format!("Node {it}")), |it: &Origin| it.processor.clone()] {
        if let Some((then, now)) = member(base).zip(member(head)).filter(|(then, now)| then != now) {
            notes.push(format!("The baseline ran on {}, and this run on {}.", page.name(&then), page.name(&now)));
        }
    }
    notes
}
