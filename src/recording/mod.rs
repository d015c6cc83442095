//! Makes a recording of what a recorder has collected. It knows nothing of Node, so every source shares it.
//!
//! A thread's sampler is stopped and started again whenever a capture begins or ends. Each stretch between two such cuts
//! is a [`Segment`], and a [`Recording`] is the sum of those that it ran through. All times are microseconds of hrtime.

#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
mod addons;
mod deopt_samples;
mod finished;
mod heaps;
mod inline_maps;
mod labels;
mod memory;
mod notes;
mod pool;
mod remote;
mod requests;
mod sampled;
mod stacks;
mod stall_files;
#[cfg(test)]
mod tests;
mod timeline;
mod turns;
mod used;

#[cfg_attr(not(target_os = "linux"), allow(unused_imports))]
pub use addons::{Code, Interrupted};
pub use finished::Finished;
pub use heaps::{HeapStack, HeapStacks};
pub use inline_maps::{is_app_script, is_compiled_script, map_to_itself};
pub use memory::{Collection, MemoryReading};
pub use notes::{Note, Notes};
pub use remote::remote_recording;
pub use sampled::{Frame, Node, Sample, Sampled};
pub use stall_files::StallFiles;
pub use timeline::Reading;
pub use turns::TurnLog;
pub use used::Used;

use crate::store::ImportNotes;
use labels::{Counts, Slot};
use notes::{NotedMark, Taken};
use serde::Deserialize;
use stacks::Stacks;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use turns::Poll;

/// Ticks this close to the interval that was asked for count as one interval apart.
const NEARLY_AN_INTERVAL: f64 = 0.9;

/// Who is recorded, and how.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Subject {
    pub title: Option<String>,
    pub thread_name: String,
    pub pid: Option<i64>,
    pub thread_id: i64,
    /// In milliseconds.
    pub interval: f64,
    /// The program had been running before V8's profiler was.
    pub started_late: bool,
    /// That of this package, whose frames are no part of the program.
    pub own_folder: String,
}

impl Subject {
    /// In whole microseconds, as V8 takes it.
    pub fn period(&self) -> f64 {
        (self.interval * 1000.0).round().clamp(1.0, i32::MAX.into())
    }
}

/// All that happened on a thread between two cuts.
#[derive(Default)]
pub struct Segment {
    /// This is missing where the sampler rested.
    pub sampled: Option<Sampled>,
    /// What the sampler was set to, which is the shortest interval that any capture wants.
    pub period: f64,
    pub end: f64,
    pub notes: Taken,
    pub used: Used,
    pub readings: Vec<Reading>,
    pub polls: Option<Vec<Poll>>,
    /// When the whole process stood still.
    pub pauses: Vec<Range<f64>>,
    /// By script id.
    pub maps: BTreeMap<String, Arc<str>>,
    /// By file, since a function that starts a job of the pool may have no sample.
    pub starter_maps: BTreeMap<String, Arc<str>>,
}

/// One sample that the sampler's timer took.
#[derive(Clone)]
struct Tick {
    time: f64,
    stack: u32,
    label: Option<Slot>,
    is_parked: bool,
}

#[derive(Default)]
pub struct Recording {
    pub subject: Subject,
    start: f64,
    end: f64,
    stacks: Stacks,
    ticks: Vec<Tick>,
    /// From each stop of the sampler to the first tick that it could take afterwards.
    unsampled: Vec<Range<f64>>,
    readings: Vec<Reading>,
    polls: Option<Vec<Poll>>,
    pauses: Vec<Range<f64>>,
    marks: Vec<NotedMark>,
    has_labels: bool,
    counts: Counts,
    /// Requests that were still open at the last cut have done work too.
    open_counts: Counts,
    answers: requests::Answers,
    usage: used::UsageLog,
    imports: Option<ImportNotes>,
    /// By URL.
    maps: BTreeMap<String, Arc<str>>,
}

impl Recording {
    pub fn new(subject: Subject, start: f64) -> Self {
        Self { stacks: Stacks::new(&subject.own_folder), subject, start, end: start, ..Self::default() }
    }

    pub fn add(&mut self, segment: &Segment) {
        for (file, map) in &segment.starter_maps {
            self.maps.entry(file.clone()).or_insert_with(|| map.clone());
        }
        if let Some(sampled) = &segment.sampled {
            self.add_ticks(sampled, segment);
            let mapped = sampled.frames.iter().filter_map(|it| Some((it, segment.maps.get(&it.script_id)?)));
            self.maps.extend(mapped.map(|(frame, map)| (frame.url.clone(), map.clone())));
        }
        self.end = self.end.max(segment.end);
        self.readings.extend(&segment.readings);
        self.usage.add(&segment.used);
        if let Some(polls) = &segment.polls {
            self.polls.get_or_insert_default().extend(polls);
        }
        self.pauses.extend_from_slice(&segment.pauses);
        let notes = &segment.notes;
        // The program chooses the times of its own entries, and some lie outside.
        let is_inside = |mark: &&NotedMark| mark.end.unwrap_or(mark.time) >= self.start && mark.time <= self.end;
        self.marks.extend(notes.marks.iter().filter(is_inside).cloned());
        self.has_labels |= !notes.labels.changes.is_empty() || !notes.labels.counts.is_empty();
        labels::add_counts(&mut self.counts, &notes.labels.counts);
        self.answers.add(&notes.labels.answers);
        self.open_counts.clone_from(&notes.labels.open_counts);
    }

    fn add_ticks(&mut self, sampled: &Sampled, segment: &Segment) {
        let stack_of = self.stacks.add(sampled);
        let own_period = self.subject.period();
        let least_step = if segment.period < own_period { own_period * NEARLY_AN_INTERVAL } else { 0.0 };
        for sample in deopt_samples::timer_ticks(sampled, segment.period) {
            if sample.time < self.ticks.last().map_or(self.start, |last| last.time + least_step) {
                continue;
            }
            let stack = stack_of[sample.node as usize];
            let stack = sampled.addons.at(sample.time).map_or(stack, |frame| self.stacks.add_call(stack, frame));
            let is_own = stack == Stacks::ONLY_OURS || segment.notes.is_own_work(sample.time);
            self.ticks.push(Tick {
                time: sample.time,
                stack: if is_own { Stacks::PROFILER } else { stack },
                label: segment.notes.labels.at(sample.time),
                // On the main thread such a wait holds up the whole program.
                is_parked: sample.is_parked && self.subject.thread_id != 0,
            });
        }
        match self.unsampled.last_mut() {
            Some(stopped) => stopped.end = sampled.start + segment.period,
            None => self.start = self.start.max(sampled.start),
        }
        self.unsampled.push(sampled.end..f64::INFINITY);
    }

    /// A mark of this recording alone.
    pub fn mark(&mut self, name: String, time: f64) {
        self.marks.push(NotedMark { name, time, end: None });
    }

    pub fn add_imports(&mut self, more: ImportNotes) {
        let notes = self.imports.get_or_insert_default();
        notes.problem = more.problem.or(notes.problem.take());
        notes.modules.extend(more.modules);
        notes.steps.extend(more.steps);
        notes.waits.extend(more.waits);
    }
}
