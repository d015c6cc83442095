//! Turns V8's time deltas into weights without copying them.

use crate::error::Result;
use crate::memory::filled;
use crate::model::{BLOCK, Weights, sum_of};
use crate::parallel::map_parts_of_blocks;

/// Signed deltas with the sum of each block. One pass makes the sums, which also show the blocks that hold a negative one.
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
        let candidates = (start / BLOCK..self.sums.len()).filter(|&block| self.sums[block] >= 1 << 31);
        let mut places =
            candidates.flat_map(|block| start.max(block * BLOCK)..self.deltas.len().min((block + 1) * BLOCK));
        places.find(|&index| self.deltas[index].cast_signed() < 0)
    }

    pub fn into_deltas(self) -> Vec<i32> {
        self.deltas.into_iter().map(u32::cast_signed).collect()
    }

    /// There must be two or more, the first 0 and none negative. The last sample lasts the mean of the others.
    pub fn into_weights(self) -> Weights {
        let (Self { deltas: steps, sums: mut checkpoints }, mut sum) = (self, 0);
        for (checkpoint, block) in checkpoints.iter_mut().zip(steps.chunks(BLOCK)) {
            let own = if *checkpoint == Self::CHANGED { sum_of(block) } else { *checkpoint };
            (*checkpoint, sum) = (sum, sum + own);
        }
        let end = sum as f64 + sum as f64 / (steps.len() - 1) as f64;
        Weights::of_steps(steps, checkpoints, end)
    }
}
