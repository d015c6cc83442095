//! What a summary says of allocations.

use super::page::{Cell, Page};
use super::value::{format_value, percent};
use crate::analysis::{Analysis, RowSort, Summary};
use crate::error::Result;
use crate::model::{Metric, Profile, Unit};
use crate::transform::merge;

const ALLOCATORS: usize = 5;
/// Of the busy time.
pub(super) const NOTABLE_GC: f64 = 0.1;

/// The first line for V8's heap profiles, which have sums and no count of samples.
pub fn heap_totals(page: &Page, profile: &Profile, total: f64) -> Option<String> {
    let what = match profile.metric.name.as_str() {
        Metric::ALLOCATED => "allocated in V8's heap, collected or not",
        Metric::RETAINED => "retained in V8's heap at the end, of what was allocated while recording",
        _ => return None,
    };
    let total = page.strong(&format_value(total, profile.unit()));
    Some(format!("{total} {what}; the contents of Buffers and other memory outside it are not seen"))
}

/// Lists who allocates the most, or else says how to find out, if collections take long.
pub fn add_allocators(page: &mut Page, profile: &Profile, summary: &Summary, place: u32) -> Result<()> {
    let heaps = profile.threads.iter().flat_map(|thread| &thread.heaps);
    let heaps: Vec<_> = heaps.filter(|heap| heap.metric.name == Metric::ALLOCATED).cloned().collect();
    let stored = page.name(&format!("{} --metric allocated", page.options.command));
    if heaps.is_empty() {
        if summary.unit == Unit::Milliseconds && summary.gc > summary.busy * NOTABLE_GC {
            let is_recorded = profile.metrics.iter().any(|name| name == Metric::ALLOCATED);
            let command = if is_recorded { stored } else { page.name("cpuprof run --allocations -- COMMAND") };
            page.add(place, 0.2, "", [format!("To see who allocates: {command}")], "");
        }
        return Ok(());
    }
    let analysis = Analysis::new(merge(&heaps)?);
    let (total, rows) = (analysis.summary(0)?.total, analysis.function_rows(RowSort::default(), ALLOCATORS)?);
    let rows = rows.iter().filter(|row| row.own > 0.0).map(|row| {
        let figures = [format_value(row.own, Unit::Bytes), format!("{:.1}%", percent(row.own, total))];
        let location = page.location(row.name, row.file, row.line, row.column);
        figures.map(Cell::Figure).into_iter().chain([Cell::Name(row.name.into()), Cell::Detail(location)]).collect()
    });
    let rows: Vec<_> = rows.collect();
    let title = format!("Allocators ({} in V8's heap, without Buffers)", format_value(total, Unit::Bytes));
    page.add_table(place, 0.2, &title, &["self", "%", "function", "where"], &rows);
    page.add(place, 0.2, "", [format!("All allocations: {stored}")], "");
    Ok(())
}
