//! Numbers of up to four digits, as nearly all deltas are, hundreds at a time.
//!
//! One loop copies the four bytes before each comma, and a second converts and checks them in vectors.

use super::bytes::Bytes;
use crate::vectors::prefetch;
use wide::u8x16;

const BLOCK: usize = 64;
const STRETCH: usize = 16 * BLOCK;
const WORD: usize = size_of::<u32>();
/// A block with more commas has two in a row.
const MOST_IN_BLOCK: usize = BLOCK / 2;
/// A block of three-digit numbers has 16, give or take.
const USUAL_IN_BLOCK: usize = 18;

pub struct ShortNumbers {
    words: [u32; STRETCH / 2],
    /// After a stretch with a longer number, the next try waits until here, twice as long each time.
    next_try: usize,
    wait: usize,
}

impl Default for ShortNumbers {
    fn default() -> Self {
        Self { words: [0; STRETCH / 2], next_try: WORD, wait: STRETCH }
    }
}

impl ShortNumbers {
    /// Reads numbers and their commas, up to `limit` at most, and says whether there were any.
    #[inline(always)]
    pub fn read<T>(&mut self, bytes: &mut Bytes, limit: usize, numbers: &mut Vec<T>, of: impl Fn(u32) -> T) -> bool {
        if bytes.at < self.next_try || bytes.all[bytes.at - 1] != b',' {
            return false;
        }
        let (count, length) = self.gather(&bytes.all[bytes.at - WORD..], STRETCH.min(limit - bytes.at));
        if count == 0 {
            return false;
        }
        let (mut spelled_length, mut last_bytes) = (0, u32::MAX);
        for word in &mut self.words[..count] {
            last_bytes &= *word;
            *word = value_of(*word);
            let reaches = |least: i32| u32::from(word.cast_signed() >= least);
            spelled_length += 2 + reaches(10) + reaches(100) + reaches(1000);
        }
        // A number that is not empty is at least as long as its value, and longer if it has five digits or a leading 0.
        if last_bytes & DIGIT_BITS << 24 == 0 || spelled_length as usize != length {
            (self.next_try, self.wait) = (bytes.at + self.wait, self.wait * 2);
            return false;
        }
        numbers.extend(self.words[..count].iter().copied().map(of));
        self.wait = STRETCH;
        bytes.at += length;
        true
    }

    /// Takes the blocks of digits and commas that follow the first word of `text`, within `room` bytes.
    /// Returns the number of commas, and the length up to the last of them.
    #[inline(always)]
    fn gather(&mut self, text: &[u8], room: usize) -> (usize, usize) {
        let (mut count, mut length) = (0, 0);
        for start in (0..room / BLOCK).map(|block| block * BLOCK) {
            let Some(window) = text[start..].first_chunk::<{ WORD + BLOCK }>() else { break };
            if start % 256 == 0 {
                prefetch(&text[start..]);
            }
            let Some(mut commas) = commas_among_digits(&window[WORD..]) else { break };
            let (found, end) = (commas.count_ones() as usize, BLOCK - commas.leading_zeros() as usize);
            if !(1..=MOST_IN_BLOCK).contains(&found) {
                break;
            }
            // Words are copied whether they are wanted or not, which makes the number of turns predictable.
            let mut copy = |word: &mut u32| {
                let bytes = window[commas.trailing_zeros() as usize..].first_chunk();
                *word = bytes.map_or(0, |&bytes| u32::from_le_bytes(bytes));
                commas &= commas.wrapping_sub(1);
            };
            let (usual, more) = self.words[count..][..MOST_IN_BLOCK].split_at_mut(USUAL_IN_BLOCK);
            usual.iter_mut().for_each(&mut copy);
            if found > USUAL_IN_BLOCK {
                more.iter_mut().for_each(copy);
            }
            (count, length) = (count + found, start + end);
        }
        (count, length)
    }
}

/// A bit for each comma, unless the block has a byte that is neither a comma nor a digit.
#[inline(always)]
fn commas_among_digits(block: &[u8]) -> Option<u64> {
    let (mut commas, mut highest) = (0, u8x16::splat(0));
    for (index, &lane) in block.as_chunks::<16>().0.iter().enumerate() {
        let lane = u8x16::from_array(lane);
        let is_comma = lane.simd_eq(u8x16::splat(b','));
        commas |= u64::from(is_comma.to_bitmask()) << (index * 16);
        highest = highest.max((lane - u8x16::splat(b'0')) & !is_comma);
    }
    let nine = u8x16::splat(9);
    (highest.max(nine).simd_eq(nine).to_bitmask() == 0xffff).then_some(commas)
}

/// The bit that tells a digit from a comma, in each byte.
const DIGIT_BITS: u32 = 0x1010_1010;

/// The number that a word ends with. Whatever stands before a comma goes with it.
#[inline(always)]
fn value_of(word: u32) -> u32 {
    let commas = !word & DIGIT_BITS;
    let dropped = commas | commas >> 8;
    let dropped = dropped | dropped >> 16;
    let digits = word & 0x0f0f_0f0f & !(dropped - (dropped >> 4));
    let twos = digits.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff;
    twos.wrapping_mul(100 << 16 | 1) >> 16
}
