//! What users feel: how long each route's requests take, and why.

use super::findings::{Finding, Place};
use super::names::shortened;
use super::page::{Cell, Page};
use super::usage::NOTABLE_WAIT;
use super::value::format_value;
use crate::analysis::{Analysis, LabelValue, LatencyFigures, Slowness};
use crate::error::Result;
use crate::model::{Awaited, ROUTE_LABEL, Unit};
use serde_json::json;

const ROWS: usize = 10;
/// Of the mean latency. A smaller part is not named.
const NOTABLE_SHARE: f64 = 0.01;

pub struct SlowRoute<'a> {
    pub route: &'a str,
    pub figures: LatencyFigures,
    pub slowness: Slowness,
    is_pool_full: bool,
}

fn time(value: f64) -> String {
    format_value(value, Unit::Milliseconds)
}

/// The slowest first.
pub fn slow_routes(analysis: &Analysis) -> Result<Vec<SlowRoute<'_>>> {
    let counts = analysis.profile.threads.iter().flat_map(|thread| thread.label_counts.iter().flat_map(|it| it.iter()));
    if analysis.profile.unit() != Unit::Milliseconds || counts.into_iter().all(|count| count.latency.is_none()) {
        return Ok(Vec::new());
    }
    let is_pool_full = analysis.pool().is_some_and(|pool| pool.mean_wait >= NOTABLE_WAIT);
    let values = analysis.label_values(&[ROUTE_LABEL])?.into_iter().flatten();
    let routes = values.filter_map(|LabelValue { value, latency, .. }| {
        let slowness = Slowness::of(&latency);
        Some(SlowRoute { route: value?, figures: slowness.latency?, slowness, is_pool_full })
    });
    let mut routes: Vec<_> = routes.collect();
    routes.sort_by(|a, b| b.figures.mean().total_cmp(&a.figures.mean()));
    Ok(routes)
}

impl SlowRoute<'_> {
    /// `name` makes a route's name safe to show.
    pub fn sentence(&self, name: impl Fn(&str) -> String) -> String {
        self.finding(name).sentence()
    }

    fn finding(&self, name: impl Fn(&str) -> String) -> Finding {
        let LatencyFigures { own, behind, awaiting, .. } = self.figures;
        let ahead = match self.slowness.ahead.as_deref() {
            Some(route) if route == self.route => "its other requests".into(),
            Some(route) => name(&shortened(route, 80)),
            None => "other work".into(),
        };
        let parts = [
            (own, "of its own".into()),
            (behind, format!("behind {ahead}")),
            (awaiting, format!("waiting for {}", self.awaited())),
        ];
        let notable = parts.iter().filter(|part| part.0 >= self.figures.mean() * NOTABLE_SHARE);
        let parts: Vec<_> = notable.map(|(value, words)| format!("{} {words}", time(*value))).collect();
        let detail = format!(" takes {}: {}", time(self.figures.mean()), parts.join(", "));
        Finding::new(Place::Labels, "", name(&shortened(self.route, 80)), detail).shown_by(json!({ "tab": "latency" }))
    }

    /// What takes most of a request's time. It is empty where that is the route's own code.
    pub fn held_up_by(&self) -> String {
        let LatencyFigures { own, behind, awaiting, .. } = self.figures;
        match self.slowness.ahead.as_deref() {
            _ if own >= behind.max(awaiting) => String::new(),
            _ if awaiting >= behind => self.awaited(),
            Some(route) => route.into(),
            None => "other work".into(),
        }
    }

    /// The kinds that make up a fifth of the waiting each, or else the largest.
    fn awaited(&self) -> String {
        let rows = self.slowness.awaited.iter().enumerate();
        let large = rows.filter(|(at, row)| *at == 0 || row.time >= self.figures.awaiting / 5.0);
        let words = |kind: Awaited| match self.is_pool_full && kind.is_in_pool() {
            true => format!("the full thread pool ({})", kind.words()),
            false => kind.words().into(),
        };
        large.map(|(_, row)| words(row.kind)).collect::<Vec<_>>().join(" and ")
    }
}

pub fn latency_finding(page: &Page, analysis: &Analysis) -> Result<Option<Finding>> {
    Ok(slow_routes(analysis)?.first().map(|slowest| slowest.finding(|route| page.name(route))))
}

pub fn add_latency(page: &mut Page, analysis: &Analysis, place: u32) -> Result<()> {
    let routes = slow_routes(analysis)?;
    let cells = |it: &SlowRoute| {
        let LatencyFigures { p50, p99, own, behind, awaiting, .. } = it.figures;
        let [p50, p99, own, behind, waiting] = [p50, p99, own, behind, awaiting].map(time);
        let figures = [p50, p99, it.slowness.answered.to_string(), own, behind, waiting].map(Cell::Figure);
        figures.into_iter().chain([Cell::Name(it.route.into()), Cell::Detail(it.held_up_by())]).collect()
    };
    let top = page.options.top.unwrap_or(ROWS);
    let more = if routes.len() > top { format!(" (slowest of {})", routes.len()) } else { String::new() };
    let columns = ["median", "p99", "requests", "own", "behind", "waiting", "route", "held up by"];
    let rows: Vec<Vec<Cell>> = routes.iter().take(top).map(cells).collect();
    page.add_table(place, 0.3, &format!("Latency by route{more}"), &columns, &rows);
    Ok(())
}
