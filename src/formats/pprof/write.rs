//! pprof's `profile.proto`, gzipped: a sample for each stack of each thread.

use super::messages::{
    Function, IDLE_COMMENT, Label, Line, Location, METRIC_COMMENT, Mapping, Sample, THREAD_NUMBER, ValueType,
};
use crate::error::{Error, Result};
use crate::formats::json_members::idle_functions;
use crate::formats::stacks::{checked_size, sampled_functions};
use crate::formats::v8::EPOCH_TIMES;
use crate::memory::{Output, TryGrow, with_room};
use crate::model::{FunctionId, Functions, LabelSetId, Metric, NodeId, Profile, Thread, Unit};
use crate::symbols::{ANONYMOUS, place};
use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;
use prost::Message;
use std::borrow::Cow;
use std::io::Write;
use std::time::{SystemTime, UNIX_EPOCH};

/// Messages in a row read as one, so the profile is written in parts and never held whole.
#[derive(Message)]
struct Part {
    #[prost(message, repeated, tag = "1")]
    sample_types: Vec<ValueType>,
    #[prost(message, optional, tag = "2")]
    sample: Option<Sample>,
    #[prost(message, optional, tag = "3")]
    mapping: Option<Mapping>,
    #[prost(message, optional, tag = "4")]
    location: Option<Location>,
    #[prost(message, optional, tag = "5")]
    function: Option<Function>,
    #[prost(string, optional, tag = "6")]
    string: Option<String>,
    #[prost(int64, tag = "9")]
    time_nanos: i64,
    #[prost(int64, tag = "10")]
    duration_nanos: i64,
    #[prost(message, optional, tag = "11")]
    period_type: Option<ValueType>,
    #[prost(int64, tag = "12")]
    period: i64,
    #[prost(int64, repeated, tag = "13")]
    comments: Vec<i64>,
}

const MAPPING: u64 = 1;

#[derive(Default)]
struct Writer<'a> {
    out: Output,
    strings: IndexSet<Cow<'a, str>, RandomState>,
}

impl<'a> Writer<'a> {
    fn write(&mut self, part: Part) -> Result<()> {
        Ok(self.out.write_all(&part.encode_to_vec())?)
    }

    /// Its index in the table of strings.
    fn string(&mut self, text: impl Into<Cow<'a, str>>) -> Result<i64> {
        self.strings.try_reserve(1).map_err(|_| Error::limit("there is not enough memory for the names"))?;
        let (index, is_new) = self.strings.insert_full(text.into());
        if is_new {
            self.write(Part { string: Some(self.strings[index].to_string()), ..Part::default() })?;
        }
        Ok(index as i64)
    }

    fn label(&mut self, key: &'a str, text: impl Into<Cow<'a, str>>) -> Result<Label> {
        Ok(Label { key: self.string(key)?, text: self.string(text)?, number: 0 })
    }

    fn labels(&mut self, thread: &'a Thread) -> Result<Vec<Label>> {
        let mut labels = vec![self.label("thread", thread.title())?];
        for (key, id) in [("pid", thread.pid), ("tid", thread.tid)] {
            // As text, since readers drop a numeric label of 0.
            if let Some(id) = id {
                labels.push(self.label(key, id.to_string())?);
            }
        }
        Ok(labels)
    }
}

