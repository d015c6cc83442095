//! One thread of a recording: its samples, and everything else that happened on it.

use super::{Deopt, LabelCount, NodeId, Samples, Scripts, Warnings};
use crate::error::Result;
use crate::memory::collected;
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use std::time::SystemTime;

/// A named moment. The time is in ticks.
#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    pub name: String,
    pub time: f64,
}

/// A named stretch of time, such as a `performance.measure`. The times are in ticks.
#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    pub name: String,
    pub start: f64,
    pub end: f64,
}

/// A module that was loaded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Import {
    pub file: String,
    pub package: String,
    /// The file that was the first to ask for it.
    pub parent: Option<String>,
    /// The ticks that it took to find, read, compile and run this module alone.
    #[serde(rename = "self")]
    pub own: f64,
}

/// How often the sampler found a node on one line. Line 0 is unknown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LineTicks {
    pub node: NodeId,
    pub line: u32,
    pub ticks: u32,
}

/// A moment at which the event loop began to run its immediates, or began or ended a wait. The times are in ticks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Turn {
    pub time: f64,
    /// How long the loop waited for events since the turn before.
    pub waited: f64,
}

/// Samples, marks, spans and turns are all on the thread's own axis.
#[derive(Clone, Debug, PartialEq)]
pub struct Thread {
    /// This is `None` until a format, a file name or the default gives one.
    pub name: Option<String>,
    pub pid: Option<i64>,
    pub tid: Option<i64>,
    /// What to add to the thread's times to put them on the profile's axis.
    pub offset: f64,
    pub samples: Samples,
    pub line_ticks: Arc<Vec<LineTicks>>,
    pub deopts: Arc<Vec<Deopt>>,
    pub marks: Arc<Vec<Mark>>,
    pub spans: Arc<Vec<Span>>,
    /// The turns are in the order of their times. This is `None` where the recorder did not watch the event loop.
    pub turns: Option<Arc<Vec<Turn>>>,
    /// How often each label was entered. This is `None` where the input does not say, and in a slice.
    pub label_counts: Option<Arc<Vec<LabelCount>>>,
    /// In the order of loading. A file is listed again for each part of a joined recording. A slice has none.
    pub imports: Arc<Vec<Import>>,
    /// What it allocated over its whole recording, a profile for each metric. A slice or a filter leaves none.
    pub heaps: Vec<super::Profile>,
    /// One for each part of a joined recording. A slice or a filter leaves none.
    pub usage: Arc<Vec<super::Usage>>,
    pub warnings: Warnings,
    pub scripts: Arc<Scripts>,
    /// The program had been running before V8's profiler was.
    pub started_late: bool,
    /// In a file of `watch`: when its stall began, in milliseconds since 1970.
    pub stalled_at: Option<f64>,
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
            samples,
            line_ticks: Arc::default(),
            deopts: Arc::default(),
            marks: Arc::default(),
            spans: Arc::default(),
            turns: None,
            label_counts: None,
            heaps: Vec::new(),
            usage: Arc::default(),
            imports: Arc::default(),
            warnings: Warnings::default(),
            scripts: Arc::default(),
            started_late: false,
            stalled_at: None,
            written: None,
        }
    }

    /// The name to show.
    pub fn title(&self) -> &str {
        self.name.as_deref().unwrap_or("main")
    }

    pub fn has_timeline(&self) -> bool {
        self.samples.time_axis.is_some()
    }

    /// From the first sample to the end of the last, on the profile's axis.
    pub fn extent(&self) -> Option<(f64, f64)> {
        let kept = self.samples.kept();
        let time = |index: usize| self.offset + self.samples.time(index);
        (!kept.is_empty()).then(|| (time(kept.start), time(kept.end)))
    }

    /// Its marks and the two ends of each span, on the profile's axis.
    pub fn moments(&self) -> impl Iterator<Item = Mark> {
        let mark = |name: String, time: f64| Mark { name, time: time + self.offset };
        let ends = self.spans.iter().flat_map(move |Span { name, start, end }| {
            [mark(format!("{name} start"), *start), mark(format!("{name} end"), *end)]
        });
        self.marks.iter().map(move |it| mark(it.name.clone(), it.time)).chain(ends)
    }

    /// The same thread over a rebuilt tree.
    pub fn with_nodes_mapped(&self, node_of: &[NodeId]) -> Result<Self> {
        let line_ticks = collected(self.line_ticks.iter().map(|&t| LineTicks { node: node_of[t.node], ..t }))?;
        Ok(Self { samples: self.samples.with_nodes_mapped(node_of)?, line_ticks: Arc::new(line_ticks), ..self.clone() })
    }
}
