//! Walks the objects and arrays of a JSON text without recursion, and leaves the values to serde_json.
//!
//! serde_json alone recurses, stops at 128 levels, and cannot stop part-way through a document.

use crate::error::{Error, Result};
use serde::de::{Deserialize, Deserializer, IgnoredAny, Visitor};
use std::borrow::Cow;
use std::fmt;
use std::ops::{Deref, Range};

#[derive(Clone)]
pub struct Cursor<'a> {
    bytes: &'a [u8],
    at: usize,
    /// No comma comes before the first member or item.
    just_entered: bool,
    /// How much of the text came before `bytes`. Messages count from its start.
    before: u64,
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self::at(bytes, 0)
    }

    pub fn at(bytes: &'a [u8], at: usize) -> Self {
        Self { bytes, at, just_entered: false, before: 0 }
    }

    /// For a piece of a text, where an earlier cursor stopped.
    pub fn in_piece(bytes: &'a [u8], before: u64, just_entered: bool) -> Self {
        Self { bytes, at: 0, just_entered, before }
    }

    pub fn has_just_entered(&self) -> bool {
        self.just_entered
    }

    pub fn offset_in_whole(&self, offset: usize) -> u64 {
        self.before + offset as u64
    }

    pub fn offset(&self) -> usize {
        self.at
    }

    /// The next byte that is not white space.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        while let Some(b' ' | b'\n' | b'\r' | b'\t') = self.bytes.get(self.at) {
            self.at += 1;
        }
        self.bytes.get(self.at).copied()
    }

    pub fn enter_object(&mut self) -> Result<()> {
        self.just_entered = true;
        self.expect(b'{', "an object")
    }

    pub fn enter_array(&mut self) -> Result<()> {
        self.just_entered = true;
        self.expect(b'[', "an array")
    }

    /// Moves to the next member's value, or out of the object.
    pub fn next_key(&mut self) -> Result<Option<Text<'a>>> {
        if !self.next_before(b'}', "`,` or `}`")? {
            return Ok(None);
        }
        let key = self.value()?;
        self.expect(b':', "`:`")?;
        Ok(Some(key))
    }

    /// Like [`Self::next_key`], but with the key's escapes as they stand.
    #[inline(always)]
    pub fn next_raw_key(&mut self) -> Result<Option<&'a [u8]>> {
        if !self.next_before(b'}', "`,` or `}`")? {
            return Ok(None);
        }
        if self.peek() != Some(b'"') {
            return Err(self.unexpected("a string"));
        }
        let key = self.raw_value()?;
        self.expect(b':', "`:`")?;
        Ok(Some(&self.bytes[key.start + 1..key.end - 1]))
    }

    /// Skips a value, and returns where it stands. Most are plain strings and whole numbers, which need no parser.
    #[inline(always)]
    pub fn raw_value(&mut self) -> Result<Range<usize>> {
        let (first, start) = (self.peek(), self.at);
        let rest = self.bytes.get(start + 1..).unwrap_or_default();
        let length = match first {
            Some(b'"') => rest
                .iter()
                .position(|&byte| byte == b'"' || byte == b'\\')
                .filter(|&at| rest[at] == b'"')
                .map(|at| at + 2),
            Some(b'1'..=b'9') => {
                let end = rest.iter().position(|byte| !byte.is_ascii_digit());
                end.filter(|&at| rest[at] == b',').map(|at| at + 1)
            }
            _ => None,
        };
        match length {
            Some(length) => self.at += length,
            None => self.skip()?,
        }
        Ok(start..self.at)
    }

    /// Like [`Self::raw_value`], for long strings that are full of escapes. It looks only for their end.
    pub fn unchecked_value(&mut self) -> Result<Range<usize>> {
        if self.peek() != Some(b'"') {
            return self.raw_value();
        }
        let (start, text) = (self.at, &self.bytes[self.at + 1..]);
        let is_escaped = |at: usize| text[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1;
        self.at += memchr::memchr_iter(b'"', text).find(|&at| !is_escaped(at)).ok_or_else(|| self.cut_short())? + 2;
        Ok(start..self.at)
    }

    /// Moves to the next item, or out of the array.
    #[inline]
    pub fn next_item(&mut self) -> Result<bool> {
        self.next_before(b']', "`,` or `]`")
    }

    /// Calls `read` at each item of an array. `null` is an empty one.
    pub fn each_item(&mut self, mut read: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        if self.peek() == Some(b'n') {
            return self.value();
        }
        self.enter_array()?;
        while self.next_item()? {
            read(self)?;
        }
        Ok(())
    }

    pub fn value<T: Deserialize<'a>>(&mut self) -> Result<T> {
        let rest = &self.bytes[self.at..];
        let mut values = serde_json::Deserializer::from_slice(rest).into_iter();
        match values.next() {
            Some(Ok(value)) => {
                self.at += values.byte_offset();
                Ok(value)
            }
            Some(Err(error)) if !error.is_eof() => {
                let line_start = memchr::memchr_iter(b'\n', rest).take(error.line().saturating_sub(1)).last();
                let offset = self.at + line_start.map_or(0, |at| at + 1) + error.column().saturating_sub(1);
                let text = error.to_string();
                let cause = text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause);
                Err(Error::malformed(format_args!("{cause:.200} at byte {}", self.offset_in_whole(offset))))
            }
            _ => Err(self.cut_short()),
        }
    }

    pub fn skip(&mut self) -> Result<()> {
        // Whether a string is accepted must not depend on whether it is wanted.
        if self.peek() == Some(b'"') { self.value::<Text>().map(drop) } else { self.value::<IgnoredAny>().map(drop) }
    }

    /// Skips the members that are left, and moves out of the object.
    pub fn leave_object(&mut self) -> Result<()> {
        while self.next_key()?.is_some() {
            self.skip()?;
        }
        Ok(())
    }

    pub fn finish(&mut self) -> Result<()> {
        if self.peek().is_none() { Ok(()) } else { Err(self.unexpected("the end of the text")) }
    }

    #[inline]
    fn next_before(&mut self, close: u8, expected: &str) -> Result<bool> {
        let is_first = std::mem::take(&mut self.just_entered);
        if self.peek() == Some(close) {
            self.at += 1;
            return Ok(false);
        }
        if !is_first {
            self.expect(b',', expected)?;
        }
        Ok(true)
    }

    #[inline]
    fn expect(&mut self, byte: u8, expected: &str) -> Result<()> {
        if self.peek() != Some(byte) {
            return Err(self.unexpected(expected));
        }
        self.at += 1;
        Ok(())
    }

    fn unexpected(&self, expected: &str) -> Error {
        if self.at == self.bytes.len() {
            return self.cut_short();
        }
        Error::malformed(format_args!("expected {expected} at byte {}", self.offset_in_whole(self.at)))
    }

    pub fn cut_short(&self) -> Error {
        Error::malformed(format_args!("the text is cut short at byte {}", self.offset_in_whole(self.bytes.len())))
    }
}

/// A JSON string, in which lone surrogates and bytes that are not UTF-8 become U+FFFD. Recorders write both.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Text<'a>(pub Cow<'a, str>);

impl Text<'_> {
    pub fn into_string(self) -> String {
        self.0.into_owned()
    }
}

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Text<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        struct Lossy;

        impl<'de> Visitor<'de> for Lossy {
            type Value = Text<'de>;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("a string")
            }

            fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> std::result::Result<Self::Value, E> {
                Ok(Text(encoding_rs::UTF_8.decode_without_bom_handling(bytes).0))
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> std::result::Result<Self::Value, E> {
                Ok(Text(encoding_rs::UTF_8.decode_without_bom_handling(bytes).0.into_owned().into()))
            }
        }

        deserializer.deserialize_bytes(Lossy)
    }
}