pub fn write(profile: &Profile) -> Result<Vec<u8>> {
    let tree = &profile.tree;
    let (sampled, places) = sampled_functions(profile)?;
    let id_of = |function| u64::from(places[function]) + 1;
    let totals = totals_by_thread(profile)?;
    let stacks = totals.iter().flatten().map(|total| total.node);
    let size = checked_size(tree, stacks, |function| prost::length_delimiter_len(id_of(function) as usize))?;

    let mut writer = Writer { out: Output(with_room(size)?), ..Writer::default() };
    writer.string("")?;
    // V8 samples by the clock, whether or not the thread runs.
    let (kind, unit, scale) = match profile.unit() {
        Unit::Milliseconds if profile.metric.name == Metric::TIME => ("wall", "nanoseconds", 1000.0),
        Unit::Milliseconds => (&*profile.metric.name, "nanoseconds", 1000.0),
        Unit::Bytes => ("space", "bytes", 1.0),
        Unit::None => ("weight", "count", 1.0),
    };
    let count = ValueType { kind: writer.string("samples")?, unit: writer.string("count")? };
    let weight = ValueType { kind: writer.string(kind)?, unit: writer.string(unit)? };
    let (start, end) = profile.extent().filter(|_| profile.unit() == Unit::Milliseconds).unwrap_or_default();
    let mut comments = vec![writer.string(format!("{METRIC_COMMENT}{}", profile.metric.name))?];
    for name in idle_functions(&profile.functions, sampled.iter().copied()) {
        comments.try_push(writer.string(format!("{IDLE_COMMENT}{name}"))?)?;
    }
    writer.write(Part {
        comments,
        sample_types: vec![count, weight.clone()],
        period_type: Some(weight),
        mapping: Some(Mapping { id: MAPPING, file: 0, has_functions: true }),
        period: whole(usual_interval(profile) * scale)?.max(1),
        time_nanos: (date_of_start(profile, start, end) as i64).saturating_mul(1000),
        duration_nanos: whole((end - start) * scale)?,
        ..Part::default()
    })?;
    for &function in &sampled {
        let (id, position) = (id_of(function), profile.functions[function].position);
        let name = writer.string(name_of(&profile.functions, function))?;
        let file = writer.string(profile.functions.file_of(function).unwrap_or_default())?;
        let line = Line { function: id, line: position.line.into(), column: position.column.into() };
        writer.write(Part {
            function: Some(Function { id, name, system_name: 0, file, start_line: line.line }),
            location: Some(Location { id, mapping: MAPPING, address: 0, lines: vec![line] }),
            ..Part::default()
        })?;
    }
    let mut written = HashSet::default();
    for (index, (thread, totals)) in profile.threads.iter().zip(totals).enumerate() {
        let mut labels = writer.labels(thread)?;
        if !written.insert(labels.clone()) {
            labels.push(writer.label(THREAD_NUMBER, index.to_string())?);
        }
        for Total { node, set, count, ticks } in totals {
            let (own, mut labels) = (&profile.label_sets[set], labels.clone());
            for (key, value) in own {
                let label = writer.label(key, value.as_str())?;
                labels.retain(|other| other.key != label.key);
                labels.push(label);
            }
            let mut locations = with_room(tree.depth[node] as usize)?;
            locations.extend(tree.stack(node).map(|frame| id_of(tree.function[frame])));
            let sample = Sample { locations, values: vec![count, whole(ticks * scale)?], labels };
            writer.write(Part { sample: Some(sample), ..Part::default() })?;
        }
    }
    crate::gzip::compress(&writer.out.0)
}

/// The median length of a sample in ticks, judged by about a thousand of each thread. It is 0 for other units than time.
fn usual_interval(profile: &Profile) -> f64 {
    if let Ok(Some(interval)) = profile.clocked_interval() {
        return interval;
    }
    let mut lengths = Vec::new();
    for Thread { samples, .. } in profile.threads.iter().filter(|_| profile.unit() == Unit::Milliseconds) {
        let kept = (0..samples.count()).filter(|&index| samples.nodes[index] != NodeId::ROOT);
        let length = |index| samples.weights.get(index) / f64::from(samples.repeat(index).max(1));
        lengths.extend(kept.step_by(samples.count() / 1000 + 1).map(length));
    }
    lengths.sort_by(f64::total_cmp);
    lengths.get(lengths.len() / 2).copied().unwrap_or(0.0)
}

/// In microseconds since 1970. V8's clock has no date, so a recording counts as ending when its file was written, or now.
fn date_of_start(profile: &Profile, start: f64, end: f64) -> f64 {
    if let Some(clock) = profile.clock.filter(|&clock| clock > EPOCH_TIMES) {
        return clock + start;
    }
    let ended = profile.threads.iter().filter_map(|thread| thread.written).max().unwrap_or_else(SystemTime::now);
    let seconds = ended.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs());
    (seconds as f64 * 1e6 - (end - start)).max(0.0)
}

/// `go tool pprof` adds up the functions of one name, so an anonymous one is named by its place.
fn name_of(functions: &Functions, id: FunctionId) -> Cow<'_, str> {
    let (name, position, file) = (&*functions[id].name, functions[id].position, functions.file_of(id));
    if name != ANONYMOUS || (file.is_none() && position.known_line().is_none()) {
        return name.into();
    }
    format!("(anonymous {})", place(file.unwrap_or_default(), position.known_line(), position.known_column())).into()
}

fn whole(value: f64) -> Result<i64> {
    if value < i64::MAX as f64 {
        return Ok(value.round() as i64);
    }
    Err(Error::limit(format_args!("pprof holds 64-bit whole numbers, and {value} is too large: use speedscope")))
}

struct Total {
    node: NodeId,
    set: LabelSetId,
    count: i64,
    ticks: f64,
}

/// One total for each stack and label set, in the order of their first samples.
fn totals_by_thread(profile: &Profile) -> Result<Vec<Vec<Total>>> {
    let mut by_thread = with_room(profile.threads.len())?;
    for samples in profile.threads.iter().map(|thread| &thread.samples) {
        let (mut totals, mut places) = (Vec::new(), HashMap::default());
        let entries = samples.label_runs().flat_map(|(range, set)| range.map(move |index| (index, set)));
        for (index, set) in entries.filter(|&(index, _)| samples.nodes[index] != NodeId::ROOT) {
            places.try_reserve(1)?;
            let place = *places.entry((samples.nodes[index], set)).or_insert(totals.len());
            if place == totals.len() {
                totals.try_push(Total { node: samples.nodes[index], set, count: 0, ticks: 0.0 })?;
            }
            totals[place].count += i64::from(samples.repeat(index));
            totals[place].ticks += samples.weights.get(index);
        }
        by_thread.push(totals);
    }
    Ok(by_thread)
}
