//! Puts the events of each of V8's profiles together again.
//!
//! As in DevTools, a profile starts at the `ts` of its `Profile` event, which is on the clock of the marks. Its own
//! `startTime` may be on another. Only that event says which thread the chunks are of, so chunks without one are left
//! out, unless the trace has no other samples.

use super::enhanced::Embedded;
use super::events::{Event, ThreadKey, ThreadNames};
use crate::error::Result;
use crate::formats::v8::{Deltas, RawProfile};
use crate::formats::{Limits, Options, side_by_side};
use crate::json::{Cursor, Text};
use crate::memory::{TryGrow, with_room};
use crate::model::Profile;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use rayon::prelude::*;
use std::fmt::{self, Display};
use std::mem::take;
use std::ops::Range;

/// Who started a profiler, in the order in which we prefer their recordings.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Recorder {
    Internal,
    Inspector,
    #[default]
    Other,
}

/// What one event added to its profile's columns.
struct Chunk {
    time: f64,
    samples: Range<usize>,
    deltas: Range<usize>,
}

#[derive(Default)]
struct Recording {
    thread: ThreadKey,
    recorder: Recorder,
    /// Its `Profile` or `CpuProfile` event was seen. Chunks come from the sampler's thread, not the sampled one.
    has_thread: bool,
    /// The `ts` of its `Profile` event.
    start: Option<f64>,
    chunks: Vec<Chunk>,
    raw: RawProfile,
    /// The lines and the columns of the samples.
    positions: [Vec<u32>; 2],
}

/// By process and id. A whole `CpuProfile` has a number of its own.
#[derive(Default)]
pub struct Recordings {
    by_key: IndexMap<(Option<i64>, String, Option<usize>), Recording, RandomState>,
    node_count: usize,
    sample_count: usize,
}

impl Recordings {
    pub fn note(&mut self, event: &Event, limits: &Limits) -> Result<()> {
        let (name, thread) = (event.name.plain(), event.thread());
        let key = (thread.0, event.id.plain().into(), (name == "CpuProfile").then_some(self.by_key.len()));
        self.by_key.try_reserve(1).map_err(|_| crate::error::Error::limit("the trace has too many profiles"))?;
        let recording = self.by_key.entry(key).or_insert_with(|| Recording { thread, ..Recording::default() });
        if name != "ProfileChunk" && !recording.has_thread {
            (recording.thread, recording.has_thread) = (thread, true);
            recording.start = event.time().filter(|_| name == "Profile");
        }
        let (nodes, samples) = (recording.raw.nodes.count(), recording.raw.samples.len());
        recording.read(event, limits).map_err(|error| error.within(&*recording))?;
        self.node_count += recording.raw.nodes.count() - nodes;
        self.sample_count += recording.raw.samples.len() - samples;
        limits.check_nodes(self.node_count)?;
        limits.check_samples(self.sample_count)
    }

    /// `None` if nothing was sampled.
    pub fn into_profile(self, names: &ThreadNames, embedded: &Embedded, options: &Options) -> Result<Option<Profile>> {
        let mut sampled: Vec<_> = self.by_key.into_values().filter(|it| !it.raw.samples.is_empty()).collect();
        let orphans = sampled.iter().filter(|it| !it.has_thread).map(|it| it.chunks.len()).sum();
        // Samples without nodes say nothing.
        sampled.retain(|it| it.raw.nodes.count() > 0);
        let has_threads = sampled.iter().any(|it| it.has_thread);
        sampled.retain(|it| it.has_thread || !has_threads);
        if sampled.is_empty() {
            return Ok(None);
        }

        // Two profilers on one thread both see all its time, so their sum would be false.
        sampled.sort_by(|a, b| (a.thread, a.recorder).cmp(&(b.thread, b.recorder)).then(a.time().total_cmp(&b.time())));
        let count = sampled.len();
        sampled.dedup_by_key(|it| it.thread);
        let duplicates = count - sampled.len();

        let threads = sampled.into_par_iter().map(|mut recording| {
            let mut raw = recording.finish(names)?;
            embedded.add_to(&mut raw);
            raw.into_profile(options).map_err(|error| error.within(&recording))
        });
        let threads = threads.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;
        let mut profile = side_by_side(&threads, &options.limits)?;
        let message = "A thread was recorded more than once. One recording is kept.";
        profile.warnings.add("duplicate-thread", message, duplicates);
        let message = if has_threads {
            "Some chunks of samples lack their Profile event, which says whose they are. They are left out."
        } else {
            "The chunks of samples lack their Profile event, so the sampled thread and its start are not known."
        };
        profile.warnings.add("orphan-chunks", message, orphans);
        Ok(Some(profile))
    }
}

