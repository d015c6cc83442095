//! The functions of many small parts of a profile, without a pass over the whole tree for each.

use super::Cost;
use crate::error::Result;
use crate::memory::{TryGrow, collected, filled};
use crate::model::{FunctionId, NodeId, Profile, Samples, Tree};
use std::mem::take;
use std::ops::Range;

#[derive(Clone, Default)]
pub struct Weight {
    pub cost: Cost,
    /// Of its outermost node. It is 0 for a function that was not reached.
    pub depth: u32,
    /// How often it is on the stack that the walk has reached.
    open_calls: u32,
}

/// Adds up a few samples, touching only the nodes that they reach.
pub struct RangeCosts {
    /// For each node, its place among the sampled ones plus one, or 0.
    places: Vec<u32>,
    /// By function.
    weights: Vec<Weight>,
    reached: Vec<FunctionId>,
    /// The nodes of the current stack, outermost first, each with the total that has been found below it.
    stack: Vec<(NodeId, f64)>,
    /// The nodes that all calls so far have reached.
    pub steps: usize,
}

impl RangeCosts {
    pub fn new(profile: &Profile) -> Result<Self> {
        let places = filled(profile.tree.count(), 0)?;
        let weights = filled(profile.functions.count(), Weight::default())?;
        Ok(Self { places, weights, reached: Vec::new(), stack: Vec::new(), steps: 0 })
    }

    /// Largest self time first. Gaps are passed over.
    pub fn costs<'a>(
        &mut self,
        profile: &Profile,
        parts: impl IntoIterator<Item = (&'a Samples, Range<usize>)>,
    ) -> Result<Vec<(FunctionId, Weight)>> {
        let tree = &*profile.tree;
        for (leaf, own, samples) in self.sampled_nodes(parts)? {
            self.leave_calls(tree, |node| !tree.contains(node, leaf));
            self.enter_calls(tree, leaf, own)?;
            let cost = &mut self.weights[tree.function[leaf]].cost;
            (cost.own, cost.samples) = (cost.own + own, cost.samples + samples);
        }
        self.leave_calls(tree, |_| true);
        let mut costs = collected(self.reached.drain(..).map(|id| (id, take(&mut self.weights[id]))))?;
        costs.sort_by(|(a, x), (b, y)| {
            let largest_first = y.cost.own.total_cmp(&x.cost.own).then(y.cost.total.total_cmp(&x.cost.total));
            largest_first.then_with(|| profile.functions.order(*a, *b))
        });
        Ok(costs)
    }

    /// In preorder, each with its own time and its number of samples.
    fn sampled_nodes<'a>(
        &mut self,
        parts: impl IntoIterator<Item = (&'a Samples, Range<usize>)>,
    ) -> Result<Vec<(NodeId, f64, u64)>> {
        let mut sampled = Vec::new();
        for (samples, range) in parts {
            let entries = range.clone().zip(samples.entries_in(range));
            for (index, (node, duration)) in entries.filter(|&(_, (node, _))| node != NodeId::ROOT) {
                if self.places[node] == 0 {
                    sampled.try_push((node, 0.0, 0))?;
                    self.places[node] = sampled.len() as u32;
                }
                let (_, own, count) = &mut sampled[self.places[node] as usize - 1];
                (*own, *count) = (*own + duration, *count + u64::from(samples.repeat(index)));
            }
        }
        sampled.iter().for_each(|&(node, ..)| self.places[node] = 0);
        sampled.sort_unstable_by_key(|&(node, ..)| node);
        Ok(sampled)
    }

    /// Extends the stack down to `leaf`, which must lie below its end.
    fn enter_calls(&mut self, tree: &Tree, leaf: NodeId, own: f64) -> Result<()> {
        let known = self.stack.len();
        for node in tree.stack(leaf).take(tree.depth[leaf] as usize - known) {
            self.stack.try_push((node, if node == leaf { own } else { 0.0 }))?;
        }
        self.steps += self.stack.len() - known;
        self.stack[known..].reverse();
        for &(node, _) in &self.stack[known..] {
            let weight = &mut self.weights[tree.function[node]];
            if weight.depth == 0 {
                self.reached.try_push(tree.function[node])?;
                weight.depth = u32::MAX;
            }
            (weight.depth, weight.open_calls) = (weight.depth.min(tree.depth[node]), weight.open_calls + 1);
        }
        Ok(())
    }

    /// A recursive function gets the total of its outermost call only.
    fn leave_calls(&mut self, tree: &Tree, has_ended: impl Fn(NodeId) -> bool) {
        while let Some((node, total)) = self.stack.pop_if(|&mut (node, _)| has_ended(node)) {
            let weight = &mut self.weights[tree.function[node]];
            weight.open_calls -= 1;
            weight.cost.total += if weight.open_calls == 0 { total } else { 0.0 };
            if let Some((_, callers)) = self.stack.last_mut() {
                *callers += total;
            }
        }
    }
}
