//! The spread of sample durations, from one pass and without sorting millions of them.

use super::{NodeId, Samples};
use crate::error::Result;
use crate::memory::TryGrow;
use crate::parallel::map_parts;

/// Durations of whole ticks below this are counted. The rest, which V8 seldom writes, are listed.
const BUCKETS: usize = 1 << 12;

/// Each distinct duration of a thread's samples, gaps left out.
pub struct Durations(Vec<Run>);

#[derive(Clone, Copy)]
pub struct Run {
    pub duration: f64,
    pub count: u32,
}

impl Durations {
    pub fn of(samples: &Samples) -> Result<Self> {
        let mut runs = Vec::new();
        let whole = Some(samples.times.whole_durations()).filter(|whole| whole.len() > BUCKETS).unwrap_or_default();
        if !whole.is_empty() {
            for part in map_parts(whole.len(), |range| count_runs(&samples.nodes[range.clone()], &whole[range])) {
                runs.try_extend(part?.into_iter())?;
            }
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
    // Neighbours are often equal. With counters of their own, neither waits for the other.
    let mut counts = [[0u32; BUCKETS]; 2];
    let mut runs = Vec::new();
    let has_gaps = nodes.iter().fold(false, |found, &node| found | (node == NodeId::ROOT));
    let mut count = |lane: usize, duration: u32| match counts[lane].get_mut(duration as usize) {
        Some(count) => {
            *count += 1;
            Ok(())
        }
        None => runs.try_push(Run { duration: duration.into(), count: 1 }),
    };
    let pairs = if has_gaps { &[] } else { durations.as_chunks().0 };
    for &[first, second] in pairs {
        count(0, first)?;
        count(1, second)?;
    }
    for (_, &duration) in nodes.iter().zip(durations).skip(pairs.len() * 2).filter(|entry| *entry.0 != NodeId::ROOT) {
        count(0, duration)?;
    }
    let mut counted = counts[0].iter().zip(&counts[1]).map(|(a, b)| a + b).enumerate().filter(|&(_, count)| count > 0);
    counted.try_for_each(|(duration, count)| runs.try_push(Run { duration: duration as f64, count }))?;
    Ok(runs)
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
