//! The blocks that `watch` keeps: finds them in a recording, and later groups the kept ones by their cause.

use super::range_costs::RangeCosts;
use super::{Analysis, FunctionRow};
use crate::error::Result;
use crate::model::{FunctionId, Profile, Span};
use crate::symbols::PROFILER;
use crate::transform::{Moment, cut_long_samples, slice};
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// The names of the span that says which block a file was written for.
const FINISHED: &str = "(stall)";
const RUNNING: &str = "(unfinished stall)";

/// A sample of this many intervals means that the sampler stood still too, so the whole process was paused.
const PAUSE: f64 = 10.0;
/// Stalls have one cause if this many of the functions that hold them are the same, from the outside in.
const CAUSE_DEPTH: usize = 3;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StallSearch {
    /// In milliseconds, as is the interval.
    threshold: f64,
    interval: f64,
    /// The time on the recorder's clock before which everything has been dealt with.
    since: f64,
    /// How many microseconds before a block go with it.
    lead: f64,
    /// The recording was taken in the middle of a block.
    is_running: bool,
}

pub struct Stall {
    /// In microseconds on the recorder's clock.
    pub start: f64,
    pub end: f64,
    pub is_running: bool,
    /// It ends with the block.
    pub profile: Profile,
}

/// The stalls of one thread, in the order of their times. No two share a sample.
pub fn cut_out_stalls(recording: &Profile, search: &StallSearch) -> Result<Vec<Stall>> {
    let (clock, ticks) = (recording.clock.unwrap_or(0.0), |value| recording.unit().ticks_of(value));
    let at = |ticks| Moment::Time(recording.value(ticks));
    let pause = ticks(search.threshold.max(PAUSE * search.interval));
    let (awake, _) = cut_long_samples(recording.clone(), pause, ticks(search.interval))?;
    // The sample that the last stall ended with is in that stall's file.
    let samples = &awake.threads[0].samples;
    let mut from = samples.time(samples.first_from(search.since - clock - 0.5));
    let recent = Analysis::new(slice(&awake, Some(&at(from)), None)?);
    let mut blocks = recent.long_tasks(search.threshold, usize::MAX)?;
    blocks.retain(|block| block.functions.first().is_some_and(|hottest| hottest.name != PROFILER));
    blocks.sort_by(|a, b| a.start.total_cmp(&b.start));

    let last_sample = samples.time(samples.count().saturating_sub(1));
    let stalls = blocks.iter().map(|block| {
        let (start, end) = (ticks(block.start), ticks(block.start + block.duration));
        let is_running = search.is_running && end >= last_sample;
        let first = std::mem::replace(&mut from, end).max(start - search.lead);
        let mut profile = slice(&awake, Some(&at(first)), Some(&at(end)))?;
        let thread = &mut profile.threads[0];
        Arc::make_mut(&mut thread.marks).retain(|mark| (first..=end).contains(&mark.time));
        let spans = Arc::make_mut(&mut thread.spans);
        spans.retain(|span| span.end >= first && span.start <= end);
        spans.push(Span { name: if is_running { RUNNING } else { FINISHED }.into(), start, end });
        Ok(Stall { start: clock + start, end: clock + end, is_running, profile })
    });
    stalls.collect()
}

#[derive(Serialize)]
pub struct StallCause<'a> {
    pub count: usize,
    /// How many of them had not ended when their file was written.
    pub unfinished: usize,
    pub total: f64,
    pub longest: f64,
    /// The thread of the longest.
    pub thread: usize,
    /// When the longest began.
    #[serde(skip)]
    pub start: f64,
    /// The functions that hold most of the longest, from the outside in.
    pub path: Vec<FunctionRow<'a>>,
}

impl Analysis {
    /// Largest total first. It is empty unless the profile holds files of `watch`.
    pub fn stall_causes(&self) -> Result<Vec<StallCause<'_>>> {
        let mut causes: IndexMap<Vec<FunctionId>, StallCause, RandomState> = IndexMap::default();
        let mut ranges = None;
        for (index, thread) in self.profile.threads.iter().enumerate() {
            for span in thread.spans.iter().filter(|span| [FINISHED, RUNNING].contains(&&*span.name)) {
                // Stored times are rounded, and a sample must not be lost to that.
                let range = thread.samples.first_from(span.start - 0.5)..thread.samples.first_from(span.end - 0.5);
                let ranges = match &mut ranges {
                    Some(ranges) => ranges,
                    none => none.insert(RangeCosts::new(&self.profile)?),
                };
                let mut task = self.task(index, range, ranges)?;
                if task.path.is_empty() {
                    continue;
                }
                task.path.truncate(CAUSE_DEPTH);
                let path = task.path.iter().map(|&id| self.function_row(id)).collect::<Result<_>>()?;
                let new =
                    StallCause { count: 0, unfinished: 0, total: 0.0, longest: 0.0, thread: index, start: 0.0, path };
                let cause = causes.entry(task.path).or_insert(new);
                cause.count += 1;
                cause.unfinished += usize::from(span.name == RUNNING);
                cause.total += task.duration;
                if task.duration > cause.longest {
                    (cause.longest, cause.thread, cause.start) = (task.duration, index, task.start);
                }
            }
        }
        let mut causes: Vec<_> = causes.into_values().collect();
        causes.sort_by(|a, b| b.total.total_cmp(&a.total));
        Ok(causes)
    }
}
