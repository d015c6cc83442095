//! Reads a thread's memory when it is awake anyway: at cuts, after collections and as its loop turns.

use super::background::background_cpu;
use super::event_loop::now;
use super::thread::{Access, Thread, try_lock};
use super::v8::{FULL_COLLECTION, Isolate, Object};
use crate::recording::{Collection, MemoryReading, Used};
use std::ffi::c_int;

/// In microseconds.
const STEP: f64 = 100_000.0;

#[derive(Default)]
pub struct Gauges {
    /// It is set while they are read.
    isolate: Option<Isolate>,
    last: f64,
    /// The collection after a full one shows which Buffers that freed.
    awaits_sweep: bool,
    pub used: Used,
}

impl Gauges {
    pub fn start(&mut self, isolate: Option<Isolate>) {
        self.stop();
        self.isolate = isolate.inspect(|it| it.call_after_collections(after_collection));
        self.used.background.0 = background_cpu();
        self.read(None);
    }

    pub fn stop(&mut self) {
        // SAFETY: the isolate is set only while the callback is added.
        std::mem::take(self).isolate.inspect(|it| unsafe { it.stop_calling_after_collections(after_collection) });
    }

    fn read(&mut self, after: Option<Collection>) {
        self.last = now();
        if let Some((level, heap_pages)) = self.isolate.and_then(|it| it.memory()) {
            self.used.add_memory(MemoryReading { time: self.last, level, heap_pages, after });
        }
    }

    pub fn turn(&mut self, now: f64) {
        if now - self.last >= STEP {
            self.read(None);
        }
    }

    /// Call it before the sampler stops, while the sampler's thread still has its clock.
    pub fn take(&mut self, access: Access) -> Used {
        if access != Access::Outside {
            self.read(None);
        }
        self.used.take(background_cpu())
    }
}

extern "C" fn after_collection(_: Object, kind: c_int, _: c_int, _: Object) {
    Thread::in_callback(|thread| {
        let Some(mut recorder) = try_lock(&thread.recorder) else { return };
        let (gauges, is_full) = (&mut recorder.gauges, kind == FULL_COLLECTION);
        if std::mem::replace(&mut gauges.awaits_sweep, is_full) || is_full || now() - gauges.last >= STEP {
            gauges.read(Some(if is_full { Collection::Full } else { Collection::Young }));
        }
    });
}
