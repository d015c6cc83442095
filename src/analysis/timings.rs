//! Adds the samples up, by node, function and thread. All sums are in ticks.

use crate::error::Result;
use crate::memory::{collected, filled};
use crate::model::{Category, FunctionId, NodeId, Profile, Tree};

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
            thread.samples.each_sum(tree.count(), |node, duration, samples| {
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
