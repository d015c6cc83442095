//! The spread of sample weights, from one pass and without sorting millions of them.

use super::{NodeId, Samples};
use crate::error::Result;
use crate::memory::TryGrow;
use crate::parallel::map_parts;

/// Weights of whole ticks below this are counted. The rest, which V8 seldom writes, are listed.
const BUCKETS: usize = 1 << 12;

/// Each distinct weight of a thread's samples, gaps left out.
pub struct Distribution(Vec<Run>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Run {
    pub weight: f64,
    pub count: u32,
}

impl Distribution {
    pub fn of(samples: &Samples) -> Result<Self> {
        let mut runs = Vec::new();
        let mut whole = samples.weights.whole();
        match samples.cache.whole_runs.get() {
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
            let weight = samples.weights.get(index) / f64::from(count);
            runs.try_push(Run { weight, count })?;
        }
        Ok(Self(runs))
    }

    pub fn runs(&self) -> &[Run] {
        &self.0
    }

    /// Element `n >> 1` of the sorted weights. Zero without samples.
    pub fn median(&mut self) -> f64 {
        let count_of = |runs: &[Run]| runs.iter().map(|run| u64::from(run.count)).sum::<u64>();
        let mut runs = &mut self.0[..];
        let mut rank = count_of(runs) >> 1;
        while !runs.is_empty() {
            let (below, middle, above) =
                runs.select_nth_unstable_by(runs.len() / 2, |a, b| a.weight.total_cmp(&b.weight));
            match rank.checked_sub(count_of(below)) {
                None => runs = below,
                Some(left) if left < middle.count.into() => return middle.weight,
                Some(left) => (runs, rank) = (above, left - u64::from(middle.count)),
            }
        }
        0.0
    }
}

fn count_runs(nodes: &[NodeId], weights: &[u32]) -> Result<Vec<Run>> {
    let mut histogram = Histogram::default();
    for (index, (&node, &weight)) in nodes.iter().zip(weights).enumerate() {
        histogram.add(index % 2, weight, u32::from(node != NodeId::ROOT))?;
    }
    histogram.into_runs()
}

pub struct Histogram {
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
    fn add(&mut self, lane: usize, weight: u32, count: u32) -> Result<()> {
        match self.counts[lane].get_mut(weight as usize) {
            Some(counted) => *counted += count,
            None if count > 0 => self.add_long(weight)?,
            None => {}
        }
        Ok(())
    }

    #[cold]
    fn add_long(&mut self, weight: u32) -> Result<()> {
        self.long.try_push(Run { weight: weight.into(), count: 1 })
    }

    /// Counts the weight of each item, in the same loop as another pass's work on it.
    #[inline(always)]
    pub fn count_with<T>(
        &mut self,
        items: &mut [T],
        weights: &[u32],
        mut visit: impl FnMut(&mut T, u32),
    ) -> Result<()> {
        let (fours, last_weights) = weights[..items.len()].as_chunks::<4>();
        let (item_fours, last_items) = items.as_chunks_mut::<4>();
        let mut count = |items: &mut [T], weights: &[u32]| {
            items.iter_mut().zip(weights).enumerate().try_for_each(|(index, (item, &weight))| {
                visit(item, weight);
                self.add(index % 2, weight, 1)
            })
        };
        item_fours.iter_mut().zip(fours).try_for_each(|(items, weights)| count(items, weights))?;
        count(last_items, last_weights)
    }

    pub fn into_runs(self) -> Result<Vec<Run>> {
        let Self { counts: [even, odd], long: mut runs } = self;
        let mut counted = even.iter().zip(&odd).map(|(a, b)| a + b).enumerate().filter(|&(_, count)| count > 0);
        counted.try_for_each(|(weight, count)| runs.try_push(Run { weight: weight as f64, count }))?;
        Ok(runs)
    }
}

impl Samples {
    /// The distribution of the weights, and its median, which is cached.
    pub fn distribution(&self) -> Result<(Distribution, f64)> {
        let mut distribution = Distribution::of(self)?;
        let median = *self.cache.median.get_or_init(|| distribution.median());
        Ok((distribution, median))
    }
}

/// The median over several threads.
pub fn median_weight(threads: &[&Samples]) -> Result<f64> {
    if let [only] = threads {
        return only.cache.median.get().map_or_else(|| Ok(only.distribution()?.1), |&median| Ok(median));
    }
    let mut all = Distribution(Vec::new());
    for samples in threads {
        all.0.try_extend(Distribution::of(samples)?.0.into_iter())?;
    }
    Ok(all.median())
}
