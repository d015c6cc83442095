//! speedscope's JSON, with a sampled profile for each thread. The `x_` members carry what it lacks.

use crate::error::Result;
use crate::formats::json_members::{idle_functions, write_array, write_list};
use crate::formats::stacks::{StackJoiner, sampled_functions};
use crate::memory::{Output, collected, with_room};
use crate::model::{Metric, NodeId, Profile, Thread};
use serde::Serialize;
use serde_json::json;
use std::io::Write;

#[derive(Serialize)]
struct Frame<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    col: Option<u32>,
}

pub fn write(profile: &Profile) -> Result<Vec<u8>> {
    let (sampled, places) = sampled_functions(profile)?;
    let labels = collected(places.iter().map(u32::to_string))?;
    let mut joiner = StackJoiner::new(&profile.tree, &labels, b',');
    let on_one_axis = |thread: &Thread| Ok(Thread { samples: thread.samples.end_to_end()?, ..thread.clone() });
    let threads = profile.threads.iter().map(on_one_axis).collect::<Result<Vec<_>>>()?;
    let stacks = threads.iter().flat_map(|thread| thread.samples.nodes.iter().copied());
    let mut out = Output(with_room(joiner.checked_size(stacks)?)?);

    write!(out, r#"{{"$schema":"https://www.speedscope.app/file-format-schema.json","exporter":"cpuprof-native","#)?;
    if profile.threads.iter().any(|thread| !thread.scripts.is_untouched()) {
        write!(out, r#""x_mapped":true,"#)?;
    }
    if profile.metric.name == Metric::CPU {
        write!(out, r#""x_cpu":true,"#)?;
    }
    write!(out, r#""name":{},"x_accounted":true,"shared":{{"frames":"#, json!(profile.title()))?;
    let frames = collected(sampled.iter().map(|&id| {
        let (function, file) = (&profile.functions[id], profile.functions.file_of(id));
        Frame {
            name: &function.name,
            file,
            line: function.position.known_line(),
            col: function.position.known_column(),
        }
    }))?;
    serde_json::to_writer(&mut out, &frames).map_err(std::io::Error::from)?;
    write!(out, r#"}},"profiles":["#)?;
    for (index, thread) in threads.iter().enumerate() {
        write!(out, "{}", if index == 0 { "" } else { "," })?;
        write_thread(&mut out, profile, thread, &mut joiner)?;
    }
    write!(out, "]")?;
    write_list(
        &mut out,
        "x_idleFunctions",
        idle_functions(&profile.functions, sampled.into_iter()).map(|name| json!(name)),
    )?;
    write!(out, "}}")?;
    Ok(out.0)
}

fn write_thread(out: &mut Output, profile: &Profile, thread: &Thread, joiner: &mut StackJoiner) -> Result<()> {
    let samples = &thread.samples;
    // A gap is an empty stack, which holds the later samples in their place. Without a timeline they have none.
    let entries = samples.kept().filter(|&index| thread.has_timeline() || samples.nodes[index] != NodeId::ROOT);
    let durations = entries.clone().map(|index| samples.weights.get(index));
    let start = thread.extent().unwrap_or_default().0;
    let [start, end] = [start, start + durations.clone().sum::<f64>()].map(|ticks| profile.value(ticks));
    write!(out, r#"{{"type":"sampled","name":{},"unit":"{}""#, json!(thread.title()), profile.unit().name())?;
    write!(out, r#","startValue":{start},"endValue":{end},"samples":["#)?;
    for (place, index) in entries.clone().enumerate() {
        out.write_all(if place == 0 { b"[" } else { b",[" })?;
        out.write_all(joiner.join(samples.nodes[index])?)?;
        out.write_all(b"]")?;
    }
    write!(out, "]")?;
    write_array(out, "weights", durations.map(|ticks| profile.value(ticks)))?;
    if samples.repeats.is_some() {
        write_array(out, "x_counts", entries.map(|index| samples.repeat(index)))?;
    }
    for (key, id) in [("x_pid", thread.pid), ("x_tid", thread.tid)] {
        id.map_or(Ok(()), |id| write!(out, r#","{key}":{id}"#))?;
    }
    Ok(write!(out, "{}}}", if thread.has_timeline() { "" } else { r#","x_unordered":true"# })?)
}
