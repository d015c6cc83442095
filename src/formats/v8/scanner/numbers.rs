//! Scans the arrays of whole numbers: `samples`, `timeDeltas` and `timestamps`.

use super::bytes::{Bytes, value_of_digits};
use super::pieces::{Array, Items, Stop, has_next, scan_items};
use super::short_numbers::ShortNumbers;
use crate::error::Result;
use crate::formats::v8::RawProfile;
use crate::formats::v8::timeline::Deltas;
use crate::memory::with_room;
use crate::parallel::append_shared;
use std::marker::PhantomData;
use wide::u8x16;

pub fn scan_samples(raw: &mut RawProfile, array: Array) -> Result<Option<u64>> {
    // A sample and its delta take six bytes or more.
    raw.samples = with_room(array.likely_most(6)).unwrap_or_default();
    let end = scan_numbers(&mut raw.samples, array, 0);
    raw.samples.shrink_to_fit();
    end
}

pub fn scan_deltas(raw: &mut RawProfile, array: Array) -> Result<Option<u64>> {
    let mut deltas = with_room(raw.samples.len())?;
    let end = scan_numbers(&mut deltas, array, 1);
    raw.time_deltas = Some(Deltas::Whole(deltas));
    end
}

pub fn scan_timestamps(raw: &mut RawProfile, array: Array) -> Result<Option<u64>> {
    scan_numbers(raw.timestamps.insert(with_room(raw.samples.len() + 1)?), array, 1)
}

/// `spare` is how many items may exceed the sample limit. Some recorders write one more timestamp than samples.
fn scan_numbers<T: Number>(list: &mut Vec<T>, array: Array, spare: usize) -> Result<Option<u64>> {
    array.scan(&Numbers(PhantomData), |piece: &mut Vec<T>| {
        array.limits.check_samples((list.len() + piece.len()).saturating_sub(spare))?;
        append_shared(list, piece).map(|()| piece.clear())
    })
}

trait Number: Copy + Send + Sync {
    fn read(bytes: &mut Bytes) -> Option<Self>;

    /// Converts a value of up to eight digits.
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

impl Number for f64 {
    fn read(bytes: &mut Bytes) -> Option<Self> {
        bytes.signed().map(|value| value as f64)
    }

    fn of(value: u32) -> Self {
        value.into()
    }
}

struct Numbers<T>(PhantomData<T>);

impl<T: Number> Items for Numbers<T> {
    type Memory = ();
    type Piece = Vec<T>;

    fn guess_start(bytes: Bytes) -> Option<usize> {
        memchr::memchr(b',', bytes.all).map(|comma| comma + 1)
    }

    fn scan(&self, (): &mut (), bytes: Bytes, limit: usize, numbers: &mut Vec<T>) -> Stop {
        numbers.reserve(limit.min(bytes.all.len()) / 2 + BLOCK);
        let mut short = ShortNumbers::default();
        scan_items(
            bytes,
            limit,
            #[inline(always)]
            |bytes| {
                if !bytes.is_indented
                    && bytes.at + BLOCK <= limit
                    && (short.read(bytes, limit, numbers, T::of) || read_block(bytes, numbers))
                {
                    return Some(true);
                }
                let (number, more) = (bytes.aside(T::read)?, has_next(bytes)?);
                numbers.push(number);
                Some(more)
            },
        )
    }
}

const BLOCK: usize = 64;

/// Reads the plain numbers of up to eight digits at the start of the next block, and returns whether there were any.
/// All commas are found first, so that parsing a number does not depend on the one before it.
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

    if ends == 0 {
        return false;
    }
    let length = BLOCK - ends.leading_zeros() as usize;
    let mut start = 0;
    numbers.extend((0..ends.count_ones()).map(|_| {
        let end = ends.trailing_zeros() as usize;
        ends &= ends - 1;
        let word = block[start % BLOCK..].first_chunk().map_or(0, |&word| u64::from_le_bytes(word));
        let value = value_of_digits(word << (64 - 8 * (end - start)));
        start = end + 1;
        T::of(value)
    }));
    bytes.at += length;
    true
}
