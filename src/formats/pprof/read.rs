//! Reads one sample type of a pprof profile, with its threads and labels.

use super::fields::{Tables, missing};
use super::frames::frames_of;
use super::messages::{IDLE_COMMENT, Label, METRIC_COMMENT, Sample, THREAD_NUMBER};
use crate::error::{Error, Result};
use crate::formats::Options;
use crate::formats::builder::{Builder, GivenUnit, LastStack, Stack};
use crate::formats::source::Input;
use crate::formats::tracks::warn_of_no_timeline;
use crate::memory::{TryGrow, collected, with_room};
use crate::model::{LabelSet, LabelSetId, Metric, Position, Profile, Unit};
use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};
use prost::Message;
use std::sync::Arc;

/// Datadog gives each sample its own value of this label, so it groups nothing.
const TIMESTAMP: &str = "end_timestamp_ns";

/// The sample type that is read.
struct Column {
    index: usize,
    unit: GivenUnit,
    metric: String,
    metrics: Vec<String>,
    /// The type that says how many samples an entry stands for.
    counts: Option<usize>,
}

#[derive(Default, PartialEq, Eq, Hash)]
struct ThreadKey {
    name: Option<String>,
    pid: Option<i64>,
    tid: Option<i64>,
    number: Option<i64>,
}

struct Entry {
    stack: Stack,
    ticks: f64,
    count: u32,
    label_set: LabelSetId,
    position: Position,
}

pub fn read(input: Input, options: &Options) -> Result<Profile> {
    options.limits.check_bytes(input.source.size())?;
    let bytes = input.source.whole(&options.limits)?;
    let tables = Tables::read(&bytes, &options.limits)?;
    let column = choose_column(&tables, options.metric.as_deref())?;
    let mut builder = Builder::new(&options.limits)?;
    let mut positions = Vec::new();
    for (key, entries) in entries_by_thread(&tables, &column, &mut builder)? {
        let thread = builder.start_thread()?;
        (thread.name, thread.pid, thread.tid, thread.is_unordered) = (key.name, key.pid, key.tid, true);
        for entry in &entries {
            builder.thread().label_set = entry.label_set;
            builder.add_samples(entry.stack, entry.ticks, entry.count)?;
        }
        let has_lines = entries.iter().any(|entry| entry.position.line > 0);
        positions.try_push(has_lines.then(|| collected(entries.iter().map(|entry| entry.position))).transpose()?)?;
    }
    builder.thread().is_unordered = true;
    tables.comments_after(IDLE_COMMENT).for_each(|name| builder.symbols.functions.set_idle(name));
    let mut profile = builder.finish(Metric::new(&column.metric, column.unit.unit()))?;
    for (thread, positions) in profile.threads.iter_mut().zip(positions) {
        thread.samples.positions = positions.map(Arc::new);
    }
    profile.metrics = column.metrics;
    if profile.unit() == Unit::Milliseconds {
        warn_of_no_timeline(&mut profile);
    }
    Ok(profile)
}

fn unit_of(name: &str) -> GivenUnit {
    match name.to_ascii_lowercase().trim_end_matches('s') {
        "nanosecond" | "n" => GivenUnit::Nanoseconds,
        "microsecond" | "u" => GivenUnit::Microseconds,
        "millisecond" | "m" => GivenUnit::Milliseconds,
        "second" | "sec" => GivenUnit::Seconds,
        "byte" => GivenUnit::Bytes,
        _ => GivenUnit::None,
    }
}

/// As in `go tool pprof`, the last type is the default unless the file names another. Time comes before the rest.
fn choose_column(tables: &Tables, wanted: Option<&str>) -> Result<Column> {
    let (mut names, mut units) = (with_room(tables.sample_types.len())?, with_room(tables.sample_types.len())?);
    for it in &tables.sample_types {
        names.push(tables.string(it.kind)?);
        units.push(unit_of(tables.string(it.unit)?));
    }
    let last = names.len().checked_sub(1).ok_or_else(|| missing("sample", "type"))?;
    let counts = names.iter().position(|&name| matches!(name, "samples" | "sample"));
    let counts = counts.filter(|&index| units[index].unit() == Unit::None);
    let default = tables.string(tables.default_type).ok().filter(|name| !name.is_empty());
    let named = names.iter().position(|&name| Some(name) == default);
    let is_time = |index: &usize| units[*index].unit() == Unit::Milliseconds;
    let time = named.filter(is_time).or((0..=last).rfind(is_time));
    let is_ours = tables.comments_after(METRIC_COMMENT).next().is_some();
    let cpu = names.iter().position(|&name| name == Metric::CPU).filter(is_time);
    if let Some(own) = tables.comments_after(METRIC_COMMENT).next().filter(|_| wanted != Some(names[last])) {
        names[last] = own;
    } else if let Some(time) = time.filter(|&time| wanted != Some(names[time]) && !names.contains(&Metric::TIME)) {
        names[time] = Metric::TIME;
    }
    let index = names.iter().rposition(|&name| Some(name) == wanted).or(named).or(time).unwrap_or(last);
    // A CPU type that stands for time has both names, whichever of them is read.
    let is_both = |at| Some(at) == cpu && Some(at) == time && !is_ours;
    let listed = (0..=last).flat_map(|at| if is_both(at) { [Metric::TIME, Metric::CPU] } else { [names[at]; 2] });
    let metrics = listed.collect::<IndexSet<_, RandomState>>().into_iter().map(String::from).collect();
    Ok(Column { index, unit: units[index], metric: names[index].into(), metrics, counts })
}

