//! What V8 could not keep optimised.

use super::findings::{Finding, Place};
use super::names::{function_label, shortened};
use super::page::{Cell, Page};
use super::value::{format_value, percent};
use crate::analysis::{Analysis, FunctionRow};
use crate::error::Result;
use crate::symbols::ANONYMOUS;
use serde_json::json;

/// The summary's one sentence, where there is anything to say.
pub fn unoptimised_finding(page: &Page, analysis: &Analysis, with_source: bool) -> Result<Option<Finding>> {
    let Some(found) = analysis.unoptimised()? else { return Ok(None) };
    let (row, profile) = (&found.function, &analysis.profile);
    let name =
        page.name(&shortened(&function_label(&profile.functions, row.id, row.alias.filter(|_| with_source)), 70));
    let (share, time) = (percent(found.unoptimised, found.time), format_value(found.time, profile.unit()));
    let cost = format!("ran unoptimised for {share:.0}% of its {time}");
    let at = |file, line| match page.location("", file, line, None) {
        location if location.is_empty() => location,
        location => format!(" at {}", page.name(&location)),
    };
    let detail = match &found.cause {
        Some(cause) => {
            let (reason, at) = (page.name(&shortened(cause.reason, 70)), at(cause.function.file, cause.line));
            format!(" was deoptimised {} times, most often for \"{reason}\"{at}, and {cost}.", found.deopts)
        }
        None => format!("{} {cost}.", at(row.file, row.line)),
    };
    Ok(Some(Finding::new(Place::Unoptimised, "", name, detail).shown_by(json!({ "selected": row.id }))))
}

/// One function's tiers and deoptimisations, with those of the functions that were inlined into it.
pub fn add_tiers(page: &mut Page, analysis: &Analysis, row: &FunctionRow, top: usize, place: u32) -> Result<()> {
    let tiers = analysis.tiers(row.id).into_iter().map(|it| {
        let figures = [format_value(it.own, analysis.profile.unit()), format!("{:.1}%", percent(it.own, row.own))];
        figures.map(Cell::Figure).into_iter().chain([Cell::Name(it.tier.name().into())]).collect()
    });
    page.add_table(place, 0.3, "Tiers", &["self", "%", "tier"], &tiers.collect::<Vec<_>>());

    let mut deopts = analysis.deopts_where(|deopt| deopt.function == row.id || deopt.compiled == row.id)?;
    deopts.sort_by_key(|deopt| std::cmp::Reverse(deopt.count));
    let rows = deopts.iter().take(top).map(|deopt| {
        // A line can hold several operations that V8 checks, so the column is shown as for a nameless function.
        let mut location = page.location(ANONYMOUS, deopt.function.file, deopt.line, deopt.column);
        if deopt.function.id != row.id {
            location += &format!(" (inlined {})", deopt.function.name);
        }
        vec![Cell::Figure(deopt.count.to_string()), Cell::Name(deopt.reason.into()), Cell::Detail(location)]
    });
    let rows: Vec<_> = rows.collect();
    page.add_table(place, 0.3, "Deoptimisations", &["count", "reason", "where"], &rows);
    Ok(())
}
