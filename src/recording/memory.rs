//! Makes a bounded series of the readings of memory, and tells what collections have left.

use crate::model::{Level, MemorySeries};

const MOST_POINTS: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum Collection {
    Young,
    Full,
}

#[derive(Clone, Copy)]
pub struct MemoryReading {
    pub time: f64,
    pub level: Level,
    pub heap_pages: f64,
    /// The collection that has just ended.
    pub after: Option<Collection>,
}

#[derive(Clone, Default)]
pub struct MemoryLog {
    points: Vec<MemoryReading>,
    /// The least time between two points, but for the last.
    step: f64,
    peak: Level,
    most_pages: f64,
    since_full: Option<Level>,
    /// V8 counts the Buffers that a collection freed only later, at the latest in the next one.
    since_swept: Option<Level>,
}

impl MemoryLog {
    pub fn raise_peak(&mut self, reading: &MemoryReading) {
        (self.peak, self.most_pages) =
            (self.peak.with(reading.level, f64::max), self.most_pages.max(reading.heap_pages));
    }

    pub fn add(&mut self, reading: MemoryReading) {
        let level = reading.level;
        self.raise_peak(&reading);
        for least in [&mut self.since_full, &mut self.since_swept].into_iter().flatten() {
            *least = least.with(level, f64::min);
        }
        if reading.after.is_some() {
            self.since_swept = self.since_full;
        }
        if reading.after == Some(Collection::Full) {
            self.since_full = Some(level);
        }
        if matches!(self.points[..], [.., before, last] if last.time - before.time < self.step) {
            self.points.pop();
        }
        if self.points.len() == MOST_POINTS {
            self.step = (reading.time - self.points[0].time) / (MOST_POINTS / 2) as f64;
            let mut next = f64::NEG_INFINITY;
            self.points.retain(|it| (it.time >= next).then(|| next = it.time + self.step.max(1.0)).is_some());
        }
        self.points.push(reading);
    }

    pub fn series(&self, start: f64) -> MemorySeries {
        let point = |it: &MemoryReading| [it.time - start, it.level.rss, it.level.heap, it.level.buffers];
        MemorySeries {
            points: self.points.iter().map(|it| point(it).map(|value| value as u64)).collect(),
            peak: self.peak,
            heap_pages: self.points.first().map_or(0.0, |first| self.most_pages - first.heap_pages),
            kept_heap: self.since_full.map(|it| it.heap),
            kept_buffers: self.since_swept.map(|it| it.buffers),
        }
    }
}

#[test]
fn a_long_series_is_bounded_and_keeps_its_ends_and_peak() {
    let mut log = MemoryLog::default();
    for time in (0..=100_000).map(f64::from) {
        let level = Level { heap: if time == 777.0 { 1e9 } else { time }, ..Level::default() };
        log.add(MemoryReading { time, level, heap_pages: 0.0, after: None });
    }
    let MemorySeries { points, peak, kept_heap, .. } = log.series(0.0);
    assert!((MOST_POINTS / 4..=MOST_POINTS).contains(&points.len()));
    assert_eq!((points[0][2], points[points.len() - 1][2], peak.heap, kept_heap), (0, 100_000, 1e9, None));
}
