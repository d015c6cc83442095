//! V8's `CpuProfiler`, with one profile at a time.

use super::Isolate;
use super::table::{Object, Started};
use crate::recording::{Frame, Node, Sample, Sampled};
use foldhash::HashMap;
use std::ffi::{CStr, c_char};
use std::ptr::null_mut;

const DEBUG_NAMING: i32 = 1;
/// V8 follows the code from the profiler's creation, so only that walks the heap, and a stopped one stays warm for free.
const EAGER_LOGGING: i32 = 1;
const LEAF_LINES: i32 = 0;
/// Of `CpuProfileNode::SourceType`.
const CALLBACK: i32 = 2;
/// Of `StateTag`.
const ATOMICS_WAIT: u8 = 7;
/// Windows sleeps in steps of 15.6 ms, so V8's precise sampler spins on a core instead. A longer period can do without.
const COARSE_PERIOD: f64 = 15_600.0;

/// It has the invariant of its isolate, except that any thread may stop it while the isolate runs no JavaScript.
pub struct Profiler {
    isolate: Isolate,
    address: Object,
    running: Option<u32>,
    /// Deleting a profile takes longer than reading it, so it waits until the next start.
    finished: Option<Object>,
    /// What V8 calls the one address of all Node-API functions.
    addon_names: Vec<String>,
}

// SAFETY: see the invariant.
unsafe impl Send for Profiler {}

impl Profiler {
    pub fn new(isolate: Isolate) -> Self {
        // SAFETY: the isolate is this thread's, and alive.
        let address = unsafe { (isolate.v8.new_profiler)(isolate.address, DEBUG_NAMING, EAGER_LOGGING) };
        Self { isolate, address, running: None, finished: None, addon_names: Vec::new() }
    }

    /// It must not be running. The period is in microseconds.
    pub fn start(&mut self, period: f64) {
        let (v8, profiler) = (self.isolate.v8, self.address);
        // SAFETY: the profiler is stopped, so no other thread has its profile. The title lives in the scope.
        let started: Option<Started> = self.isolate.in_handle_scope(|| unsafe {
            self.finished.take().into_iter().for_each(|profile| (v8.delete_profile)(profile));
            (v8.set_interval)(profiler, period as i32);
            (v8.set_precise)(profiler, period < COARSE_PERIOD);
            let mut title = null_mut();
            napi::sys::napi_create_string_latin1(self.isolate.env, c"".as_ptr(), 0, &mut title);
            (!title.is_null()).then_some(())?;
            #[cfg(unix)]
            return Some((v8.start)(profiler, title.cast(), LEAF_LINES, true, u32::MAX));
            #[cfg(windows)]
            return Some(*(v8.start)(
                profiler,
                &mut Started { id: 0, status: 0 },
                title.cast(),
                LEAF_LINES,
                true,
                u32::MAX,
            ));
        });
        self.running = started.filter(|started| started.status == 0).map(|started| started.id);
    }

    /// It needs no handle, and touches no object on V8's heap.
    pub fn stop(&mut self) -> Option<Sampled> {
        // SAFETY: the id is that of the running profile, which is ours from here until it is deleted.
        unsafe {
            let profile =
                Some((self.isolate.v8.stop)(self.address, self.running.take()?)).filter(|it| !it.is_null())?;
            self.finished = Some(profile);
            Some(self.read(profile))
        }
    }

    /// # Safety
    /// The profile must be finished, and not deleted.
    unsafe fn read(&mut self, profile: Object) -> Sampled {
        let v8 = self.isolate.v8;
        let text = |text: *const c_char| match text.is_null() {
            true => String::new(),
            // SAFETY: V8's names end in a zero, and live as long as the profile.
            false => unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned(),
        };
        let tick_words = if self.isolate.layout.has_tick_column { 3 } else { 2 };
        // SAFETY: every node is one that the profile gave, every index is below its count, and `ticks` has room for
        // the count that is passed.
        unsafe {
            let [start, end] = [v8.start_time, v8.end_time].map(|time| time(profile) as f64);
            let (mut sampled, count) = (Sampled { start, end, ..Sampled::default() }, (v8.sample_count)(profile));
            // V8 takes a sample as it starts, which is mostly inside one of our own functions.
            let starter =
                (count > 0).then(|| (v8.sample_node)(profile, 0)).filter(|&it| (v8.source_type)(it) == CALLBACK);
            let name = starter.map(|node| text((v8.name)(node)));
            self.addon_names.extend(name.filter(|name| !self.addon_names.contains(name)));

            let (mut known, mut index_of, mut ticks) = (HashMap::default(), Vec::new(), Vec::new());
            let mut open = vec![((v8.root)(profile), 0)];
            while let Some((node, parent)) = open.pop() {
                let (index, id) = (sampled.nodes.len() as u32, (v8.node_id)(node) as usize);
                index_of.resize(index_of.len().max(id + 1), 0);
                index_of[id] = index;
                // V8 keeps each text once, so addresses tell them apart.
                let key = ((v8.name)(node), (v8.url)(node), (v8.node_script)(node), (v8.line)(node), (v8.column)(node));
                let frame = *known.entry(key).or_insert_with(|| {
                    let (frame, function_name) = (sampled.frames.len() as u32, text(key.0));
                    if (v8.source_type)(node) == CALLBACK && self.addon_names.contains(&function_name) {
                        sampled.addon_frame = Some(frame);
                    }
                    sampled.callbacks.extend(((v8.source_type)(node) == CALLBACK).then_some(frame));
                    let reason = text((v8.bailout_reason)(node));
                    sampled.bailouts.extend((!matches!(&*reason, "" | "no reason")).then_some((frame, reason)));
                    let (url, script_id) = (text(key.1), key.2.to_string());
                    sampled.frames.push(Frame {
                        function_name,
                        script_id,
                        url,
                        line_number: key.3 - 1,
                        column_number: key.4 - 1,
                    });
                    frame
                });
                sampled.nodes.push(Node { parent, frame, hits: (v8.hit_count)(node) });
                let lines = (v8.line_count)(node);
                ticks.resize(lines as usize * tick_words, 0);
                if lines > 0 && (v8.line_ticks)(node, ticks.as_mut_ptr(), lines) {
                    sampled.line_ticks.extend(ticks.chunks(tick_words).map(|it| (index, it[0], it[tick_words - 1])));
                }
                open.extend((0..(v8.child_count)(node)).rev().map(|child| ((v8.child)(node, child), index)));
            }
            sampled.samples.extend((0..count).map(|index| Sample {
                node: index_of[(v8.node_id)((v8.sample_node)(profile, index)) as usize],
                time: (v8.sample_time)(profile, index) as f64,
                is_parked: (v8.sample_state)(profile, index) == ATOMICS_WAIT,
            }));
            sampled
        }
    }
}

impl Drop for Profiler {
    fn drop(&mut self) {
        // SAFETY: it is dropped on its thread while the isolate lives, and stopped first. Its profiles go with it.
        unsafe {
            self.running.take().into_iter().for_each(|id| _ = (self.isolate.v8.stop)(self.address, id));
            (self.isolate.v8.dispose)(self.address);
        }
    }
}
