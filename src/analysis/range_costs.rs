//! The functions of many small parts of a profile, without a pass over the whole tree for each.

use super::Cost;
use super::shortcuts::Shortcuts;
use crate::error::Result;
use crate::memory::{TryGrow, collected, filled};
use crate::model::{DEEPEST_WALK, FunctionId, NodeId, Profile, Samples, Tree};
use std::mem::take;
use std::ops::Range;

/// Samples with a deeper stack among them are walked by shortcuts. V8 records none.
const DEEP: u32 = 2 * DEEPEST_WALK;

#[derive(Clone, Default)]
struct Weight {
    cost: Cost,
    is_reached: bool,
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
    /// The nodes that the last samples reached, in preorder, each with its total.
    calls: Vec<(NodeId, f64)>,
    /// The places in `calls` of the current stack, outermost first.
    stack: Vec<usize>,
    /// Those samples' nodes, with their own times and their numbers of samples.
    sampled: Vec<(NodeId, f64, u64)>,
    /// Made for the first deep stack.
    shortcuts: Option<Shortcuts>,
}

impl RangeCosts {
    pub fn new(profile: &Profile) -> Result<Self> {
        let places = filled(profile.tree.count(), 0)?;
        let weights = filled(profile.functions.count(), Weight::default())?;
        let (reached, calls, stack, sampled) = Default::default();
        Ok(Self { places, weights, reached, calls, stack, sampled, shortcuts: None })
    }

    pub fn calls(&self) -> &[(NodeId, f64)] {
        &self.calls
    }

    /// One of the last costs, with the part of its total that shortcuts passed over.
    pub fn completed(&self, tree: &Tree, &(id, cost): &(FunctionId, Cost)) -> (FunctionId, Cost) {
        let Some(shortcuts) = &self.shortcuts else { return (id, cost) };
        let below = self.sampled.iter().filter(|it| shortcuts.is_on_stack(tree, id, it.0));
        (id, Cost { total: below.map(|it| it.1).sum(), ..cost })
    }

    /// Largest self time first. Gaps are passed over. A total that is to be shown must be [`Self::completed`].
    pub fn costs<'a>(
        &mut self,
        profile: &Profile,
        parts: impl IntoIterator<Item = (&'a Samples, Range<usize>)>,
    ) -> Result<Vec<(FunctionId, Cost)>> {
        let tree = &*profile.tree;
        let sampled = self.sampled_nodes(parts)?;
        let is_deep = sampled.iter().any(|it| tree.depth[it.0] > DEEP);
        if is_deep && self.shortcuts.is_none() {
            self.shortcuts = Some(Shortcuts::of(profile)?);
        }
        self.calls.clear();
        for &(leaf, own, samples) in &sampled {
            self.leave_calls(tree, |node| !tree.contains(node, leaf));
            self.enter_calls(tree, leaf, own, is_deep)?;
            let cost = &mut self.weights[tree.function[leaf]].cost;
            (cost.own, cost.samples) = (cost.own + own, cost.samples + samples);
        }
        self.leave_calls(tree, |_| true);
        self.sampled = sampled;
        let mut costs = collected(self.reached.drain(..).map(|id| (id, take(&mut self.weights[id]).cost)))?;
        costs.sort_by(|(a, x), (b, y)| {
            let largest_first = y.own.total_cmp(&x.own).then(y.total.total_cmp(&x.total));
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
    fn enter_calls(&mut self, tree: &Tree, leaf: NodeId, own: f64, is_deep: bool) -> Result<()> {
        let (known, end) = (self.calls.len(), self.stack.last().map_or(NodeId::ROOT, |&at| self.calls[at].0));
        let mut node = leaf;
        while node > end {
            self.calls.try_push((node, if node == leaf { own } else { 0.0 }))?;
            let shortcuts = self.shortcuts.as_ref().filter(|_| is_deep);
            node = shortcuts.map_or(tree.parent[node], |it| it.stop_above(node));
        }
        self.calls[known..].reverse();
        for at in known..self.calls.len() {
            self.stack.try_push(at)?;
            let id = tree.function[self.calls[at].0];
            let weight = &mut self.weights[id];
            weight.open_calls += 1;
            if !std::mem::replace(&mut weight.is_reached, true) {
                self.reached.try_push(id)?;
            }
        }
        Ok(())
    }

    /// A recursive function gets the total of its outermost call only.
    fn leave_calls(&mut self, tree: &Tree, has_ended: impl Fn(NodeId) -> bool) {
        while let Some(at) = self.stack.pop_if(|&mut at| has_ended(self.calls[at].0)) {
            let (node, total) = self.calls[at];
            let weight = &mut self.weights[tree.function[node]];
            weight.open_calls -= 1;
            weight.cost.total += if weight.open_calls == 0 { total } else { 0.0 };
            if let Some(&caller) = self.stack.last() {
                self.calls[caller].1 += total;
            }
        }
    }
}
