//! Adds the samples up, by node, function and thread. All sums are in ticks.

use crate::error::Result;
use crate::memory::{collected, filled};
use crate::model::{Category, NodeId, Profile, Tree};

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
        // Most nodes are their parent's first child. The sum then passes on in a register, not through memory.
        let (totals, mut carried) = (&mut node_total[..], 0.0);
        for (node, parent) in tree.parent.iter().enumerate().skip(1).rev() {
            carried += totals[node];
            totals[node] = carried;
            if parent.index() + 1 != node {
                totals[*parent] += std::mem::take(&mut carried);
            }
        }
        totals[0] += carried;
        // Whether a call is recursive cannot be predicted, so this is the loop of `grouped` without its branch.
        let mut counted_until = filled(functions.len(), NodeId::ROOT)?;
        for (node, ((&function, &end), &total)) in
            tree.function.iter().zip(&tree.end).zip(&node_total).enumerate().skip(1)
        {
            let until = &mut counted_until[function];
            functions[function].total += total * f64::from(u8::from(node >= until.index()));
            *until = end.max(*until);
        }
        Ok(Self { node_own, node_total, functions, threads })
    }

    pub fn total(&self) -> f64 {
        self.node_total[NodeId::ROOT]
    }

    pub fn busy(&self) -> f64 {
        self.threads.iter().fold(0.0, |sum, thread| sum + thread.busy)
    }

    /// The times of `count` groups of functions. Only a group's outermost nodes add to its total.
    pub fn grouped(&self, tree: &Tree, count: usize, group_of: &[u32]) -> Result<Vec<Cost>> {
        let mut groups = filled(count, Cost::default())?;
        for (times, &group) in self.functions.iter().zip(group_of) {
            groups[group as usize].own += times.own;
            groups[group as usize].samples += times.samples;
        }
        let mut counted_until = filled(count, NodeId::ROOT)?;
        for (node, &function) in tree.nodes().zip(&tree.function[1..]) {
            let group = group_of[function] as usize;
            if node >= counted_until[group] {
                counted_until[group] = tree.end[node];
                groups[group].total += self.node_total[node];
            }
        }
        Ok(groups)
    }
}
