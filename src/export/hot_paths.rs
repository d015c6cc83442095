//! The top-down tree as a few lines of text.

use super::labels::{function_label, shortened};
use super::value::{format_value, percent};
use crate::analysis::Analysis;
use crate::error::Result;
use crate::memory::{collected, filled};
use crate::model::{Category, Draft, FunctionId, NodeId, Profile, Tree};
use std::fmt::Write;

const LONGEST_LABEL: usize = 160;
const LONGEST_WHOLE_CHAIN: usize = 4;
/// Deeper lines give their level as a number, so that the text grows no faster than the tree.
const DEEPEST_INDENT: usize = 60;

pub fn hot_paths(analysis: &Analysis, min_percent: f64) -> Result<String> {
    let paths = Paths::of(analysis)?;
    let (profile, busy) = (&analysis.profile, paths.total[NodeId::ROOT]);
    let mut text = String::new();
    let mut pending = vec![(NodeId::ROOT, 0)];
    while let Some((first, level)) = pending.pop() {
        let chain = paths.chain(first);
        if first != NodeId::ROOT {
            let value = format_value(profile.value(paths.total[first]), profile.unit);
            let share = percent(paths.total[first], busy);
            text.try_reserve(1024)?;
            writeln!(text, "{value:>9} {share:5.1}%  {}{}", indent(level - 1), paths.label(&chain)).ok();
        }
        let shown = paths
            .callees(chain[chain.len() - 1])
            .into_iter()
            .filter(|&child| paths.total[child] * 100.0 >= min_percent * busy);
        pending.extend(shown.rev().map(|child| (child, level + 1)));
    }
    text.pop();
    Ok(text)
}

fn indent(level: usize) -> String {
    let spaces = "  ".repeat(level.min(DEEPEST_INDENT));
    if level > DEEPEST_INDENT { format!("{spaces}[{level}] ") } else { spaces }
}

/// The busy part of a profile's tree, with direct recursion folded.
struct Paths<'a> {
    profile: &'a Profile,
    tree: Tree,
    own: Vec<f64>,
    total: Vec<f64>,
    /// The most calls in a row that fold into each node.
    recursion: Vec<u32>,
}

impl<'a> Paths<'a> {
    fn of(analysis: &'a Analysis) -> Result<Self> {
        let (profile, timings) = (&analysis.profile, analysis.timings()?);
        let whole = &profile.tree;
        let repeats = |node: NodeId| whole.function[node] == whole.function[whole.parent[node]];
        let draft = Draft::of(whole, |node| if repeats(node) { FunctionId::ROOT } else { whole.function[node] })?;
        let (tree, node_of) = draft.build(profile.functions.count())?;

        let mut own = filled(tree.count(), 0.0)?;
        let mut recursion = filled(tree.count(), 1)?;
        let mut in_a_row = filled(whole.count(), 1)?;
        for node in whole.nodes().filter(|&node| timings.node_total[node] > 0.0) {
            if profile.function_at(node).category != Category::Idle {
                own[node_of[node]] += timings.node_own[node];
            }
            if repeats(node) {
                in_a_row[node] += in_a_row[whole.parent[node]];
                recursion[node_of[node]] = in_a_row[node].max(recursion[node_of[node]]);
            }
        }
        let mut total = collected(own.iter().copied())?;
        for node in tree.nodes().rev() {
            total[tree.parent[node]] += total[node];
        }
        Ok(Self { profile, tree, own, total, recursion })
    }

    /// Largest first.
    fn callees(&self, node: NodeId) -> Vec<NodeId> {
        let mut callees: Vec<_> = self.tree.children(node).filter(|&child| self.total[child] > 0.0).collect();
        let by_name = |a: NodeId, b: NodeId| self.profile.functions.order(self.tree.function[a], self.tree.function[b]);
        callees.sort_unstable_by(|&a, &b| self.total[b].total_cmp(&self.total[a]).then_with(|| by_name(a, b)));
        callees
    }

    /// `first`, and the nodes below it for as long as each passes all its time to one callee.
    fn chain(&self, first: NodeId) -> Vec<NodeId> {
        let only_callee = |&node: &NodeId| {
            let mut callees = self.tree.children(node).filter(|&child| self.total[child] > 0.0);
            callees.next().filter(|_| node != NodeId::ROOT && self.own[node] == 0.0 && callees.next().is_none())
        };
        std::iter::successors(Some(first), only_callee).collect()
    }

    fn label(&self, chain: &[NodeId]) -> String {
        let name = |&node: &NodeId| {
            let name = function_label(&self.profile.functions, self.tree.function[node]);
            if self.recursion[node] > 1 { format!("{name} [recursive ×{}]", self.recursion[node]) } else { name }
        };
        let links = match chain {
            [first, between @ .., last] if chain.len() > LONGEST_WHOLE_CHAIN => {
                vec![name(first), format!("… {} frames …", between.len()), name(last)]
            }
            _ => chain.iter().map(name).collect(),
        };
        shortened(&links.join(" › "), LONGEST_LABEL)
    }
}
