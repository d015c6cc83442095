//! When each sample starts and ends. docs/accounting.md has the rules.

use super::summed_deltas::SummedDeltas;
use crate::error::{Error, Result};
use crate::formats::MOST_TICKS;
use crate::memory::{TryGrow, collected};
use crate::model::{Position, Spent, Warnings, Weights};

/// V8's default interval, for rules that need an `endTime` and find none.
const DEFAULT_INTERVAL: f64 = 1000.0;

/// In microseconds on the recorder's clock.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub start: Option<f64>,
    pub end: Option<f64>,
}

impl Bounds {
    fn even_share(self, count: f64) -> f64 {
        let length = self.end.zip(self.start).map(|(end, start)| end - start);
        length.filter(|&length| length > 0.0).map_or(DEFAULT_INTERVAL, |length| length / count)
    }
}

/// The signed time from each sample to the one before.
pub enum Deltas {
    Whole(Vec<i32>),
    Fractional(Vec<f64>),
}

impl Default for Deltas {
    fn default() -> Self {
        Self::Whole(Vec::new())
    }
}

impl Deltas {
    /// The first delta is 0.
    pub fn between(timestamps: &[f64]) -> Result<Self> {
        let mut deltas = Self::default();
        let earlier = timestamps.iter().take(1).chain(timestamps);
        timestamps.iter().zip(earlier).try_for_each(|(time, earlier)| deltas.push(time - earlier))?;
        Ok(deltas)
    }

    pub fn count(&self) -> usize {
        match self {
            Self::Whole(deltas) => deltas.len(),
            Self::Fractional(deltas) => deltas.len(),
        }
    }

    pub fn push(&mut self, delta: f64) -> Result<()> {
        match self {
            Self::Whole(deltas) if f64::from(delta as i32) == delta => deltas.try_push(delta as i32),
            Self::Fractional(deltas) => deltas.try_push(delta),
            Self::Whole(_) => {
                *self = Self::Fractional(std::mem::take(self).into_fractional()?);
                self.push(delta)
            }
        }
    }

    fn into_fractional(self) -> Result<Vec<f64>> {
        match self {
            Self::Whole(deltas) => collected(deltas.into_iter().map(f64::from)),
            Self::Fractional(deltas) => Ok(deltas),
        }
    }
}

/// Samples in time order, before the tree is built.
pub struct Timeline {
    pub nodes: Vec<u32>,
    pub weights: Weights,
    /// Empty, or one for each sample.
    pub positions: Vec<Position>,
    /// Likewise.
    pub spent: Vec<Spent>,
    /// Time 0 on the recorder's clock.
    pub clock: f64,
}

impl Timeline {
    pub fn new(
        nodes: Vec<u32>,
        positions: Vec<Position>,
        spent: Vec<Spent>,
        deltas: Option<Deltas>,
        bounds: Bounds,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let count = nodes.len();
        let mismatch = deltas.as_ref().map_or(0, |deltas| deltas.count().abs_diff(count));
        let message = "The samples and their times differ in number. Spare times are ignored, missing ones estimated.";
        warnings.add("length-mismatch", message, mismatch);

        let mut timeline =
            Self { nodes, weights: Weights::Listed(Vec::new()), positions, spent, clock: bounds.start.unwrap_or(0.0) };
        let mut deltas = deltas.unwrap_or_default();
        if let Deltas::Whole(whole) = &mut deltas {
            whole.truncate(count);
            if whole.len() == count && count > 1 {
                let mut summed = SummedDeltas::of(std::mem::take(whole))?;
                if timeline.sort_nearby(&mut summed).is_some() {
                    // The first delta is the profiler's start-up.
                    timeline.clock += summed.get(0).map_or(0.0, f64::from);
                    summed.set(0, 0);
                    timeline.weights = summed.into_weights();
                    return timeline.checked();
                }
                *whole = summed.into_deltas();
            }
        }
        let mut deltas = deltas.into_fractional()?;
        deltas.truncate(count);
        timeline.weights = Weights::Listed(match (count, deltas.len()) {
            (1, 1) => {
                timeline.clock += deltas[0];
                vec![0.0, Bounds { start: Some(timeline.clock), ..bounds }.even_share(1.0)]
            }
            (_, 0 | 1) => {
                let share = bounds.even_share(count.max(1) as f64);
                collected((0..count + 1).map(|index| index as f64 * share))?
            }
            _ => timeline.follow(deltas)?,
        });
        timeline.checked()
    }

