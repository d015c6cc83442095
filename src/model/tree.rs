//! The call tree, and the one way to build it.

use super::chains::Chains;
use super::ordered::{Ordered, has_duplicate_siblings};
use super::{FunctionId, NodeId, Thread};
use crate::error::Result;
use crate::memory::{TryGrow, collected, filled, with_room};
use crate::parallel::both;

/// V8 walks at most 255 frames of a stack, and loses the outer ones. One of them is often a stub that it does not show.
pub const DEEPEST_WALK: u32 = 254;

/// Nodes are in preorder, so the subtree of `n` is `n..end[n]`. No two siblings share a function.
/// Node 0 is the root, its own parent, at depth 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Tree {
    pub parent: Vec<NodeId>,
    pub function: Vec<FunctionId>,
    pub end: Vec<NodeId>,
    pub depth: Vec<u32>,
    pub chains: Chains,
}

impl Tree {
    pub(super) fn of_preorder(parent: Vec<u32>, function: Vec<FunctionId>) -> Result<Self> {
        let chains = Chains::of(&parent)?;
        let (end, depth) = both(parent.len(), || chains.ends(&parent), || chains.depths(&parent));
        Ok(Self { parent: parent.into_iter().map(NodeId).collect(), function, end: end?, depth: depth?, chains })
    }

    pub fn count(&self) -> usize {
        self.parent.len()
    }

    /// Every node but the root, parents first.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = NodeId> + ExactSizeIterator + use<> {
        (1..self.count()).map(NodeId::at)
    }

    /// Whether `node` is `ancestor` or lies below it.
    #[inline]
    pub fn contains(&self, ancestor: NodeId, node: NodeId) -> bool {
        ancestor <= node && node < self.end[ancestor]
    }

    pub fn children(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let inside = move |child: NodeId| (child < self.end[node]).then_some(child);
        std::iter::successors(inside(NodeId(node.0 + 1)), move |&child| inside(self.end[child]))
    }

    /// The node and its callers, innermost first, without the root.
    pub fn stack(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&node| Some(self.parent[node])).take_while(|&node| node != NodeId::ROOT)
    }

    /// For each node, whether it is on a stack of one of the threads.
    pub fn reached<'a>(&self, threads: impl Iterator<Item = &'a Thread>) -> Result<Vec<bool>> {
        let mut is_reached = filled(self.count(), false)?;
        threads.flat_map(|thread| thread.samples.nodes.iter()).for_each(|&node| is_reached[node] = true);
        self.nodes().rev().for_each(|node| is_reached[self.parent[node]] |= is_reached[node]);
        Ok(is_reached)
    }

    /// The nodes of a function that have no caller of the same function.
    pub fn outermost_nodes(&self, function: FunctionId) -> impl Iterator<Item = NodeId> {
        let next = move |from: usize| (from..self.count()).map(NodeId::at).find(|&n| self.function[n] == function);
        std::iter::successors(next(0), move |&node| next(self.end[node].index()))
    }
}

/// Frames with links to their parents, in any order and with repeats.
/// A frame of [`FunctionId::ROOT`] dissolves into its parent.
#[derive(Clone, Default)]
pub struct Draft {
    pub parent: Vec<u32>,
    pub function: Vec<FunctionId>,
}

const NONE: u32 = u32::MAX;

impl Draft {
    /// The parent of an outermost frame.
    pub const TOP: u32 = NONE;
    /// Where [`Draft::build`] puts a frame that no path from the top reaches: it is in or under a cycle.
    pub const UNREACHED: NodeId = NodeId(NONE);

    /// The same shape as `tree`, frame for node, with the functions that `function_of` picks.
    pub fn of(tree: &Tree, mut function_of: impl FnMut(NodeId) -> FunctionId) -> Result<Self> {
        let mut parent = collected(tree.parent.iter().map(|parent| parent.0))?;
        parent[0] = Self::TOP;
        let mut function = with_room(tree.count())?;
        function.push(FunctionId::ROOT);
        function.extend(tree.nodes().map(&mut function_of));
        Ok(Self { parent, function })
    }

    pub fn add(&mut self, parent: u32, function: FunctionId) -> Result<u32> {
        self.parent.try_push(parent)?;
        self.function.try_push(function)?;
        Ok(self.parent.len() as u32 - 1)
    }

    /// Merges siblings of one function. Returns the tree and the node that each frame became.
    pub fn build(self, function_count: usize) -> Result<(Tree, Vec<NodeId>)> {
        let Some(ordered) = Ordered::of(&self)? else { return self.sort(function_count) };
        let (tree, mut node_of) = ordered.into_tree(self)?;
        if !has_duplicate_siblings(&tree, function_count)? {
            return Ok((tree, node_of));
        }
        let (merged, merged_of) = Self::of(&tree, |node| tree.function[node])?.sort(function_count)?;
        node_of.iter_mut().for_each(|node| *node = merged_of[*node]);
        Ok((merged, node_of))
    }

    pub(super) fn sort(self, function_count: usize) -> Result<(Tree, Vec<NodeId>)> {
        let count = self.parent.len();
        let top = count as u32;
        let mut first_child = filled(count + 1, NONE)?;
        // First a frame's next sibling; once its parent is placed, the next frame of the same node.
        let mut next = self.parent;
        for frame in (0..count).rev() {
            let parent = next[frame].min(top) as usize;
            next[frame] = std::mem::replace(&mut first_child[parent], frame as u32);
        }
        next.try_push(NONE)?;

        let mut parent = with_room(count + 1)?;
        let mut function = with_room(count + 1)?;
        let mut node_of = filled(count + 1, Self::UNREACHED)?;
        // For each function, the last node that had it as a child, and that child's first frame.
        let mut last_call = filled(function_count, (Self::UNREACHED, NONE))?;
        let mut pending = vec![(top, NodeId::ROOT, FunctionId::ROOT)];
        while let Some((mut frame, caller, own_function)) = pending.pop() {
            let node = NodeId::at(parent.len());
            parent.push(caller.0);
            function.push(own_function);
            let first_callee = pending.len();
            while frame != NONE {
                node_of[frame as usize] = node;
                let mut child = first_child[frame as usize];
                while child != NONE {
                    let sibling = std::mem::replace(&mut next[child as usize], NONE);
                    let callee = self.function[child as usize];
                    if callee == FunctionId::ROOT || last_call[callee].0 == node {
                        let twin = if callee == FunctionId::ROOT { frame } else { last_call[callee].1 };
                        next[child as usize] = std::mem::replace(&mut next[twin as usize], child);
                    } else {
                        last_call[callee] = (node, child);
                        pending.try_push((child, node, callee))?;
                    }
                    child = sibling;
                }
                frame = next[frame as usize];
            }
            pending[first_callee..].reverse();
        }
        node_of.pop();
        drop((first_child, next, self.function));
        Ok((Tree::of_preorder(parent, function)?, node_of))
    }
}
