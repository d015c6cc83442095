//! The tree that the hot paths are read from.

use super::folded::Folded;
use super::names::{function_label, printable, shortened};
use super::value::{format_value, percent};
use crate::analysis::Analysis;
use crate::error::Result;
use crate::memory::{collected, filled};
use crate::model::{Category, Functions, NodeId, PackageId, Tree, Unit};
use crate::symbols::MODULE_LOADER;

const LONGEST_WHOLE_CHAIN: usize = 4;
/// A line is cut among this many frames, so that a deep chain costs each of its lines no more than that.
const MOST_LOOKED_AT: usize = 300;
/// Deeper lines give their level as a number, so that the text grows no faster than the tree.
const DEEPEST_INDENT: usize = 60;

/// The busy part of a profile's tree, with direct recursion folded.
pub struct Paths<'a> {
    analysis: &'a Analysis,
    functions: Functions,
    tree: Tree,
    pub own: Vec<f64>,
    pub total: Vec<f64>,
    /// The most calls in a row that fold into each node.
    recursion: Vec<u32>,
    /// For each node, the package of the innermost frame of the app or a dependency. Built-ins stay in their caller's.
    package: Vec<Option<PackageId>>,
}

impl<'a> Paths<'a> {
    /// With `fold_loader`, the frames of Node's module loader are left out of the paths that pass through them, and
    /// their self time goes to one `(module loader)` frame.
    ///
    /// Only the nodes with `least_share` of the busy time or more are sure to have their callees and their self time.
    pub fn of(analysis: &'a Analysis, fold_loader: bool, least_share: f64) -> Result<Self> {
        let mut functions = Functions::clone(&analysis.profile.functions);
        let loader = functions.add_synthetic(MODULE_LOADER, Category::Runtime)?;
        let Folded { tree, own, recursion } = Folded::of(analysis, fold_loader.then_some(loader), least_share)?;
        let mut total = collected(own.iter().copied())?;
        for node in tree.nodes().rev() {
            total[tree.parent[node]] += total[node];
        }
        let mut package = filled(tree.count(), None)?;
        for node in tree.nodes() {
            let function = &functions[tree.function[node]];
            let is_own = matches!(function.category, Category::App | Category::Dependency);
            package[node] = if is_own { Some(function.package) } else { package[tree.parent[node]] };
        }
        Ok(Self { analysis, functions, tree, own, total, recursion, package })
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

    /// The frames from `first` on for as long as `next` finds one, up to the step into a package that no line could reach.
    pub fn chain(&self, first: NodeId, next: impl FnMut(&NodeId) -> Option<NodeId>) -> Vec<NodeId> {
        let frames = std::iter::successors(Some(first), next).enumerate();
        frames.take_while(|&(at, node)| at < MOST_LOOKED_AT || !self.is_step(node)).map(|(_, node)| node).collect()
    }

    /// The line for a chain of calls: the total of the first, its share of the busy time, and their names. Also says
    /// how many of the calls it covers, since a chain through many packages does not fit on one line.
    pub fn line(&self, chain: &[NodeId], level: usize, longest_label: usize) -> (String, usize) {
        let mut covered = chain.len();
        let mut label = self.label(chain, longest_label);
        let steps = (1..chain.len().min(MOST_LOOKED_AT)).rev().filter(|&at| self.is_step(chain[at]));
        for step in steps {
            if label.chars().nth(longest_label).is_none() {
                break;
            }
            (covered, label) = (step, self.label(&chain[..step], longest_label));
        }
        let total = self.total[chain[0]];
        let value = format_value(self.analysis.profile.value(total), self.analysis.profile.unit());
        let width = if self.analysis.profile.unit() == Unit::Bytes { 10 } else { 9 };
        let indent = "  ".repeat(level.min(DEEPEST_INDENT));
        let number = if level > DEEPEST_INDENT { format!("[{level}] ") } else { String::new() };
        let label = shortened(&label, longest_label);
        (format!("{value:>width$} {:5.1}%  {indent}{number}{label}", percent(total, self.busy())), covered)
    }

    /// Whether the app or a dependency is entered here, from another package or from none.
    fn is_step(&self, node: NodeId) -> bool {
        self.package[node] != self.package[self.tree.parent[node]]
    }

    /// Frames are left out only between the steps into a package, and the app's last frame before a step stays.
    fn label(&self, chain: &[NodeId], longest_label: usize) -> String {
        let joined = |links: Vec<String>| links.join(" › ");
        let whole =
            (chain.len() <= LONGEST_WHOLE_CHAIN).then(|| joined(chain.iter().map(|&node| self.name(node)).collect()));
        if let Some(whole) = whole.filter(|whole| whole.chars().count() <= longest_label) {
            return whole;
        }
        let is_app = |&node: &NodeId| self.functions[self.tree.function[node]].category == Category::App;
        let (mut links, mut start) = (Vec::new(), 0);
        // Past this many links the label is too long whatever follows.
        for part in chain.chunk_by(|_, &next| !self.is_step(next)).take(longest_label) {
            start += part.len();
            let is_last = start == chain.len();
            let kept = [Some(0), part.iter().rposition(is_app), is_last.then(|| part.len() - 1), Some(part.len())];
            let mut shown = 0;
            for at in kept.into_iter().flatten() {
                match at.saturating_sub(shown) {
                    0 => {}
                    1 => links.push(self.name(part[shown])),
                    count => links.push(format!("… {count} frames …")),
                }
                links.extend(part.get(at).filter(|_| at >= shown).map(|&node| self.name(node)));
                shown = at + 1;
            }
        }
        joined(links)
    }

    fn name(&self, node: NodeId) -> String {
        let id = self.tree.function[node];
        let mut name = function_label(&self.functions, id, self.analysis.alias(id));
        // A program's own code needs no name where it begins.
        let is_start = self.package[self.tree.parent[node]].is_none() && self.functions[id].category == Category::App;
        if self.is_step(node) && !is_start {
            name +=
                &format!(" [{}]", printable(&shortened(self.functions.package_of(id).trim_matches(['(', ')']), 60)));
        }
        if self.recursion[node] > 1 { format!("{name} [recursive ×{}]", self.recursion[node]) } else { name }
    }
}
