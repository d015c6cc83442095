//! What a profile's summary and its report both lead with. The text prints a finding as a sentence or as the first row
//! of a table, and the page as a card.

use super::allocations::NOTABLE_GC;
use super::clocks::starved_finding;
use super::imports::import_finding;
use super::label_tables::label_finding;
use super::latency::latency_finding;
use super::names::{function_label, shortened};
use super::page::{Page, TextOptions};
use super::tiers::unoptimised_finding;
use super::usage::usage_findings;
use super::value::format_value;
use crate::analysis::{Analysis, Grouping, RowSort, Summary};
use crate::error::Result;
use crate::model::{Category, Unit};
use serde::Serialize;
use serde_json::{Value, json};

/// With so many other findings, the heaviest package has no card.
const CROWD: usize = 5;

/// The order of a summary's parts, and so of the cards.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Place {
    Changes,
    Growth,
    Budgets,
    Totals,
    Usage,
    Allocators,
    Warnings,
    Unoptimised,
    Labels,
    Imports,
    Stalls,
    LongTasks,
    Waits,
    Threads,
    Plugins,
    Packages,
    Functions,
    HotPaths,
    DrillDown,
}

/// Its four parts read as one text. Without words, it follows the reader's range and the page words it.
#[derive(Serialize)]
pub struct Finding {
    pub place: Place,
    lead: String,
    subject: String,
    /// It starts with the space or punctuation that joins it to the subject.
    detail: String,
    /// What to do next. A card has it as a hint.
    advice: String,
    /// The page's choices that show it.
    evidence: Value,
}

impl Finding {
    pub(super) fn new(place: Place, lead: &str, subject: impl Into<String>, detail: impl Into<String>) -> Self {
        let (subject, detail) = (subject.into(), detail.into());
        Self { place, lead: lead.into(), subject, detail, advice: String::new(), evidence: json!({}) }
    }

    fn following(place: Place) -> Self {
        Self::new(place, "", "", "")
    }

    pub(super) fn advising(self, advice: &str) -> Self {
        Self { advice: advice.into(), ..self }
    }

    pub(super) fn shown_by(self, evidence: Value) -> Self {
        Self { evidence, ..self }
    }

    pub(super) fn sentence(&self) -> String {
        format!("{} {}{} {}", self.lead, self.subject, self.detail, self.advice).trim().into()
    }
}

/// Those that the text prints as sentences.
pub(super) fn stated(page: &Page, analysis: &Analysis, summary: &Summary, with_source: bool) -> Result<Vec<Finding>> {
    let mut found = usage_findings(page, analysis, summary);
    found.extend(unoptimised_finding(page, analysis, with_source)?);
    found.extend(latency_finding(page, analysis)?);
    Ok(found)
}

pub(super) fn plain(root: &str) -> TextOptions {
    TextOptions { root: root.into(), ..TextOptions::default() }
}

/// An alias quotes the source, so without that the findings have none.
pub fn profile_findings(analysis: &Analysis, root: &str, with_source: bool) -> Result<Vec<Finding>> {
    let (options, ranked) = (plain(root), analysis.tabled()?.ranked);
    let page = Page::new(&options);
    let mut found = stated(&page, analysis, &analysis.summary(0)?, with_source)?;
    if found.iter().all(|it| it.place != Place::Labels) {
        found.extend(label_finding(ranked)?);
    }
    found.extend(starved_finding(analysis.tabled()?));
    found.extend(import_finding(analysis));
    found.push(stall_finding(analysis, with_source)?.unwrap_or(Finding::following(Place::LongTasks)));
    found.extend(ranked_findings(ranked)?);
    // What a package takes to load says more than its own code's time.
    if found.len() > CROWD + 1 || found.iter().any(|it| it.place == Place::Imports) {
        found.retain(|it| it.place != Place::Packages);
    }
    found.sort_by_key(|it| it.place);
    Ok(found)
}

/// The choices for the whole profile, and the rules by which the page chooses within a range, a thread or a label.
pub fn ranked_findings(ranked: &Analysis) -> Result<[Finding; 3]> {
    let functions = &ranked.profile.functions;
    // A name in parentheses, such as `(app)`, stands for code that is in no package.
    let packages: Vec<_> = functions.packages().enumerate().filter(|(_, name)| !name.starts_with('(')).collect();
    let rows = ranked.group_rows(Grouping::Packages, RowSort::Own, usize::MAX)?;
    let package = rows.iter().filter(|row| row.own > 0.0).find_map(|row| packages.iter().find(|it| it.1 == row.name));
    let among: Vec<_> = packages.iter().map(|it| it.0).collect();
    let ids = ranked.ranked_functions(RowSort::Own, usize::MAX)?;
    let first_of = |among: &Vec<usize>| ids.iter().find(|&&id| among.contains(&(functions[id].category as usize)));
    let firsts =
        hottest_among().iter().filter_map(first_of).map(|&id| ranked.function_row(id)).collect::<Result<Vec<_>>>()?;
    let function = firsts.iter().find(|row| row.own > 0.0).map(|row| row.id);
    Ok([
        Finding::following(Place::Allocators).shown_by(json!({ "above": NOTABLE_GC })),
        Finding::following(Place::Packages).shown_by(json!({ "chosen": package.map(|it| it.0), "among": among })),
        Finding::following(Place::Functions).shown_by(json!({ "chosen": function })),
    ])
}

/// Lists of categories. V8's own frames are named only if nothing else has time, since nobody can open them.
pub fn hottest_among() -> [Vec<usize>; 2] {
    let last_resort = [Category::Gc, Category::Program].map(|category| category as usize);
    let is_preferred = |it: &usize| !last_resort.contains(it) && *it != Category::Idle as usize;
    [(0..Category::NAMES.len()).filter(is_preferred).collect(), last_resort.into()]
}

fn stall_finding(analysis: &Analysis, with_source: bool) -> Result<Option<Finding>> {
    Ok(analysis.stall_causes()?.first().and_then(|cause| {
        let row = cause.path.last()?;
        let name =
            shortened(&function_label(&analysis.profile.functions, row.id, row.alias.filter(|_| with_source)), 80);
        let more = if cause.unfinished > 0 { "≥ " } else { "" };
        let [total, longest] = [cause.total, cause.longest].map(|it| format_value(it, Unit::Milliseconds));
        let detail = match cause.count {
            1 => format!(": {more}{total} in 1 stall"),
            count => format!(": {more}{total} in {count} stalls, the longest {more}{longest}"),
        };
        let finding = Finding::new(Place::Stalls, "The loop stalls most in", name, detail);
        Some(finding.shown_by(json!({ "tab": "stalls", "selected": row.id })))
    }))
}
