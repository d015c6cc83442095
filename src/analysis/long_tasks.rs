//! The longest blocks of the event loop, and what ran in each.

use super::blocks::Blocks;
use super::range_costs::{RangeCosts, Weight};
use super::{Analysis, FunctionRow};
use crate::error::{Error, Result};
use crate::memory::TryGrow;
use crate::model::{Category, FunctionId, LabelSet, Unit};
use crate::symbols::ANONYMOUS;
use serde::Serialize;
use std::ops::Range;

/// In milliseconds: where a pause becomes noticeable.
pub const LONG_TASK: f64 = 50.0;
const FUNCTIONS_PER_TASK: usize = 10;
/// Each task is weighed along its whole stacks, which takes tasks × depth.
const MOST_STEPS: usize = 100_000_000;

/// The rows have the times of this task alone.
#[derive(Serialize)]
pub struct LongTask<'a> {
    pub thread: usize,
    pub start: f64,
    pub duration: f64,
    pub entry: Option<FunctionRow<'a>>,
    pub functions: Vec<FunctionRow<'a>>,
    pub labels: LabelSet,
    /// What to call it. The entry is often a wrapper, so these are the named functions that hold most of it, from
    /// the outside in: the app's, or else a dependency's.
    #[serde(skip)]
    pub path: Vec<FunctionId>,
}

impl Analysis {
    /// The longest `top` of those that last `threshold` or more, longest first.
    pub fn long_tasks(&self, threshold: f64, top: usize) -> Result<Vec<LongTask<'_>>> {
        let profile = &self.profile;
        let blocks = Blocks::of(profile)?;
        let mut stretches = Vec::new();
        for (index, thread) in profile.threads.iter().enumerate() {
            if thread.samples.is_end_to_end() && profile.unit() == Unit::Milliseconds {
                blocks.each_in(thread, |range, ticks| {
                    if profile.value(ticks) >= threshold { stretches.try_push((ticks, index, range)) } else { Ok(()) }
                })?;
            }
        }
        stretches.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut ranges = RangeCosts::new(profile)?;
        // A summary or a report asks for a few, and must not fail for their sake.
        let is_unbounded = top == usize::MAX;
        let tasks = stretches.into_iter().take(top).map(|(_, thread, range)| {
            if is_unbounded && ranges.steps > MOST_STEPS {
                return Err(Error::limit(format_args!(
                    "the tasks hold more than {MOST_STEPS} frames; raise threshold, or take a slice"
                )));
            }
            self.task(thread, range, &mut ranges)
        });
        tasks.collect()
    }

    pub(super) fn task(&self, thread: usize, range: Range<usize>, ranges: &mut RangeCosts) -> Result<LongTask<'_>> {
        let profile = &self.profile;
        let (samples, offset) = (&profile.threads[thread].samples, profile.threads[thread].offset);
        let (start, end) = (samples.time(range.start), samples.time(range.end));
        let costs = ranges.costs(profile, [(samples, range.clone())])?;
        let holders = |category| {
            let mut held: Vec<_> = costs.iter().filter(|(id, _)| profile.functions[*id].category == category).collect();
            let largest = held.iter().map(|(_, weight)| weight.cost.total).fold(0.0, f64::max);
            // Where none holds more than half, the one that holds the most.
            held.retain(|(_, weight)| weight.cost.total > (end - start) / 2.0 || weight.cost.total == largest);
            held.sort_by(|(_, a), (_, b)| a.depth.cmp(&b.depth).then(b.cost.total.total_cmp(&a.cost.total)));
            held
        };
        let app = holders(Category::App);
        let naming = if app.is_empty() { holders(Category::Dependency) } else { app.clone() };
        let mut path: Vec<_> =
            naming.iter().map(|(id, _)| *id).filter(|&id| &*profile.functions[id].name != ANONYMOUS).collect();
        if path.is_empty() {
            path.extend(naming.first().copied().or(costs.first()).map(|(id, _)| *id));
        }
        let row = |(id, weight): &(FunctionId, Weight)| self.row_with(*id, weight.cost);
        Ok(LongTask {
            thread,
            start: profile.value(offset + start),
            duration: profile.value(end - start),
            entry: app.first().map(|&entry| row(entry)),
            functions: costs.iter().take(FUNCTIONS_PER_TASK).map(row).collect(),
            labels: self.main_labels(samples, range),
            path,
        })
    }
}
