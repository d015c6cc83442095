//! Text that is addressed as JavaScript does: by line, and by column in UTF-16 units.

use crate::error::Result;
use crate::memory::{TryGrow, held_by};
use crate::model::Position;
use crate::vectors::set_bits;
use std::sync::Arc;
use wide::u8x16;

pub struct Text {
    pub text: Arc<str>,
    /// In UTF-16 units from the start of the text.
    line_starts: Vec<usize>,
    /// The offset in units and in bytes after each character that is not ASCII.
    anchors: Vec<(usize, usize)>,
}

impl Text {
    pub fn new(text: impl Into<Arc<str>>) -> Result<Self> {
        let text: Arc<str> = text.into();
        let (mut line_starts, mut anchors, mut extra_bytes) = (vec![0], vec![(0, 0)], 0);
        // Most of a script is plain ASCII, which is passed over a block at a time.
        let (blocks, rest) = text.as_bytes().as_chunks::<16>();
        let last = std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0));
        let blocks = (0..).step_by(16).zip(blocks.iter().chain([&last]));
        let places = blocks.flat_map(|(start, &block)| set_bits(special_bytes(block)).map(move |bit| start + bit));
        for (at, char) in places.filter_map(|at| Some((at, text.get(at..)?.chars().next()?))) {
            let end = at + char.len_utf8();
            if !char.is_ascii() {
                extra_bytes += char.len_utf8() - char.len_utf16();
                anchors.try_push((end - extra_bytes, end))?;
            }
            if matches!(char, '\n' | '\u{2028}' | '\u{2029}') || (char == '\r' && !text[end..].starts_with('\n')) {
                line_starts.try_push(end - extra_bytes)?;
            }
        }
        Ok(Self { text, line_starts, anchors })
    }

    pub fn size(&self) -> usize {
        size_of::<Self>() + self.text.len() + held_by(&self.line_starts) + held_by(&self.anchors)
    }

    /// The byte at a 0-based line and column, if the text has such a place.
    pub fn offset(&self, line: u32, column: u32) -> Option<usize> {
        let unit = self.line_starts.get(line as usize)? + column as usize;
        let (units, bytes) = self.anchors[self.anchors.partition_point(|anchor| anchor.0 <= unit) - 1];
        let is_on_line = self.line_starts.get(line as usize + 1).is_none_or(|&next| unit < next);
        Some(bytes + unit - units).filter(|&offset| is_on_line && self.text.is_char_boundary(offset))
    }

    pub fn position(&self, offset: usize) -> Position {
        let (units, bytes) = self.anchors[self.anchors.partition_point(|anchor| anchor.1 <= offset) - 1];
        let unit = units + offset - bytes;
        let line = self.line_starts.partition_point(|&start| start <= unit);
        Position { line: line as u32, column: (unit - self.line_starts[line - 1]) as u32 + 1 }
    }
}

/// A bit for each byte that ends a line or is not ASCII.
fn special_bytes(block: [u8; 16]) -> u64 {
    let bytes = u8x16::from_array(block);
    (bytes | bytes.simd_eq(u8x16::splat(b'\n')) | bytes.simd_eq(u8x16::splat(b'\r'))).to_bitmask().into()
}
