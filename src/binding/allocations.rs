//! Samples this thread's allocations, for any number of captures at once.
//!
//! V8 forgets a sample when its object is collected. So the new samples are summed just before each collection, which
//! gives `allocated`, and those that outlive a last collection give `retained`. Only the sums are kept.

use super::v8_heap::{Heap, Node};
use crate::error::Error;
use foldhash::HashMap;
use napi::Env;
use napi_derive::napi;
use serde::Serialize;
use std::cell::{Cell, RefCell};
use std::ffi::{c_int, c_void};

thread_local! {
    static SAMPLER: RefCell<Option<Sampler>> = const { RefCell::new(None) };
    static HAS_CLEANUP: Cell<bool> = const { Cell::new(false) };
}

#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
struct Frame {
    function_name: String,
    script_id: String,
    url: String,
    line_number: i32,
    column_number: i32,
}

/// One path of calls. The first is the root, and a caller comes before its callees.
#[derive(Default)]
struct Stack {
    parent: usize,
    frame: usize,
    allocated: f64,
}

/// Where the sums stood when a capture began.
struct Start {
    allocated: Vec<f64>,
    last_sample: u64,
    is_interrupted: bool,
}

struct Sampler {
    heap: Heap,
    interval: u32,
    frames: Vec<Frame>,
    /// By script and position, or by name for a built-in.
    frame_ids: HashMap<(i32, i32, String), usize>,
    stacks: Vec<Stack>,
    callees: HashMap<(usize, usize), usize>,
    /// By V8's id, for the nodes that it has at present.
    stack_of_node: HashMap<u32, usize>,
    last_sample: u64,
    total: f64,
    captures: HashMap<u32, Start>,
    last_capture: u32,
}

impl Sampler {
    fn stack_of(&mut self, parent: usize, node: &Node) -> usize {
        if let Some(&known) = self.stack_of_node.get(&node.id) {
            return known;
        }
        let (heap, is_built_in) = (self.heap, node.script_id == 0);
        // A script and its first function can start at one position.
        let name = if is_built_in || node.start_position == 0 { heap.text(node.name) } else { String::new() };
        let frame = *self.frame_ids.entry((node.script_id, node.start_position, name)).or_insert_with(|| {
            self.frames.push(Frame {
                function_name: heap.text(node.name),
                script_id: node.script_id.to_string(),
                url: heap.text(node.url),
                line_number: node.line - 1,
                column_number: node.column - 1,
            });
            self.frames.len() - 1
        });
        *self.callees.entry((parent, frame)).or_insert_with(|| {
            self.stacks.push(Stack { parent, frame, allocated: 0.0 });
            self.stacks.len() - 1
        })
    }

