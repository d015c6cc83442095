//! Adds the samples up, by node, function and thread. All sums are in ticks.

use crate::error::Result;
use crate::memory::{collected, filled};
use crate::model::{Category, FunctionId, NodeId, Profile, Samples, Tree};
use crate::parallel::map_parts;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cost {
    pub own: f64,
    pub total: f64,
    /// Those of `own`.
    pub samples: u64,
}

#[derive(Clone, Copy, Default)]
pub struct ThreadTimes {
    pub total: f64,
    pub busy: f64,
}

pub struct Timings {
    pub node_own: Vec<f64>,
    pub node_total: Vec<f64>,
    pub functions: Vec<Cost>,
    pub threads: Vec<ThreadTimes>,
}

impl Timings {
    pub fn of(profile: &Profile) -> Result<Self> {
        let tree = &*profile.tree;
        let is_idle = collected(profile.functions.all().iter().map(|function| function.category == Category::Idle))?;
        let mut node_own = filled(tree.count(), 0.0)?;
        let mut functions = filled(profile.functions.count(), Cost::default())?;
        let mut threads = Vec::new();
        for thread in &profile.threads {
            let mut times = ThreadTimes::default();
            each_sum(&thread.samples, tree.count(), |node, duration, samples| {
                if node != NodeId::ROOT {
                    let function = tree.function[node];
                    node_own[node] += duration;
                    functions[function].own += duration;
                    functions[function].samples += u64::from(samples);
                    times.total += duration;
                    times.busy += if is_idle[function] { 0.0 } else { duration };
                }
            })?;
            threads.push(times);
        }

        let mut node_total = collected(node_own.iter().copied())?;
        for node in tree.nodes().rev() {
            node_total[tree.parent[node]] += node_total[node];
        }
        add_totals(tree, &node_total, &mut functions, FunctionId::index)?;
        Ok(Self { node_own, node_total, functions, threads })
    }

    pub fn total(&self) -> f64 {
        self.node_total[NodeId::ROOT]
    }

    pub fn busy(&self) -> f64 {
        self.threads.iter().fold(0.0, |sum, thread| sum + thread.busy)
    }

    /// The times of `count` groups of functions.
    pub fn grouped(&self, tree: &Tree, count: usize, group_of: &[u32]) -> Result<Vec<Cost>> {
        let mut groups = filled(count, Cost::default())?;
        for (times, &group) in self.functions.iter().zip(group_of) {
            groups[group as usize].own += times.own;
            groups[group as usize].samples += times.samples;
        }
        add_totals(tree, &self.node_total, &mut groups, |function| group_of[function] as usize)?;
        Ok(groups)
    }
}

/// Calls `add` with nodes, durations and sample counts that together make up the samples.
fn each_sum(samples: &Samples, node_count: usize, mut add: impl FnMut(NodeId, f64, u32)) -> Result<()> {
    // With far more samples than nodes, each part can afford its own sums.
    let whole = Some(samples.times.whole_durations()).filter(|whole| whole.len() > node_count * 32).unwrap_or_default();
    let parts = map_parts(whole.len(), |range| {
        let mut sums = filled(if range.is_empty() { 0 } else { node_count }, (0u64, 0u32))?;
        for (&node, &duration) in samples.nodes[range.clone()].iter().zip(&whole[range]) {
            let sum = &mut sums[node];
            *sum = (sum.0 + u64::from(duration), sum.1 + 1);
        }
        Result::Ok(sums)
    });
    for sums in parts {
        sums?.into_iter().enumerate().for_each(|(node, (ticks, count))| add(NodeId::at(node), ticks as f64, count));
    }
    for index in whole.len()..samples.count() {
        add(samples.nodes[index], samples.times.duration(index), samples.repeat(index));
    }
    Ok(())
}

/// A group counts once per sample however often it recurs: only its outermost nodes add to its total.
fn add_totals(
    tree: &Tree,
    node_total: &[f64],
    groups: &mut [Cost],
    group_of: impl Fn(FunctionId) -> usize,
) -> Result<()> {
    let mut counted_until = filled(groups.len(), NodeId::ROOT)?;
    for (node, &function) in tree.nodes().zip(&tree.function[1..]) {
        let group = group_of(function);
        if node >= counted_until[group] {
            counted_until[group] = tree.end[node];
            groups[group].total += node_total[node];
        }
    }
    Ok(())
}
