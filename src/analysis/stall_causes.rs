//! Groups the blocks that `watch` kept by their cause.

use super::range_costs::RangeCosts;
use super::stalls::{FINISHED, RUNNING};
use super::{Analysis, FunctionRow, Split};
use crate::error::Result;
use crate::model::FunctionId;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use serde::Serialize;

#[derive(Serialize)]
pub struct OneStall {
    pub thread: usize,
    pub start: f64,
    pub duration: f64,
    pub unfinished: bool,
    /// In milliseconds since 1970. Files of earlier releases do not say.
    pub date: Option<f64>,
}

#[derive(Serialize)]
pub struct StallCause<'a> {
    pub count: usize,
    /// How many of them had not ended when their file was written.
    pub unfinished: usize,
    pub total: f64,
    /// Of the total.
    #[serde(flatten)]
    pub split: Split,
    pub longest: f64,
    /// The thread of the longest.
    pub thread: usize,
    #[serde(skip)]
    pub each: Vec<OneStall>,
    /// The functions that hold most of the longest, from the outside in.
    pub path: Vec<FunctionRow<'a>>,
}

impl Analysis {
    /// Stalls with the same path have one cause. Largest total first. It is empty unless the profile holds files of `watch`.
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
                let task = self.task(index, range, ranges)?;
                if task.path.is_empty() {
                    continue;
                }
                let path = task.path.iter().map(|&id| self.function_row(id)).collect::<Result<_>>()?;
                let new = StallCause {
                    count: 0,
                    unfinished: 0,
                    total: 0.0,
                    split: task.split,
                    longest: 0.0,
                    thread: index,
                    each: Vec::new(),
                    path,
                };
                let cause = causes.entry(task.path).or_insert(new);
                cause.split = if cause.count == 0 { task.split } else { cause.split.plus(task.split) };
                cause.count += 1;
                cause.unfinished += usize::from(span.name == RUNNING);
                let (start, duration) = (task.start, task.duration);
                cause.each.push(OneStall {
                    thread: index,
                    start,
                    duration,
                    unfinished: span.name == RUNNING,
                    date: thread.stalled_at,
                });
                cause.total += task.duration;
                if task.duration > cause.longest {
                    (cause.longest, cause.thread) = (task.duration, index);
                }
            }
        }
        let mut causes: Vec<_> = causes.into_values().collect();
        causes.sort_by(|a, b| b.total.total_cmp(&a.total));
        Ok(causes)
    }
}
