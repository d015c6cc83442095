//! A comparison: the verdict, then the functions that explain it. The report's cards are the first rows of the text.

use super::findings::{Finding, Place};
use super::names::function_label;
use super::page::{Cell, Page, TextOptions};
use super::value::{format_value, percent};
use crate::analysis::{Change, Comparison, Verdict};
use crate::model::{FunctionId, Functions, Unit};
use serde_json::json;

const ROWS: usize = 10;
/// Of a table whose changes are within the noise.
const UNCLEAR_ROWS: usize = 5;
const CARDS: usize = 3;

/// The changes of one kind, largest first.
struct Section<'a> {
    title: &'static str,
    is_clear: bool,
    changes: Vec<&'a Change>,
}

/// The functions that are worth naming. Those that explain the verdict come first.
fn sections(comparison: &Comparison) -> [Section<'_>; 5] {
    let [more, less] = if comparison.unit() == Unit::Milliseconds { ["Slower", "Faster"] } else { ["More", "Less"] };
    let is_exact = comparison.is_exact();
    let title_of = |it: &Change| match it.verdict {
        Verdict::Regression => more,
        Verdict::Improvement => less,
        _ if is_exact && it.delta != 0.0 => [less, more][usize::from(it.delta > 0.0)],
        _ if it.delta.abs() <= comparison.few_samples && it.base.min(it.head) > 0.0 => "",
        _ if it.base.max(it.head) < comparison.few_samples / 4.0 => "",
        _ if it.base == 0.0 => "New",
        _ if it.head == 0.0 => "Gone",
        Verdict::Inconclusive => "Could be noise",
        Verdict::Unchanged => "",
    };
    let [first, second] = if comparison.verdict == Verdict::Improvement { [less, more] } else { [more, less] };
    [first, second, "Could be noise", "New", "Gone"].map(|title| {
        let mut changes: Vec<_> = comparison.functions.iter().filter(|it| title_of(it) == title).collect();
        changes.sort_by(|a, b| b.delta.abs().total_cmp(&a.delta.abs()));
        Section { title, is_clear: title == more || title == less, changes }
    })
}

/// One run on a side has no spread to make an interval from, and steps have no noise.
fn has_bounds(comparison: &Comparison) -> bool {
    comparison.base_count.min(comparison.runs.len() - comparison.base_count) > 1 && !comparison.is_exact()
}

fn signed(value: f64, unit: Unit) -> String {
    format!("{}{}", if value > 0.0 { "+" } else { "" }, format_value(value, unit))
}

fn bounds(change: &Change, unit: Unit) -> String {
    format!("{} to {}", signed(change.low, unit), signed(change.high, unit))
}

/// `change_of` has the index of the change of each function of the merged `head`. An alias quotes the source.
pub fn comparison_findings(
    comparison: &Comparison,
    head: &Functions,
    change_of: &[i64],
    with_source: bool,
) -> Vec<Finding> {
    let (unit, total, sections) = (comparison.unit(), &comparison.total, sections(comparison));
    let has_clear = sections.iter().any(|it| it.is_clear && !it.changes.is_empty());
    let shown = sections.iter().filter(|it| it.is_clear == has_clear);
    let mut rows: Vec<_> = shown.flat_map(|it| it.changes.iter().map(move |&change| (change, Some(it)))).collect();
    // The verdict can rest on the total alone.
    let is_clear = matches!(comparison.verdict, Verdict::Regression | Verdict::Improvement);
    if rows.first().is_none_or(|(first, _)| is_clear && first.verdict != comparison.verdict) {
        rows.insert(0, (total, None));
    }
    let finding = |(change, section): (&Change, Option<&Section>)| {
        let is_this = |&index: &i64| index >= 0 && std::ptr::eq(&comparison.functions[index as usize], change);
        let id = change_of.iter().position(is_this).map(|id| FunctionId(id as u32));
        let alias = comparison.alias(change).filter(|_| with_source);
        let name = if section.is_some() { alias.unwrap_or(&change.name) } else { "total" };
        let subject = id.map_or_else(|| name.into(), |id| function_label(head, id, alias));
        let [base, head, delta] = [change.base, change.head, change.delta.abs()].map(|it| format_value(it, unit));
        let way = if change.delta < 0.0 { "less" } else { "more" };
        let lead = match change.delta {
            0.0 => "Each run spends the same in".into(),
            _ => format!("Each run spends {delta} {way} in"),
        };
        let doubt = match section {
            Some(section) if !section.is_clear => format!("{}: ", section.title),
            None if change.verdict == Verdict::Inconclusive => "Could be noise: ".into(),
            _ => String::new(),
        };
        let spread = if has_bounds(comparison) { bounds(change, unit) } else { relative(change) };
        let evidence = id.map_or(json!({ "tab": "changes" }), |id| json!({ "selected": id }));
        Finding::new(Place::Changes, &lead, subject, format!(": {doubt}{base} → {head} ({spread})")).shown_by(evidence)
    };
    rows.into_iter().take(CARDS).map(finding).collect()
}

