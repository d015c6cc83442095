//! What a thread and its process used beside the thread's own time: memory, other threads' CPU, and libuv's pool.

use serde::{Deserialize, Serialize};

/// Of one recording. Times are in microseconds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Usage {
    /// Where it begins on the thread's axis.
    pub start: f64,
    /// Its two ends on the machine's clock, which tell what overlaps.
    pub clock: (f64, f64),
    /// The process's running total of CPU outside its JavaScript threads and ours, at the two ends.
    pub background: Option<(f64, f64)>,
    pub memory: MemorySeries,
    pub pool: Pool,
}

impl Usage {
    pub fn shifted(&self, by: f64) -> Self {
        Self { start: self.start + by, ..self.clone() }
    }
}

/// In bytes. `rss` is of the process, and the others are of the thread.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Level {
    pub rss: f64,
    pub heap: f64,
    pub buffers: f64,
}

impl Level {
    pub fn with(self, other: Self, pick: fn(f64, f64) -> f64) -> Self {
        let (rss, heap) = (pick(self.rss, other.rss), pick(self.heap, other.heap));
        Self { rss, heap, buffers: pick(self.buffers, other.buffers) }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct MemorySeries {
    /// The time since the start, `rss`, `heap` and `buffers`. They are thinned out as the recording grows.
    pub points: Vec<[u64; 4]>,
    pub peak: Level,
    /// The most by which the pages of the heap grew, used or not.
    pub heap_pages: f64,
    /// The least since the last full collection whose result is known. That much was no garbage.
    pub kept_heap: Option<f64>,
    pub kept_buffers: Option<f64>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Starter {
    pub name: String,
    pub file: String,
    pub line: u32,
    /// Of the function's first word, for source maps. 0 where it is unknown.
    #[serde(default)]
    pub column: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct JobSums {
    pub count: f64,
    /// From each job's start to its callback.
    pub time: f64,
    /// The part of that since the job before ended. It tells those that fill the pool from those that wait.
    pub held: f64,
}

impl JobSums {
    pub fn add(&mut self, more: Self, weight: f64) {
        self.count += more.count * weight;
        self.time += more.time * weight;
        self.held += more.held * weight;
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pool {
    /// By kind, and by the function that started them where that is known.
    pub jobs: Vec<(String, Option<Starter>, JobSums)>,
    pub queue: Queue,
}

/// How long empty jobs of ours waited for a thread.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Queue {
    pub count: f64,
    pub waited: f64,
    pub longest: f64,
}

impl Queue {
    pub fn add(&mut self, more: Self) {
        self.count += more.count;
        self.waited += more.waited;
        self.longest = self.longest.max(more.longest);
    }
}
