//! The times in which a thread had nothing to do, and what ran on either side of them.

use super::blocks::Blocks;
use super::range_costs::RangeCosts;
use super::{Analysis, FunctionRow};
use crate::error::Result;
use crate::memory::{TryGrow, filled};
use crate::model::{Category, FunctionId, NodeId, Samples, Thread, Unit};
use crate::symbols::serves_requests;
use serde::Serialize;
use std::ops::Range;

/// In milliseconds.
const LONG_WAIT: f64 = 100.0;
/// From this share of a thread's time, its waits are worth a table.
const MOSTLY_WAITING: f64 = 0.2;
/// Of a wait. A thread that was busy for less than this is not what was waited for.
const NOTABLE_OVERLAP: f64 = 0.1;
/// In microseconds. A block up to this long without the program's code is a stray, and the wait goes on around it.
const LONGEST_STRAY: f64 = 20e3;
/// Of the time between two other blocks.
const MOST_STRAY_SHARE: f64 = 0.1;

#[derive(Serialize)]
pub struct Wait<'a> {
    pub thread: usize,
    pub start: f64,
    pub duration: f64,
    pub before: Option<FunctionRow<'a>>,
    pub after: Option<FunctionRow<'a>>,
    /// What to call the two sides: the entry, or else the dependency's function that holds the stretch.
    #[serde(skip)]
    pub names: [Option<FunctionId>; 2],
}

#[derive(Serialize)]
pub struct ExplainedWait<'a> {
    #[serde(flatten)]
    pub wait: Wait<'a>,
    /// The other thread of the same run that was busiest during the wait.
    pub meanwhile: Option<Meanwhile>,
}

#[derive(Serialize)]
pub struct Meanwhile {
    pub thread: usize,
    pub busy: f64,
}

/// Ranges of one thread's samples.
struct Found {
    thread: usize,
    ticks: f64,
    wait: Range<usize>,
    before: Range<usize>,
    after: Range<usize>,
}

/// How long the samples last, without their wait for a core.
fn awake_ticks(samples: &Samples, range: &Range<usize>) -> f64 {
    let starved = samples.clocks.iter().flat_map(|clocks| &clocks.spent[range.clone()]).map(|spent| spent.starved);
    samples.time(range.end) - samples.time(range.start) - starved.sum::<f64>()
}

