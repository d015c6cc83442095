//! Adds the samples up, by node, function and thread. All sums are in ticks.

use super::outermost::Outermost;
use crate::error::Result;
use crate::memory::{collected, filled};
use crate::model::{Category, NodeId, Profile, Tree};
use crate::parallel::both;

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
    pub node_total: Vec<f64>,
    pub functions: Vec<Cost>,
    pub threads: Vec<ThreadTimes>,
    /// See [`Outermost::crossings`].
    crossings: Vec<NodeId>,
}

impl Timings {
    pub fn of(profile: &Profile) -> Result<Self> {
        let tree = &*profile.tree;
        let (timings, outermost) =
            both(tree.count(), || Self::without_totals_of_functions(profile), || Outermost::of(profile));
        let (mut timings, outermost) = (timings?, outermost?);
        let (costs, node_total, functions) = (&mut timings.functions[..], &timings.node_total[..], &tree.function[..]);
        outermost.nodes().for_each(|node| costs[functions[node]].total += node_total[node]);
        Ok(Self { crossings: outermost.crossings, ..timings })
    }

    fn without_totals_of_functions(profile: &Profile) -> Result<Self> {
        let tree = &*profile.tree;
        let is_idle = collected(profile.functions.all().iter().map(|function| function.category == Category::Idle))?;
        let mut node_total = filled(tree.count(), 0.0)?;
        let mut functions = filled(profile.functions.count(), Cost::default())?;
        let mut threads = Vec::new();
        for thread in &profile.threads {
            let mut times = ThreadTimes::default();
            thread.samples.each_sum(tree.count(), |node, duration, samples| {
                if node != NodeId::ROOT {
                    let function = tree.function[node];
                    node_total[node] += duration;
                    functions[function].own += duration;
                    functions[function].samples += u64::from(samples);
                    times.total += duration;
                    times.busy += if is_idle[function] { 0.0 } else { duration };
                }
            })?;
            threads.push(times);
        }
        add_callees(tree, &mut node_total);
        Ok(Self { node_total, functions, threads, crossings: Vec::new() })
    }

    pub fn total(&self) -> f64 {
        self.node_total[NodeId::ROOT]
    }

    pub fn busy(&self) -> f64 {
        self.threads.iter().fold(0.0, |sum, thread| sum + thread.busy)
    }

    /// The times of `count` groups of functions. A function's file, package and category must decide its group.
    pub fn grouped(&self, tree: &Tree, count: usize, group_of: &[u32]) -> Result<Vec<Cost>> {
        let mut groups = filled(count, Cost::default())?;
        for (times, &group) in self.functions.iter().zip(group_of) {
            groups[group as usize].own += times.own;
            groups[group as usize].samples += times.samples;
        }
        let mut counted_until = filled(count, NodeId::ROOT)?;
        for &node in &self.crossings {
            let group = group_of[tree.function[node]] as usize;
            if node >= counted_until[group] {
                counted_until[group] = tree.end[node];
                groups[group].total += self.node_total[node];
            }
        }
        Ok(groups)
    }
}

/// Each node's time without its callees.
pub fn own_times(profile: &Profile) -> Result<Vec<f64>> {
    let mut own = filled(profile.tree.count(), 0.0)?;
    for thread in &profile.threads {
        thread.samples.each_sum(own.len(), |node, duration, _| own[node] += duration)?;
    }
    own[NodeId::ROOT] = 0.0;
    Ok(own)
}

fn add_callees(tree: &Tree, times: &mut [f64]) {
    for chain in tree.chains.iter().rev() {
        let (caller, mut below) = (tree.parent[chain.start], 0.0);
        for time in times[chain].iter_mut().rev() {
            below += *time;
            *time = below;
        }
        times[caller] += below;
    }
}
