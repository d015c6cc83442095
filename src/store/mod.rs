//! What we add to a `.cpuprofile` or JSONXL file: one member, which holds all that V8's format has no place for.
//!
//! Users keep these files, so every version must go on opening. A change that an earlier release would misread takes
//! the next version, a step in [`Stored::read`], and fixtures in `__test__/fixtures/stored`.

mod clocks;
mod imports;
mod labels;
#[cfg(test)]
mod tests;

pub use clocks::StoredClocks;
pub use imports::ImportNotes;
pub use labels::StoredLabels;

use crate::error::{Error, Result};
use crate::json::Cursor;
use crate::memory::collected;
use crate::model::{Import, Metric, Scripts, Span, Turn, Warning};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use std::collections::BTreeMap;

pub const MEMBER: &str = "x_cpuprof";
/// Version 3 added steps. Any other file is still written as version 2, which earlier releases read.
const VERSION: u32 = 3;

/// Times are in microseconds.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Stored {
    /// Collections sit on their callers and failed stack walks are repaired. Otherwise the samples are as recorded.
    pub repaired: bool,
    /// All that it has. Without them, the samples are checked as those of any other file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warnings: Option<Vec<StoredWarning>>,
    /// Time 0 of the profile on the file's clock, where that is not the first sample: a report's page saves parts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<f64>,
    /// How long the last sample lasts, which V8's format leaves open.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_duration: Option<f64>,
    /// The id of the node that stands for the samples that a filter dropped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gap_node: Option<u32>,
    /// Without samples: how long the hits of each node that has any last together, in the order of the nodes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hit_durations: Vec<f64>,
    /// The names of functions that are idle though their names do not say so, such as the kernel's waits.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub idle_functions: Vec<String>,
    /// Two numbers for each turn of the event loop: the time since the turn before, or since `startTime`, and how
    /// much of that the loop waited.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turns: Option<Vec<i64>>,
    /// The name, start and end of each span, with the times counted from `startTime`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub spans: Vec<(String, f64, f64)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub labels: Option<StoredLabels>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clocks: Option<StoredClocks>,
    /// Memory, other threads and the pool, with `start` counted from `startTime`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub usage: Vec<crate::model::Usage>,
    /// What each module cost. A fresh recording has `import_notes` in its place.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub imports: Vec<Import>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub import_notes: Option<ImportNotes>,
    /// Whole profiles of the same thread, oldest first, which this one continues. Only earlier releases wrote them.
    #[serde(skip_serializing)]
    pub earlier: Vec<Box<RawValue>>,
    /// The program had been running before V8's profiler was.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub started_late: bool,
    /// In milliseconds since 1970.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stalled_at: Option<f64>,
    /// What the thread allocated meanwhile: a whole `.heapprofile` for each metric.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub heaps: Vec<Box<RawValue>>,
    /// What the sizes of a `.heapprofile` are, or the durations of a profile where they are not time on the wall.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metric: Option<String>,
    pub scripts: Scripts,
    /// By file: the texts that came from an attached process, since they are not on this disk. With this member, the
    /// texts in the recorded maps are kept too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sources: Option<BTreeMap<String, String>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct StoredWarning {
    pub code: String,
    pub message: String,
    pub count: u64,
}

impl From<Warning<'_>> for StoredWarning {
    fn from(Warning { code, message, count }: Warning) -> Self {
        Self { code: code.into(), message: message.into(), count }
    }
}

#[derive(Serialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    rest: T,
}

impl Stored {
    /// Reads the value at the cursor if its key is one of ours, in any version. Returns whether it is.
    pub fn read(&mut self, key: &str, cursor: &mut Cursor) -> Result<bool> {
        match key {
            MEMBER => *self = Self::from_json(cursor.value::<&RawValue>()?.get())?,
            // Version 1 had no number, and a member for each thing.
            "x_accounted" => {
                if cursor.value()? {
                    self.repaired = true;
                    self.warnings.get_or_insert_default();
                }
            }
            "x_warnings" => self.warnings = Some(cursor.value()?),
            "x_mapped" => self.scripts = if cursor.value()? { Scripts::closed() } else { Scripts::default() },
            "x_lastDuration" => self.last_duration = cursor.value()?,
            "x_gapNode" => self.gap_node = cursor.value()?,
            "x_hitDurations" => self.hit_durations = cursor.value()?,
            "x_idleFunctions" => self.idle_functions = cursor.value()?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn from_json(json: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Stamp {
            version: u32,
        }
        let damaged = |error| Error::malformed(format_args!("its member {MEMBER} is damaged: {error}"));
        let Stamp { version } = serde_json::from_str(json).map_err(damaged)?;
        if version > VERSION {
            return Err(Error::unknown_format(format_args!(
                "a later release of cpuprof-native wrote it, in format version {version}; this release reads up to \
                 version {VERSION}, so upgrade it"
            )));
        }
        serde_json::from_str(json).map_err(damaged)
    }

    pub fn to_json(&self) -> Result<String> {
        let version = if self.is_steps() { VERSION } else { 2 };
        serde_json::to_string(&Versioned { version, rest: self }).map_err(Error::limit)
    }

    pub fn is_steps(&self) -> bool {
        self.metric.as_deref() == Some(Metric::STEPS)
    }

    /// `start` is where `startTime` lies on the axis of the samples.
    pub fn turns_from(&self, start: f64) -> Result<Option<Vec<Turn>>> {
        let Some(numbers) = &self.turns else { return Ok(None) };
        let mut time = start;
        let turns = numbers.as_chunks().0.iter().map(|&[step, waited]| {
            time += step.max(0) as f64;
            Turn { time, waited: waited as f64 }
        });
        collected(turns).map(Some)
    }

    /// `start` is where `startTime` lies on the axis of the samples.
    pub fn spans_from(&self, start: f64) -> Vec<Span> {
        let span = |(name, from, to): &(String, f64, f64)| Span {
            name: name.clone(),
            start: start + from,
            end: start + to.max(*from),
        };
        self.spans.iter().map(span).collect()
    }

    pub fn set_spans(&mut self, spans: &[Span], start: f64) {
        self.spans = spans.iter().map(|span| (span.name.clone(), span.start - start, span.end - start)).collect();
    }

    /// Keeps the turns that bound the samples from `start`, which is `startTime`, to `end`.
    pub fn set_turns(&mut self, turns: &[Turn], start: f64, end: f64) -> Result<()> {
        let first = turns.partition_point(|turn| turn.time < start);
        let last = turns.len().min(turns.partition_point(|turn| turn.time < end) + 1);
        let (mut numbers, mut previous) = (crate::memory::with_room((last - first) * 2)?, 0);
        for turn in &turns[first..last] {
            let time = (turn.time - start).round() as i64;
            numbers.extend([time - previous, turn.waited as i64]);
            previous = time;
        }
        self.turns = Some(numbers);
        Ok(())
    }
}
