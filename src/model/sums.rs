//! A thread's samples, added up by node.

use super::{NodeId, Samples};
use crate::error::Result;
use crate::memory::collected;
use crate::parallel::map_parts;

/// With this many samples for each node, it pays to give each part of the samples its own table of sums.
pub const SAMPLES_WORTH_SUMS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NodeSum {
    ticks: u64,
    samples: u32,
    pub node: NodeId,
}

impl NodeSum {
    pub fn of(node: NodeId) -> Self {
        Self { ticks: 0, samples: 0, node }
    }

    #[inline(always)]
    pub fn add(&mut self, ticks: u32) {
        self.ticks += u64::from(ticks);
        self.samples += 1;
    }
}

impl Samples {
    /// Calls `add` with nodes, weights and sample counts that together make up the samples.
    #[inline]
    pub fn each_sum(&self, node_count: usize, mut add: impl FnMut(NodeId, f64, u32)) -> Result<()> {
        let (whole, cached) = (self.weights.whole(), &self.cache.whole_sums);
        if cached.get().is_none() && whole.len() > node_count * SAMPLES_WORTH_SUMS {
            let sums = sums_of(&self.nodes, whole, node_count)?;
            cached.get_or_init(|| sums);
        }
        let (sums, summed) = cached.get().map_or((&[][..], 0), |sums| (sums, whole.len()));
        sums.iter().for_each(|sum| add(sum.node, sum.ticks as f64, sum.samples));
        for index in summed..self.count() {
            add(self.nodes[index], self.weights.get(index), self.repeat(index));
        }
        Ok(())
    }
}

fn sums_of(nodes: &[NodeId], weights: &[u32], node_count: usize) -> Result<Vec<NodeSum>> {
    let parts = map_parts(weights.len(), |range| {
        let mut sums = collected((0..node_count).map(NodeId::at).map(NodeSum::of))?;
        nodes[range.clone()].iter().zip(&weights[range]).for_each(|(&node, &weight)| sums[node].add(weight));
        Ok(sums)
    });
    parts.into_iter().collect::<Result<_>>().map(joined_sums)
}

/// Adds up tables of the same nodes, and drops the nodes that have no samples.
pub fn joined_sums(parts: Vec<Vec<NodeSum>>) -> Vec<NodeSum> {
    let all = parts.into_iter().reduce(|mut all, part| {
        for (sum, more) in all.iter_mut().zip(part) {
            (sum.ticks, sum.samples) = (sum.ticks + more.ticks, sum.samples + more.samples);
        }
        all
    });
    all.into_iter().flatten().filter(|sum| sum.samples > 0).collect()
}
