//! The boundaries between a thread's samples.

use crate::error::Result;
use crate::memory::filled;
use crate::parallel::map_parts_of_blocks;

/// One more boundary than samples, in finite ticks that never decrease.
#[derive(Debug, PartialEq)]
pub enum Times {
    /// V8's whole microseconds. Half the size of doubles, and sums need no conversion.
    Steps(Steps),
    Listed(Vec<f64>),
}

#[derive(Debug, PartialEq)]
pub struct Steps {
    /// From the boundary before to each sample's start. The first is 0.
    steps: Vec<u32>,
    /// The sum of the steps before each block, in 64 bits: 32-bit microseconds wrap after 71 minutes.
    checkpoints: Vec<u64>,
    end: f64,
}

const BLOCK: usize = 32;

/// Signed deltas on their way to being steps. One pass both sums them and finds those that may be negative.
pub struct SummedDeltas {
    deltas: Vec<u32>,
    /// For each block. A negative delta counts as 2³¹ or more.
    sums: Vec<u64>,
}

impl SummedDeltas {
    const CHANGED: u64 = u64::MAX;

    pub fn of(deltas: Vec<i32>) -> Result<Self> {
        let deltas: Vec<_> = deltas.into_iter().map(i32::cast_unsigned).collect();
        let mut sums = filled(deltas.len().div_ceil(BLOCK), 0)?;
        let (blocks, rest) = deltas.as_chunks::<BLOCK>();
        map_parts_of_blocks(&mut sums[..blocks.len()], BLOCK, |offset, sums| {
            sums.iter_mut().zip(&blocks[offset..]).for_each(|(sum, block)| *sum = sum_of(block))
        });
        sums[blocks.len()..].fill(sum_of(rest));
        Ok(Self { deltas, sums })
    }

    pub fn get(&self, index: usize) -> Option<i32> {
        self.deltas.get(index).map(|delta| delta.cast_signed())
    }

    pub fn set(&mut self, index: usize, delta: i32) {
        (self.deltas[index], self.sums[index / BLOCK]) = (delta.cast_unsigned(), Self::CHANGED);
    }

    /// The place of the first negative delta from `start` on.
    pub fn next_negative(&self, start: usize) -> Option<usize> {
        let suspects = (start / BLOCK..self.sums.len()).filter(|&block| self.sums[block] >= 1 << 31);
        let mut places =
            suspects.flat_map(|block| start.max(block * BLOCK)..self.deltas.len().min((block + 1) * BLOCK));
        places.find(|&index| self.deltas[index].cast_signed() < 0)
    }

    pub fn into_deltas(self) -> Vec<i32> {
        self.deltas.into_iter().map(u32::cast_signed).collect()
    }

    /// There must be two or more, the first 0 and none negative. The last sample lasts the mean of the others.
    pub fn into_times(self) -> Times {
        let (Self { deltas: steps, sums: mut checkpoints }, mut sum) = (self, 0);
        for (checkpoint, block) in checkpoints.iter_mut().zip(steps.chunks(BLOCK)) {
            let own = if *checkpoint == Self::CHANGED { sum_of(block) } else { *checkpoint };
            (*checkpoint, sum) = (sum, sum + own);
        }
        let end = sum as f64 + sum as f64 / (steps.len() - 1) as f64;
        Times::Steps(Steps { steps, checkpoints, end })
    }
}

impl Times {
    /// Gives the last of `count` samples, one or more, another duration.
    pub fn set_last_duration(&mut self, count: usize, duration: f64) {
        let time = self.at(count - 1) + duration;
        match self {
            Self::Steps(Steps { end, .. }) => *end = time,
            Self::Listed(times) => times[count] = time,
        }
    }

    /// When sample `index` starts, or the last one ends.
    #[inline]
    pub fn at(&self, index: usize) -> f64 {
        match self {
            Self::Listed(times) => times[index],
            Self::Steps(Steps { steps, end, .. }) if index == steps.len() => *end,
            Self::Steps(Steps { steps, checkpoints, .. }) => {
                (checkpoints[index / BLOCK] + sum_of(&steps[index / BLOCK * BLOCK..=index])) as f64
            }
        }
    }

    #[inline(always)]
    pub fn duration(&self, index: usize) -> f64 {
        match self.whole_durations().get(index) {
            Some(&duration) => duration.into(),
            None => self.at(index + 1) - self.at(index),
        }
    }

    /// The durations of the leading samples that are kept as whole ticks, for the passes that must be fastest.
    #[inline]
    pub fn whole_durations(&self) -> &[u32] {
        match self {
            Self::Steps(Steps { steps, .. }) => &steps[1..],
            Self::Listed(_) => &[],
        }
    }
}

#[inline]
fn sum_of(steps: &[u32]) -> u64 {
    steps.iter().map(|&step| u64::from(step)).sum()
}
