//! One sample, by its number.

use super::{Analysis, cached};
use crate::error::{Error, Result};
use crate::memory::collected;
use crate::model::{FunctionId, LabelSet, NodeId};
use serde::Serialize;

#[derive(Serialize)]
pub struct Sample {
    pub thread: usize,
    pub time: f64,
    pub duration: f64,
    /// Outermost first.
    pub stack: Vec<FunctionId>,
    pub line: Option<u32>,
    pub column: Option<u32>,
    pub labels: LabelSet,
}

/// How many samples lie up to the end of each thread and, where entries are not one sample each, of each entry.
pub struct SampleEnds {
    threads: Vec<u64>,
    entries: Vec<Option<Vec<u64>>>,
}

impl Analysis {
    /// Samples are numbered thread by thread, in time order, without those that a filter dropped.
    pub fn sample(&self, number: u64) -> Result<Sample> {
        let ends = cached(&self.sample_ends, || self.count_samples())?;
        let before = |ends: &[u64], index: usize| index.checked_sub(1).map_or(0, |previous| ends[previous]);
        let thread_index = ends.threads.partition_point(|&end| end <= number);
        let Some(thread) = self.profile.threads.get(thread_index) else {
            let count = before(&ends.threads, thread_index);
            return Err(Error::invalid_argument(format_args!("there is no sample {number}: the profile has {count}")));
        };
        let in_thread = number - before(&ends.threads, thread_index);
        let (entry, in_entry) = ends.entries[thread_index].as_ref().map_or((in_thread as usize, 0), |ends| {
            let entry = ends.partition_point(|&end| end <= in_thread);
            (entry, in_thread - before(ends, entry))
        });

        let (profile, samples) = (&self.profile, &thread.samples);
        let duration = samples.weights.get(entry) / f64::from(samples.repeat(entry));
        let mut stack: Vec<_> =
            profile.tree.stack(samples.nodes[entry]).map(|node| profile.tree.function[node]).collect();
        stack.reverse();
        Ok(Sample {
            thread: thread_index,
            time: profile.value(thread.offset + samples.time(entry) + in_entry as f64 * duration),
            duration: profile.value(duration),
            stack,
            line: samples.position(entry).known_line(),
            column: samples.position(entry).known_column(),
            labels: profile.label_sets[samples.label_set(entry)].clone(),
        })
    }

    fn count_samples(&self) -> Result<SampleEnds> {
        let mut ends = SampleEnds { threads: Vec::new(), entries: Vec::new() };
        for samples in self.profile.threads.iter().map(|thread| &thread.samples) {
            let mut count = 0;
            let entries = if samples.repeats.is_none() && !samples.nodes.contains(&NodeId::ROOT) {
                count = samples.count() as u64;
                None
            } else {
                Some(collected(samples.nodes.iter().enumerate().map(|(index, &node)| {
                    count += if node == NodeId::ROOT { 0 } else { u64::from(samples.repeat(index)) };
                    count
                }))?)
            };
            ends.entries.push(entries);
            ends.threads.push(ends.threads.last().unwrap_or(&0) + count);
        }
        Ok(ends)
    }
}
