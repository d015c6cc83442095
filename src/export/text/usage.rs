//! What a summary says of other threads, libuv's pool and memory.

use super::findings::{Finding, Place};
use super::names::shortened;
use super::page::{Cell, Page};
use super::value::format_value;
use crate::analysis::{Analysis, JobRow, MemoryKind, Summary};
use crate::model::{Metric, Unit};
use serde_json::json;

const JOBS: usize = 5;
/// In milliseconds, and as a share of the busy time. V8's compilers and collectors alone often take less.
const NOTABLE_BACKGROUND: (f64, f64) = (100.0, 0.25);
/// Times the CPU of JavaScript. V8's helpers seldom use more.
const UNEXPLAINED: f64 = 2.0;
/// In milliseconds: the mean wait for a thread, and the time of all jobs.
pub(super) const NOTABLE_WAIT: f64 = 10.0;
const NOTABLE_JOBS: f64 = 100.0;

fn time(value: f64) -> String {
    format_value(value, Unit::Milliseconds)
}

pub fn usage_findings(page: &Page, analysis: &Analysis, summary: &Summary) -> Vec<Finding> {
    let least = NOTABLE_BACKGROUND.0.max(summary.busy * NOTABLE_BACKGROUND.1);
    let background = summary.background_cpu.filter(|&cpu| cpu >= least).map(|cpu| {
        let detail = ": libuv's pool, addons, and V8's compilers and collectors.";
        let is_unexplained =
            cpu >= summary.split.cpu.unwrap_or(summary.busy) * UNEXPLAINED && analysis.pool().is_none();
        Finding::new(Place::Usage, "Other threads used", format!("{} of CPU", time(cpu)), detail)
            .advising(if is_unexplained { "--requests tells who starts the pool's jobs, in any program." } else { "" })
            .shown_by(json!({ "tab": "pool" }))
    });
    let growth = analysis.memory_growth().into_iter().map(|it| {
        let threads = &analysis.profile.threads;
        let thread = page.name(&shortened(threads[it.thread].title(), 60));
        let within = if threads.len() > 1 { format!(" in {thread}") } else { String::new() };
        let outlived = ", which outlived a full collection.";
        let (what, how, advice) = match it.kind {
            MemoryKind::Heap if threads[it.thread].heaps.is_empty() => {
                ("The heap", outlived, "--allocations tells who made it.")
            }
            MemoryKind::Heap => ("The heap", outlived, "--metric retained tells who made it."),
            MemoryKind::Buffers => ("Buffers", outlived, "--allocations does not see their contents."),
            MemoryKind::Native => (
                "Resident memory",
                " outside the heap and Buffers, as in an addon.",
                "--allocations does not see that.",
            ),
        };
        let (lead, bytes) = (format!("{what} grew by at least"), format_value(it.bytes, Unit::Bytes));
        let metric = (it.kind == MemoryKind::Heap).then_some(Metric::RETAINED);
        let finding = Finding::new(Place::Usage, &lead, bytes, within + how);
        finding.advising(advice).shown_by(json!({ "metric": metric, "tab": "memory" }))
    });
    background.into_iter().chain(growth).chain(pool_finding(page, analysis)).collect()
}

fn pool_finding(page: &Page, analysis: &Analysis) -> Option<Finding> {
    let pool = analysis.pool().filter(|pool| pool.mean_wait >= NOTABLE_WAIT)?;
    let held: f64 = pool.jobs.iter().map(|it| it.sums.held).sum();
    let mut fillers: Vec<_> = pool.jobs.iter().filter(|it| it.sums.held >= held / 4.0).collect();
    fillers.sort_by(|a, b| b.sums.held.total_cmp(&a.sums.held));
    let name = |text: &str| page.name(&shortened(text, 60));
    let words = |it: &&JobRow| it.name.map_or(name(it.kind), |by| format!("{} from {}", name(it.kind), name(by)));
    let fillers = fillers.iter().map(words).collect::<Vec<_>>().join(" and ");
    let cause = if fillers.is_empty() { String::new() } else { format!(" It is filled by {fillers}.") };
    let [mean, longest] = [pool.mean_wait, pool.longest_wait].map(time);
    let detail = format!(": a job waits {mean} for a thread, and up to {longest}.{cause}");
    let finding = Finding::new(Place::Usage, "The thread pool is", "full", detail);
    Some(finding.advising("UV_THREADPOOL_SIZE sets its size.").shown_by(json!({ "tab": "pool" })))
}

pub fn add_jobs(page: &mut Page, analysis: &Analysis, place: u32) {
    let Some(pool) = analysis.pool() else { return };
    if pool.mean_wait < NOTABLE_WAIT && pool.jobs.iter().map(|it| it.sums.time).sum::<f64>() < NOTABLE_JOBS {
        return;
    }
    let cells = |it: &JobRow| {
        let figures = [time(it.sums.time), it.sums.count.to_string(), time(it.sums.time / it.sums.count)];
        let names = [it.kind, it.name.unwrap_or("")].map(|text| Cell::Name(text.into()));
        let location = Cell::Detail(page.location("", it.file, it.line, None));
        figures.map(Cell::Figure).into_iter().chain(names).chain([location]).collect()
    };
    let rows: Vec<Vec<Cell>> = pool.jobs.iter().take(page.options.top.unwrap_or(JOBS)).map(cells).collect();
    let columns = ["time", "jobs", "each", "kind", "started by", "where"];
    page.add_table(place, 0.25, "Jobs of the thread pool, with their wait", &columns, &rows);
}
