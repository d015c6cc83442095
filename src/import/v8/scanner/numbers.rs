//! Scans the arrays of whole numbers: `samples` and `timeDeltas`.

use super::bytes::Bytes;
use super::pieces::{Array, Items, Stop, has_next, scan_items};
use crate::error::Result;
use crate::import::v8::RawProfile;
use crate::import::v8::timeline::Deltas;
use crate::memory::{TryGrow, with_room};
use std::marker::PhantomData;
use wide::u8x16;

pub fn scan_samples(raw: &mut RawProfile, array: Array) -> Result<Option<u64>> {
    // A sample and its delta take six bytes or more. Room that stays unused is never touched.
    let likely_most = ((array.source.size() - array.start) / 6).min(array.limits.samples);
    raw.samples = with_room(likely_most as usize).unwrap_or_default();
    let end = array.scan(&Numbers(PhantomData), |piece| {
        array.limits.check_samples(raw.samples.len() + piece.len())?;
        raw.samples.try_extend(piece.into_iter())
    });
    raw.samples.shrink_to_fit();
    end
}

pub fn scan_deltas(raw: &mut RawProfile, array: Array) -> Result<Option<u64>> {
    let mut deltas = with_room(raw.samples.len())?;
    let end = array.scan(&Numbers(PhantomData), |piece| {
        array.limits.check_samples((deltas.len() + piece.len()).saturating_sub(1))?;
        deltas.try_extend(piece.into_iter())
    });
    raw.time_deltas = Some(Deltas::Whole(deltas));
    end
}

trait Number: Copy + Send + Sync {
    fn read(bytes: &mut Bytes) -> Option<Self>;

    /// From up to eight digits.
    fn of(value: u32) -> Self;
}

impl Number for u32 {
    fn read(bytes: &mut Bytes) -> Option<Self> {
        bytes.unsigned()
    }

    fn of(value: u32) -> Self {
        value
    }
}

impl Number for i32 {
    fn read(bytes: &mut Bytes) -> Option<Self> {
        bytes.signed()?.try_into().ok()
    }

    fn of(value: u32) -> Self {
        value as i32
    }
}

struct Numbers<T>(PhantomData<T>);

impl<T: Number> Items for Numbers<T> {
    type Memory = ();
    type Piece = Vec<T>;

    fn guess_start(bytes: &[u8]) -> Option<usize> {
        memchr::memchr(b',', bytes).map(|comma| comma + 1)
    }

    fn scan(&self, (): &mut (), bytes: Bytes, limit: usize) -> (Vec<T>, Stop) {
        let mut numbers = Vec::with_capacity(limit.min(bytes.all.len()) / 2 + BLOCK);
        let stop = scan_items(bytes, limit, |bytes| {
            if bytes.at + BLOCK <= limit && read_block(bytes, &mut numbers) {
                return Some(true);
            }
            let (number, more) = (T::read(bytes)?, has_next(bytes)?);
            numbers.push(number);
            Some(more)
        });
        (numbers, stop)
    }
}

const BLOCK: usize = 64;

/// Reads the plain numbers of up to eight digits that lead the next block, and says whether there were any.
/// Finding all commas first frees each number from waiting for the one before it.
#[inline(always)]
fn read_block<T: Number>(bytes: &mut Bytes, numbers: &mut Vec<T>) -> bool {
    let Some(block) = bytes.rest().first_chunk::<{ BLOCK + 8 }>() else { return false };
    let (mut commas, mut digits, mut zeros) = (0u64, 0u64, 0u64);
    for (index, &lane) in block[..BLOCK].as_chunks::<16>().0.iter().enumerate() {
        let mask = |matches: u8x16| u64::from(matches.to_bitmask()) << (index * 16);
        let (lane, zero) = (u8x16::from_array(lane), u8x16::splat(b'0'));
        commas |= mask(lane.simd_eq(u8x16::splat(b',')));
        digits |= mask((lane - zero).min(u8x16::splat(9)).simd_eq(lane - zero));
        zeros |= mask(lane.simd_eq(zero));
    }
    let starts = commas << 1 | 1;
    let pairs = digits & digits >> 1;
    let fours = pairs & pairs >> 2;
    let too_long = fours & fours >> 4 & digits >> 8;
    let unusual = !(commas | digits) | starts & commas | starts & zeros & pairs | too_long;
    let mut ends = commas & (unusual & unusual.wrapping_neg()).wrapping_sub(1);

    let mut start = 0;
    numbers.extend((0..ends.count_ones()).map(|_| {
        let end = ends.trailing_zeros() as usize;
        ends &= ends - 1;
        let word = block[start % BLOCK..].first_chunk().map_or(0, |&word| u64::from_le_bytes(word));
        let value = value_of_digits(word << (64 - 8 * (end - start)));
        start = end + 1;
        T::of(value)
    }));
    bytes.at += start;
    start > 0
}

/// Eight digits, the first in the lowest byte, joined by twos, fours and eights.
#[inline(always)]
fn value_of_digits(word: u64) -> u32 {
    let twos = (word & 0x0f0f_0f0f_0f0f_0f0f).wrapping_mul(10 << 8 | 1) >> 8;
    let fours = (twos & 0x00ff_00ff_00ff_00ff).wrapping_mul(100 << 16 | 1) >> 16;
    ((fours & 0x0000_ffff_0000_ffff).wrapping_mul(10_000 << 32 | 1) >> 32) as u32
}
