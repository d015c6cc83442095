//! Traces from Chrome, Edge, Electron and Node. Only the events that hold samples, names or marks are read.

mod events;
mod profiles;

use super::table::{Format, Reader, Signature};
use super::{Options, side_by_side};
use crate::error::{Code, Error, Result};
use crate::memory::TryGrow;
use crate::model::{Mark, Profile, Thread};
use events::Events;
use rayon::prelude::*;
use std::sync::Arc;

pub const FORMAT: Format = Format {
    name: "trace",
    title: "Trace",
    signatures: &[Signature::Member(|key, _| key == "traceEvents"), Signature::Array(|_| true)],
    reader: Reader::Text(read),
    writer: None,
};

fn read(text: &str, options: &Options) -> Result<Profile> {
    let events = Events::of(text)?;
    let sources = profiles::sources(&events);
    let raws =
        sources.par_iter().map(|source| source.read(text, &options.limits).map_err(|error| error.within(source)));
    let raws = raws.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;
    let mut sampled: Vec<_> = sources.iter().zip(raws).filter(|(_, (raw, _))| !raw.samples.is_empty()).collect();
    if sampled.is_empty() {
        return Err(without_samples(&events));
    }

    // Two profilers on one thread both see all its time, so their sum would be false.
    sampled.sort_by_key(|(source, (_, recorder))| (source.thread, *recorder));
    let count = sampled.len();
    sampled.dedup_by_key(|(source, _)| source.thread);
    let duplicates = count - sampled.len();

    let threads = sampled.into_par_iter().map(|(source, (mut raw, _))| {
        let (pid, tid) = source.thread;
        let name = events.thread_names.get(&source.thread).cloned();
        raw.members.thread_name = name.or_else(|| Some(format!("thread {}", tid.or(pid)?)));
        (raw.members.pid, raw.members.tid) = (pid, tid);
        raw.into_profile(options).map_err(|error| error.within(source))
    });
    let mut profile =
        side_by_side(&threads.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?, &options.limits)?;
    profile.warnings.add(
        "duplicate-thread",
        "A thread was recorded more than once. One recording is kept.",
        duplicates,
    );
    if let Some(clock) = profile.clock {
        for ((pid, tid), mark) in events.marks {
            // The mark of a thread without samples goes to another of its process, or else to the first.
            let likeness = |thread: &&mut Thread| (thread.pid != pid, thread.pid == pid && thread.tid != tid);
            if let Some(thread) = profile.threads.iter_mut().min_by_key(likeness) {
                Arc::make_mut(&mut thread.marks).try_push(Mark { time: mark.time - clock - thread.offset, ..mark })?;
            }
        }
    }
    Ok(profile)
}

fn without_samples(events: &Events) -> Error {
    if events.has_stack_frames {
        return Error::unknown_format("it is a Hermes profile, which is not read");
    }
    if events.is_foreign {
        return super::detect::not_a_profile();
    }
    let advice = "Record in DevTools with JavaScript samples on, or with \
                  `node --cpu-prof --trace-event-categories disabled-by-default-v8.cpu_profiler app.js`";
    Error::new(Code::NoProfile, format_args!("the trace has no CPU samples. {advice}"))
}
