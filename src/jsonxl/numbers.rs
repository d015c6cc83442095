//! Reads JSONXL's numbers: its three kinds of varint, bit fields, and runs.

use super::selector_width;
use crate::error::{Error, Result};
use crate::memory::{collected, with_room};

pub struct Reader<'a> {
    pub bytes: &'a [u8],
    pub at: usize,
    /// cpupro's own encoder: big-endian floats, and a descriptor on an empty list.
    pub is_legacy: bool,
}

impl<'a> Reader<'a> {
    pub fn malformed(&self, cause: &str) -> Error {
        Error::malformed(format_args!("{cause} at byte {} of the JSONXL data", self.at))
    }

    pub fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        let taken = self.bytes[self.at..].get(..count).ok_or_else(|| self.malformed("it is cut short"))?;
        self.at += count;
        Ok(taken)
    }

    pub fn little_endian(&mut self, width: usize) -> Result<u64> {
        Ok(self.take(width)?.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)))
    }

    /// LEB128 can hold any whole double. The lowest bit comes apart, since a sign may be in it.
    fn split_leb(&mut self) -> Result<(f64, bool)> {
        let mut byte = self.take(1)?[0];
        let (low_bit, mut rest, mut scale) = (byte & 1 == 1, f64::from((byte & 0x7f) >> 1), 64.0);
        while byte >= 0x80 {
            byte = self.take(1)?[0];
            rest += f64::from(byte & 0x7f) * scale;
            scale *= 128.0;
        }
        Ok((rest, low_bit))
    }

    fn unsigned_leb(&mut self) -> Result<f64> {
        self.split_leb().map(|(rest, low_bit)| rest * 2.0 + f64::from(low_bit))
    }

    fn signed_leb(&mut self) -> Result<f64> {
        self.split_leb().map(|(size, is_negative)| signed(size, is_negative))
    }

    /// The trailing ones of the first byte give the width.
    pub fn prefix_varint(&mut self) -> Result<f64> {
        let ones = self.bytes.get(self.at).map_or(0, |first| first.trailing_ones().min(3));
        let word = self.little_endian(ones as usize + 1)?;
        if ones < 3 {
            return Ok((word >> (ones + 1)) as f64);
        }
        let high = if word >> 31 == 1 { self.unsigned_leb()? } else { 0.0 };
        Ok(((word & 0x7fff_ffff) >> 3) as f64 + high * f64::from(1 << 28))
    }

    pub fn fields(&mut self, count: usize, width: u32) -> Result<impl ExactSizeIterator<Item = u32> + use<'a>> {
        let bytes = self.take(count.saturating_mul(width as usize).div_ceil(8))?;
        Ok((0..count).map(move |index| {
            let bit = index * width as usize;
            let word = bytes[bit / 8..].iter().take(3).rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
            word >> (bit % 8) & ((1 << width) - 1)
        }))
    }

    /// For each of `count` items, which of `choices` it is.
    pub fn selector(&mut self, count: usize, choices: &[u8]) -> Result<Vec<u8>> {
        let mut chosen = with_room(count)?;
        for index in self.fields(count, selector_width(choices.len()))? {
            chosen.push(*choices.get(index as usize).ok_or_else(|| self.malformed("a selector is out of range"))?);
        }
        Ok(chosen)
    }

    pub fn number(&mut self, kind: u8) -> Result<f64> {
        let swap = |bits: u64, width: u32, is_legacy: bool| {
            if is_legacy { bits.swap_bytes() >> (64 - 8 * width) } else { bits }
        };
        Ok(match kind {
            0..=3 => self.little_endian(usize::from(kind) + 1)? as f64,
            4 => self.unsigned_leb()?,
            5 => f32::from_bits(swap(self.little_endian(4)?, 4, self.is_legacy) as u32).into(),
            6 => f64::from_bits(swap(self.little_endian(8)?, 8, self.is_legacy)),
            8..=11 => {
                let unused_bits = 64 - 8 * (kind - 7);
                ((self.little_endian(usize::from(kind) - 7)? << unused_bits) as i64 >> unused_bits) as f64
            }
            12 => self.signed_leb()?,
            _ => return Err(self.malformed("a number is of no known kind")),
        })
    }

    /// A descriptor in a list, where only some methods have a second byte.
    pub fn descriptor(&mut self) -> Result<u16> {
        let low = self.take(1)?[0];
        let high = if matches!(low & 15, 0 | 1 | 6 | 7) { self.take(1)?[0] } else { 0 };
        Ok(u16::from_le_bytes([low, high]))
    }

    /// The caller has checked that there may be `count` more numbers.
    pub fn run(&mut self, count: usize, descriptor: u16) -> Result<Vec<f64>> {
        let [low, parameter] = descriptor.to_le_bytes();
        let (method, transform) = (low & 15, low >> 4 & 3);
        if count == 0 {
            return Ok(Vec::new());
        }
        let base = if transform == 0 { 0.0 } else { self.signed_leb()? };
        let stored = self.stored(count - usize::from(transform == 1), method, parameter)?;
        let mut sum = base;
        match transform {
            0 => Ok(stored),
            1 => collected((0..count).map(|index| {
                sum += index.checked_sub(1).map_or(0.0, |index| stored[index]);
                sum
            })),
            2 => collected(stored.iter().map(|number| number + base)),
            _ => Err(self.malformed("a run has no known transform")),
        }
    }

    fn stored(&mut self, count: usize, method: u8, parameter: u8) -> Result<Vec<f64>> {
        let mut numbers = with_room(count)?;
        match method {
            0 | 1 => {
                let kind_of = |bit: u8| if method == 1 && bit < 5 { bit + 8 } else { bit };
                let mut kinds: Vec<_> = (0..7).filter(|bit| parameter >> bit & 1 == 1).map(kind_of).collect();
                kinds.sort_unstable();
                for kind in self.selector(count, &kinds)? {
                    numbers.push(self.number(kind)?);
                }
            }
            2 | 3 => {
                for _ in 0..count {
                    numbers.push(if method == 2 { self.prefix_varint()? } else { self.signed_leb()? });
                }
            }
            4 | 5 => {
                for field in self.fields(count, 4)? {
                    let high = if field & 8 == 0 { 0.0 } else { self.prefix_varint()? };
                    numbers.push(match method {
                        4 => f64::from(field & 7) + 8.0 * high,
                        _ => signed(f64::from(field & 3) + 4.0 * high, field & 4 != 0),
                    });
                }
            }
            6 | 7 if (1..=16).contains(&parameter) => {
                let value =
                    |field: u32| if method == 6 { field.into() } else { signed((field >> 1).into(), field & 1 == 1) };
                numbers.extend(self.fields(count, parameter.into())?.map(value));
            }
            8 => {
                let (first, step) = (self.signed_leb()?, self.signed_leb()?);
                numbers.extend((0..count).map(|index| first + index as f64 * step));
            }
            _ => return Err(self.malformed("a run has no known method")),
        }
        Ok(numbers)
    }
}

fn signed(size: f64, is_negative: bool) -> f64 {
    if is_negative { 0.0 - size } else { size }
}
