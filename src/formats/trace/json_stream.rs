//! Walks JSON that comes in pieces. Only the value that is being read has to fit in memory.

use crate::error::Result;
use crate::formats::stream::Stream;
use crate::json::{Cursor, Text};
use std::borrow::Cow;

pub struct JsonStream<'a> {
    stream: Stream<'a>,
    just_entered: bool,
}

impl<'a> JsonStream<'a> {
    pub fn new(stream: Stream<'a>) -> Self {
        Self { stream, just_entered: false }
    }

    /// Calls `parse` again with more text whenever it runs out. So it must change nothing until it has read its last.
    pub fn step<T>(&mut self, mut parse: impl for<'t> FnMut(&mut Cursor<'t>, &'t str) -> Result<T>) -> Result<T> {
        loop {
            let (mut text, is_last) = (self.stream.text(), self.stream.is_finished());
            if !is_last {
                // Half a number would pass for a whole one, or for damage.
                text = text.trim_end_matches(|c| matches!(c, '0'..='9' | '+' | '-' | '.' | 'e' | 'E'));
            }
            let mut cursor = Cursor::in_piece(text.as_bytes(), self.stream.offset(), self.just_entered);
            match parse(&mut cursor, text) {
                Err(error) if !is_last && error == cursor.cut_short() => self.stream.read_more()?,
                Err(error) => return Err(error),
                Ok(value) => {
                    let length = cursor.offset();
                    self.just_entered = cursor.has_just_entered();
                    self.stream.consume(length);
                    return Ok(value);
                }
            };
        }
    }

    /// The next byte that is not white space.
    pub fn peek(&mut self) -> Result<Option<u8>> {
        loop {
            let mut cursor = Cursor::new(self.stream.text().as_bytes());
            let (next, length) = (cursor.peek(), cursor.offset());
            self.stream.consume(length);
            if next.is_some() || !self.stream.read_more()? {
                return Ok(next);
            }
        }
    }

    pub fn enter_object(&mut self) -> Result<()> {
        self.step(|cursor, _| cursor.enter_object())
    }

    pub fn enter_array(&mut self) -> Result<()> {
        self.step(|cursor, _| cursor.enter_array())
    }

    pub fn next_key(&mut self) -> Result<Option<String>> {
        self.step(|cursor, _| Ok(cursor.next_key()?.map(Text::into_string)))
    }

    pub fn next_item(&mut self) -> Result<bool> {
        // A piece may end between the brackets of an empty array.
        self.peek()?;
        self.step(|cursor, _| cursor.next_item())
    }

    pub fn skip(&mut self) -> Result<()> {
        self.step(|cursor, _| cursor.skip())
    }

    /// Calls `read` with these members of each object in an array.
    pub fn each_object<const N: usize>(
        &mut self,
        keys: [&str; N],
        mut read: impl FnMut([Value; N]) -> Result<()>,
    ) -> Result<()> {
        self.enter_array()?;
        while self.next_item()? {
            self.step(|cursor, text| read(members(cursor, text, keys)?))?;
        }
        Ok(())
    }

    pub fn finish(&mut self) -> Result<()> {
        self.peek()?;
        self.step(|cursor, _| cursor.finish())
    }
}

/// The JSON text of a member, which is empty if it is missing. Producers give any member any type.
#[derive(Clone, Copy, Default)]
pub struct Value<'a> {
    pub json: &'a str,
    /// Where it starts in the whole text.
    offset: u64,
}

impl<'a> Value<'a> {
    /// A number's digits or a string's content, with its escapes as they stand.
    #[inline]
    pub fn plain(self) -> &'a str {
        if self.json.starts_with('"') { &self.json[1..self.json.len() - 1] } else { self.json }
    }

    pub fn string(self) -> Option<Cow<'a, str>> {
        if !self.json.contains('\\') {
            return self.json.starts_with('"').then(|| self.plain().into());
        }
        serde_json::from_str::<Text>(self.json).ok().map(|text| text.0)
    }

    /// A number may be written as a string.
    #[inline]
    pub fn number<T: std::str::FromStr>(self) -> Option<T> {
        self.plain().parse().ok()
    }

    pub fn cursor(self) -> Cursor<'a> {
        Cursor::in_piece(self.json.as_bytes(), self.offset, false)
    }

    /// All are missing unless it is an object.
    pub fn members<const N: usize>(self, keys: [&str; N]) -> [Self; N] {
        let found = self.json.starts_with('{').then(|| members(&mut self.cursor(), self.json, keys).ok());
        found.flatten().unwrap_or([Self::default(); N])
    }
}

/// These members of the object at the cursor, which walks `text`.
#[inline(always)]
pub fn members<'a, const N: usize>(cursor: &mut Cursor<'a>, text: &'a str, keys: [&str; N]) -> Result<[Value<'a>; N]> {
    let mut values = [Value::default(); N];
    cursor.enter_object()?;
    while let Some(key) = cursor.next_raw_key()? {
        let range = cursor.raw_value()?;
        if let Some(index) = keys.iter().position(|known| known.as_bytes() == key) {
            values[index] = Value { offset: cursor.offset_in_whole(range.start), json: &text[range] };
        }
    }
    Ok(values)
}