    /// Sums the new samples, and tells `each` of every sample's id, stack and bytes.
    fn update(&mut self, mut each: impl FnMut(u64, usize, f64)) {
        let heap = self.heap;
        let seen = heap.read(|root, samples| {
            let (mut stack_of_node, mut open) = (HashMap::default(), vec![(root, 0)]);
            while let Some((node, stack)) = open.pop() {
                stack_of_node.insert(node.id, stack);
                open.extend(node.children().iter().map(|&child| (child, self.stack_of(stack, child))));
            }
            self.stack_of_node = stack_of_node;
            let counted = self.last_sample;
            for sample in samples {
                let Some(&stack) = self.stack_of_node.get(&sample.node_id) else { continue };
                // An object's size, over the chance that one of that size is sampled.
                let size = sample.size as f64;
                let bytes = (size / -(-size / f64::from(self.interval)).exp_m1()).round();
                if sample.id > counted {
                    self.stacks[stack].allocated += bytes;
                    self.total += bytes;
                    self.last_sample = self.last_sample.max(sample.id);
                }
                each(sample.id, stack, bytes);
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
}

/// Reading the samples can itself cause a collection, during which the sampler is taken.
fn with_sampler<T>(work: impl FnOnce(&mut Sampler) -> T) -> Option<T> {
    SAMPLER.try_with(|sampler| sampler.try_borrow_mut().ok()?.as_mut().map(work)).ok()?
}

extern "C" fn before_collection(_: *mut c_void, _: c_int, _: c_int, _: *mut c_void) {
    _ = std::panic::catch_unwind(|| with_sampler(|sampler| sampler.update(|_, _, _| {})));
}

fn stop() {
    if let Ok(Some(Sampler { heap, .. })) = SAMPLER.try_with(RefCell::take) {
        heap.unwatch_collections(before_collection);
        heap.stop_sampling();
    }
}

/// Gives the capture's number, or why there is none. The first of the captures that overlap sets the interval.
#[napi(catch_unwind)]
pub fn start_allocations(env: &Env, interval: u32, has_live_flag: bool) -> napi::Result<napi::Either<u32, String>> {
    if SAMPLER.with_borrow(Option::is_none) {
        let Some(heap) = Heap::of_this_thread(env.raw(), has_live_flag) else {
            return Ok(napi::Either::B("this runtime does not offer V8's heap profiler to addons".into()));
        };
        if !HAS_CLEANUP.replace(true) {
            env.add_env_cleanup_hook((), |()| stop())?;
        }
        if !heap.start_sampling(interval) {
            return Ok(napi::Either::B("another tool, such as --heap-prof, is using V8's one heap profiler".into()));
        }
        heap.watch_collections(before_collection);
        SAMPLER.set(Some(Sampler {
            heap,
            interval,
            frames: vec![Frame {
                function_name: "(root)".into(),
                line_number: -1,
                column_number: -1,
                ..Frame::default()
            }],
            frame_ids: HashMap::default(),
            stacks: vec![Stack::default()],
            callees: HashMap::default(),
            stack_of_node: HashMap::default(),
            last_sample: 0,
            total: 0.0,
            captures: HashMap::default(),
            last_capture: 0,
        }));
    }
    let capture = with_sampler(|sampler| {
        sampler.update(|_, _, _| {});
        let allocated = sampler.stacks.iter().map(|stack| stack.allocated).collect();
        sampler.last_capture += 1;
        let start = Start { allocated, last_sample: sampler.last_sample, is_interrupted: false };
        sampler.captures.insert(sampler.last_capture, start);
        sampler.last_capture
    });
    Ok(napi::Either::A(capture.unwrap_or_default()))
}

/// A running total, in bytes.
#[napi(catch_unwind)]
pub fn allocated_bytes() -> f64 {
    let total = with_sampler(|sampler| {
        sampler.update(|_, _, _| {});
        sampler.total
    });
    total.unwrap_or_default()
}

/// Collects all garbage, and gives JSON: the frames, each stack's parent, frame, allocated and retained bytes, and
/// whether sampling was interrupted.
#[napi(catch_unwind)]
pub fn read_allocations(capture: u32) -> napi::Result<String> {
    with_sampler(|sampler| sampler.heap).inspect(Heap::collect_garbage);
    let json = with_sampler(|sampler| {
        let (since, mut retained) = (sampler.captures.get(&capture)?.last_sample, HashMap::<usize, f64>::default());
        sampler.update(|id, stack, bytes| *retained.entry(stack).or_default() += if id > since { bytes } else { 0.0 });
        let start = sampler.captures.get(&capture)?;
        let rows = sampler.stacks.iter().enumerate().map(|(index, stack)| {
            let allocated = stack.allocated - start.allocated.get(index).unwrap_or(&0.0);
            (stack.parent, stack.frame, allocated, retained.get(&index).copied().unwrap_or_default())
        });
        serde_json::to_string(&(&sampler.frames, rows.collect::<Vec<_>>(), start.is_interrupted)).ok()
    });
    Ok(json.flatten().ok_or_else(|| Error::invalid_argument("no such capture of allocations is running"))?)
}

#[napi(catch_unwind)]
pub fn stop_allocations(capture: u32) {
    if with_sampler(|sampler| sampler.captures.remove(&capture).is_some() && sampler.captures.is_empty()) == Some(true)
    {
        stop();
    }
}
