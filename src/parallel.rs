//! Splits passes over millions of samples among rayon's threads. Small inputs never start its thread pool.

use crate::error::Result;
use crate::memory::prefaulted;
use rayon::prelude::*;
use std::cmp::Ordering;
use std::ops::Range;

const FEWEST_TO_SPLIT: usize = 1 << 19;

/// The number of parts is fixed, so that floating-point sums round the same way on every machine.
const PARTS: usize = 8;

fn part_length(count: usize) -> usize {
    if count < FEWEST_TO_SPLIT { count } else { count.div_ceil(PARTS) }
}

/// Runs `work` on consecutive parts of `0..count`, and returns the results in order.
pub fn map_parts<R: Send>(count: usize, work: impl Fn(Range<usize>) -> R + Sync) -> Vec<R> {
    let length = part_length(count);
    if length == count {
        return vec![work(0..count)];
    }
    (0..PARTS).into_par_iter().map(|part| work(part * length..count.min((part + 1) * length))).collect()
}

/// Like `map_parts`, for a list that `work` changes. `work` also gets each part's offset.
pub fn map_parts_mut<T: Send, R: Send>(list: &mut [T], work: impl Fn(usize, &mut [T]) -> R + Sync) -> Vec<R> {
    map_parts_of_blocks(list, 1, work)
}

/// Like `map_parts_mut`, where each item stands for `block` samples.
pub fn map_parts_of_blocks<T: Send, R: Send>(
    list: &mut [T],
    block: usize,
    work: impl Fn(usize, &mut [T]) -> R + Sync,
) -> Vec<R> {
    let length = part_length(list.len() * block).div_ceil(block);
    if length == list.len() {
        return vec![work(0, list)];
    }
    list.par_chunks_mut(length).enumerate().map(|(part, items)| work(part * length, items)).collect()
}

/// Runs two passes over a tree of this many nodes, in parallel if the tree is large enough.
pub fn both<A: Send, B: Send>(nodes: usize, a: impl FnOnce() -> A + Send, b: impl FnOnce() -> B + Send) -> (A, B) {
    if nodes < FEWEST_TO_SPLIT / 8 {
        return (a(), b());
    }
    // The first pass stays on this thread, whose allocator has the memory that earlier passes freed.
    let mut second = None;
    let first = rayon::in_place_scope(|scope| {
        scope.spawn(|_| second = Some(b()));
        a()
    });
    (first, second.expect("a scope waits for its work"))
}

/// An unstable sort, in parallel if the list is long.
pub fn sort<T: Send>(list: &mut [T], order: impl Fn(&T, &T) -> Ordering + Sync) {
    if list.len() < FEWEST_TO_SPLIT / 8 { list.sort_unstable_by(order) } else { list.par_sort_unstable_by(order) }
}

/// Appends `items` in parallel, because faulting in the new pages costs more than the copy and threads can share that.
pub fn append_shared<T: Copy + Send + Sync>(list: &mut Vec<T>, items: &[T]) -> Result<()> {
    list.try_reserve(items.len())?;
    if rayon::current_thread_index().is_some() || items.len() >= FEWEST_TO_SPLIT {
        const STEP: usize = 1 << 15;
        let rooms = list.spare_capacity_mut()[..items.len()].par_chunks_mut(STEP);
        rooms.zip(items.par_chunks(STEP)).for_each(|(room, part)| _ = prefaulted(room).write_copy_of_slice(part));
        // SAFETY: the chunks cover the next `items.len()` places, and each has been written.
        // The safe `par_extend` is slower, because it writes item by item and not in blocks.
        unsafe { list.set_len(list.len() + items.len()) };
    } else {
        list.extend_from_slice(items);
    }
    Ok(())
}
