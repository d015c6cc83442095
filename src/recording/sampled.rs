//! One of V8's profiles, from either source.

use super::addons::AddonFrames;
use crate::error::{Error, Result};
use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

/// As the inspector has it: positions count from 0.
#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Frame {
    pub function_name: String,
    pub script_id: String,
    pub url: String,
    pub line_number: i32,
    pub column_number: i32,
}

impl Frame {
    pub fn without_script(name: &str) -> Self {
        Self {
            function_name: name.into(),
            script_id: "0".into(),
            line_number: -1,
            column_number: -1,
            ..Self::default()
        }
    }

    pub fn has_script(&self) -> bool {
        !matches!(&*self.script_id, "" | "0")
    }
}

#[derive(Clone, Copy)]
pub struct Node {
    pub parent: u32,
    pub frame: u32,
    pub hits: u32,
}

#[derive(Clone, Copy)]
pub struct Sample {
    pub node: u32,
    pub time: f64,
    /// The thread was in `Atomics.wait`.
    pub is_parked: bool,
}

#[derive(Default)]
pub struct Sampled {
    pub frames: Vec<Frame>,
    /// The first is the root, and a caller comes before its callees.
    pub nodes: Vec<Node>,
    /// A node, a line and its ticks.
    pub line_ticks: Vec<(u32, u32, u32)>,
    /// By frame: why V8 does not optimise it.
    pub bailouts: Vec<(u32, String)>,
    /// Every function of every Node-API addon has one address, to which V8 gives the name of any one of them.
    pub addon_frame: Option<u32>,
    /// The frames that are native functions, of Node or of an addon.
    pub callbacks: HashSet<u32>,
    pub addons: AddonFrames,
    pub samples: Vec<Sample>,
    pub start: f64,
    pub end: f64,
}

/// The inspector's `Profiler.Profile`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Inspected {
    nodes: Vec<InspectedNode>,
    start_time: f64,
    end_time: f64,
    #[serde(default)]
    samples: Vec<u32>,
    #[serde(default)]
    time_deltas: Vec<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct InspectedNode {
    id: u32,
    call_frame: Frame,
    #[serde(default)]
    hit_count: u32,
    #[serde(default)]
    children: Vec<u32>,
    deopt_reason: Option<String>,
    #[serde(default)]
    position_ticks: Vec<InspectedTicks>,
}

#[derive(Deserialize)]
struct InspectedTicks {
    line: u32,
    ticks: u32,
}

impl Sampled {
    pub fn from_inspector(profile: Inspected) -> Result<Self> {
        let mut sampled = Self { start: profile.start_time, end: profile.end_time, ..Self::default() };
        let mut open = Vec::from_iter(profile.nodes.first().map(|root| (root.id, 0)));
        let mut unvisited: HashMap<_, _> = profile.nodes.into_iter().map(|node| (node.id, node)).collect();
        let (mut frames, mut index_of) = (IndexSet::<Frame, RandomState>::default(), HashMap::default());
        while let Some((id, parent)) = open.pop() {
            let Some(node) = unvisited.remove(&id) else { continue };
            let (index, frame) = (sampled.nodes.len() as u32, frames.insert_full(node.call_frame).0 as u32);
            index_of.insert(id, index);
            sampled.nodes.push(Node { parent, frame, hits: node.hit_count });
            sampled.line_ticks.extend(node.position_ticks.iter().map(|it| (index, it.line, it.ticks)));
            sampled.bailouts.extend(node.deopt_reason.map(|reason| (frame, reason)));
            open.extend(node.children.iter().rev().map(|&child| (child, index)));
        }
        sampled.frames = frames.into_iter().collect();
        let mut time = sampled.start;
        for (id, delta) in profile.samples.iter().zip(profile.time_deltas) {
            time += delta;
            let node = *index_of.get(id).ok_or_else(|| Error::malformed("a sample of the inspector's has no node"))?;
            sampled.samples.push(Sample { node, time, is_parked: false });
        }
        Ok(sampled)
    }

    /// Moves it to hrtime, given when it was being started. V8's clock is another on a Mac that has slept.
    pub fn align(&mut self, starting: std::ops::Range<f64>) {
        const TOLERANCE: f64 = 10.0;
        if (starting.start - TOLERANCE..starting.end + TOLERANCE).contains(&self.start) {
            return;
        }
        // V8 stamps the start before the slow part of starting.
        let shift = (starting.start - self.start).round();
        self.samples.iter_mut().for_each(|sample| sample.time += shift);
        (self.start, self.end) = (self.start + shift, self.end + shift);
    }
}
