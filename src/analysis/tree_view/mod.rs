//! Call trees whose nodes are made on demand. Inverting a tree eagerly would cost nodes × depth.

mod unfolding;

pub use unfolding::TreeColumns;

use super::Analysis;
use crate::error::{Error, Result};
use crate::memory::{TryGrow, collected, filled, with_room};
use crate::model::{FunctionId, NodeId, Tree};
use serde::Deserialize;
use std::ops::Range;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum TreeKind {
    TopDown,
    BottomUp,
    Callers(FunctionId),
    Callees(FunctionId),
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Pruning {
    /// Of the profile's total.
    pub min_percent: f64,
    /// The root's children are at level 1.
    pub max_depth: Option<u32>,
}

/// A node of the profile's tree, and the ticks that it brings to a branch.
#[derive(Clone, Copy)]
struct Share {
    node: NodeId,
    own: f64,
    total: f64,
}

/// A node of a view, in ticks.
#[derive(Clone)]
pub struct Branch {
    pub function: FunctionId,
    pub own: f64,
    pub total: f64,
    level: u32,
    shares: Range<usize>,
    children: Option<Range<usize>>,
}

/// Each becomes an object in JavaScript, whose heap would not hold many more.
const MOST_BRANCHES: usize = 5_000_000;
/// Unfolding deep recursion from every level takes time in the square of its depth.
const MOST_STEPS: usize = 1_000_000_000;

pub struct TreeView {
    kind: TreeKind,
    pruning: Pruning,
    /// Branch 0 is the root.
    branches: Vec<Branch>,
    /// No node brings time to two branches at once, so a branch is a range of this list.
    shares: Vec<Share>,
    /// While one branch unfolds, the child that each function has.
    child_of: Vec<u32>,
    steps: usize,
    /// How many nodes it has handed out to become objects.
    handed_out: usize,
}

const NO_CHILD: u32 = u32::MAX;

impl TreeView {
    pub fn new(analysis: &Analysis, kind: TreeKind, pruning: Pruning) -> Result<Self> {
        let (timings, tree) = (analysis.timings()?, &analysis.profile.tree);
        let (function, own, total) = match kind {
            TreeKind::TopDown | TreeKind::BottomUp => (FunctionId::ROOT, 0.0, timings.total()),
            TreeKind::Callers(id) | TreeKind::Callees(id) => {
                (id, timings.functions[id].own, timings.functions[id].total)
            }
        };
        let mut shares = Vec::new();
        match kind {
            TreeKind::BottomUp => sampled(analysis.node_own()?).try_for_each(|share| shares.try_push(share))?,
            _ => {
                tree.outermost_nodes(function).map(share_of(analysis)?).try_for_each(|share| shares.try_push(share))?
            }
        }
        // Time in the function's recursive calls shows below it, where they are.
        let own = if matches!(kind, TreeKind::Callees(_)) {
            shares.iter().fold(0.0, |sum, share| sum + share.own)
        } else {
            own
        };
        let root = Branch { function, own, total, level: 0, shares: 0..shares.len(), children: None };
        let child_of = filled(analysis.profile.functions.count(), NO_CHILD)?;
        Ok(Self { kind, pruning, branches: vec![root], shares, child_of, steps: 0, handed_out: 0 })
    }

    /// The bytes that it holds.
    pub fn size(&self) -> usize {
        self.branches.capacity() * size_of::<Branch>()
            + self.shares.capacity() * size_of::<Share>()
            + size_of_val(&self.child_of[..])
    }

    pub fn branch(&self, index: usize) -> &Branch {
        &self.branches[index]
    }

    /// The indexes of a branch's children, largest first.
    pub fn children(&mut self, analysis: &Analysis, index: usize) -> Result<Range<usize>> {
        if let Some(children) = &self.branches[index].children {
            return Ok(children.clone());
        }
        let Branch { level, ref shares, .. } = self.branches[index];
        let (shares, first) = (shares.clone(), self.branches.len());
        if self.pruning.max_depth.is_none_or(|deepest| level < deepest) {
            self.steps += shares.len();
            if first > MOST_BRANCHES || self.steps > MOST_STEPS {
                return Err(too_large());
            }
            let tree = &analysis.profile.tree;
            let own_shares = &self.shares[shares.clone()];
            // Callers take the place of the shares that they came from. Callees can be more, and go to the end.
            let (next, place) = match self.kind {
                TreeKind::TopDown | TreeKind::Callees(_) => (callees(analysis, own_shares)?, self.shares.len()),
                TreeKind::BottomUp if level == 0 => (collected(own_shares.iter().copied())?, shares.start),
                TreeKind::BottomUp | TreeKind::Callers(_) => (callers(tree, own_shares)?, shares.start),
            };
            self.add_children(analysis, &next, place, level + 1)?;
        }
        let children = first..self.branches.len();
        self.branches[index].children = Some(children.clone());
        Ok(children)
    }

    /// Groups shares by function, and stores them from `place` on.
    fn add_children(&mut self, analysis: &Analysis, shares: &[Share], place: usize, level: u32) -> Result<()> {
        let profile = &analysis.profile;
        let mut children: Vec<Branch> = Vec::new();
        for share in shares {
            let function = profile.tree.function[share.node];
            if self.child_of[function] == NO_CHILD {
                self.child_of[function] = children.len() as u32;
                children.try_push(Branch { function, own: 0.0, total: 0.0, level, shares: 0..0, children: None })?;
            }
            let child = &mut children[self.child_of[function] as usize];
            child.own += share.own;
            child.total += share.total;
            child.shares.end += 1;
        }
        let mut start = place;
        for child in &mut children {
            start += std::mem::replace(&mut child.shares, start..start).end;
        }
        if start > self.shares.len() {
            self.shares.try_extend(shares.iter().copied())?;
        }
        for &share in shares {
            let range = &mut children[self.child_of[profile.tree.function[share.node]] as usize].shares;
            self.shares[range.end] = share;
            range.end += 1;
        }
        children.iter().for_each(|child| self.child_of[child.function] = NO_CHILD);

        let least = self.pruning.min_percent * analysis.timings()?.total();
        children.retain(|child| child.total * 100.0 >= least);
        children.sort_unstable_by(|a, b| {
            b.total.total_cmp(&a.total).then_with(|| profile.functions.order(a.function, b.function))
        });
        self.branches.try_extend(children.into_iter())
    }
}

fn too_large() -> Error {
    Error::limit("this tree is too large to unfold whole; prune it with minPercent or maxDepth")
}

fn share_of(analysis: &Analysis) -> Result<impl Fn(NodeId) -> Share> {
    let (own, total) = (analysis.node_own()?, &analysis.timings()?.node_total);
    Ok(move |node| Share { node, own: own[node], total: total[node] })
}

/// The nodes with time of their own, and only that time.
fn sampled(node_own: &[f64]) -> impl Iterator<Item = Share> {
    let with_time = node_own.iter().enumerate().filter(|&(_, &own)| own > 0.0);
    with_time.map(|(node, &own)| Share { node: NodeId::at(node), own, total: own })
}

fn callees(analysis: &Analysis, shares: &[Share]) -> Result<Vec<Share>> {
    let mut callees = Vec::new();
    let children = shares.iter().flat_map(|share| analysis.profile.tree.children(share.node)).map(share_of(analysis)?);
    children.filter(|share| share.total > 0.0).try_for_each(|share| callees.try_push(share))?;
    Ok(callees)
}

fn callers(tree: &Tree, shares: &[Share]) -> Result<Vec<Share>> {
    let mut callers = with_room(shares.len())?;
    let parents = shares.iter().map(|share| Share { node: tree.parent[share.node], own: 0.0, total: share.total });
    callers.extend(parents.filter(|share| share.node != NodeId::ROOT && share.total > 0.0));
    Ok(callers)
}
