//! A profile: threads of samples over one shared tree.

use super::{Function, FunctionId, Functions, NodeId, Samples, Scripts, Tree, Warnings};
use crate::error::Result;
use crate::memory::{collected, filled};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    Milliseconds,
    Bytes,
    None,
}

impl Unit {
    /// Time is kept in microseconds, V8's own whole numbers, so that sums are exact in any order.
    pub fn ticks(self) -> f64 {
        if self == Self::Milliseconds { 1000.0 } else { 1.0 }
    }

    pub fn ticks_of(self, value: f64) -> f64 {
        if self == Self::Milliseconds { whole_if_near(value * self.ticks()) } else { value }
    }

    pub fn name(self) -> &'static str {
        ["milliseconds", "bytes", "none"][self as usize]
    }
}

/// 1.001 ms is 1001 µs, though the product of the doubles falls just short.
pub fn whole_if_near(ticks: f64) -> f64 {
    if (ticks - ticks.round()).abs() <= ticks.abs() * f64::EPSILON { ticks.round() } else { ticks }
}

/// A named moment, in ticks on the profile's axis.
#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    pub name: String,
    pub time: f64,
}

/// How often the sampler found a node on one line. Line 0 is unknown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LineTicks {
    pub node: NodeId,
    pub line: u32,
    pub ticks: u32,
}

/// A moment at which the event loop began to run its immediates, in ticks on the axis of the thread's samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Turn {
    pub time: f64,
    /// How long the loop waited for events since the turn before.
    pub waited: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Thread {
    /// `None` until a format, a file name or the default gives one.
    pub name: Option<String>,
    pub pid: Option<i64>,
    pub tid: Option<i64>,
    /// What to add to the samples' times to put them on the profile's axis.
    pub offset: f64,
    /// False where the order of the samples means nothing.
    pub has_timeline: bool,
    pub samples: Samples,
    pub line_ticks: Arc<Vec<LineTicks>>,
    /// In the order of their times. `None` where the recorder did not watch the event loop.
    pub turns: Option<Arc<Vec<Turn>>>,
    pub scripts: Arc<Scripts>,
    /// The program had been running before V8's profiler was.
    pub started_late: bool,
    /// When the file that it was read from was written.
    pub written: Option<SystemTime>,
}

impl Thread {
    pub fn new(samples: Samples) -> Self {
        Self {
            name: None,
            pid: None,
            tid: None,
            offset: 0.0,
            has_timeline: true,
            samples,
            line_ticks: Arc::default(),
            turns: None,
            scripts: Arc::default(),
            started_late: false,
            written: None,
        }
    }

    pub fn label(&self) -> &str {
        self.name.as_deref().unwrap_or("main")
    }

    /// From the first sample to the end of the last, on the profile's axis.
    pub fn span(&self) -> Option<(f64, f64)> {
        let kept = self.samples.kept();
        let time = |index: usize| self.offset + self.samples.times.at(index);
        (!kept.is_empty()).then(|| (time(kept.start), time(kept.end)))
    }

    /// The same thread over a rebuilt tree.
    pub fn with_nodes_mapped(&self, node_of: &[NodeId]) -> Result<Self> {
        let line_ticks = collected(self.line_ticks.iter().map(|&t| LineTicks { node: node_of[t.node], ..t }))?;
        Ok(Self { samples: self.samples.with_nodes_mapped(node_of)?, line_ticks: Arc::new(line_ticks), ..self.clone() })
    }
}

/// Where the text of the functions' files can be had.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sources {
    /// The project's folder.
    pub root: Option<PathBuf>,
    /// By file: the text that a source map holds, or `None` where the file on disk is not what was recorded.
    pub embedded: HashMap<String, Option<Arc<str>>>,
}

/// Cheap to clone: the large parts are shared and never change.
#[derive(Clone, Debug, PartialEq)]
pub struct Profile {
    /// `None` until the caller, a format or a file name gives one.
    pub name: Option<String>,
    pub unit: Unit,
    /// Time 0 on the recorder's clock, which lines up the threads of a merge.
    pub clock: Option<f64>,
    pub functions: Arc<Functions>,
    pub tree: Arc<Tree>,
    pub threads: Vec<Thread>,
    pub marks: Vec<Mark>,
    pub warnings: Warnings,
    pub sources: Arc<Sources>,
}

impl Profile {
    pub fn new(unit: Unit, functions: Functions, tree: Tree, threads: Vec<Thread>) -> Self {
        let (functions, tree) = (Arc::new(functions), Arc::new(tree));
        Self {
            name: None,
            unit,
            clock: None,
            functions,
            tree,
            threads,
            marks: Vec::new(),
            warnings: Warnings::default(),
            sources: Arc::default(),
        }
    }

    pub fn label(&self) -> &str {
        self.name.as_deref().unwrap_or("profile")
    }

    /// From the first sample of any thread to the end of the last.
    pub fn span(&self) -> Option<(f64, f64)> {
        self.threads.iter().filter_map(Thread::span).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }

    /// Turns ticks into the profile's unit.
    #[inline]
    pub fn value(&self, ticks: f64) -> f64 {
        ticks / self.unit.ticks()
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
        samples * 10 + self.tree.count() * 16 + self.functions.count() * 128
    }
}