type Threads = IndexMap<ThreadKey, Vec<Entry>, RandomState>;

fn entries_by_thread(tables: &Tables, column: &Column, builder: &mut Builder) -> Result<Threads> {
    let frames = frames_of(tables, builder)?;
    let frames_at = |id: u64| frames.get(&id).ok_or_else(|| missing("location", id));
    let (mut threads, mut owners) = (Threads::default(), HashMap::default());
    let (mut sample, mut previous) = (Sample::default(), LastStack::new());
    for (index, &bytes) in tables.samples.iter().enumerate() {
        let fault = |what: &str| Error::malformed(format_args!("sample {} of its pprof data {what}", index + 1));
        sample.clear();
        // A location takes at least one byte.
        sample.locations.try_reserve(bytes.len())?;
        sample.merge(bytes).map_err(|_| fault("is damaged"))?;
        if sample.values.len() != tables.sample_types.len() {
            return Err(fault("does not have one value for each sample type"));
        }
        let (value, count) = (sample.values[column.index], column.counts.map_or(0, |at| sample.values[at]));
        if value < 0 {
            return Err(fault("is negative, as in a difference of two profiles; compare those two instead"));
        }
        if value == 0 && count <= 0 {
            continue;
        }
        let mut stack = Stack::EMPTY;
        for (depth, &id) in sample.locations.iter().rev().enumerate() {
            stack = previous.step(depth, id, || {
                frames_at(id)?.functions.iter().try_fold(stack, |caller, &callee| builder.call(caller, callee))
            })?;
        }
        let position = match sample.locations.first() {
            Some(&id) => frames_at(id)?.position,
            None => {
                stack = builder.unknown().and_then(|unknown| builder.call(stack, unknown))?;
                Position::default()
            }
        };
        sample.labels.retain(|label| !matches!(tables.string(label.key), Ok(TIMESTAMP)));
        let (thread, label_set) = match owners.get(&sample.labels) {
            Some(&known) => known,
            None => {
                let (key, labels) = split_labels(&sample.labels, tables)?;
                let entry = threads.entry(key);
                let owner = (entry.index(), builder.label_sets.add(labels));
                entry.or_default();
                owners.try_reserve(1)?;
                *owners.entry(sample.labels.clone()).or_insert(owner)
            }
        };
        let (ticks, count) = (column.unit.ticks(value as f64), count.clamp(1, u32::MAX.into()) as u32);
        threads[thread].try_push(Entry { stack, ticks, count, label_set, position })?;
    }
    Ok(threads)
}

/// Parts the labels that say which thread it is, as we, Datadog, Pyroscope and OpenTelemetry spell them, from the rest.
fn split_labels(labels: &[Label], tables: &Tables) -> Result<(ThreadKey, LabelSet)> {
    let (mut thread, mut set) = (ThreadKey::default(), LabelSet::new());
    for label in labels {
        let value = if label.text == 0 { label.number.to_string() } else { tables.string(label.text)?.into() };
        match (tables.string(label.key)?, value.parse().ok()) {
            ("thread" | "thread name" | "thread_name" | "thread.name", _) => thread.name = Some(value),
            ("tid" | "thread id" | "thread_id" | "thread.id", id @ Some(_)) => thread.tid = id,
            ("pid" | "process_id" | "process.pid", id @ Some(_)) => thread.pid = id,
            (THREAD_NUMBER, number @ Some(_)) => thread.number = number,
            (key, _) => drop(set.insert(key.into(), value)),
        }
    }
    Ok((thread, set))
}
