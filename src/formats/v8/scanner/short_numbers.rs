//! Parses numbers of up to four digits, hundreds at a time. Nearly all time deltas are that short.
//!
//! One loop copies the four bytes before each comma, and a second converts and checks them in vectors.

use super::bytes::Bytes;
use super::gather_digits::{self, BLOCK, MOST_IN_BLOCK, WORD, Window, Words};
use crate::vectors::prefetch;

const STRETCH: usize = 16 * BLOCK;

pub struct ShortNumbers {
    words: [u32; STRETCH / 2],
    /// After a stretch with a longer number, this path is skipped up to here. The distance doubles each time.
    next_try: usize,
    wait: usize,
}

impl Default for ShortNumbers {
    fn default() -> Self {
        Self { words: [0; STRETCH / 2], next_try: WORD, wait: STRETCH }
    }
}

impl ShortNumbers {
    /// Reads numbers and their commas, up to `limit` at most, and returns whether there were any.
    #[inline(always)]
    pub fn read<T>(&mut self, bytes: &mut Bytes, limit: usize, numbers: &mut Vec<T>, of: impl Fn(u32) -> T) -> bool {
        if bytes.at < self.next_try || bytes.all[bytes.at - 1] != b',' {
            return false;
        }
        #[cfg(target_arch = "x86_64")]
        if gather_digits::has_avx512() {
            // SAFETY: this processor has every feature that the function is compiled for.
            return unsafe { self.read_with_avx512(bytes, limit, numbers, of) };
        }
        self.read_stretch(bytes, limit, numbers, of, gather_digits::portable)
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx512vbmi,avx512vbmi2,lzcnt,popcnt")]
    fn read_with_avx512<T>(
        &mut self,
        bytes: &mut Bytes,
        limit: usize,
        numbers: &mut Vec<T>,
        of: impl Fn(u32) -> T,
    ) -> bool {
        self.read_stretch(bytes, limit, numbers, of, |window, words| gather_digits::with_avx512(window, words))
    }

    #[inline(always)]
    fn read_stretch<T>(
        &mut self,
        bytes: &mut Bytes,
        limit: usize,
        numbers: &mut Vec<T>,
        of: impl Fn(u32) -> T,
        take_words: impl Fn(&Window, &mut Words) -> Option<u64>,
    ) -> bool {
        let (count, length) = self.gather(&bytes.all[bytes.at - WORD..], STRETCH.min(limit - bytes.at), take_words);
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
        // The text is longer than the values predict if a number has five digits or more, or a leading 0. The first
        // test rules out empty numbers, which could hide that difference.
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
    fn gather(
        &mut self,
        text: &[u8],
        room: usize,
        take_words: impl Fn(&Window, &mut Words) -> Option<u64>,
    ) -> (usize, usize) {
        let (mut count, mut length) = (0, 0);
        for start in (0..room / BLOCK).map(|block| block * BLOCK) {
            let Some(window) = text[start..].first_chunk() else { break };
            if start % 256 == 0 {
                prefetch(&text[start..]);
            }
            let Some(commas) = self.words[count..].first_chunk_mut().and_then(|words| take_words(window, words)) else {
                break;
            };
            let (found, end) = (commas.count_ones() as usize, BLOCK - commas.leading_zeros() as usize);
            if !(1..=MOST_IN_BLOCK).contains(&found) {
                break;
            }
            (count, length) = (count + found, start + end);
        }
        (count, length)
    }
}

/// The bit that tells a digit from a comma, in each byte.
const DIGIT_BITS: u32 = 0x1010_1010;

/// Converts the number at the end of a word. A comma and all bytes before it are ignored.
#[inline(always)]
fn value_of(word: u32) -> u32 {
    let commas = !word & DIGIT_BITS;
    let dropped = commas | commas >> 8;
    let dropped = dropped | dropped >> 16;
    let digits = word & 0x0f0f_0f0f & !(dropped - (dropped >> 4));
    let twos = digits.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff;
    twos.wrapping_mul(100 << 16 | 1) >> 16
}
