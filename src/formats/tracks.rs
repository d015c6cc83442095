//! The samples of one thread, gathered from a format that mixes its threads or does not keep the order of time.

use super::builder::{Builder, Stack};
use crate::error::Result;
use crate::memory::TryGrow;
use crate::model::{FunctionId, Position, Profile};

#[derive(Default)]
pub struct Track {
    pub name: Option<String>,
    pub pid: Option<i64>,
    pub tid: Option<i64>,
    samples: Vec<(f64, f64, Stack)>,
    is_unordered: bool,
}

impl Track {
    /// The time and the weight are in ticks. One sample without a time leaves the thread without a timeline.
    pub fn add(&mut self, stack: Stack, ticks: f64, time: Option<f64>) -> Result<()> {
        self.is_unordered |= time.is_none();
        self.samples.try_push((time.unwrap_or(0.0), ticks, stack))
    }

    /// A track without samples is no thread.
    pub fn add_to(mut self, builder: &mut Builder) -> Result<()> {
        if self.samples.is_empty() {
            return Ok(());
        }
        let thread = builder.start_thread()?;
        (thread.name, thread.pid, thread.tid) = (self.name, self.pid, self.tid);
        thread.is_unordered = self.is_unordered;
        if self.is_unordered {
            return self.samples.into_iter().try_for_each(|(_, ticks, stack)| builder.add_sample(stack, ticks));
        }
        if !self.samples.is_sorted_by_key(|sample| sample.0) {
            self.samples.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        self.samples.into_iter().try_for_each(|(time, ticks, stack)| builder.add_sample_at(stack, ticks, time))
    }
}

/// An address without a symbol counts for its library.
pub fn library_function(path: &str, builder: &mut Builder) -> Result<FunctionId> {
    match path.rsplit(['/', '\\']).next() {
        None | Some("") => builder.unknown(),
        Some(name) => builder.function(name, "", Position::default()),
    }
}

pub fn warn_of_no_timeline(profile: &mut Profile) {
    let count = profile.threads.iter().filter(|thread| !thread.has_timeline()).count();
    profile.warnings.add("no-timeline", "Nothing is known of the order of a thread's samples.", count);
}
