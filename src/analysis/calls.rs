//! Samples as calls that open and close, as a flame chart draws them.

use super::left_heavy::left_heavy;
use crate::error::{Error, Result};
use crate::memory::TryGrow;
use crate::model::{FunctionId, NodeId, Profile, Samples};
use serde::Deserialize;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    Time,
    Weight,
}

/// In the profile's unit.
#[derive(Clone, Copy)]
pub struct Call {
    pub function: FunctionId,
    pub thread: u32,
    pub depth: u32,
    pub start: f64,
}

pub enum CallEvent {
    Open(Call),
    Close { call: Call, duration: f64, own: f64 },
}

struct OpenCall {
    node: NodeId,
    start: f64,
    own: f64,
}

/// Goes a sample at a time, since calls can number samples × depth.
pub struct CallWalker {
    order: Order,
    thread: usize,
    /// The thread's samples in the order asked for, once its walk has begun.
    samples: Option<Samples>,
    next: usize,
    open: Vec<OpenCall>,
}

impl CallWalker {
    pub fn new(order: Order) -> Self {
        Self { order, thread: 0, samples: None, next: 0, open: Vec::new() }
    }

    /// Roughly the bytes that it keeps alive.
    pub fn size(&self) -> usize {
        let samples = self.samples.as_ref().map_or(0, Samples::count);
        samples * (size_of::<NodeId>() + size_of::<f64>()) + self.open.capacity() * size_of::<OpenCall>()
    }

    /// Emits the events at the next boundary between samples. Returns false when all threads are done.
    pub fn step(&mut self, profile: &Profile, mut emit: impl FnMut(CallEvent) -> Result<()>) -> Result<bool> {
        let Some(thread) = profile.threads.get(self.thread) else { return Ok(false) };
        let samples = match self.samples {
            Some(ref samples) => samples,
            None if self.order == Order::Weight || !thread.has_timeline() => {
                self.samples.insert(left_heavy(profile, thread)?)
            }
            None => self.samples.insert(thread.samples.end_to_end()?),
        };
        let tree = &profile.tree;
        let (node, time) = (samples.nodes.get(self.next).copied(), samples.time(self.next));
        let call = |open: &OpenCall| Call {
            function: tree.function[open.node],
            thread: self.thread as u32,
            depth: tree.depth[open.node] - 1,
            start: profile.value(thread.offset + open.start),
        };
        while let Some(open) = self.open.pop_if(|open| !node.is_some_and(|node| tree.contains(open.node, node))) {
            emit(CallEvent::Close {
                call: call(&open),
                duration: profile.value(time - open.start),
                own: profile.value(open.own),
            })?;
        }
        let Some(node) = node else {
            (self.thread, self.samples, self.next) = (self.thread + 1, None, 0);
            return Ok(true);
        };
        let staying = self.open.len();
        for node in tree.stack(node).take(tree.depth[node] as usize - staying) {
            self.open.try_push(OpenCall { node, start: time, own: 0.0 })?;
        }
        self.open[staying..].reverse();
        self.open[staying..].iter().try_for_each(|open| emit(CallEvent::Open(call(open))))?;
        if let Some(innermost) = self.open.last_mut() {
            innermost.own += samples.weights.get(self.next);
        }
        self.next += 1;
        Ok(true)
    }
}

/// 28 bytes each.
const MOST_CALLS: usize = 50_000_000;

/// The calls in opening order.
#[derive(Default)]
pub struct FlameChart {
    pub function: Vec<u32>,
    pub thread: Vec<u32>,
    pub depth: Vec<u32>,
    pub start: Vec<f64>,
    pub duration: Vec<f64>,
}

fn too_many_calls() -> Error {
    Error::limit(format_args!("the flame chart has more than {MOST_CALLS} calls; take a slice, or use forEachCall"))
}

/// Counts the calls before any memory is taken for them. A sample opens the frames that the one before lacks.
fn has_too_many_calls(profile: &Profile) -> bool {
    let (tree, mut count) = (&profile.tree, 0);
    let mut timed = profile.threads.iter().filter(|thread| thread.has_timeline());
    timed.any(|thread| {
        let nodes = thread.samples.nodes.iter();
        nodes.clone().zip([&NodeId::ROOT].into_iter().chain(nodes)).any(|(&node, &before)| {
            count += tree.stack(node).take_while(|&frame| !tree.contains(frame, before)).count();
            count > MOST_CALLS
        })
    })
}

impl FlameChart {
    pub fn of(profile: &Profile, order: Order) -> Result<Self> {
        if order == Order::Time && has_too_many_calls(profile) {
            return Err(too_many_calls());
        }
        let mut chart = Self::default();
        let mut open = Vec::new();
        let mut add = |event| match event {
            CallEvent::Open(_) if chart.start.len() == MOST_CALLS => Err(too_many_calls()),
            CallEvent::Open(call) => {
                open.try_push(chart.start.len())?;
                chart.function.try_push(call.function.0)?;
                chart.thread.try_push(call.thread)?;
                chart.depth.try_push(call.depth)?;
                chart.start.try_push(call.start)?;
                chart.duration.try_push(0.0)
            }
            CallEvent::Close { duration, .. } => {
                open.pop().into_iter().for_each(|index| chart.duration[index] = duration);
                Ok(())
            }
        };
        let mut walker = CallWalker::new(order);
        while walker.step(profile, &mut add)? {}
        Ok(chart)
    }
}
