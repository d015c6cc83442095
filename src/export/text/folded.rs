//! Folds direct recursion and the module loader out of the tree.
//!
//! It works from the top down and stops at small nodes, since the hot paths show little of a large tree.

use crate::analysis::Analysis;
use crate::error::Result;
use crate::memory::{TryGrow, collected, filled};
use crate::model::{Category, Draft, FunctionId, NodeId, Tree};
use crate::symbols::loader_nodes;

pub struct Folded {
    pub tree: Tree,
    /// The busy self time of each node. A node at which folding stopped has its whole total here.
    pub own: Vec<f64>,
    /// The most calls in a row that fold into each node.
    pub recursion: Vec<u32>,
}

impl Folded {
    /// `loader` is the function that gets the self time of the loader's frames. Without it they stay.
    pub fn of(analysis: &Analysis, loader: Option<FunctionId>, least_share: f64) -> Result<Self> {
        let (profile, timings, node_own) = (&analysis.profile, analysis.timings()?, analysis.node_own()?);
        let whole = &profile.tree;
        let in_loader = if loader.is_some() { loader_nodes(profile)? } else { filled(whole.count(), false)? };
        let is_idle = collected(profile.functions.all().iter().map(|function| function.category == Category::Idle))?;
        let busy_own = |node| if node == NodeId::ROOT || is_idle[whole.function[node]] { 0.0 } else { node_own[node] };
        let mut busy = collected((0..whole.count()).map(NodeId::at).map(busy_own))?;
        whole.nodes().rev().for_each(|node| busy[whole.parent[node]] += busy[node]);
        // The margin covers sums that round another way.
        let least = busy[NodeId::ROOT] * least_share * 0.99;

        // For each frame of the draft, its self time and its calls in a row.
        let (mut draft, mut figures) = (Draft::default(), Vec::new());
        // Each has its caller's frame, and the nodes of one function that merge under it.
        let mut pending = vec![(Draft::TOP, vec![NodeId::ROOT])];
        let (mut inside, mut callees) = (Vec::new(), Vec::new());
        while let Some((caller, merged)) = pending.pop() {
            let frame = draft.add(caller, whole.function[merged[0]])?;
            let total: f64 = merged.iter().map(|&node| busy[node]).sum();
            if total < least {
                figures.try_push((total, 1))?;
                continue;
            }
            let (mut own, mut in_a_row, mut loading) = (0.0, 1, None);
            inside.try_extend(merged.into_iter().map(|node| (node, 1)))?;
            while let Some((node, calls)) = inside.pop() {
                *if in_loader[node] { loading.get_or_insert(0.0) } else { &mut own } += busy_own(node);
                in_a_row = calls.max(in_a_row);
                for child in whole.children(node).filter(|&child| timings.node_total[child] > 0.0) {
                    if in_loader[child] {
                        inside.try_push((child, 1))?;
                    } else if whole.function[child] == whole.function[node] {
                        inside.try_push((child, calls + 1))?;
                    } else {
                        callees.try_push(child)?;
                    }
                }
            }
            figures.try_push((own, in_a_row))?;
            if let Some((loader, time)) = loader.zip(loading) {
                draft.add(frame, loader)?;
                figures.try_push((time, 1))?;
            }
            callees.sort_unstable_by_key(|&node| (whole.function[node], node));
            for same in callees.chunk_by(|&a, &b| whole.function[a] == whole.function[b]) {
                pending.try_push((frame, collected(same.iter().copied())?))?;
            }
            callees.clear();
        }

        // The loader's function may be one more than the profile has.
        let (tree, node_of) = draft.build(profile.functions.count() + 1)?;
        let (mut own, mut recursion) = (filled(tree.count(), 0.0)?, filled(tree.count(), 1)?);
        for (node, (time, in_a_row)) in node_of.into_iter().zip(figures) {
            own[node] += time;
            recursion[node] = in_a_row.max(recursion[node]);
        }
        Ok(Self { tree, own, recursion })
    }
}
