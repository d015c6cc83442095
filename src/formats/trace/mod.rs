//! Files in the Trace Event Format: from browsers, Node, Hermes and tools such as `tsc`. They are read in pieces.

mod by_thread;
mod durations;
pub mod enhanced;
mod events;
pub mod hermes;
mod json_stream;
mod profiles;
#[cfg(test)]
mod tests;
mod timings;

use super::Options;
use super::stream::Stream;
use super::table::{Format, Reader, Signature};
use crate::error::{Code, Error, Result};
use crate::model::Profile;
use events::Events;
use json_stream::JsonStream;

pub const FORMAT: Format = Format {
    name: "trace",
    title: "Trace",
    signatures: &[Signature::Member(|key, _| key == "traceEvents"), Signature::Array(|_| true)],
    reader: Reader::Stream(read),
    writer: None,
};

/// The profile comes from V8's samples, else from those of Hermes, and else from the lengths of the events.
fn read(stream: Stream, options: &Options) -> Result<Profile> {
    let events = Events::read(JsonStream::new(stream), &options.limits)?;
    let (names, limits) = (&events.thread_names, &options.limits);
    let found = match events.recordings.into_profile(names, &events.embedded, options)? {
        Some(profile) => profile.clock.map(|clock| (profile, clock)),
        None => match events.stack_samples.into_profile(names, limits)? {
            None => events.durations.into_profile(names, limits)?,
            found => found,
        },
    };
    let Some((mut profile, clock)) = found else {
        return Err(if events.is_trace { without_samples() } else { super::detect::not_a_profile() });
    };
    profile.clock = Some(clock);
    events.timings.add_to(&mut profile, clock)?;
    let message = "The trace lacks its closing bracket. It may have been cut, and hold only a part of the recording.";
    profile.warnings.add("unfinished-trace", message, events.is_unfinished.into());
    Ok(profile)
}

fn without_samples() -> Error {
    let advice = "Record in DevTools with JavaScript samples on, or with \
                  `node --cpu-prof --trace-event-categories disabled-by-default-v8.cpu_profiler app.js`";
    Error::new(Code::NoProfile, format_args!("the trace has no CPU samples. {advice}"))
}
