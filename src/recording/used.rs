//! What a thread and its process used between two cuts, and the sum of that for a recording.

use super::memory::{MemoryLog, MemoryReading};
use super::pool::PoolLog;
use crate::model::Usage;

/// A segment with more readings thins out its older ones.
const MOST_READINGS: usize = 4096;

#[derive(Default)]
pub struct Used {
    memory: Vec<MemoryReading>,
    /// The highest figures, which thinning must not lose.
    highest: Option<MemoryReading>,
    pub background: (Option<f64>, Option<f64>),
    pub pool: PoolLog,
}

impl Used {
    pub fn add_memory(&mut self, reading: MemoryReading) {
        let highest = self.highest.get_or_insert(reading);
        highest.level = highest.level.with(reading.level, f64::max);
        highest.heap_pages = highest.heap_pages.max(reading.heap_pages);
        if self.memory.len() == MOST_READINGS {
            let recent = self.memory.split_off(MOST_READINGS * 3 / 4);
            let step = (recent[0].time - self.memory[0].time) / (MOST_READINGS / 4) as f64;
            self.memory.dedup_by(|later, earlier| later.time - earlier.time <= step);
            self.memory.extend(recent);
        }
        self.memory.push(reading);
    }

    /// The next segment begins where this one ends.
    pub fn take(&mut self, background: Option<f64>) -> Self {
        let next = Self { background: (background, None), ..Self::default() };
        let mut taken = std::mem::replace(self, next);
        std::mem::swap(&mut self.pool, &mut taken.pool);
        (taken.pool, taken.background.1) = (self.pool.take(), background);
        taken.memory.last().inspect(|&&last| self.add_memory(MemoryReading { after: None, ..last }));
        taken
    }
}

#[derive(Default)]
pub struct UsageLog {
    memory: MemoryLog,
    background: Option<(Option<f64>, Option<f64>)>,
    pool: PoolLog,
}

impl UsageLog {
    pub fn add(&mut self, used: &Used) {
        used.memory.iter().for_each(|&reading| self.memory.add(reading));
        used.highest.inspect(|highest| self.memory.raise_peak(highest));
        self.background.get_or_insert(used.background).1 = used.background.1;
        self.pool.add(&used.pool);
    }

    pub fn finish(&self, start: f64, end: f64) -> Option<Usage> {
        let background = self.background.and_then(|(from, to)| Some((from?.round(), to?.round())));
        let (memory, pool) = (self.memory.series(start), self.pool.finish());
        let has_any = background.is_some() || !memory.points.is_empty() || !pool.jobs.is_empty();
        has_any.then_some(Usage { start: 0.0, clock: (start, end), background, memory, pool })
    }
}