impl Analysis {
    /// Those that last `threshold` or more, longest first.
    pub fn waits(&self, threshold: f64) -> Result<Vec<Wait<'_>>> {
        let mut ranges = RangeCosts::new(&self.profile)?;
        self.find_waits(threshold, |_| true)?.into_iter().map(|found| self.wait(found, &mut ranges)).collect()
    }

    /// The longest waits of the processes that wait much. A server has none: it waits for its requests.
    pub fn notable_waits(&self, top: usize) -> Result<Vec<ExplainedWait<'_>>> {
        let (profile, times) = (&self.profile, &self.timings()?.threads);
        // A worker waits for work, which says nothing of why the program is slow.
        let waits_much = |index: usize| {
            let (thread, times) = (&profile.threads[index], times[index]);
            thread.tid.is_none_or(|tid| tid == 0) && times.total - times.busy >= MOSTLY_WAITING * times.total
        };
        if !(0..times.len()).any(waits_much) || profile.functions.files().any(serves_requests) {
            return Ok(Vec::new());
        }
        let found = self.find_waits(LONG_WAIT, waits_much)?;
        // A program that ends by itself does something last.
        if found.iter().any(|it| it.thread == 0 && it.after.is_empty()) {
            return Ok(Vec::new());
        }
        let mut ranges = RangeCosts::new(profile)?;
        let explained = found.into_iter().take(top).map(|found| {
            Ok(ExplainedWait { meanwhile: self.busiest_during(&found), wait: self.wait(found, &mut ranges)? })
        });
        explained.collect()
    }

    fn find_waits(&self, threshold: f64, is_wanted: impl Fn(usize) -> bool) -> Result<Vec<Found>> {
        let (profile, mut found) = (&self.profile, Vec::new());
        let blocks = Blocks::of(profile)?;
        let mut runs_code = filled(profile.tree.count(), false)?;
        for node in profile.tree.nodes() {
            let is_code =
                matches!(profile.function_at(node).category, Category::App | Category::Dependency | Category::Wasm);
            runs_code[node] = is_code || runs_code[profile.tree.parent[node]];
        }
        let is_timed = |thread: &Thread| thread.samples.is_unbroken() && profile.unit() == Unit::Milliseconds;
        for (index, thread) in profile.threads.iter().enumerate().filter(|&(at, it)| is_timed(it) && is_wanted(at)) {
            let (samples, mut before) = (&thread.samples, 0..0);
            let mut add_before = |after: Range<usize>| {
                let before = std::mem::replace(&mut before, after.clone());
                self.idle_runs(samples, before.end..after.start).try_for_each(|wait| {
                    let ticks = samples.time(wait.end) - samples.time(wait.start);
                    let it = Found { thread: index, ticks, wait, before: before.clone(), after: after.clone() };
                    if profile.value(ticks) >= threshold { found.try_push(it) } else { Ok(()) }
                })
            };
            let (mut strays, mut since) = (Vec::<Range<usize>>::new(), 0);
            let mut add_after_strays = |block: Range<usize>, strays: &mut Vec<_>| {
                // So many of them that they fill the time are work, such as a stream that Node pipes by itself.
                let stray_ticks: f64 = strays.iter().map(|stray| awake_ticks(samples, stray)).sum();
                if stray_ticks <= MOST_STRAY_SHARE * (samples.time(block.start) - samples.time(since)) {
                    strays.clear();
                }
                since = block.end;
                strays.drain(..).chain([block]).try_for_each(&mut add_before)
            };
            blocks.each_in(thread, |block, _| {
                let nodes = &samples.nodes[block.clone()];
                // A program that ends by itself does something last, if only in Node's code.
                let is_last = block.end == samples.count();
                if is_last && nodes.iter().all(|&node| self.is_profiler(node)) {
                    Ok(())
                } else if is_last
                    || nodes.iter().any(|&node| runs_code[node])
                    || awake_ticks(samples, &block) > LONGEST_STRAY
                {
                    add_after_strays(block, &mut strays)
                } else {
                    strays.try_push(block)
                }
            })?;
            add_after_strays(samples.count()..samples.count(), &mut strays)?;
        }
        found.sort_by(|a, b| b.ticks.total_cmp(&a.ticks));
        Ok(found)
    }

    fn is_profiler(&self, node: NodeId) -> bool {
        self.profile.function_at(node).name == crate::symbols::PROFILER
    }

    fn is_idle(&self, node: NodeId) -> bool {
        self.profile.function_at(node).category == Category::Idle
    }

    /// Between two blocks: from the first idle sample to the last, cut where a filter has dropped samples.
    fn idle_runs(&self, samples: &Samples, between: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let mut next = between.start;
        samples.nodes[between].split(|&node| node == NodeId::ROOT).filter_map(move |nodes| {
            let start = next;
            next += nodes.len() + 1;
            let (first, last) =
                (nodes.iter().position(|&it| self.is_idle(it)), nodes.iter().rposition(|&it| self.is_idle(it)));
            Some(start + first?..start + last? + 1)
        })
    }

    fn wait(&self, found: Found, ranges: &mut RangeCosts) -> Result<Wait<'_>> {
        let (profile, thread) = (&self.profile, &self.profile.threads[found.thread]);
        let (before, after) =
            (self.task(found.thread, found.before, ranges)?, self.task(found.thread, found.after, ranges)?);
        let names = [&before, &after].map(|task| {
            let dependency = task.path.first().filter(|&&id| profile.functions[id].category == Category::Dependency);
            task.entry.as_ref().map(|row| row.id).or(dependency.copied())
        });
        Ok(Wait {
            thread: found.thread,
            start: profile.value(thread.offset + thread.samples.time(found.wait.start)),
            duration: profile.value(found.ticks),
            before: before.entry,
            after: after.entry,
            names,
        })
    }

    fn busiest_during(&self, found: &Found) -> Option<Meanwhile> {
        let (profile, waiting) = (&self.profile, &self.profile.threads[found.thread]);
        let from = waiting.offset + waiting.samples.time(found.wait.start);
        let busy_in = |thread: &Thread| {
            let [first, end] = [from, from + found.ticks].map(|time| thread.samples.first_from(time - thread.offset));
            let busy =
                thread.samples.entries_in(first..end).filter(|&(node, _)| node != NodeId::ROOT && !self.is_idle(node));
            busy.map(|(_, ticks)| ticks).sum::<f64>().min(found.ticks)
        };
        let is_beside = |other: &Thread| other.has_timeline() && profile.run_of(other) == profile.run_of(waiting);
        let others =
            profile.threads.iter().enumerate().filter(|&(index, other)| index != found.thread && is_beside(other));
        let (thread, busy) = others.map(|(index, other)| (index, busy_in(other))).max_by(|a, b| a.1.total_cmp(&b.1))?;
        (busy >= NOTABLE_OVERLAP * found.ticks).then(|| Meanwhile { thread, busy: profile.value(busy) })
    }
}
