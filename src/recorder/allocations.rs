//! Samples a thread's allocations, for any number of captures at once.
//!
//! V8 forgets a sample when its object is collected. So the new samples are summed just before each collection, which
//! gives `allocated`, and those that outlive a last collection give `retained`. Only the sums are kept.

use super::thread::{Access, Thread, try_lock};
use super::v8::{Heap, HeapNode, Isolate, Object};
use crate::model::Metric;
use crate::recording::{Frame, HeapStack, HeapStacks};
use foldhash::HashMap;
use std::ffi::c_int;
use std::sync::{Arc, Mutex};

const INTERRUPTED: (&str, &str) = (
    "allocations-interrupted",
    "An inspector session stopped V8's heap profiler as it disconnected, so the bytes are too low.",
);
const UNCOLLECTED: (&str, &str) = (
    "retained-uncollected",
    "The thread ran out of heap or was blocked at its end, so these are the bytes that outlived its last collection.",
);

/// Where the sums stood when a capture began.
struct Start {
    allocated: Vec<f64>,
    last_sample: u64,
    is_interrupted: bool,
}

#[derive(Clone, Copy)]
struct Live {
    id: u64,
    stack: usize,
    bytes: f64,
}

struct Sampler {
    heap: Heap,
    interval: u32,
    /// By script and position, or by name for a built-in.
    frames: HashMap<(i32, i32, String), Arc<Frame>>,
    /// With the bytes that each has allocated.
    stacks: Vec<HeapStack>,
    /// By caller, and the address of the frame.
    callees: HashMap<(usize, usize), usize>,
    /// By V8's id, for the nodes that it has at present.
    stack_of_node: HashMap<u32, usize>,
    last_sample: u64,
    /// The samples at the last look. Those up to `last_survivor` had been there at the look before.
    live: Vec<Live>,
    last_survivor: u64,
    /// The survivors when the heap reached its limit. A worker's stack is unwound before it ends, which frees them.
    at_limit: Option<Vec<Live>>,
    total: f64,
    captures: HashMap<u32, Start>,
}

impl Sampler {
    fn stack_of(&mut self, parent: usize, node: &HeapNode) -> usize {
        if let Some(&known) = self.stack_of_node.get(&node.id) {
            return known;
        }
        let (heap, is_built_in) = (self.heap, node.script_id == 0);
        // A script and its first function can start at one position.
        let name = if is_built_in || node.start_position == 0 { heap.name_of(node) } else { String::new() };
        let frame = self.frames.entry((node.script_id, node.start_position, name)).or_insert_with(|| {
            Arc::new(Frame {
                function_name: heap.name_of(node),
                script_id: node.script_id.to_string(),
                url: heap.url_of(node),
                line_number: node.line - 1,
                column_number: node.column - 1,
            })
        });
        *self.callees.entry((parent, Arc::as_ptr(frame).addr())).or_insert_with(|| {
            self.stacks.push(HeapStack { parent, call_frame: frame.clone(), size: 0.0 });
            self.stacks.len() - 1
        })
    }

    /// Sums the new samples.
    fn update(&mut self) {
        let heap = self.heap;
        self.live.clear();
        self.last_survivor = self.last_sample;
        let seen = heap.read(|root, samples| {
            let (mut stack_of_node, mut open) = (HashMap::default(), vec![(root, 0)]);
            while let Some((node, stack)) = open.pop() {
                stack_of_node.insert(node.id, stack);
                open.extend(node.children().iter().map(|&child| (child, self.stack_of(stack, child))));
            }
            self.stack_of_node = stack_of_node;
            for sample in samples {
                let Some(&stack) = self.stack_of_node.get(&sample.node_id) else { continue };
                // An object's size, over the chance that one of that size is sampled.
                let size = sample.size as f64;
                let bytes = (size / -(-size / f64::from(self.interval)).exp_m1()).round();
                if sample.id > self.last_survivor {
                    self.stacks[stack].size += bytes;
                    self.total += bytes;
                    self.last_sample = self.last_sample.max(sample.id);
                }
                self.live.push(Live { id: sample.id, stack, bytes });
            }
        });
        // Any inspector session stops the sampling when it disconnects. V8 then numbers everything anew.
        if seen.is_none() {
            heap.start_sampling(self.interval);
            self.stack_of_node.clear();
            self.last_sample = 0;
            self.captures.values_mut().for_each(|start| (start.last_sample, start.is_interrupted) = (0, true));
        }
    }

