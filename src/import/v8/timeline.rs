//! When each sample starts and ends. docs/accounting.md has the rules.

use crate::error::{Error, Result};
use crate::memory::{TryGrow, collected, with_room};
use crate::model::{Position, Warnings};

/// V8's default interval, for rules that need an `endTime` and find none.
const DEFAULT_INTERVAL: f64 = 1000.0;

/// Far past any real recording, and far from where sums of times would overflow.
const LONGEST: f64 = 1e24;

/// In microseconds on the recorder's clock.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub start: Option<f64>,
    pub end: Option<f64>,
}

impl Bounds {
    fn even_share(self, count: f64) -> f64 {
        let length = self.end.zip(self.start).map(|(end, start)| end - start);
        length.filter(|&length| length > 0.0).map_or(DEFAULT_INTERVAL, |length| length / count)
    }
}

/// Samples by the index of their node, before the tree is built.
pub struct Timeline {
    pub nodes: Vec<u32>,
    /// One more than `nodes`, starting at 0.
    pub times: Vec<f64>,
    /// Empty, or one for each sample.
    pub positions: Vec<Position>,
    /// Time 0 on the recorder's clock.
    pub clock: f64,
}

impl Timeline {
    pub fn new(
        nodes: Vec<u32>,
        positions: Vec<Position>,
        deltas: Option<Vec<f64>>,
        bounds: Bounds,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let count = nodes.len();
        let mismatch = deltas.as_ref().map_or(0, |deltas| deltas.len().abs_diff(count));
        let message = "The samples and their times differ in number. Spare times are ignored, missing ones estimated.";
        warnings.add("length-mismatch", message, mismatch);

        let mut timeline =
            Self { nodes, times: deltas.unwrap_or_default(), positions, clock: bounds.start.unwrap_or(0.0) };
        timeline.times.truncate(count);
        match (count, timeline.times.len()) {
            (0, _) => timeline.times.push(0.0),
            (1, 1) => {
                timeline.clock += timeline.times[0];
                timeline.times = vec![0.0, Bounds { start: Some(timeline.clock), ..bounds }.even_share(1.0)];
            }
            (_, 0 | 1) => {
                let share = bounds.even_share(count as f64);
                timeline.times = collected((0..count + 1).map(|index| index as f64 * share))?;
            }
            _ => timeline.follow_deltas()?,
        }
        timeline.checked()
    }

    /// One entry for each node with hits, and how many it has.
    pub fn from_hits(hits: &[u32], bounds: Bounds) -> Result<(Self, Vec<u32>)> {
        let share = bounds.even_share(hits.iter().map(|&hits| f64::from(hits)).sum());
        let (mut nodes, mut repeats, mut times) = (Vec::new(), Vec::new(), vec![0.0]);
        let mut passed = 0.0;
        for (node, &hits) in hits.iter().enumerate().filter(|&(_, &hits)| hits > 0) {
            passed += f64::from(hits);
            nodes.try_push(node as u32)?;
            repeats.try_push(hits)?;
            times.try_push(passed * share)?;
        }
        Ok((Self { nodes, times, positions: Vec::new(), clock: bounds.start.unwrap_or(0.0) }.checked()?, repeats))
    }

    /// Turns the deltas in `times`, two or more, into times.
    fn follow_deltas(&mut self) -> Result<()> {
        let (count, given) = (self.nodes.len(), self.times.len());
        self.times.try_reserve_exact(count + 1 - given)?;
        if given < count {
            let mean = self.times[1..].iter().sum::<f64>() / (given - 1) as f64;
            self.times.resize(count, mean);
        }
        // The first delta is the profiler's start-up.
        self.clock += std::mem::take(&mut self.times[0]);
        let mut early = Vec::new();
        let mut time = 0.0;
        for (index, slot) in self.times.iter_mut().enumerate() {
            if *slot < 0.0 {
                early.try_push(index)?;
            }
            time += *slot;
            *slot = time;
        }
        if !time.is_finite() {
            return Err(too_long());
        }
        if !self.sort_nearby(&early) {
            self.sort_all()?;
        }
        let first = self.times[0];
        if first != 0.0 {
            self.clock += first;
            self.times.iter_mut().for_each(|time| *time -= first);
        }
        let last = self.times[count - 1];
        self.times.push(last + last / (count - 1) as f64);
        Ok(())
    }

    /// An insertion sort from each negative delta on. V8's move a sample by a place or two; if these do not, it gives up.
    fn sort_nearby(&mut self, early: &[usize]) -> bool {
        let mut moves_left = self.nodes.len() * 4;
        for &first in early {
            for mut index in first..self.times.len() {
                if self.times[index - 1] <= self.times[index] {
                    break;
                }
                while index > 0 && self.times[index - 1] > self.times[index] {
                    let Some(left) = moves_left.checked_sub(1) else { return false };
                    moves_left = left;
                    self.times.swap(index - 1, index);
                    self.nodes.swap(index - 1, index);
                    if !self.positions.is_empty() {
                        self.positions.swap(index - 1, index);
                    }
                    index -= 1;
                }
            }
        }
        true
    }

    fn sort_all(&mut self) -> Result<()> {
        fn reorder<T: Copy>(column: &mut Vec<T>, order: &[u32]) -> Result<()> {
            if !column.is_empty() {
                let mut sorted = with_room(order.len() + 1)?;
                sorted.extend(order.iter().map(|&index| column[index as usize]));
                *column = sorted;
            }
            Ok(())
        }
        let mut order = collected(0..self.nodes.len() as u32)?;
        order.sort_unstable_by(|&a, &b| self.times[a as usize].total_cmp(&self.times[b as usize]).then(a.cmp(&b)));
        reorder(&mut self.times, &order)?;
        reorder(&mut self.nodes, &order)?;
        reorder(&mut self.positions, &order)
    }

    fn checked(self) -> Result<Self> {
        let is_sane = self.times[self.nodes.len()] < LONGEST && self.clock.abs() < LONGEST;
        if is_sane { Ok(self) } else { Err(too_long()) }
    }
}

fn too_long() -> Error {
    Error::malformed("its times are too large to be microseconds")
}

/// Turns absolute times into deltas, the first of them from `start`.
pub fn deltas_of(mut timestamps: Vec<f64>, start: f64) -> Vec<f64> {
    let mut previous = start;
    for time in &mut timestamps {
        *time -= std::mem::replace(&mut previous, *time);
    }
    timestamps
}
