//! A comparison: the verdict, then the functions that explain it.

use super::page::{Cell, Page, TextOptions};
use super::value::{format_value, percent};
use crate::analysis::{Change, Comparison, Verdict};
use crate::model::Unit;

const ROWS: usize = 10;

pub fn comparison_text(comparison: &Comparison, options: &TextOptions) -> String {
    let value = |value: f64| format_value(value, comparison.unit());
    let signed = |it: f64| format!("{}{}", if it > 0.0 { "+" } else { "" }, value(it));
    let (base_runs, head_runs) = (comparison.base_count, comparison.runs.len() - comparison.base_count);
    let is_exact = comparison.is_exact();
    let has_bounds = base_runs.min(head_runs) > 1 && !is_exact;
    let bounds = |it: &Change| format!("{} to {}", signed(it.low), signed(it.high));
    let mut page = Page::new(options);

    let total = &comparison.total;
    let runs = |count: usize| format!("{count} run{}", if count == 1 { "" } else { "s" });
    let pairing = if comparison.design.is_paired() { ", in pairs" } else { "" };
    let verdict = page.strong(word(comparison.verdict));
    let title = format!("{verdict} ({} of base, {} of head{pairing})", runs(base_runs), runs(head_runs));
    page.add(0, 1.0, "", [title], "");
    let (whole, [more, less]) = if comparison.unit() == Unit::Milliseconds {
        ("Busy", ["Slower", "Faster"])
    } else {
        (if is_exact { "Steps" } else { "Total" }, ["More", "Less"])
    };
    let mut busy = format!("{whole}: {} → {} ({})", value(total.base), value(total.head), relative(total));
    if has_bounds {
        busy += &format!(", {}; 95% interval {}", word(total.verdict).to_lowercase(), bounds(total));
    }
    let reason =
        if has_bounds { "The runs vary too much to tell." } else { "One run cannot tell a change from noise." };
    let advice = (comparison.more_runs > 0)
        .then(|| format!("{reason} About {} a side would help.", runs(comparison.more_runs).replace(' ', " more ")));
    let starved = comparison.leaves_out_starved.then(|| "The wait for a core is left out.".into());
    page.add(1, 1.0, "", [busy + "."].into_iter().chain(starved).chain(advice), "");

    let section = |it: &Change| match it.verdict {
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
    let sections = [(more, ROWS), (less, ROWS), ("Could be noise", 5), ("New", 5), ("Gone", 5)];
    for (place, (title, most)) in (2..).zip(sections) {
        let mut changes: Vec<_> = comparison.functions.iter().filter(|it| section(it) == title).collect();
        changes.sort_by(|a, b| b.delta.abs().total_cmp(&a.delta.abs()));
        let most = if has_bounds { most } else { ROWS };
        let row = |it: &&Change| {
            let figures = [value(it.base), value(it.head), signed(it.delta), relative(it)];
            let location = page.location(&it.name, it.file.as_deref(), it.line, it.column);
            let figures = figures.into_iter().chain(has_bounds.then(|| bounds(it))).map(Cell::Figure);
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
