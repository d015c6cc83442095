//! The tree that the hot paths are read from.

use super::names::{function_label, shortened};
use super::value::{format_value, percent};
use crate::analysis::Analysis;
use crate::error::Result;
use crate::memory::{collected, filled};
use crate::model::{Category, Draft, FunctionId, Functions, NodeId, Profile, Tree};
use crate::symbols::{MODULE_LOADER, loader_nodes};

const LONGEST_WHOLE_CHAIN: usize = 4;
/// Deeper lines give their level as a number, so that the text grows no faster than the tree.
const DEEPEST_INDENT: usize = 60;

/// The busy part of a profile's tree, with direct recursion folded.
pub struct Paths<'a> {
    profile: &'a Profile,
    functions: Functions,
    tree: Tree,
    pub own: Vec<f64>,
    pub total: Vec<f64>,
    /// The most calls in a row that fold into each node.
    recursion: Vec<u32>,
}

impl<'a> Paths<'a> {
    /// With `fold_loader`, the frames of Node's module loader are left out of the paths that pass through them, and
    /// their self time goes to one `(module loader)` frame.
    pub fn of(analysis: &'a Analysis, fold_loader: bool) -> Result<Self> {
        let (profile, timings, node_own) = (&analysis.profile, analysis.timings()?, analysis.node_own()?);
        let whole = &profile.tree;
        let mut functions = Functions::clone(&profile.functions);
        let loader = functions.add_synthetic(MODULE_LOADER, Category::Runtime)?;
        let in_loader = if fold_loader { loader_nodes(profile)? } else { filled(whole.count(), false)? };
        let repeats = |node: NodeId| whole.function[node] == whole.function[whole.parent[node]];
        let mut draft =
            Draft::of(
                whole,
                |node| {
                    if in_loader[node] || repeats(node) { FunctionId::ROOT } else { whole.function[node] }
                },
            )?;
        let mut frame_of = collected(0..whole.count() as u32)?;
        for node in whole.nodes().filter(|&node| in_loader[node]) {
            frame_of[node] = draft.add(node.0, loader)?;
        }
        let (tree, node_of) = draft.build(functions.count())?;

        let mut own = filled(tree.count(), 0.0)?;
        let mut recursion = filled(tree.count(), 1)?;
        let mut in_a_row = filled(whole.count(), 1)?;
        for node in whole.nodes().filter(|&node| timings.node_total[node] > 0.0) {
            let folded = node_of[frame_of[node] as usize];
            if profile.function_at(node).category != Category::Idle {
                own[folded] += node_own[node];
            }
            if repeats(node) && !in_loader[node] {
                in_a_row[node] += in_a_row[whole.parent[node]];
                recursion[folded] = in_a_row[node].max(recursion[folded]);
            }
        }
        let mut total = collected(own.iter().copied())?;
        for node in tree.nodes().rev() {
            total[tree.parent[node]] += total[node];
        }
        Ok(Self { profile, functions, tree, own, total, recursion })
    }

    pub fn busy(&self) -> f64 {
        self.total[NodeId::ROOT]
    }

    /// The callees that have busy time, largest first.
    pub fn callees(&self, node: NodeId) -> Vec<NodeId> {
        let mut callees: Vec<_> = self.tree.children(node).filter(|&child| self.total[child] > 0.0).collect();
        let by_name = |a: NodeId, b: NodeId| self.functions.order(self.tree.function[a], self.tree.function[b]);
        callees.sort_unstable_by(|&a, &b| self.total[b].total_cmp(&self.total[a]).then_with(|| by_name(a, b)));
        callees
    }

    /// The line for a chain of calls: the total of the first, its share of the busy time, and their names.
    pub fn line(&self, chain: &[NodeId], level: usize, longest_label: usize) -> String {
        let name = |&node: &NodeId| {
            let name = function_label(&self.functions, self.tree.function[node]);
            if self.recursion[node] > 1 { format!("{name} [recursive ×{}]", self.recursion[node]) } else { name }
        };
        let is_long = || chain.iter().map(|node| name(node).chars().count() + 3).sum::<usize>() > longest_label + 3;
        let links = match chain {
            [first, between @ .., last] if chain.len() > LONGEST_WHOLE_CHAIN || (between.len() > 1 && is_long()) => {
                vec![name(first), format!("… {} frames …", between.len()), name(last)]
            }
            _ => chain.iter().map(name).collect(),
        };
        let total = self.total[chain[0]];
        let value = format_value(self.profile.value(total), self.profile.unit());
        let indent = "  ".repeat(level.min(DEEPEST_INDENT));
        let number = if level > DEEPEST_INDENT { format!("[{level}] ") } else { String::new() };
        let label = shortened(&links.join(" › "), longest_label);
        format!("{value:>9} {:5.1}%  {indent}{number}{label}", percent(total, self.busy()))
    }
}
