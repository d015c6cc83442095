//! The short way to a tree. V8 lists its nodes in preorder already, and repairs only add leaves after them.

use super::tree::ends_of;
use super::{Draft, FunctionId, NodeId, Tree};
use crate::error::Result;
use crate::memory::{TryGrow, collected, filled, with_room};

/// What is known of a draft that is a root, frames in preorder, and then leaves of those.
pub struct Ordered {
    /// Of the frames in preorder.
    depth: Vec<u32>,
    /// Each leaf's parent, its own frame and its function, by parent.
    leaves: Vec<(u32, u32, FunctionId)>,
}

impl Ordered {
    pub fn of(draft: &Draft) -> Result<Option<Self>> {
        let ([Draft::TOP, parents @ ..], [FunctionId::ROOT, functions @ ..]) = (&draft.parent[..], &draft.function[..])
        else {
            return Ok(None);
        };
        // Without an early exit, this runs on vectors.
        if functions.iter().fold(false, |found, &function| found | (function == FunctionId::ROOT)) {
            return Ok(None);
        }
        let mut depth = with_room(draft.parent.len())?;
        depth.push(0);
        // The last frame at each depth. Up to `deepest`, these are the stack of the frame before.
        let (mut path, mut deepest) = (vec![0], 0);
        for &parent in parents {
            let Some(&level) =
                depth.get(parent as usize).filter(|&&level| level <= deepest && path[level as usize] == parent)
            else {
                break;
            };
            deepest = level + 1;
            match path.get_mut(deepest as usize) {
                Some(last) => *last = depth.len() as u32,
                None => path.try_push(depth.len() as u32)?,
            }
            depth.push(deepest);
        }
        let rest = depth.len()..draft.parent.len();
        if draft.parent[rest.clone()].iter().any(|&parent| parent != Draft::TOP && parent as usize >= rest.start) {
            return Ok(None);
        }
        let parent_of = |frame: usize| Some(draft.parent[frame]).filter(|&parent| parent != Draft::TOP).unwrap_or(0);
        let mut leaves = collected(rest.map(|frame| (parent_of(frame), frame as u32, draft.function[frame])))?;
        leaves.sort_unstable();
        Ok(Some(Self { depth, leaves }))
    }

    /// Moves each leaf in behind its parent, within the draft's own columns. Siblings are not merged.
    pub fn into_tree(self, draft: Draft) -> Result<(Tree, Vec<NodeId>)> {
        let (Self { mut depth, leaves }, Draft { mut parent, mut function }) = (self, draft);
        let (count, mut unmoved) = (parent.len(), depth.len());
        let mut node_of = with_room(count)?;
        for (shift, stop) in leaves.iter().map(|leaf| leaf.0 as usize + 1).chain([unmoved]).enumerate() {
            node_of.extend((node_of.len()..stop).map(|frame| NodeId::at(frame + shift)));
        }
        node_of.resize(count, NodeId::ROOT);
        parent[0] = 0;
        parent[..unmoved].iter_mut().for_each(|frame| *frame = node_of[*frame as usize].0);
        depth.resize(count, 0);
        for (before, &(caller, frame, own)) in leaves.iter().enumerate().rev() {
            let (moved, node) = (caller as usize + 1..unmoved, caller as usize + 1 + before);
            parent.copy_within(moved.clone(), node + 1);
            function.copy_within(moved.clone(), node + 1);
            depth.copy_within(moved.clone(), node + 1);
            (parent[node], function[node], depth[node]) = (node_of[caller as usize].0, own, depth[caller as usize] + 1);
            (node_of[frame as usize], unmoved) = (NodeId::at(node), moved.start);
        }
        let parent: Vec<_> = parent.into_iter().map(NodeId).collect();
        Ok((Tree { end: ends_of(&parent)?, parent, function, depth }, node_of))
    }
}

/// Whether any two siblings share a function.
pub fn has_twins(tree: &Tree, function_count: usize) -> Result<bool> {
    let mut last_caller = filled(function_count, Draft::UNREACHED)?;
    let mut forks =
        tree.end.windows(2).enumerate().filter(|(node, ends)| (ends[1] < ends[0]) & (ends[0].index() > node + 1));
    Ok(forks.any(|(node, _)| {
        let node = NodeId::at(node);
        tree.children(node).any(|child| std::mem::replace(&mut last_caller[tree.function[child]], node) == node)
    }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn gives_the_stacks_that_sorting_gives(
            climbs in prop::collection::vec((0..3usize, 1..30u32), 0..40),
            leaves in prop::collection::vec((any::<u32>(), 1..30u32), 0..8),
        ) {
            let mut draft = Draft::default();
            let mut path = vec![draft.add(Draft::TOP, FunctionId::ROOT).unwrap()];
            for &(climb, function) in &climbs {
                path.truncate(path.len().saturating_sub(climb).max(1));
                path.push(draft.add(path[path.len() - 1], FunctionId(function)).unwrap());
            }
            for (parent, function) in leaves {
                draft.add((parent % (climbs.len() as u32 + 2)).wrapping_sub(1), FunctionId(function)).unwrap();
            }
            prop_assert!(Ordered::of(&draft).unwrap().is_some());
            let shape = |(tree, node_of): (Tree, Vec<NodeId>)| {
                let stack = |node| tree.stack(node).map(|node| tree.function[node]).collect::<Vec<_>>();
                node_of.iter().map(|&node| (stack(node), tree.depth[node], tree.end[node].0 - node.0)).collect::<Vec<_>>()
            };
            prop_assert_eq!(shape(draft.clone().build(30).unwrap()), shape(draft.sort(30).unwrap()));
        }
    }
}
