//! The boundaries between a thread's samples.

use crate::error::Result;
use crate::parallel::map_blocks;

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

impl Times {
    /// `steps` has two or more entries, the first 0. The last sample lasts the mean of the others.
    pub fn from_steps(steps: Vec<u32>) -> Result<Self> {
        let (mut checkpoints, mut sum) = (map_blocks(&steps, BLOCK, sum_of), 0);
        for checkpoint in &mut checkpoints {
            (*checkpoint, sum) = (sum, sum + *checkpoint);
        }
        let end = sum as f64 + sum as f64 / (steps.len() - 1) as f64;
        Ok(Self::Steps(Steps { steps, checkpoints, end }))
    }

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

fn sum_of(steps: &[u32]) -> u64 {
    steps.iter().map(|&step| u64::from(step)).sum()
}
