//! Walks the fields of the outermost message, so that its samples are decoded one at a time.

use super::messages::{Function, Location, Mapping, ValueType};
use crate::error::{Error, Result};
use crate::memory::TryGrow;
use prost::Message;
use prost::encoding::decode_varint;
use std::borrow::Cow;

#[derive(Clone, Copy)]
enum Value<'a> {
    Number(u64),
    Bytes(&'a [u8]),
}

/// Takes a field and its number off the front. The profile has no fields of fixed width.
fn take_field<'a>(rest: &mut &'a [u8]) -> Option<(u64, Value<'a>)> {
    let (key, number) = (decode_varint(rest).ok()?, decode_varint(rest).ok()?);
    match key & 7 {
        0 => Some((key >> 3, Value::Number(number))),
        2 => Some((key >> 3, Value::Bytes(rest.split_off(..usize::try_from(number).ok()?)?))),
        _ => None,
    }
}

/// The format has no magic number and no order of fields, so its first fields must each be of the right kind.
pub fn is_profile(mut start: &[u8]) -> bool {
    let (is_part, mut has_strings) = (start.len() >= crate::formats::START, false);
    (0..3).all(|index| match take_field(&mut start) {
        Some((1 | 11, Value::Bytes(bytes))) => matches!(bytes, [] | [0x08 | 0x10, ..]) && bytes.len() <= 12,
        Some((2..=5 | 13, Value::Bytes(_)) | (7..=10 | 12..=15, Value::Number(_))) => true,
        Some((6, Value::Bytes(text))) => std::mem::replace(&mut has_strings, true) || text.is_empty(),
        // A deep sample can reach past the part that is seen.
        None => is_part && index == 2,
        _ => false,
    })
}

#[derive(Default)]
pub struct Tables<'a> {
    pub sample_types: Vec<ValueType>,
    pub samples: Vec<&'a [u8]>,
    pub mappings: Vec<Mapping>,
    pub locations: Vec<Location>,
    pub functions: Vec<Function>,
    pub comments: Vec<i64>,
    pub default_type: i64,
    strings: Vec<Cow<'a, str>>,
}

impl<'a> Tables<'a> {
    pub fn read(bytes: &'a [u8], limits: &crate::formats::Limits) -> Result<Self> {
        let (mut tables, mut rest) = (Self::default(), bytes);
        while !rest.is_empty() {
            let offset = bytes.len() - rest.len();
            let damaged = || Error::malformed(format_args!("its pprof data is cut short or damaged at byte {offset}"));
            match take_field(&mut rest).ok_or_else(damaged)? {
                (1, Value::Bytes(it)) => tables.sample_types.try_push(Message::decode(it).map_err(|_| damaged())?)?,
                (2, Value::Bytes(it)) => {
                    limits.check_samples(tables.samples.len() + 1)?;
                    tables.samples.try_push(it)?;
                }
                (3, Value::Bytes(it)) => tables.mappings.try_push(Message::decode(it).map_err(|_| damaged())?)?,
                (4, Value::Bytes(it)) => tables.locations.try_push(Message::decode(it).map_err(|_| damaged())?)?,
                (5, Value::Bytes(it)) => tables.functions.try_push(Message::decode(it).map_err(|_| damaged())?)?,
                (6, Value::Bytes(it)) => tables.strings.try_push(String::from_utf8_lossy(it))?,
                (13, Value::Number(it)) => tables.comments.try_push(it as i64)?,
                (13, Value::Bytes(mut packed)) => {
                    while !packed.is_empty() {
                        tables.comments.try_push(decode_varint(&mut packed).map_err(|_| damaged())? as i64)?;
                    }
                }
                (14, Value::Number(it)) => tables.default_type = it as i64,
                _ => {}
            }
        }
        Ok(tables)
    }

    pub fn string(&self, index: i64) -> Result<&str> {
        let text = usize::try_from(index).ok().and_then(|index| self.strings.get(index));
        text.map(|text| &**text).ok_or_else(|| missing("string", index))
    }

    /// What follows `prefix` in each comment that starts with it.
    pub fn comments_after(&self, prefix: &str) -> impl Iterator<Item = &str> {
        self.comments.iter().filter_map(move |&index| self.string(index).ok()?.strip_prefix(prefix))
    }
}

pub fn missing(what: &str, id: impl std::fmt::Display) -> Error {
    Error::malformed(format_args!("its pprof data has no {what} {id}; it may be cut short"))
}
