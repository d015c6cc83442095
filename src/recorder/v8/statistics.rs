//! How much memory a thread and its process hold.

use super::Isolate;
use super::table::{GcCallback, Object, STATISTICS};
use crate::model::Level;
use std::ffi::c_int;
use std::ptr::null_mut;

/// The kind of a full collection. Scavenges and minor collections have the bits below.
pub const FULL_COLLECTION: c_int = 0b100;

/// A `v8::HeapStatistics`, with room for what later versions add.
#[repr(C)]
#[derive(Default)]
pub struct HeapStatistics {
    total: [usize; 2],
    physical: usize,
    available: usize,
    used: usize,
    limit_and_malloced: [usize; 2],
    external: usize,
    rest: [usize; 24],
}

impl Isolate {
    /// Also gives the bytes of the heap's pages.
    pub fn memory(&self) -> Option<(Level, f64)> {
        let (functions, mut heap, mut rss) = (STATISTICS.as_ref()?, HeapStatistics::default(), 0);
        // SAFETY: the isolate is this thread's and is alive, and both results have room.
        unsafe {
            (functions.heap)(self.address, &raw mut heap);
            ((functions.resident)(&raw mut rss) == 0).then_some(())?;
        }
        Some((Level { rss: rss as f64, heap: heap.used as f64, buffers: heap.external as f64 }, heap.physical as f64))
    }

    pub fn call_after_collections(&self, callback: GcCallback) {
        let data: Object = null_mut();
        // SAFETY: the isolate is this thread's and is alive.
        STATISTICS.as_ref().inspect(|it| unsafe { (it.add_epilogue)(self.address, callback, data, 0b111) });
    }

    /// # Safety
    /// The callback must be one that was added.
    pub unsafe fn stop_calling_after_collections(&self, callback: GcCallback) {
        // SAFETY: the caller vouches for the callback.
        STATISTICS.as_ref().inspect(|it| unsafe { (it.remove_epilogue)(self.address, callback, null_mut()) });
    }
}
