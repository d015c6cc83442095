//! The spread of sample durations, from one pass and without sorting millions of them.

use super::{NodeId, Samples};
use crate::error::Result;
use crate::memory::TryGrow;
use crate::parallel::map_parts;

/// Durations of whole ticks below this are counted. The rest, which V8 seldom writes, are listed.
const BUCKETS: usize = 1 << 12;

/// Each distinct duration of a thread's samples, gaps left out.
pub struct Durations(Vec<Run>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Run {
    pub duration: f64,
    pub count: u32,
}

impl Durations {
    pub fn of(samples: &Samples) -> Result<Self> {
        let mut runs = Vec::new();
        let mut whole = samples.times.whole_durations();
        match samples.tally.as_ref().and_then(|tally| tally.runs.as_ref()) {
            Some(known) => runs.try_extend(known.iter().copied())?,
            None if whole.len() > BUCKETS => {
                for part in map_parts(whole.len(), |range| count_runs(&samples.nodes[range.clone()], &whole[range])) {
                    runs.try_extend(part?.into_iter())?;
                }
            }
            None => whole = &[],
        }
        for index in (whole.len()..samples.count()).filter(|&index| samples.nodes[index] != NodeId::ROOT) {
            let count = samples.repeat(index);
            let duration = samples.times.duration(index) / f64::from(count);
            runs.try_push(Run { duration, count })?;
        }
        Ok(Self(runs))
    }

    pub fn runs(&self) -> &[Run] {
        &self.0
    }

    /// Element `n >> 1` of the sorted durations. Zero without samples.
    pub fn median(&mut self) -> f64 {
        let weight = |runs: &[Run]| runs.iter().map(|run| u64::from(run.count)).sum::<u64>();
        let mut runs = &mut self.0[..];
        let mut rank = weight(runs) >> 1;
        while !runs.is_empty() {
            let (below, middle, above) =
                runs.select_nth_unstable_by(runs.len() / 2, |a, b| a.duration.total_cmp(&b.duration));
            match rank.checked_sub(weight(below)) {
                None => runs = below,
                Some(left) if left < middle.count.into() => return middle.duration,
                Some(left) => (runs, rank) = (above, left - u64::from(middle.count)),
            }
        }
        0.0
    }
}

fn count_runs(nodes: &[NodeId], durations: &[u32]) -> Result<Vec<Run>> {
    let mut histogram = Histogram::default();
    for (index, (&node, &duration)) in nodes.iter().zip(durations).enumerate() {
        histogram.add(index % 2, duration, u32::from(node != NodeId::ROOT))?;
    }
    histogram.into_runs()
}

pub(super) struct Histogram {
    /// Neighbours are often equal. With counters of their own, neither waits for the other.
    counts: [[u32; BUCKETS]; 2],
    long: Vec<Run>,
}

impl Default for Histogram {
    fn default() -> Self {
        Self { counts: [[0; BUCKETS]; 2], long: Vec::new() }
    }
}

impl Histogram {
    #[inline(always)]
    fn add(&mut self, lane: usize, duration: u32, count: u32) -> Result<()> {
        match self.counts[lane].get_mut(duration as usize) {
            Some(counted) => *counted += count,
            None if count > 0 => self.add_long(duration)?,
            None => {}
        }
        Ok(())
    }

    #[cold]
    fn add_long(&mut self, duration: u32) -> Result<()> {
        self.long.try_push(Run { duration: duration.into(), count: 1 })
    }

    /// Counts the duration of each item, in the same loop as another pass's work on it.
    #[inline(always)]
    pub fn count_with<T>(
        &mut self,
        items: &mut [T],
        durations: &[u32],
        mut visit: impl FnMut(&mut T, u32),
    ) -> Result<()> {
        let (fours, last_durations) = durations[..items.len()].as_chunks::<4>();
        let (item_fours, last_items) = items.as_chunks_mut::<4>();
        let mut count = |items: &mut [T], durations: &[u32]| {
            items.iter_mut().zip(durations).enumerate().try_for_each(|(index, (item, &duration))| {
                visit(item, duration);
                self.add(index % 2, duration, 1)
            })
        };
        item_fours.iter_mut().zip(fours).try_for_each(|(items, durations)| count(items, durations))?;
        count(last_items, last_durations)
    }

    pub fn into_runs(self) -> Result<Vec<Run>> {
        let Self { counts: [even, odd], long: mut runs } = self;
        let mut counted = even.iter().zip(&odd).map(|(a, b)| a + b).enumerate().filter(|&(_, count)| count > 0);
        counted.try_for_each(|(duration, count)| runs.try_push(Run { duration: duration as f64, count }))?;
        Ok(runs)
    }
}

/// The median over several threads.
pub fn median_duration(threads: &[&Samples]) -> Result<f64> {
    if let [Samples { known_median: Some(median), .. }] = threads {
        return Ok(*median);
    }
    let mut all = Durations(Vec::new());
    for samples in threads {
        all.0.try_extend(Durations::of(samples)?.0.into_iter())?;
    }
    Ok(all.median())
}
