//! The longest blocks of the event loop, and what ran in each.

use super::blame::Blame;
use super::blocks::Blocks;
use super::range_costs::RangeCosts;
use super::{Analysis, FunctionRow, Split};
use crate::error::Result;
use crate::memory::TryGrow;
use crate::model::{FunctionId, LabelSet, Samples, Unit};
use serde::Serialize;
use std::ops::Range;

/// In milliseconds: where a pause becomes noticeable.
pub const LONG_TASK: f64 = 50.0;
const FUNCTIONS_PER_TASK: usize = 10;

/// The rows have the times of this task alone.
#[derive(Serialize)]
pub struct LongTask<'a> {
    pub thread: usize,
    pub start: f64,
    pub duration: f64,
    #[serde(flatten)]
    pub split: Split,
    pub entry: Option<FunctionRow<'a>>,
    pub functions: Vec<FunctionRow<'a>>,
    pub labels: LabelSet,
    /// What to call it: see [`Blame::path`].
    #[serde(skip)]
    pub path: Vec<FunctionId>,
}

fn weight_of(samples: &Samples, range: &Range<usize>) -> f64 {
    samples.weights.total_before(range.end) - samples.weights.total_before(range.start)
}

impl Analysis {
    /// The longest `top` of those that last `threshold` or more, longest first.
    pub fn long_tasks(&self, threshold: f64, top: usize) -> Result<Vec<LongTask<'_>>> {
        let profile = &self.profile;
        let blocks = Blocks::of(profile)?;
        let mut stretches = Vec::new();
        for (index, thread) in profile.threads.iter().enumerate() {
            if thread.samples.is_unbroken() && profile.unit() == Unit::Milliseconds {
                blocks.each_in(thread, |range, ticks| {
                    let ticks = if thread.samples.is_reweighed() { weight_of(&thread.samples, &range) } else { ticks };
                    if profile.value(ticks) >= threshold { stretches.try_push((ticks, index, range)) } else { Ok(()) }
                })?;
            }
        }
        stretches.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut ranges = RangeCosts::new(profile)?;
        stretches.into_iter().take(top).map(|(_, thread, range)| self.task(thread, range, &mut ranges)).collect()
    }

    pub(super) fn task(&self, thread: usize, range: Range<usize>, ranges: &mut RangeCosts) -> Result<LongTask<'_>> {
        let profile = &self.profile;
        let (samples, offset) = (&profile.threads[thread].samples, profile.threads[thread].offset);
        let (start, ticks) = (samples.time(range.start), weight_of(samples, &range));
        let split = self.split_of(samples, range.clone(), ticks);
        // No code is to blame for the wait for a core.
        let is_starved = split.starved.is_some_and(|starved| starved > 0.0);
        let blamed = if is_starved { &self.unstarved()?.profile.threads[thread].samples } else { samples };
        let mut costs = ranges.costs(profile, [(blamed, range.clone())])?;
        let Blame { entry, path } = Blame::of(profile, ranges, &costs, weight_of(blamed, &range));
        if is_starved {
            costs = ranges.costs(profile, [(samples, range.clone())])?;
        }
        let row = |cost| {
            let (id, cost) = ranges.completed(&profile.tree, cost);
            self.row_with(id, cost)
        };
        Ok(LongTask {
            thread,
            start: profile.value(offset + start),
            duration: profile.value(ticks),
            split,
            entry: costs.iter().find(|(id, _)| Some(*id) == entry).map(row),
            functions: costs.iter().take(FUNCTIONS_PER_TASK).map(row).collect(),
            labels: self.main_labels(blamed, range),
            path,
        })
    }
}