    fn survivors(&self) -> Vec<Live> {
        self.live.iter().filter(|live| live.id <= self.last_survivor).copied().collect()
    }
}

/// Reading the samples can itself cause a collection, during which this is locked.
#[derive(Default)]
pub struct Allocations(Mutex<Option<Sampler>>);

extern "C" fn before_collection(_: Object, _: c_int, _: c_int, _: Object) {
    Thread::in_callback(|thread| _ = thread.allocations.with(Sampler::update));
}

impl Allocations {
    fn with<T>(&self, work: impl FnOnce(&mut Sampler) -> T) -> Option<T> {
        try_lock(&self.0)?.as_mut().map(work)
    }

    /// The first of the captures that overlap sets the interval. An error says why nothing is sampled.
    pub fn start(&self, isolate: Option<Isolate>, capture: u32, interval: u32) -> Result<(), &'static str> {
        let mut slot = try_lock(&self.0).ok_or("the thread is ending")?;
        let sampler = match &mut *slot {
            Some(sampler) => sampler,
            none => {
                let heap = isolate.and_then(Heap::of).ok_or("that takes Node 20, 22, 24 or 26, and not Windows")?;
                if !heap.start_sampling(interval) {
                    return Err("another tool, such as --heap-prof, is using V8's one heap profiler");
                }
                heap.watch_collections(before_collection);
                none.insert(Sampler {
                    heap,
                    interval,
                    frames: HashMap::default(),
                    stacks: vec![HeapStack {
                        parent: 0,
                        call_frame: Frame::without_script("(root)").into(),
                        size: 0.0,
                    }],
                    callees: HashMap::default(),
                    stack_of_node: HashMap::default(),
                    last_sample: 0,
                    live: Vec::new(),
                    last_survivor: 0,
                    at_limit: None,
                    total: 0.0,
                    captures: HashMap::default(),
                })
            }
        };
        sampler.update();
        let allocated = sampler.stacks.iter().map(|stack| stack.size).collect();
        sampler.captures.insert(capture, Start { allocated, last_sample: sampler.last_sample, is_interrupted: false });
        Ok(())
    }

    /// A running total, in bytes.
    pub fn total(&self) -> f64 {
        let total = self.with(|sampler| {
            sampler.update();
            sampler.total
        });
        total.unwrap_or_default()
    }

    pub fn note_heap_limit(&self) {
        self.with(|sampler| sampler.at_limit = Some(sampler.survivors()));
    }

    /// Collects all garbage if it can, and gives the stacks for each metric.
    pub fn read(&self, capture: u32, access: Access) -> Vec<HeapStacks> {
        let can_collect = |sampler: &mut Sampler| match access {
            Access::Script => Some(sampler.heap),
            Access::Thread => sampler.at_limit.is_none().then_some(sampler.heap),
            Access::Outside => None,
        };
        let heap = self.with(|sampler| can_collect(sampler).filter(|_| sampler.captures.contains_key(&capture)));
        let is_collected = heap.flatten().inspect(Heap::collect_garbage).is_some();
        let both = self.with(|sampler| {
            let live = if is_collected {
                sampler.update();
                sampler.live.clone()
            } else {
                sampler.at_limit.clone().unwrap_or_else(|| sampler.survivors())
            };
            let start = sampler.captures.get(&capture)?;
            let (mut allocated, mut retained) = (sampler.stacks.clone(), sampler.stacks.clone());
            allocated.iter_mut().zip(&start.allocated).for_each(|(stack, before)| stack.size -= before);
            retained.iter_mut().for_each(|stack| stack.size = 0.0);
            live.iter().filter(|it| it.id > start.last_sample).for_each(|it| retained[it.stack].size += it.bytes);
            let warning = start.is_interrupted.then_some(INTERRUPTED);
            Some(vec![
                HeapStacks { metric: Metric::ALLOCATED.into(), stacks: allocated, warning },
                HeapStacks {
                    metric: Metric::RETAINED.into(),
                    stacks: retained,
                    warning: warning.or((!is_collected).then_some(UNCOLLECTED)),
                },
            ])
        });
        both.flatten().unwrap_or_default()
    }

    pub fn stop(&self, capture: u32) {
        let Some(mut slot) = try_lock(&self.0) else { return };
        let is_last = |it: &mut Sampler| it.captures.remove(&capture).is_some() && it.captures.is_empty();
        if let Some(Sampler { heap, .. }) = slot.take_if(is_last) {
            heap.unwatch_collections(before_collection);
            heap.stop_sampling();
        }
    }
}