pub fn comparison_text(comparison: &Comparison, options: &TextOptions) -> String {
    let (unit, has_bounds) = (comparison.unit(), has_bounds(comparison));
    let value = |value: f64| format_value(value, unit);
    let (base_runs, head_runs) = (comparison.base_count, comparison.runs.len() - comparison.base_count);
    let mut page = Page::new(options);

    let total = &comparison.total;
    let runs = |count: usize| format!("{count} run{}", if count == 1 { "" } else { "s" });
    let pairing = if comparison.design.is_paired() { ", in pairs" } else { "" };
    let verdict = page.strong(word(comparison.verdict));
    let title = format!("{verdict} ({} of base, {} of head{pairing})", runs(base_runs), runs(head_runs));
    page.add(0, 1.0, "", [title], "");
    let whole = match unit {
        Unit::Milliseconds => "Busy",
        _ if comparison.is_exact() => "Steps",
        _ => "Total",
    };
    let mut busy = format!("{whole}: {} → {} ({})", value(total.base), value(total.head), relative(total));
    if has_bounds {
        busy += &format!(", {}; 95% interval {}", word(total.verdict).to_lowercase(), bounds(total, unit));
    }
    let reason =
        if has_bounds { "The runs vary too much to tell." } else { "One run cannot tell a change from noise." };
    let advice = (comparison.more_runs > 0)
        .then(|| format!("{reason} About {} a side would help.", runs(comparison.more_runs).replace(' ', " more ")));
    let starved = comparison.leaves_out_starved.then(|| "The wait for a core is left out.".into());
    page.add(1, 1.0, "", [busy + "."].into_iter().chain(starved).chain(advice), "");

    for (place, Section { title, is_clear, changes }) in (2..).zip(sections(comparison)) {
        let most = if has_bounds && !is_clear { UNCLEAR_ROWS } else { ROWS };
        let row = |it: &&Change| {
            let figures = [value(it.base), value(it.head), signed(it.delta, unit), relative(it)];
            let location = page.location(&it.name, it.file.as_deref(), it.line, it.column);
            let figures = figures.into_iter().chain(has_bounds.then(|| bounds(it, unit))).map(Cell::Figure);
            figures
                .chain([Cell::Name(comparison.alias(it).unwrap_or(&it.name).into()), Cell::Detail(location)])
                .collect()
        };
        let rows: Vec<Vec<Cell>> = changes.iter().take(most).map(row).collect();
        let mut columns = vec!["base", "head", "change", "%", "function", "where"];
        if has_bounds {
            columns.insert(4, "95% interval");
        }
        let title = if changes.len() > most { format!("{title} (largest of {})", changes.len()) } else { title.into() };
        page.add_table(place, 0.5, &title, &columns, &rows);
    }
    page.finish()
}

fn word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Regression => "Regression",
        Verdict::Improvement => "Improvement",
        Verdict::Unchanged => "Unchanged",
        Verdict::Inconclusive => "Inconclusive",
    }
}

fn relative(change: &Change) -> String {
    match (change.base > 0.0, change.head > 0.0) {
        (false, true) => "new".into(),
        (true, false) => "gone".into(),
        _ => format!("{:+.1}%", percent(change.delta, change.base)),
    }
}
