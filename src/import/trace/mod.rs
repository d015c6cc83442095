//! Traces from Chrome, Edge, Electron and Node. Only the events that hold samples, names or marks are read.

mod events;
mod profiles;

use super::{Options, side_by_side};
use crate::error::{Code, Error, Result};
use crate::model::{Mark, Profile};
use events::Events;
use rayon::prelude::*;

pub fn read(text: &str, options: &Options) -> Result<Profile> {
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
    let mut profile = side_by_side(threads.collect(), &options.limits)?;
    profile.warnings.add(
        "duplicate-thread",
        "A thread was recorded more than once. One recording is kept.",
        duplicates,
    );
    if let Some(clock) = profile.clock {
        profile.marks.extend(events.marks.into_iter().map(|mark| Mark { time: mark.time - clock, ..mark }));
        profile.marks.sort_by(|a, b| a.time.total_cmp(&b.time));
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
