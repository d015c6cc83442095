//! The heap profiles that a recording holds beside its times.

use super::heap;
use crate::error::{Error, Result};
use crate::formats::Options;
use crate::model::{Profile, Thread};
use serde_json::value::RawValue;
use std::sync::Arc;

/// Gives the heap profile whose metric the options ask for, or else `timed` with all of them on its thread.
pub fn with_heaps(mut timed: Profile, mut heaps: Vec<Profile>, options: &Options) -> Profile {
    timed.metrics.extend(heaps.iter().map(|heap| heap.metric.name.clone()));
    let thread = &mut timed.threads[0];
    for heap in &mut heaps {
        (heap.name, heap.metrics) = (timed.name.clone(), timed.metrics.clone());
        Arc::make_mut(&mut heap.sources).embedded.extend(timed.sources.embedded.clone());
        let own = &mut heap.threads[0];
        (own.name, own.pid, own.tid) = (thread.name.clone(), thread.pid, thread.tid);
    }
    if let Some(wanted) = heaps.iter().position(|heap| Some(&heap.metric.name) == options.metric.as_ref()) {
        return Profile { warnings: timed.warnings, ..heaps.swap_remove(wanted) };
    }
    thread.heaps = heaps;
    timed
}

pub fn heap_texts(thread: &Thread, repaired: bool) -> Result<Vec<Box<RawValue>>> {
    let text = |it| serde_json::from_slice(&heap::heapprofile(it, repaired)?).map_err(Error::limit);
    thread.heaps.iter().map(text).collect()
}
