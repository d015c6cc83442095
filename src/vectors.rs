//! Loops in the shapes that compile to vector instructions, or that read their results.

use wide::bytemuck::Pod;

/// As `Iterator::any`, whose early exit would keep it to one item at a time.
#[inline]
pub fn any<T: Copy>(items: &[T], is_wanted: impl Fn(T) -> bool) -> bool {
    items.iter().fold(false, |found, &item| found | is_wanted(item))
}

/// The places of the bits that are set, lowest first.
#[inline(always)]
pub fn set_bits(mut bits: u64) -> impl ExactSizeIterator<Item = usize> {
    (0..bits.count_ones()).map(move |_| {
        let place = bits.trailing_zeros() as usize;
        bits &= bits - 1;
        place
    })
}

/// Fetches 256 bytes a little way ahead. The processor does not read across a page by itself.
#[inline(always)]
pub fn prefetch<T: Pod>(rest: &[T]) {
    if let Some(ahead) = wide::bytemuck::cast_slice(rest).get(2048..).and_then(<[u8]>::first_chunk::<256>) {
        ahead.as_chunks::<64>().0.iter().for_each(prefetch_item);
    }
}

#[inline(always)]
pub fn prefetch_item<T>(#[allow(unused_variables)] item: &T) {
    #[cfg(target_arch = "x86_64")]
    safe_arch::prefetch_t0(item);
}
