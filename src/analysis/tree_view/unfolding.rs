//! Many nodes of a view at once. Below a branch that one node of the profile makes, nothing is left to merge.

use super::{Analysis, MOST_BRANCHES, MOST_STEPS, Share, TreeKind, TreeView, too_large};
use crate::error::Result;
use crate::memory::{TryGrow, prefaulted};
use crate::model::{FunctionId, NodeId, Profile};

/// A branch of at most this many nodes crosses whole when its children are read. That costs a few crossings' time.
const SMALL_BRANCH: usize = 1024;

/// In preorder, with the largest child first, and in the profile's unit.
#[derive(Default)]
pub struct TreeColumns {
    pub function: Vec<i32>,
    /// -1 on the first.
    pub parent: Vec<i32>,
    pub own: Vec<f64>,
    pub total: Vec<f64>,
    /// If it holds only a branch and its children: the first child's index in the view. The others follow.
    pub first_branch: Option<u32>,
}

impl TreeColumns {
    fn reserve(&mut self, count: usize) -> Result<()> {
        fn in_column<T>(column: &mut Vec<T>, count: usize) -> Result<()> {
            column.try_reserve(count)?;
            prefaulted(&mut column.spare_capacity_mut()[..count]);
            Ok(())
        }
        in_column(&mut self.function, count)?;
        in_column(&mut self.parent, count)?;
        in_column(&mut self.own, count)?;
        in_column(&mut self.total, count)
    }

    /// Takes ticks, and gives the new node's index.
    #[inline]
    fn add(&mut self, function: FunctionId, parent: i32, own: f64, total: f64) -> Result<i32> {
        if self.parent.len() > MOST_BRANCHES {
            return Err(too_large());
        }
        self.function.try_push(function.0.cast_signed())?;
        self.parent.try_push(parent)?;
        self.own.try_push(own)?;
        self.total.try_push(total)?;
        Ok(self.parent.len() as i32 - 1)
    }

    fn in_unit_of(mut self, profile: &Profile) -> Self {
        [&mut self.own, &mut self.total]
            .into_iter()
            .for_each(|it| it.iter_mut().for_each(|it| *it = profile.value(*it)));
        self
    }
}

impl TreeView {
    /// Nodes that are to become objects: all below a branch, or only its children if it is large and that will do.
    pub fn unfold(&mut self, analysis: &Analysis, index: usize, is_whole: bool) -> Result<TreeColumns> {
        let columns = if is_whole || self.most_below(analysis, index) <= SMALL_BRANCH {
            self.columns(analysis, index)?
        } else {
            let children = self.children(analysis, index)?;
            let mut columns = TreeColumns { first_branch: Some(children.start as u32), ..TreeColumns::default() };
            for (at, parent) in [(index, -1)].into_iter().chain(children.map(|child| (child, 0))) {
                let branch = &self.branches[at];
                columns.add(branch.function, parent, branch.own, branch.total)?;
            }
            columns.in_unit_of(&analysis.profile)
        };
        if self.handed_out + columns.parent.len() - 1 > MOST_BRANCHES {
            return Err(too_large());
        }
        self.handed_out += columns.parent.len() - 1;
        Ok(columns)
    }

    /// A branch and all below it.
    pub fn columns(&mut self, analysis: &Analysis, index: usize) -> Result<TreeColumns> {
        let (mut columns, most) = (TreeColumns::default(), self.most_below(analysis, index));
        if self.pruning.min_percent == 0.0 && most > MOST_STEPS {
            return Err(too_large());
        }
        if matches!(self.kind, TreeKind::TopDown) && self.pruning.min_percent == 0.0 && self.pruning.max_depth.is_none()
        {
            columns.reserve(most.min(MOST_BRANCHES) + 1)?;
        }
        let mut pending = vec![(index, -1)];
        while let Some((index, parent)) = pending.pop() {
            let branch = &self.branches[index];
            let at = columns.add(branch.function, parent, branch.own, branch.total)?;
            let levels = self.levels_below(index);
            match self.shares[branch.shares.clone()] {
                [only] if branch.children.is_none() && branch.level > 0 && self.is_inverted() => {
                    self.add_callers(&mut columns, analysis, only, at, levels)?
                }
                [only] if !self.is_inverted() => self.add_callees(&mut columns, analysis, only.node, at, levels)?,
                _ => pending.try_extend(self.children(analysis, index)?.rev().map(|child| (child, at)))?,
            }
        }
        Ok(columns.in_unit_of(&analysis.profile))
    }

    fn is_inverted(&self) -> bool {
        matches!(self.kind, TreeKind::BottomUp | TreeKind::Callers(_))
    }

    fn levels_below(&self, index: usize) -> u32 {
        self.pruning.max_depth.map_or(u32::MAX, |deepest| deepest.saturating_sub(self.branches[index].level))
    }

    /// A bound on the nodes below a branch, and on the steps that it takes to find them.
    fn most_below(&self, analysis: &Analysis, index: usize) -> usize {
        let (tree, levels) = (&analysis.profile.tree, self.levels_below(index));
        let below = |&Share { node, .. }: &Share| {
            if self.is_inverted() {
                tree.depth[node].min(levels) as usize
            } else {
                tree.end[node].index() - node.index()
            }
        };
        self.shares[self.branches[index].shares.clone()].iter().map(below).sum()
    }

    fn add_callers(
        &self,
        to: &mut TreeColumns,
        analysis: &Analysis,
        of: Share,
        mut at: i32,
        levels: u32,
    ) -> Result<()> {
        let tree = &analysis.profile.tree;
        for node in tree.stack(of.node).skip(1).take(if of.total > 0.0 { levels as usize } else { 0 }) {
            at = to.add(tree.function[node], at, 0.0, of.total)?;
        }
        Ok(())
    }

    fn add_callees(&self, to: &mut TreeColumns, analysis: &Analysis, top: NodeId, at: i32, levels: u32) -> Result<()> {
        let (profile, timings, own) = (&analysis.profile, analysis.timings()?, analysis.node_own()?);
        let (tree, total, least) = (&profile.tree, &timings.node_total, self.pruning.min_percent * timings.total());
        let deepest = tree.depth[top].saturating_add(levels);
        let is_shown =
            |&node: &NodeId| total[node] > 0.0 && total[node] * 100.0 >= least && tree.depth[node] <= deepest;
        let (mut pending, mut node, mut at) = (Vec::new(), top, at);
        loop {
            let next = NodeId(node.0 + 1);
            let has_only_child = next < tree.end[node] && tree.end[next] == tree.end[node];
            let (child, parent) = if has_only_child && is_shown(&next) {
                (next, at)
            } else {
                let first = pending.len();
                tree.children(node).filter(is_shown).try_for_each(|child| pending.try_push((child, at)))?;
                pending[first..].sort_unstable_by(|&(a, _): &(NodeId, i32), &(b, _)| {
                    total[a]
                        .total_cmp(&total[b])
                        .then_with(|| profile.functions.order(tree.function[b], tree.function[a]))
                });
                let Some(largest) = pending.pop() else { return Ok(()) };
                largest
            };
            (node, at) = (child, to.add(tree.function[child], parent, own[child], total[child])?);
        }
    }
}
