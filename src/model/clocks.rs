//! What each sample's time was spent on: a core, the wait for one, or else a blocking call.

use super::{Category, NodeId, Profile, Samples, TimeAxis, Weights};
use crate::error::Result;
use crate::memory::{TryGrow, collected, with_room};
use std::borrow::Cow;
use std::sync::Arc;

/// Parts of one sample's length on the wall, in ticks. The rest of it was blocked. An idle sample has neither.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spent {
    pub cpu: f64,
    pub starved: f64,
}

impl Spent {
    /// Two clocks never agree exactly, and the wall's decides.
    pub fn within(self, length: f64) -> Self {
        let cpu = self.cpu.min(length);
        Self { cpu, starved: self.starved.min(length - cpu) }
    }

    /// The same shares of another length.
    pub fn rescaled(self, from: f64, to: f64) -> Self {
        if from == to || from == 0.0 {
            return self;
        }
        // Rounding the two apart would make up blocked time.
        let [cpu, both] = [self.cpu, self.cpu + self.starved].map(|ticks| ticks * to / from);
        Self { cpu, starved: both - cpu }.within(to)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Clocks {
    pub spent: Vec<Spent>,
    /// Without it, the wait for a core counts as blocked.
    pub tells_starved: bool,
}

impl Samples {
    /// From the sample's start to the next one's.
    pub fn length(&self, index: usize) -> f64 {
        if self.has_own_starts() { self.time(index + 1) - self.time(index) } else { self.weights.get(index) }
    }

    fn has_own_starts(&self) -> bool {
        matches!(self.time_axis, Some(TimeAxis::Starts(_)))
    }

    /// Whether each weight is only a part of its sample's length, as [`Self::weighed_by`] leaves it.
    pub fn is_reweighed(&self) -> bool {
        self.clocks.is_some() && self.has_own_starts()
    }

    /// Whether each sample lasts until the next, whatever it weighs.
    pub fn is_unbroken(&self) -> bool {
        self.is_end_to_end() || self.is_reweighed()
    }

    /// The samples keep their places in time. `weigh` gets the length and the clocks of each.
    pub fn weighed_by(&self, weigh: impl Fn(f64, Spent) -> f64) -> Result<Self> {
        let Some(clocks) = &self.clocks else { return Ok(self.clone()) };
        let (mut totals, mut total) = (with_room(self.count() + 1)?, 0.0);
        totals.push(total);
        for (index, &spent) in clocks.spent.iter().enumerate() {
            total += weigh(self.length(index), spent);
            totals.push(total);
        }
        let time_axis = Some(TimeAxis::Starts(Arc::new(self.times()?)));
        Ok(Self { weights: Arc::new(Weights::Listed(totals)), time_axis, cache: Arc::default(), ..self.clone() })
    }

    pub fn weighed_by_cpu(&self) -> Result<Self> {
        self.weighed_by(|_, spent| spent.cpu)
    }

    /// Undoes [`Self::weighed_by`].
    pub fn on_the_wall(&self) -> Result<Cow<'_, Self>> {
        if !self.is_reweighed() {
            return Ok(Cow::Borrowed(self));
        }
        let (weights, time_axis) = (Arc::new(Weights::Listed(self.times()?)), Some(TimeAxis::EndToEnd));
        Ok(Cow::Owned(Self { weights, time_axis, cache: Arc::default(), ..self.clone() }))
    }

    fn times(&self) -> Result<Vec<f64>> {
        collected((0..self.count() + 1).map(|index| self.time(index)))
    }
}

impl Profile {
    /// Whether it has clocks, and no thread with samples lacks them.
    pub fn has_clocks(&self) -> bool {
        let mut all = self.threads.iter().map(|thread| &thread.samples);
        all.clone().any(|it| it.clocks.is_some()) && all.all(|it| it.clocks.is_some() || it.count() == 0)
    }

    pub fn is_busy_at(&self, node: NodeId) -> bool {
        node != NodeId::ROOT && self.function_at(node).category != Category::Idle
    }

    /// The sampling interval in ticks, if a thread has clocks. Its recorder takes no samples in a wait, for events or
    /// for a core, so this is the median of the busy samples without that.
    pub fn clocked_interval(&self) -> Result<Option<f64>> {
        let mut lengths = Vec::new();
        for samples in self.threads.iter().map(|thread| &thread.samples) {
            let spent = samples.clocks.iter().flat_map(|clocks| clocks.spent.iter().enumerate());
            for (index, spent) in spent.filter(|&(index, _)| self.is_busy_at(samples.nodes[index])) {
                let length = samples.length(index) - spent.starved;
                if length > 0.0 {
                    lengths.try_push(length)?;
                }
            }
        }
        let middle = lengths.len() / 2;
        if lengths.is_empty() {
            // With nothing but waits, nothing tells the interval.
            return Ok(self.has_clocks().then_some(0.0));
        }
        Ok(Some(*lengths.select_nth_unstable_by(middle, f64::total_cmp).1))
    }
}
