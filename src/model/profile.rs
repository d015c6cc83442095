//! A profile: threads of samples over one shared tree.

use super::{
    Function, FunctionId, Functions, LabelSets, Mark, Metric, NodeId, RUN_LABEL, Thread, Tree, Unit, Warnings,
};
use crate::error::Result;
use crate::host::Root;
use crate::memory::{collected, filled};
use foldhash::HashMap;
use std::sync::Arc;

/// Where to find the text of the functions' files.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sources {
    /// The project's folder.
    pub root: Option<Root>,
    /// Texts that came with the profile or its source maps, by file. They take the place of the host's files.
    /// `None` hides a file that is not the one that was recorded.
    pub embedded: HashMap<String, Option<Arc<str>>>,
}

/// Cheap to clone: the large parts are shared and never change.
#[derive(Clone, Debug, PartialEq)]
pub struct Profile {
    /// `None` until the caller, a format or a file name gives one.
    pub name: Option<String>,
    pub metric: Metric,
    /// The names of all the metrics that its input holds, its own among them.
    pub metrics: Vec<String>,
    /// Time 0 on the recorder's clock, which lines up the threads of a merge.
    pub clock: Option<f64>,
    pub functions: Arc<Functions>,
    pub tree: Arc<Tree>,
    pub threads: Vec<Thread>,
    pub label_sets: Arc<LabelSets>,
    /// The marks of threads that were left out, on the profile's axis. A slice can still start or end at one.
    pub other_marks: Vec<Mark>,
    /// Those that concern the input as a whole, and no one thread.
    pub warnings: Warnings,
    pub sources: Arc<Sources>,
}

impl Profile {
    pub fn new(metric: impl Into<Metric>, functions: Functions, tree: Tree, threads: Vec<Thread>) -> Self {
        let (metric, functions, tree) = (metric.into(), Arc::new(functions), Arc::new(tree));
        Self {
            name: None,
            metrics: vec![metric.name.clone()],
            metric,
            clock: None,
            functions,
            tree,
            threads,
            label_sets: Arc::default(),
            other_marks: Vec::new(),
            warnings: Warnings::default(),
            sources: Arc::default(),
        }
    }

    #[inline]
    pub fn unit(&self) -> Unit {
        self.metric.unit
    }

    /// Every moment of its threads that has a name, on the profile's axis.
    pub fn marks(&self) -> Vec<Mark> {
        let mut marks: Vec<_> = self.threads.iter().flat_map(Thread::moments).collect();
        marks.sort_by(|a, b| a.time.total_cmp(&b.time));
        marks
    }

    /// Those of the threads, and then those of the input as a whole.
    pub fn all_warnings(&self) -> Warnings {
        let mut all = Warnings::default();
        self.threads.iter().map(|thread| &thread.warnings).chain([&self.warnings]).for_each(|part| all.add_all(part));
        all
    }

    /// The run that a thread belongs to, in a profile of several.
    pub fn run_of(&self, thread: &Thread) -> Option<&str> {
        self.label_sets.value(thread.samples.label_runs().next()?.1, RUN_LABEL)
    }

    /// The name to show.
    pub fn title(&self) -> &str {
        self.name.as_deref().unwrap_or("profile")
    }

    /// From the first sample of any thread to the end of the last.
    pub fn extent(&self) -> Option<(f64, f64)> {
        self.threads.iter().filter_map(Thread::extent).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }

    /// Turns ticks into the profile's unit.
    #[inline]
    pub fn value(&self, ticks: f64) -> f64 {
        ticks / self.unit().ticks()
    }

    #[inline]
    pub fn function_at(&self, node: NodeId) -> &Function {
        &self.functions[self.tree.function[node]]
    }

    /// The functions on any stack of these threads, in the order of their ids.
    pub fn functions_in<'a>(&self, threads: impl Iterator<Item = &'a Thread>) -> Result<Vec<FunctionId>> {
        let is_reached = self.tree.reached(threads)?;
        let mut is_sampled = filled(self.functions.count(), false)?;
        self.tree.nodes().for_each(|node| is_sampled[self.tree.function[node]] |= is_reached[node]);
        let mut ids = collected(self.functions.ids())?;
        ids.retain(|&id| is_sampled[id]);
        Ok(ids)
    }

    /// Roughly the bytes that it holds.
    pub fn size(&self) -> usize {
        let samples: usize = self.threads.iter().map(|thread| thread.samples.count()).sum();
        let clocks = self.threads.iter().flat_map(|thread| &thread.samples.clocks);
        clocks.map(|it| size_of_val(&it.spent[..])).sum::<usize>()
            + samples * 10
            + self.tree.count() * 16
            + self.functions.count() * 128
    }
}