    /// One entry for each node with hits, and how many it has. They share the time evenly, unless `durations` fit them.
    pub fn from_hits(mut hits: Vec<(u32, u32)>, durations: &[f64], bounds: Bounds) -> Result<(Self, Vec<u32>)> {
        hits.sort_unstable();
        let share = bounds.even_share(hits.iter().map(|&(_, hits)| f64::from(hits)).sum());
        let (mut nodes, mut repeats, mut times) = (Vec::new(), Vec::new(), vec![0.0]);
        let are_given = durations.len() == hits.len() && durations.iter().all(|&duration| duration >= 0.0);
        let mut passed = 0.0;
        for (index, (node, hits)) in hits.into_iter().enumerate() {
            passed += f64::from(hits);
            nodes.try_push(node)?;
            repeats.try_push(hits)?;
            times.try_push(if are_given { times[index] + durations[index] } else { passed * share })?;
        }
        let timeline = Self {
            nodes,
            weights: Weights::Listed(times),
            positions: Vec::new(),
            spent: Vec::new(),
            clock: bounds.start.unwrap_or(0.0),
        };
        Ok((timeline.checked()?, repeats))
    }

    /// An insertion sort on the deltas themselves. V8's negative deltas move a sample by a place or two;
    /// if these do not, it gives up, and leaves the same samples at the same times.
    fn sort_nearby(&mut self, deltas: &mut SummedDeltas) -> Option<()> {
        let (mut moves_left, mut start) = (self.nodes.len() * 4, 1);
        while let Some(mut index) = deltas.next_negative(start) {
            start = index + 1;
            while index > 0 && deltas.get(index)? < 0 {
                moves_left = moves_left.checked_sub(1)?;
                self.swap_back(deltas, index)?;
                index -= 1;
            }
        }
        Some(())
    }

    /// Swaps a sample with the one before it, unless a delta would overflow.
    fn swap_back(&mut self, deltas: &mut SummedDeltas, index: usize) -> Option<()> {
        let back = deltas.get(index)?;
        let (before, between) = (deltas.get(index - 1)?.checked_add(back)?, back.checked_neg()?);
        if let Some(after) = deltas.get(index + 1) {
            deltas.set(index + 1, after.checked_add(back)?);
        }
        deltas.set(index - 1, before);
        deltas.set(index, between);
        self.nodes.swap(index - 1, index);
        if !self.positions.is_empty() {
            self.positions.swap(index - 1, index);
        }
        if !self.spent.is_empty() {
            self.spent.swap(index - 1, index);
        }
        Some(())
    }

    /// Turns two or more deltas of any kind into times.
    fn follow(&mut self, mut times: Vec<f64>) -> Result<Vec<f64>> {
        let (count, given) = (self.nodes.len(), times.len());
        times.try_reserve_exact(count + 1 - given)?;
        times.resize(count, times[1..].iter().sum::<f64>() / (given - 1) as f64);
        self.clock += std::mem::take(&mut times[0]);
        for index in 1..count {
            times[index] += times[index - 1];
        }
        if !times.is_sorted() {
            let mut order = collected(0..count as u32)?;
            order.sort_unstable_by(|&a, &b| times[a as usize].total_cmp(&times[b as usize]).then(a.cmp(&b)));
            reorder(&mut times, &order)?;
            reorder(&mut self.nodes, &order)?;
            reorder(&mut self.positions, &order)?;
            reorder(&mut self.spent, &order)?;
        }
        let first = times[0];
        self.clock += first;
        times.iter_mut().for_each(|time| *time -= first);
        times.try_push(times[count - 1] + times[count - 1] / (count - 1) as f64)?;
        Ok(times)
    }

    /// A `NaN` or an infinity anywhere reaches the clock or the end.
    fn checked(self) -> Result<Self> {
        if self.weights.total_before(self.nodes.len()) < MOST_TICKS && self.clock.abs() < MOST_TICKS {
            return Ok(self);
        }
        Err(Error::malformed("its times are too large to be microseconds"))
    }
}

fn reorder<T: Copy>(column: &mut Vec<T>, order: &[u32]) -> Result<()> {
    if !column.is_empty() {
        *column = collected(order.iter().map(|&index| column[index as usize]))?;
    }
    Ok(())
}
