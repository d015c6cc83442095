//! V8's `.cpuprofile`. The store carries what it lacks, so that it reads back the same.

use super::document::{Document, Frame};
use crate::error::{Error, Result};
use crate::formats::Limits;
use crate::formats::json_members::{idle_functions, write_array, write_list};
use crate::memory::{Output, collected, with_room};
use crate::model::{FunctionId, Functions, MapFault, MapSearch, Mark, Metric, Profile, Scripts, Thread};
use crate::store::{self, Stored, StoredLabels, StoredWarning};
use serde_json::{Value, json};
use std::io::Write;

pub fn write(profile: &Profile) -> Result<Vec<u8>> {
    json_of(&Document::of(profile, true)?)
}

/// For a profile that was loaded with no repair, so that a later load can choose the repairs.
pub fn write_unrepaired(profile: &Profile) -> Result<Vec<u8>> {
    json_of(&Document::of(profile, false)?)
}

fn json_of(document: &Document) -> Result<Vec<u8>> {
    let frames = collected(document.frames.iter().map(|frame| {
        let deopt = frame.deopt_reason.map_or(String::new(), |reason| format!(r#","deoptReason":{}"#, json!(reason)));
        (call_frame(frame), deopt)
    }))?;
    let frames = document.frame_of.iter().map(|&index| &frames[index as usize]);
    let size = frames.clone().map(|(frame, deopt)| (frame.len() + deopt.len()) as u64).sum();
    let mut out = Output(with_room(checked_size(size)?)?);
    write!(out, r#"{{"nodes":["#)?;
    let lists = document.children.iter().zip(document.ticks.iter());
    for (index, ((frame, deopt), (children, ticks))) in frames.zip(lists).enumerate() {
        let comma = if index == 0 { "" } else { "," };
        write!(out, r#"{comma}{{"id":{},"callFrame":{frame},"hitCount":{}"#, index + 1, document.hits[index])?;
        write_list(&mut out, "children", children.iter())?;
        out.write_all(deopt.as_bytes())?;
        let ticks = ticks.iter().map(|it| format!(r#"{{"line":{},"ticks":{}}}"#, it.line, it.ticks));
        write_list(&mut out, "positionTicks", ticks)?;
        write!(out, "}}")?;
    }
    write!(out, r#"],"startTime":{},"endTime":{}"#, document.start_time, document.end_time)?;
    if let Some(timeline) = &document.timeline {
        write_array(&mut out, "samples", timeline.ids())?;
        write_array(&mut out, "timeDeltas", timeline.deltas())?;
        write_list(&mut out, "lines", timeline.positions().iter().map(|position| position.line))?;
        write_list(&mut out, "columns", timeline.positions().iter().map(|position| position.column))?;
    }
    out.write_all(&document.members)?;
    Ok(out.0)
}

/// Ends the file with the members that we add. `zero` is time 0 of the profile on the file's clock.
pub fn write_members(
    out: &mut Output,
    (title, thread_name): (Option<&str>, Option<&str>),
    thread: &Thread,
    zero: f64,
    stored: &Stored,
) -> Result<()> {
    let mark = |mark: &Mark| json!({ "name": mark.name, "timestamp": zero + thread.offset + mark.time });
    let marks: Value = thread.marks.iter().map(mark).collect();
    for (key, value) in [
        ("title", json!(title)),
        ("x_threadName", json!(thread_name)),
        ("x_pid", json!(thread.pid)),
        ("x_tid", json!(thread.tid)),
        ("x_marks", marks),
    ] {
        if !value.is_null() {
            write!(out, r#","{key}":{value}"#)?;
        }
    }
    write!(out, r#","{}":{}}}"#, store::MEMBER, stored.to_json()?)?;
    Ok(())
}

pub(super) fn stored_metric(profile: &Profile) -> Option<String> {
    (profile.metric.name == Metric::CPU || profile.metric.is_steps()).then(|| profile.metric.name.clone())
}

pub(super) fn stored_of(profile: &Profile, thread: &Thread) -> Result<Stored> {
    // A load gives these again, and a script's fault can be mended by then.
    let is_derived =
        |code| code == "no-timeline" || (thread.scripts.search != MapSearch::Closed && MapFault::CODES.contains(&code));
    let warnings = profile.all_warnings();
    let warnings = warnings.iter().filter(|warning| !is_derived(warning.code));
    let (samples, kept) = (&thread.samples, thread.samples.kept());
    let sampled = profile.functions_in([thread].into_iter())?;
    let mut stored = Stored {
        warnings: Some(warnings.map(StoredWarning::from).collect()),
        last_duration: kept.clone().last().filter(|_| thread.has_timeline()).map(|last| samples.weights.get(last)),
        idle_functions: idle_functions(&profile.functions, sampled.into_iter()).map(String::from).collect(),
        metric: stored_metric(profile),
        imports: thread.imports.to_vec(),
        stalled_at: thread.stalled_at,
        usage: thread.usage.iter().map(|it| it.shifted(-samples.time(kept.start))).collect(),
        scripts: Scripts::clone(&thread.scripts),
        ..Stored::default()
    };
    stored.set_spans(&thread.spans, samples.time(kept.start));
    stored.labels = StoredLabels::of(profile, thread);
    if let Some(turns) = &thread.turns {
        stored.set_turns(turns, samples.time(kept.start), samples.time(kept.end))?;
    }
    Ok(stored)
}

/// Each node repeats its function's name and file, so a small profile can ask for any size.
pub(super) fn checked_size(frame_bytes: u64) -> Result<usize> {
    let most = Limits::default().most_bytes();
    if frame_bytes > most {
        return Err(Error::limit(format_args!(
            "this format repeats a function's name and file at every node, which takes {} MiB here, \
             and the limit is {} MiB: narrow the profile",
            frame_bytes.div_ceil(1 << 20),
            most >> 20
        )));
    }
    Ok(usize::try_from(frame_bytes).unwrap_or(usize::MAX))
}

pub(super) fn call_frame_of(functions: &Functions, id: FunctionId) -> String {
    call_frame(&Frame::of(functions, id))
}

fn call_frame(&Frame { name, script_id: id, url, line, column, .. }: &Frame) -> String {
    let (name, url) = (json!(name), json!(url));
    format!(r#"{{"functionName":{name},"scriptId":"{id}","url":{url},"lineNumber":{line},"columnNumber":{column}}}"#)
}
