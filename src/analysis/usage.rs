//! What the processes used beside their JavaScript threads' time.

use super::Analysis;
use crate::model::{JobSums, Level, Queue, Thread, Usage};
use serde::Serialize;
use std::collections::BTreeMap;

/// In microseconds. Threads that start or end this close together count as doing so at once.
const AT_ONCE: f64 = 250_000.0;
/// Less growth is not told. V8 lets 64 MB of dead Buffers gather before it collects.
const NOTABLE_GROWTH: Level = Level { rss: 128e6, heap: 50e6, buffers: 80e6 };
/// A program's first quarter counts as its start-up, up to this many microseconds.
const START_UP: u64 = 10_000_000;
/// A generous guess at what the recorder holds for a sample.
const BYTES_A_SAMPLE: f64 = 300.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Course {
    pub start: f64,
    pub end: f64,
    pub peak: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Memory {
    pub rss: Course,
    pub heap: Course,
    pub buffers: Course,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum MemoryKind {
    Heap,
    Buffers,
    /// Resident memory that neither of those explains.
    Native,
}

/// Memory that grew and stayed.
#[derive(Serialize)]
pub struct MemoryGrowth {
    pub kind: MemoryKind,
    pub thread: usize,
    pub bytes: f64,
}

/// Times are in milliseconds.
#[derive(Serialize)]
pub struct JobRow<'a> {
    pub kind: &'a str,
    pub name: Option<&'a str>,
    pub file: Option<&'a str>,
    pub line: Option<u32>,
    #[serde(flatten)]
    pub sums: JobSums,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PoolUse<'a> {
    pub mean_wait: f64,
    pub longest_wait: f64,
    /// By their time, the largest first.
    pub jobs: Vec<JobRow<'a>>,
}

fn level(&[_, rss, heap, buffers]: &[u64; 4]) -> Level {
    Level { rss: rss as f64, heap: heap as f64, buffers: buffers as f64 }
}

fn sum(a: Level, b: Level) -> Level {
    a.with(b, |a, b| a + b)
}

/// The start, the end and the peak of one process. Its threads have their own heaps, and share `rss`.
fn levels_of(process: &[(&Thread, &Usage)]) -> Option<[Level; 3]> {
    let read: Vec<_> = process.iter().filter(|(_, it)| !it.memory.points.is_empty()).collect();
    let total = |is_in: &dyn Fn(&Usage) -> bool, of: fn(&Usage) -> Level, is_reversed: bool| {
        let mut threads = BTreeMap::new();
        for index in 0..read.len() {
            let (thread, usage) = read[if is_reversed { read.len() - 1 - index } else { index }];
            threads.extend(is_in(usage).then(|| (thread.tid, of(usage))));
        }
        threads.into_values().fold(Level::default(), |a, b| Level { rss: a.rss.max(b.rss), ..sum(a, b) })
    };
    let (from, to) = (read.first()?.1.clock.0, read.iter().map(|it| it.1.clock.1).reduce(f64::max)?);
    let start = total(&|it| it.clock.0 <= from + AT_ONCE, |it| level(&it.memory.points[0]), true);
    let end = total(&|it| it.clock.1 >= to - AT_ONCE, |it| level(&it.memory.points[it.memory.points.len() - 1]), false);
    let beside = |at: f64| total(&|it| (it.clock.0..=it.clock.1).contains(&at), |it| it.memory.peak, false);
    let peak = read.iter().fold(start.with(end, f64::max), |most, it| most.with(beside(it.1.clock.0), f64::max));
    Some([start, end, peak])
}

/// What recordings that overlap have both seen counts once.
fn background_of(process: &[(&Thread, &Usage)]) -> Option<f64> {
    let (mut total, mut until, mut counted) = (None, f64::NEG_INFINITY, 0.0);
    for (_, usage) in process {
        let Some((from, to)) = usage.background else { continue };
        let from = if usage.clock.0 < until { from.max(counted) } else { from };
        *total.get_or_insert(0.0) += (to - from).max(0.0);
        (until, counted) = (until.max(usage.clock.1), from.max(to));
    }
    total
}

/// `explained` is how far the heaps and Buffers of its process grew at most, which the allocator may not give back.
fn growth_of(thread: &Thread, explained: f64) -> Option<Level> {
    let (first, last) = (&thread.usage.first()?.memory, &thread.usage.last()?.memory);
    let start_up = if thread.started_late { 0 } else { (first.points.last()?[0] / 4).min(START_UP) };
    let warm = level(first.points.iter().find(|it| it[0] >= start_up)?);
    let end = last.points.last()?[0];
    let late = last.points.iter().filter(|it| it[0] >= end - end / 10).map(level).reduce(|a, b| a.with(b, f64::min))?;
    Some(Level {
        rss: late.rss - warm.rss - explained,
        heap: last.kept_heap.map_or(0.0, |kept| kept - warm.heap),
        buffers: last.kept_buffers.map_or(0.0, |kept| kept - level(&first.points[0]).buffers),
    })
}

impl Analysis {
    /// The recordings of each process, in the order of their starts.
    fn processes(&self) -> BTreeMap<Option<i64>, Vec<(&Thread, &Usage)>> {
        let mut processes = BTreeMap::<_, Vec<_>>::new();
        for thread in &self.profile.threads {
            processes.entry(thread.pid).or_default().extend(thread.usage.iter().map(|usage| (thread, usage)));
        }
        processes.values_mut().for_each(|it| it.sort_by(|a, b| a.1.clock.0.total_cmp(&b.1.clock.0)));
        processes
    }

    /// In milliseconds.
    pub fn background_cpu(&self) -> Option<f64> {
        Some(self.processes().values().map(|it| background_of(it)).sum::<Option<f64>>()? / 1000.0)
    }

    /// Summed over the processes.
    pub fn memory(&self) -> Option<Memory> {
        let all = self.processes().into_values().filter_map(|it| levels_of(&it));
        let [start, end, peak] = all.reduce(|a, b| [0, 1, 2].map(|at| sum(a[at], b[at])))?;
        let course = |of: fn(Level) -> f64| Course { start: of(start), end: of(end), peak: of(peak) };
        Some(Memory { rss: course(|it| it.rss), heap: course(|it| it.heap), buffers: course(|it| it.buffers) })
    }

    /// Of each kind, the thread in which it is largest.
    pub fn memory_growth(&self) -> Vec<MemoryGrowth> {
        let explained_by = |(thread, usage): &(&Thread, &Usage)| {
            let start = usage.memory.points.first().map(level).unwrap_or_default();
            let own_heap = if thread.tid == Some(0) { 0.0 } else { start.heap };
            let ours = thread.samples.count() as f64 * BYTES_A_SAMPLE;
            usage.memory.heap_pages + own_heap + usage.memory.peak.buffers - start.buffers + ours
        };
        let explained: BTreeMap<_, f64> =
            self.processes().into_iter().map(|(pid, it)| (pid, it.iter().map(explained_by).sum())).collect();
        let threads = self.profile.threads.iter().enumerate();
        let grown: Vec<_> =
            threads.filter_map(|(index, it)| Some((index, growth_of(it, explained[&it.pid])?))).collect();
        let largest = |kind, of: fn(Level) -> f64| {
            let &(thread, most) = grown.iter().max_by(|a, b| of(a.1).total_cmp(&of(b.1)))?;
            (of(most) >= of(NOTABLE_GROWTH)).then(|| MemoryGrowth { kind, thread, bytes: of(most) })
        };
        let heap = largest(MemoryKind::Heap, |it| it.heap);
        let outside = [largest(MemoryKind::Buffers, |it| it.buffers), largest(MemoryKind::Native, |it| it.rss)];
        heap.into_iter().chain(outside.into_iter().flatten()).collect()
    }

    pub fn pool(&self) -> Option<PoolUse<'_>> {
        let (mut queue, mut rows) = (Queue::default(), BTreeMap::<_, JobSums>::new());
        for Usage { pool, .. } in self.profile.threads.iter().flat_map(|it| it.usage.iter()) {
            queue.add(pool.queue);
            pool.jobs.iter().for_each(|(kind, starter, sums)| rows.entry((kind, starter)).or_default().add(*sums, 1.0));
        }
        let jobs = rows.into_iter().map(|((kind, starter), sums)| JobRow {
            kind,
            name: starter.as_ref().map(|it| it.name.as_str()),
            file: starter.as_ref().map(|it| it.file.as_str()),
            line: starter.as_ref().map(|it| it.line),
            sums: JobSums { count: sums.count.round().max(1.0), time: sums.time / 1000.0, held: sums.held / 1000.0 },
        });
        let mut jobs: Vec<_> = jobs.collect();
        jobs.sort_by(|a, b| b.sums.time.total_cmp(&a.sums.time));
        let (mean_wait, longest_wait) = (queue.waited / queue.count.max(1.0) / 1000.0, queue.longest / 1000.0);
        (!jobs.is_empty()).then_some(PoolUse { mean_wait, longest_wait, jobs })
    }
}
