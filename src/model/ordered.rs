//! The short way to a tree. V8 lists its nodes in preorder already, and repairs only add leaves after them.

use super::chains::Chains;
use super::{Draft, FunctionId, NodeId, Tree};
use crate::error::Result;
use crate::memory::{collected, filled, with_room};
use crate::parallel::both;
use crate::vectors;

/// What is known of a draft that is a root, frames in preorder, and then leaves of those.
pub struct Ordered {
    /// By parent.
    leaves: Vec<Leaf>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Leaf {
    parent: u32,
    frame: u32,
    function: FunctionId,
}

impl Ordered {
    pub fn of(draft: &Draft) -> Result<Option<Self>> {
        let ([Draft::TOP, ..], [FunctionId::ROOT, functions @ ..]) = (&draft.parent[..], &draft.function[..]) else {
            return Ok(None);
        };
        if vectors::any(functions, |function| function == FunctionId::ROOT) {
            return Ok(None);
        }
        let rest = Chains::of(&draft.parent)?.count_in_preorder(&draft.parent)?..draft.parent.len();
        if draft.parent[rest.clone()].iter().any(|&parent| parent != Draft::TOP && parent as usize >= rest.start) {
            return Ok(None);
        }
        let parent_of = |frame: usize| Some(draft.parent[frame]).filter(|&parent| parent != Draft::TOP).unwrap_or(0);
        let mut leaves = collected(rest.map(|frame| Leaf {
            parent: parent_of(frame),
            frame: frame as u32,
            function: draft.function[frame],
        }))?;
        leaves.sort_unstable();
        Ok(Some(Self { leaves }))
    }

    /// Moves each leaf in behind its parent, within the draft's own columns. Siblings are not merged.
    pub fn into_tree(self, draft: Draft) -> Result<(Tree, Vec<NodeId>)> {
        let (Self { leaves }, Draft { mut parent, mut function }) = (self, draft);
        let (count, in_preorder) = (parent.len(), parent.len() - leaves.len());
        let move_parents = || {
            let mut node_of = with_room(count + 1)?;
            for (shift, stop) in (0..).zip(leaves.iter().map(|leaf| leaf.parent + 1).chain([in_preorder as u32])) {
                node_of.extend((node_of.len() as u32..stop).map(|frame| NodeId(frame + shift)));
            }
            node_of.resize(count, NodeId::ROOT);
            (1..).zip(&leaves).for_each(|(shift, leaf)| node_of[leaf.frame as usize] = NodeId(leaf.parent + shift));
            parent[0] = 0;
            move_in(&mut parent, &leaves, |leaf| leaf.parent);
            let nodes = &node_of[..];
            parent.iter_mut().for_each(|frame| *frame = nodes[*frame as usize].0);
            Result::Ok(node_of)
        };
        let (node_of, ()) = both(count, move_parents, || move_in(&mut function, &leaves, |leaf| leaf.function));
        let node_of = node_of?;
        Ok((Tree::of_preorder(parent, function)?, node_of))
    }
}

/// Spreads a column over the places of the leaves at its end, and puts each leaf's value behind its parent's.
fn move_in<T: Copy>(column: &mut [T], leaves: &[Leaf], value_of: impl Fn(&Leaf) -> T) {
    let mut unmoved = column.len() - leaves.len();
    for (before, leaf) in leaves.iter().enumerate().rev() {
        let start = leaf.parent as usize + 1;
        column.copy_within(start..unmoved, start + before + 1);
        (column[start + before], unmoved) = (value_of(leaf), start);
    }
}

/// Whether any two siblings share a function.
pub fn has_duplicate_siblings(tree: &Tree, function_count: usize) -> Result<bool> {
    let mut last_caller = filled(function_count, Draft::UNREACHED)?;
    // Every child but the first starts a chain, so each fork is found once, by its second child.
    let starts = tree.chains.iter().skip(1).map(|chain| NodeId::at(chain.start));
    let mut forks =
        starts.filter(|&start| tree.end[tree.parent[start].index() + 1] == start).map(|start| tree.parent[start]);
    Ok(forks.any(|node| {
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
            climbs in prop::collection::vec((0..3usize, 1..30u32), 0..200),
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
                for node in tree.nodes() {
                    let below = tree.nodes().filter(|&other| tree.stack(other).any(|caller| caller == node)).count();
                    assert_eq!((tree.depth[node] as usize, tree.end[node].index()), (tree.stack(node).count(), node.index() + below));
                }
                let stack = |node| tree.stack(node).map(|node| tree.function[node]).collect::<Vec<_>>();
                node_of.iter().map(|&node| (stack(node), tree.depth[node], tree.end[node].0 - node.0)).collect::<Vec<_>>()
            };
            prop_assert_eq!(shape(draft.clone().build(30).unwrap()), shape(draft.sort(30).unwrap()));
        }
    }
}
