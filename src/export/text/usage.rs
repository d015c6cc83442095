//! What a summary says of other threads, libuv's pool and memory.

use super::names::shortened;
use super::page::{Cell, Page};
use super::value::format_value;
use crate::analysis::{Analysis, JobRow, MemoryKind, Summary};
use crate::model::Unit;

const JOBS: usize = 5;
/// In milliseconds, and as a share of the busy time. V8's compilers and collectors alone often take less.
const NOTABLE_BACKGROUND: (f64, f64) = (100.0, 0.25);
/// In milliseconds: the mean wait for a thread, and the time of all jobs.
pub(super) const NOTABLE_WAIT: f64 = 10.0;
const NOTABLE_JOBS: f64 = 100.0;

fn time(value: f64) -> String {
    format_value(value, Unit::Milliseconds)
}

pub fn add_usage(page: &mut Page, analysis: &Analysis, summary: &Summary, place: u32) {
    let least = NOTABLE_BACKGROUND.0.max(summary.busy * NOTABLE_BACKGROUND.1);
    let background = summary.background_cpu.filter(|&cpu| cpu >= least).map(|cpu| {
        format!("Other threads used {} of CPU: libuv's pool, addons, and V8's compilers and collectors.", time(cpu))
    });
    let growth = analysis.memory_growth().into_iter().map(|it| {
        let (bytes, threads) = (format_value(it.bytes, Unit::Bytes), &analysis.profile.threads);
        let thread = page.name(&shortened(threads[it.thread].title(), 60));
        let grew = format!(
            "grew by at least {bytes}{}",
            if threads.len() > 1 { format!(" in {thread}") } else { String::new() }
        );
        match it.kind {
            MemoryKind::Heap if threads[it.thread].heaps.is_empty() => {
                format!("The heap {grew}, which outlived a full collection. --allocations tells who made it.")
            }
            MemoryKind::Heap => {
                format!("The heap {grew}, which outlived a full collection. --metric retained tells who made it.")
            }
            MemoryKind::Buffers => {
                format!("Buffers {grew}, which outlived a full collection. --allocations does not see their contents.")
            }
            MemoryKind::Native => format!(
                "Resident memory {grew} outside the heap and Buffers, as in an addon. --allocations does not see that."
            ),
        }
    });
    let lines: Vec<_> = background.into_iter().chain(growth).collect();
    page.add(place, 0.25, "", lines, "");
    add_pool(page, analysis, place);
}

fn add_pool(page: &mut Page, analysis: &Analysis, place: u32) {
    let Some(pool) = analysis.pool() else { return };
    let sum = |of: fn(&JobRow) -> f64| pool.jobs.iter().map(of).sum::<f64>();
    if pool.mean_wait >= NOTABLE_WAIT {
        let weight = |it: &JobRow| it.sums.held;
        let mut fillers: Vec<_> = pool.jobs.iter().filter(|it| weight(it) >= sum(weight) / 4.0).collect();
        fillers.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
        let name = |text: &str| page.name(&shortened(text, 60));
        let words = |it: &&JobRow| it.name.map_or(name(it.kind), |by| format!("{} from {}", name(it.kind), name(by)));
        let fillers = fillers.iter().map(words).collect::<Vec<_>>().join(" and ");
        let cause = if fillers.is_empty() { String::new() } else { format!(" It is filled by {fillers}.") };
        let [mean, longest] = [pool.mean_wait, pool.longest_wait].map(time);
        let line = format!(
            "The thread pool is full: a job waits {mean} for a thread, and up to {longest}.{cause} UV_THREADPOOL_SIZE sets its size."
        );
        page.add(place, 0.25, "", [line], "");
    } else if sum(|it| it.sums.time) < NOTABLE_JOBS {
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
