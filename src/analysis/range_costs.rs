//! The functions of many small parts of a profile, without a pass over the whole tree for each.

use super::Cost;
use crate::error::Result;
use crate::memory::{TryGrow, collected, filled};
use crate::model::{FunctionId, NodeId, Profile, Samples};
use foldhash::HashMap;
use std::ops::Range;

#[derive(Default)]
pub struct Weight {
    pub cost: Cost,
    /// Of its outermost node.
    pub depth: u32,
    counted_until: NodeId,
}

/// Adds up a few samples, touching only the nodes that they reach.
pub struct RangeCosts {
    /// For each node, its place in `nodes` plus one, or 0.
    places: Vec<u32>,
    nodes: Vec<(NodeId, Cost)>,
    /// The nodes that all calls so far have reached.
    pub steps: usize,
}

impl RangeCosts {
    pub fn new(profile: &Profile) -> Result<Self> {
        Ok(Self { places: filled(profile.tree.count(), 0)?, nodes: Vec::new(), steps: 0 })
    }

    /// Largest self time first. Gaps are passed over.
    pub fn costs<'a>(
        &mut self,
        profile: &Profile,
        parts: impl IntoIterator<Item = (&'a Samples, Range<usize>)>,
    ) -> Result<Vec<(FunctionId, Weight)>> {
        let (tree, Self { places, nodes, steps }) = (&profile.tree, self);
        let entries = parts.into_iter().flat_map(|(samples, range)| range.map(move |index| (samples, index)));
        for (samples, index) in entries.filter(|&(samples, index)| samples.nodes[index] != NodeId::ROOT) {
            let (leaf, duration) = (samples.nodes[index], samples.weights.get(index));
            for node in tree.stack(leaf) {
                if places[node] > 0 {
                    break;
                }
                nodes.try_push((node, Cost::default()))?;
                places[node] = nodes.len() as u32;
            }
            let cost = &mut nodes[places[leaf] as usize - 1].1;
            let count = cost.samples + u64::from(samples.repeat(index));
            *cost = Cost { own: cost.own + duration, total: cost.total + duration, samples: count };
        }
        *steps += nodes.len();
        nodes.sort_unstable_by_key(|&(node, _)| node);
        nodes.iter().enumerate().for_each(|(place, &(node, _))| places[node] = place as u32 + 1);
        for place in (0..nodes.len()).rev() {
            if let Some(parent) = places[tree.parent[nodes[place].0]].checked_sub(1) {
                nodes[parent as usize].1.total += nodes[place].1.total;
            }
        }
        let mut weights: HashMap<FunctionId, Weight> = HashMap::default();
        for (node, cost) in nodes.drain(..) {
            places[node] = 0;
            let weight = weights.entry(tree.function[node]).or_insert(Weight { depth: u32::MAX, ..Weight::default() });
            weight.cost.own += cost.own;
            weight.cost.samples += cost.samples;
            if node >= weight.counted_until {
                weight.cost.total += cost.total;
                (weight.counted_until, weight.depth) = (tree.end[node], weight.depth.min(tree.depth[node]));
            }
        }
        let mut costs = collected(weights.into_iter())?;
        costs.sort_by(|(a, x), (b, y)| {
            let largest_first = y.cost.own.total_cmp(&x.cost.own).then(y.cost.total.total_cmp(&x.cost.total));
            largest_first.then_with(|| profile.functions.order(*a, *b))
        });
        Ok(costs)
    }
}
