//! A thread's samples, added up by node.

use super::durations::{Histogram, Run};
use super::{NodeId, Samples, Times};
use crate::error::Result;
use crate::memory::{TryGrow, collected};
use crate::parallel::{map_parts, map_parts_mut};
use std::sync::Arc;

/// With this many samples for each node, each part of them can afford its own sums.
const SAMPLES_WORTH_SUMS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Sum {
    ticks: u64,
    samples: u32,
    node: NodeId,
}

impl Sum {
    fn of(node: NodeId) -> Self {
        Self { ticks: 0, samples: 0, node }
    }

    #[inline(always)]
    fn add(&mut self, ticks: u32) {
        self.ticks += u64::from(ticks);
        self.samples += 1;
    }
}

/// What is known of the whole durations, which spares each query its pass over millions of samples.
#[derive(Debug, PartialEq)]
pub struct Tally {
    sums: Vec<Sum>,
    /// None if there are gaps, which they would include.
    pub(super) runs: Option<Vec<Run>>,
}

impl Samples {
    /// From places in `node_of`. One pass replaces them, adds them up and counts their durations.
    pub fn of_slots(mut slots: Vec<u32>, node_of: &[NodeId], times: Times) -> Result<Self> {
        let whole = Some(times.whole_durations()).filter(|whole| whole.len() > node_of.len() * SAMPLES_WORTH_SUMS);
        let (tallied, others) = slots.split_at_mut(whole.map_or(0, <[u32]>::len));
        map_parts_mut(others, |_, part| part.iter_mut().for_each(|slot| *slot = node_of[*slot as usize].0));
        let tally = whole.map(|whole| tally_and_replace(tallied, node_of, whole).map(Arc::new)).transpose()?;
        Ok(Self { tally, ..Self::new(slots.into_iter().map(NodeId).collect(), times) })
    }

    /// Calls `add` with nodes, durations and sample counts that together make up the samples.
    #[inline]
    pub fn each_sum(&self, node_count: usize, mut add: impl FnMut(NodeId, f64, u32)) -> Result<()> {
        let (whole, fresh_sums) = (self.times.whole_durations(), &mut Vec::new());
        let (sums, summed) = match &self.tally {
            Some(tally) => (&tally.sums, whole.len()),
            None if whole.len() > node_count * SAMPLES_WORTH_SUMS => {
                *fresh_sums = sums_of(&self.nodes, whole, node_count)?;
                (&*fresh_sums, whole.len())
            }
            None => (&*fresh_sums, 0),
        };
        sums.iter().for_each(|sum| add(sum.node, sum.ticks as f64, sum.samples));
        for index in summed..self.count() {
            add(self.nodes[index], self.times.duration(index), self.repeat(index));
        }
        Ok(())
    }
}

fn tally_and_replace(slots: &mut [u32], node_of: &[NodeId], durations: &[u32]) -> Result<Tally> {
    let parts = map_parts_mut(slots, |offset, part| {
        let (mut sums, mut histogram) = (collected(node_of.iter().copied().map(Sum::of))?, Histogram::default());
        let by_slot = &mut sums[..];
        histogram.count_with(part, &durations[offset..], |slot, duration| {
            let sum = &mut by_slot[*slot as usize];
            sum.add(duration);
            *slot = sum.node.0;
        })?;
        Ok((sums, histogram.into_runs()?))
    });
    let (sums, runs_of_parts): (Vec<_>, Vec<_>) = parts.into_iter().collect::<Result<_>>()?;
    let (sums, mut runs) = (joined(sums), Vec::new());
    runs_of_parts.into_iter().try_for_each(|part| runs.try_extend(part.into_iter()))?;
    let has_gaps = sums.iter().any(|sum| sum.node == NodeId::ROOT);
    Ok(Tally { sums, runs: (!has_gaps).then_some(runs) })
}

fn sums_of(nodes: &[NodeId], durations: &[u32], node_count: usize) -> Result<Vec<Sum>> {
    let parts = map_parts(durations.len(), |range| {
        let mut sums = collected((0..node_count).map(NodeId::at).map(Sum::of))?;
        nodes[range.clone()].iter().zip(&durations[range]).for_each(|(&node, &duration)| sums[node].add(duration));
        Ok(sums)
    });
    parts.into_iter().collect::<Result<_>>().map(joined)
}

/// Without those that have no samples.
fn joined(parts: Vec<Vec<Sum>>) -> Vec<Sum> {
    let all = parts.into_iter().reduce(|mut all, part| {
        for (sum, more) in all.iter_mut().zip(part) {
            (sum.ticks, sum.samples) = (sum.ticks + more.ticks, sum.samples + more.samples);
        }
        all
    });
    all.into_iter().flatten().filter(|sum| sum.samples > 0).collect()
}
