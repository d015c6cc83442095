//! The invariants of a profile, in one place. Every reader and every transform must give a profile that has them.

use super::{FunctionId, NodeId, Profile, Samples, Spent, Thread, TimeAxis, Unit};
use crate::error::{Error, Result};
use foldhash::HashSet;

fn require(holds: bool, invariant: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::malformed(format_args!("it breaks an invariant: {invariant}"))) }
}

impl Profile {
    /// Names the first invariant that does not hold. It reads everything, so only tests and fuzz targets call it.
    pub fn check(&self) -> Result<()> {
        require(self.metrics.contains(&self.metric.name), "the metric is among those of the input")?;
        require(self.clock.is_none_or(f64::is_finite), "the clock is finite")?;
        require(self.marks().iter().all(|mark| mark.time.is_finite()), "marks have finite times")?;
        self.check_functions()?;
        self.check_tree()?;
        self.threads.iter().try_for_each(|thread| self.check_thread(thread).map_err(|it| it.within(thread.title())))
    }

    fn check_functions(&self) -> Result<()> {
        let functions = &self.functions;
        functions.ids().try_for_each(|id| {
            let function = &functions[id];
            require(function.file.is_none_or(|file| file.index() < functions.files().len()), "files exist")?;
            require(function.package.index() < functions.packages().len(), "packages exist")?;
            let found = functions.find(&function.name, functions.file_of(id), function.position);
            require(found == Some(id), "a name, a file and a position identify one function")
        })
    }

    fn check_tree(&self) -> Result<()> {
        let (tree, root) = (&self.tree, NodeId::ROOT);
        let lengths = [tree.function.len(), tree.end.len(), tree.depth.len()];
        require(tree.count() > 0 && lengths == [tree.count(); 3], "each column of the tree has every node")?;
        let is_root = (tree.parent[root], tree.function[root], tree.depth[root]) == (root, FunctionId::ROOT, 0);
        require(is_root && tree.end[root].index() == tree.count(), "node 0 is the root")?;
        let mut calls = HashSet::default();
        tree.nodes().try_for_each(|node| {
            let (parent, function) = (tree.parent[node], tree.function[node]);
            require(parent < node && node < tree.end[node], "nodes are in preorder")?;
            require(tree.end[node] <= tree.end[parent], "a subtree lies within its parent's")?;
            require(tree.depth[node] == tree.depth[parent] + 1, "a node is one deeper than its parent")?;
            require((1..self.functions.count()).contains(&function.index()), "a node has a function")?;
            require(calls.insert((parent, function)), "no two siblings share a function")
        })
    }

    fn check_thread(&self, thread: &Thread) -> Result<()> {
        let samples = &thread.samples;
        check_columns(samples)?;
        let mut nodes = samples.nodes.iter().copied().chain(thread.line_ticks.iter().map(|ticks| ticks.node));
        require(nodes.all(|node| node.index() < self.tree.count()), "samples and line ticks name nodes of the tree")?;
        let mut deoptimised = thread.deopts.iter().flat_map(|deopt| [deopt.function, deopt.compiled]);
        require(deoptimised.all(|id| id.index() < self.functions.count()), "deoptimisations name functions")?;
        let counted = thread.label_counts.iter().flat_map(|counts| counts.iter().map(|count| count.set));
        let mut sets = samples.label_runs().map(|(_, set)| set).chain(counted);
        require(sets.all(|set| set.index() < self.label_sets.iter().len()), "label sets exist")?;
        let has_own_axis = matches!(samples.time_axis, Some(TimeAxis::Starts(_)));
        require(!has_own_axis || self.unit() == Unit::Milliseconds, "only time has an axis apart from its weights")?;
        require(thread.offset.is_finite(), "the offset is finite")?;
        require(thread.spans.iter().all(|span| span.start <= span.end), "no span ends before it starts")?;
        require(thread.turns.iter().all(|turns| turns.is_sorted_by_key(|turn| turn.time)), "turns are in order")
    }
}

fn check_columns(samples: &Samples) -> Result<()> {
    let lengths = [
        Some(samples.weights.count()),
        samples.labels.as_ref().map(|labels| labels.sample_count()),
        samples.positions.as_ref().map(|positions| positions.len()),
        samples.tiers.as_ref().map(|tiers| tiers.len()),
        samples.clocks.as_ref().map(|clocks| clocks.spent.len()),
        samples.repeats.as_ref().map(|repeats| repeats.len()),
        if let Some(TimeAxis::Starts(starts)) = &samples.time_axis { Some(starts.len().wrapping_sub(1)) } else { None },
    ];
    require(lengths.into_iter().flatten().all(|length| length == samples.count()), "each column has every sample")?;
    require(samples.entries().all(|(_, weight)| weight.is_finite() && weight >= 0.0), "no weight is negative")?;
    require((0..samples.count()).all(|index| samples.repeat(index) > 0), "an entry stands for at least one sample")?;
    let mut spent = samples.clocks.iter().flat_map(|clocks| clocks.spent.iter().enumerate());
    let fits = |(index, it): (usize, &Spent)| {
        it.cpu.min(it.starved) >= 0.0 && it.cpu + it.starved <= samples.length(index) + 1.0
    };
    require(spent.all(fits), "a sample's clocks lie within its length")?;
    let times = (0..=samples.count()).map(|index| samples.time(index));
    require(times.clone().all(f64::is_finite) && times.is_sorted(), "times are finite, and never decrease")
}