impl Recording {
    fn time(&self) -> f64 {
        self.start.or_else(|| self.chunks.iter().map(|chunk| chunk.time).reduce(f64::min)).unwrap_or(0.0)
    }

    fn read(&mut self, event: &Event, limits: &Limits) -> Result<()> {
        let mut cursor = event.args.cursor();
        if !enter_data(&mut cursor)? {
            return Ok(());
        }
        let raw = &mut self.raw;
        let delta_count = |raw: &RawProfile| raw.time_deltas.as_ref().map_or(0, Deltas::count);
        let (first_sample, first_delta) = (raw.samples.len(), delta_count(raw));
        while let Some(key) = cursor.next_key()? {
            match (&*key, cursor.peek()) {
                ("cpuProfile", Some(b'{')) => {
                    cursor.enter_object()?;
                    raw.read_members(&mut cursor, limits)?;
                }
                ("source", Some(b'"')) => {
                    self.recorder = self.recorder.min(match &*cursor.value::<Text>()? {
                        "Internal" => Recorder::Internal,
                        "Inspector" => Recorder::Inspector,
                        _ => Recorder::Other,
                    });
                }
                ("timeDeltas" | "lines" | "columns" | "startTime" | "endTime", _) => {
                    raw.read_member(&key, &mut cursor, limits)?
                }
                _ => cursor.skip()?,
            }
        }
        let (samples, deltas) = (first_sample..raw.samples.len(), first_delta..delta_count(raw));
        // A chunk leaves its lines out where all are unknown.
        for (all, own) in self.positions.iter_mut().zip([take(&mut raw.members.lines), take(&mut raw.members.columns)])
        {
            if !own.is_empty() {
                all.try_extend(std::iter::repeat_n(0, first_sample.saturating_sub(all.len())))?;
                all.try_extend(own.into_iter().take(samples.len()))?;
            }
        }
        if samples.is_empty() && deltas.is_empty() {
            return Ok(());
        }
        self.chunks.try_push(Chunk { time: event.time().unwrap_or(0.0), samples, deltas })
    }

    fn finish(&mut self, names: &ThreadNames) -> Result<RawProfile> {
        self.sort_chunks()?;
        let mut raw = take(&mut self.raw);
        let members = &mut raw.members;
        [members.lines, members.columns] = take(&mut self.positions);
        let own_start = members.start_time.unwrap_or_else(|| self.time());
        // The marks are on the clock of `ts`, which need not be that of the profile's own times.
        let start = self.start.unwrap_or(own_start);
        members.start_time = Some(start);
        members.end_time = members.end_time.map(|end| end + (start - own_start));
        (members.pid, members.tid) = self.thread;
        let [pid, tid] = [members.pid, members.tid].map(|id| id.map(|id| id.to_string()).unwrap_or_default());
        members.thread_name = names.of(&pid, &tid);
        Ok(raw)
    }

    fn sort_chunks(&mut self) -> Result<()> {
        if self.chunks.is_sorted_by_key(|chunk| chunk.time) {
            return Ok(());
        }
        self.chunks.sort_by(|a, b| a.time.total_cmp(&b.time));
        let samples = || self.chunks.iter().map(|chunk| chunk.samples.clone());
        for column in self.positions.iter_mut().filter(|column| !column.is_empty()) {
            column.try_extend(std::iter::repeat_n(0, self.raw.samples.len() - column.len()))?;
            gather(column, samples())?;
        }
        gather(&mut self.raw.samples, samples())?;
        let deltas = self.chunks.iter().map(|chunk| chunk.deltas.clone());
        match &mut self.raw.time_deltas {
            Some(Deltas::Whole(column)) => gather(column, deltas),
            Some(Deltas::Fractional(column)) => gather(column, deltas),
            None => Ok(()),
        }
    }
}

/// Puts the parts of a column in the order of `ranges`, which cover it.
fn gather<T: Copy>(column: &mut Vec<T>, ranges: impl Iterator<Item = Range<usize>>) -> Result<()> {
    let mut gathered = with_room(column.len())?;
    ranges.for_each(|range| gathered.extend_from_slice(&column[range]));
    *column = gathered;
    Ok(())
}

/// Moves from an event's `args` into their `data`, if there is any.
fn enter_data(cursor: &mut Cursor) -> Result<bool> {
    if cursor.peek() != Some(b'{') {
        return Ok(false);
    }
    cursor.enter_object()?;
    while let Some(key) = cursor.next_key()? {
        if &*key == "data" && cursor.peek() == Some(b'{') {
            return cursor.enter_object().map(|()| true);
        }
        cursor.skip()?;
    }
    Ok(false)
}

impl Display for Recording {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "process {}, thread {}", self.thread.0.unwrap_or(0), self.thread.1.unwrap_or(0))
    }
}
