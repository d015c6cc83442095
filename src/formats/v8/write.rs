//! V8's `.cpuprofile`. The store carries what it lacks, so that it reads back the same.

use crate::error::{Error, Result};
use crate::formats::Limits;
use crate::formats::json_members::{idle_functions, write_array, write_list};
use crate::memory::{Output, collected, filled, with_room};
use crate::model::{
    Category, FunctionId, Functions, MapFault, MapSearch, Mark, Metric, NodeId, Position, Profile, Scripts, Thread,
    Unit,
};
use crate::store::{self, Stored, StoredClocks, StoredLabels, StoredWarning};
use serde_json::{Value, json};
use std::io::Write;

pub fn write(profile: &Profile) -> Result<Vec<u8>> {
    cpuprofile(profile, true)
}

/// For a profile that was loaded with no repair, so that a later load can choose the repairs.
pub fn write_unrepaired(profile: &Profile) -> Result<Vec<u8>> {
    cpuprofile(profile, false)
}

fn cpuprofile(profile: &Profile, repaired: bool) -> Result<Vec<u8>> {
    // Other tools would show steps as time, so only a stored run holds them.
    let is_steps = profile.metric.is_steps() && !repaired;
    let thread = only_thread(profile, if is_steps { Unit::Milliseconds } else { profile.unit() })?;
    let thread = &Thread { samples: thread.samples.end_to_end()?, ..thread.clone() };
    let (tree, samples) = (&profile.tree, &thread.samples);
    let kept = samples.kept();

    let mut hits = filled(tree.count(), 0u64)?;
    kept.clone().for_each(|index| hits[samples.nodes[index]] += u64::from(samples.repeat(index)));
    let gap_hits = std::mem::take(&mut hits[NodeId::ROOT]);
    let mut is_reached = collected(hits.iter().map(|&hits| hits > 0))?;
    tree.nodes().rev().for_each(|node| is_reached[tree.parent[node]] |= is_reached[node]);
    is_reached[NodeId::ROOT] = true;
    let mut last_id = 0;
    let ids = collected(is_reached.iter().map(|&is_reached| {
        last_id += u32::from(is_reached);
        last_id
    }))?;
    let gap_id = (gap_hits > 0 && thread.has_timeline()).then_some(last_id + 1);

    let written = || (0..tree.count()).map(NodeId::at).filter(|&node| is_reached[node]);
    let frames = collected(profile.functions.ids().map(|id| call_frame_of(&profile.functions, id)))?;
    let deopts = collected(profile.functions.all().iter().map(|function| {
        function.deopt_reason.as_ref().map_or(String::new(), |reason| format!(r#","deoptReason":{}"#, json!(reason)))
    }))?;
    let sizes = written().map(|node| tree.function[node]).map(|id| (frames[id].len() + deopts[id].len()) as u64);
    let mut out = Output(with_room(checked_size(sizes.sum())?)?);
    let mut ticks = collected(thread.line_ticks.iter())?;
    ticks.sort_by_key(|ticks| ticks.node);
    write!(out, r#"{{"nodes":["#)?;
    for node in written() {
        let comma = if node == NodeId::ROOT { "" } else { "," };
        write!(
            out,
            r#"{comma}{{"id":{},"callFrame":{},"hitCount":{}"#,
            ids[node], frames[tree.function[node]], hits[node]
        )?;
        let children = tree.children(node).filter(|&child| is_reached[child]).map(|child| ids[child]);
        write_list(&mut out, "children", children.chain(gap_id.filter(|_| node == NodeId::ROOT)))?;
        out.write_all(deopts[tree.function[node]].as_bytes())?;
        let own_ticks =
            ticks[ticks.partition_point(|ticks| ticks.node < node)..].iter().take_while(|ticks| ticks.node == node);
        write_list(
            &mut out,
            "positionTicks",
            own_ticks.map(|t| format!(r#"{{"line":{},"ticks":{}}}"#, t.line, t.ticks)),
        )?;
        write!(out, "}}")?;
    }
    if let Some(id) = gap_id {
        write!(
            out,
            r#",{{"id":{id},"callFrame":{},"hitCount":{gap_hits}}}"#,
            call_frame("(dropped)", None, Position::default(), false)
        )?;
    }

    let zero = profile.clock.unwrap_or(0.0);
    let (start, end) = thread.extent().unwrap_or_default();
    let mut own = filled(tree.count(), 0.0)?;
    samples.each_sum(own.len(), |node, ticks, _| own[node] += ticks)?;
    let end = if thread.has_timeline() { end } else { start + own[1..].iter().sum::<f64>() };
    let end = if is_steps { start } else { end };
    write!(out, r#"],"startTime":{},"endTime":{}"#, zero + start, zero + end)?;
    let mut stored = Stored { repaired, gap_node: gap_id, ..stored_of(profile, thread)? };
    stored.clocks = StoredClocks::of(samples)?;
    stored.heaps = super::stored_heaps::heap_texts(thread, repaired)?;
    // An export is made to be passed on, so only a stored run holds source code.
    if !repaired && thread.scripts.has_own_sources {
        let texts = profile.sources.embedded.iter();
        stored.sources = Some(texts.filter_map(|(file, text)| Some((file.clone(), text.as_deref()?.into()))).collect());
    }
    if thread.has_timeline() {
        let id_of =
            |index: usize| gap_id.filter(|_| samples.nodes[index] == NodeId::ROOT).unwrap_or(ids[samples.nodes[index]]);
        let delta = |index: usize| if index == kept.start { 0.0 } else { samples.weights.get(index - 1) };
        write_array(&mut out, "samples", kept.clone().map(id_of))?;
        write_array(&mut out, "timeDeltas", kept.clone().map(delta))?;
        let positions = samples.positions.iter().flat_map(|positions| &positions[kept.clone()]);
        write_list(&mut out, "lines", positions.clone().map(|position| position.line))?;
        write_list(&mut out, "columns", positions.map(|position| position.column))?;
    } else {
        stored.hit_durations = written().filter(|&node| hits[node] > 0).map(|node| own[node]).collect();
    }
    write_members(&mut out, (profile.name.as_deref(), thread.name.as_deref()), thread, zero, &stored)?;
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

fn only_thread(profile: &Profile, unit: Unit) -> Result<&Thread> {
    match (&profile.threads[..], unit) {
        ([thread], Unit::Milliseconds) => Ok(thread),
        (threads, Unit::Milliseconds) => Err(Error::invalid_argument(format_args!(
            "this format holds one thread, and the profile has {}: choose one, or use speedscope or pprof",
            threads.len()
        ))),
        (_, unit) => Err(Error::invalid_argument(format_args!(
            "this format holds milliseconds, and the profile's unit is {}: use speedscope, folded or pprof",
            unit.name()
        ))),
    }
}

pub(super) fn call_frame_of(functions: &Functions, id: FunctionId) -> String {
    let function = &functions[id];
    let is_eval = function.file.is_none() && function.category == Category::App;
    call_frame(&function.name, functions.file_of(id), function.position, is_eval)
}

/// Only a script id tells code from `eval` from native code.
fn call_frame(name: &str, file: Option<&str>, position: Position, is_eval: bool) -> String {
    let id = u8::from(is_eval);
    let (name, url) = (json!(name), json!(file.unwrap_or_default()));
    let [line, column] = [position.line, position.column].map(|at| i64::from(at) - 1);
    format!(r#"{{"functionName":{name},"scriptId":"{id}","url":{url},"lineNumber":{line},"columnNumber":{column}}}"#)
}
