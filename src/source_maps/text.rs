//! Text that is addressed as JavaScript does: by line, and by column in UTF-16 units.

use crate::error::Result;
use crate::memory::TryGrow;
use crate::model::Position;
use crate::vectors::any;

pub struct Text {
    pub text: String,
    /// In UTF-16 units from the start of the text.
    line_starts: Vec<usize>,
    /// The offset in units and in bytes after each character that is not ASCII.
    anchors: Vec<(usize, usize)>,
}

impl Text {
    pub fn new(text: String) -> Result<Self> {
        let (mut line_starts, mut anchors, mut extra_bytes) = (vec![0], vec![(0, 0)], 0);
        // Most of a script is plain ASCII, which is passed over a block at a time.
        let is_special = |byte: u8| matches!(byte, b'\n' | b'\r' | 0xc0..);
        let blocks = (0..).step_by(32).zip(text.as_bytes().chunks(32)).filter(|(_, block)| any(block, is_special));
        let places = blocks.flat_map(|(start, block)| (start..).zip(block).filter(|&(_, &byte)| is_special(byte)));
        for (at, char) in places.filter_map(|(at, _)| Some((at, text[at..].chars().next()?))) {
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
