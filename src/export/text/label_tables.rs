//! For whom the time went: a table for a label, with a row for each of its values.

use super::findings::{Finding, Place};
use super::names::{function_label, printable, shortened};
use super::page::{Cell, Page};
use super::shell::shell_word;
use super::value::{format_value, percent};
use crate::analysis::{Analysis, LabelRow};
use crate::error::{Error, Result};
use crate::model::{Category, ROUTE_LABEL, RUN_LABEL};
use serde_json::json;

const ROWS: usize = 10;
const KEYS: usize = 2;
/// Of a row's time. A function with less is not to blame.
const NOTABLE_SHARE: f64 = 0.1;

/// Adds the table that the options ask for, or else those of the first keys, the route before all others.
pub fn add_label_tables(page: &mut Page, analysis: &Analysis, place: u32) -> Result<()> {
    if let Some(key) = &page.options.by {
        let keys: Vec<_> = analysis.label_keys().into_iter().collect();
        if keys.contains(&key.as_str()) {
            return add_table(page, analysis, key, place);
        }
        let advice = match &keys[..] {
            [] => "record with --requests, or call label()".into(),
            _ => format!("the labels are {}", keys.join(", ")),
        };
        return Err(Error::invalid_argument(format_args!("no sample has the label {key:?}; {advice}")));
    }
    leading_keys(analysis).into_iter().take(KEYS).try_for_each(|key| add_table(page, analysis, key, place))
}

fn leading_keys(analysis: &Analysis) -> Vec<&str> {
    let mut keys: Vec<_> = analysis.label_keys().into_iter().filter(|&key| key != RUN_LABEL).collect();
    keys.sort_by_key(|&key| key != ROUTE_LABEL);
    keys
}

/// The first value of the first table.
pub fn label_finding(analysis: &Analysis) -> Result<Option<Finding>> {
    let Some(&key) = leading_keys(analysis).first() else { return Ok(None) };
    let value = |value| format_value(value, analysis.profile.unit());
    Ok(analysis.label_rows(key)?.iter().filter(|row| row.total > 0.0).find_map(|row| {
        let each =
            row.count.filter(|&count| count > 1).map(|n| format!(", {} for each of {n}", value(row.total / n as f64)));
        let lead = format!("The costliest {} is", printable(&shortened(key, 60)));
        let detail = format!(": {}{}", value(row.total), each.unwrap_or_default());
        let finding = Finding::new(Place::Labels, &lead, printable(&shortened(row.value?, 80)), detail);
        Some(finding.shown_by(json!({ "tab": format!("by-{key}") })))
    }))
}

fn add_table(page: &mut Page, analysis: &Analysis, key: &str, place: u32) -> Result<()> {
    let (rows, profile) = (analysis.label_rows(key)?, &analysis.profile);
    let (busy, value) = (profile.value(analysis.timings()?.busy()), |value| format_value(value, profile.unit()));
    let has_counts = rows.iter().any(|row| row.count.is_some());
    let cells = |row: &LabelRow| {
        let count = row.count.filter(|&count| count > 0);
        let counted = count.map_or_else(Default::default, |count| [count.to_string(), value(row.total / count as f64)]);
        let figures = [value(row.total), format!("{:.1}%", percent(row.total, busy))];
        let blamed = row.functions.iter().find(|it| !matches!(it.category, Category::Gc | Category::Program));
        let blamed = blamed.filter(|it| it.own >= NOTABLE_SHARE * row.total).or(row.functions.first());
        let blamed = blamed.map(|it| {
            format!(
                "{} {:.0}%",
                shortened(&function_label(&profile.functions, it.id, it.alias), 60),
                percent(it.own, row.total)
            )
        });
        let names = [Cell::Name(row.value.unwrap_or("(none)").into()), Cell::Detail(blamed.unwrap_or_default())];
        figures.into_iter().chain(counted.into_iter().filter(|_| has_counts)).map(Cell::Figure).chain(names).collect()
    };
    let top = page.options.top.unwrap_or(ROWS);
    let shown: Vec<Vec<Cell>> = rows.iter().take(top).map(cells).collect();
    let (count, name) = if key == ROUTE_LABEL { ("requests", "route") } else { ("count", "value") };
    let mut columns = vec!["total", "%", count, "each", name, "hottest function"];
    if !has_counts {
        columns.drain(2..4);
    }
    let more = if rows.len() > top { format!(" (largest of {})", rows.len()) } else { String::new() };
    let title = format!("By {}{more}", page.name(&shortened(key, 60)));
    page.add_table(place, if page.options.by.is_some() { 0.8 } else { 0.3 }, &title, &columns, &shown);

    let mut pairs = rows.iter().filter_map(|row| Some(format!("{key}={}", row.value?)));
    if let Some(pair) =
        pairs.next().filter(|pair| pairs.next().is_some() && pair.len() <= 120 && printable(pair) == *pair)
    {
        let command = page.name(&format!("{} --label {}", page.options.command, shell_word(&pair)));
        page.add(place, 0.2, "", [format!("Look at one: {command}")], "");
    }
    Ok(())
}
