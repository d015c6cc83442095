//! Passes over millions of samples, split over rayon. Small inputs never start its thread pool.

use rayon::prelude::*;
use std::ops::Range;

const FEWEST_TO_SPLIT: usize = 1 << 19;

/// Fixed, so that sums of fractions round alike on every machine.
const PARTS: usize = 8;

fn part_length(count: usize) -> usize {
    if count < FEWEST_TO_SPLIT { count } else { count.div_ceil(PARTS) }
}

/// The results of `work` on consecutive parts of `0..count`, in order.
pub fn map_parts<R: Send>(count: usize, work: impl Fn(Range<usize>) -> R + Sync) -> Vec<R> {
    let length = part_length(count);
    if length == count {
        return vec![work(0..count)];
    }
    (0..PARTS).into_par_iter().map(|part| work(part * length..count.min((part + 1) * length))).collect()
}

/// The same for a list that `work` changes. It is given each part's offset too.
pub fn map_parts_mut<T: Send, R: Send>(list: &mut [T], work: impl Fn(usize, &mut [T]) -> R + Sync) -> Vec<R> {
    let length = part_length(list.len());
    if length == list.len() {
        return vec![work(0, list)];
    }
    list.par_chunks_mut(length).enumerate().map(|(part, items)| work(part * length, items)).collect()
}
