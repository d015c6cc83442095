//! The distinct call frames of a profile, as recorded.

use crate::error::{Error, Result};
use crate::json::Text;
use crate::memory::TryGrow;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use serde::Deserialize;
use serde::de::{self, Deserializer, Unexpected, Visitor};
use serde_json::value::RawValue;
use std::fmt;
use std::hash::BuildHasher;
use std::ops::Range;
use std::result::Result as Parsed;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CallFrame<'a> {
    #[serde(borrow)]
    pub function_name: Option<Text<'a>>,
    #[serde(borrow)]
    pub url: Option<Text<'a>>,
    #[serde(default, rename = "scriptId", deserialize_with = "names_a_script")]
    pub has_script: bool,
    #[serde(default, deserialize_with = "position")]
    pub line_number: Option<i64>,
    #[serde(default, deserialize_with = "position")]
    pub column_number: Option<i64>,
    #[serde(borrow)]
    pub bailout_reason: Option<Text<'a>>,
    /// Where `v8-profiler-next` puts a node's position ticks.
    #[serde(default)]
    pub line_ticks: Vec<PositionTicks>,
}

#[derive(Deserialize)]
pub struct PositionTicks {
    #[serde(deserialize_with = "tick_line")]
    pub line: i64,
    #[serde(alias = "hitCount")]
    pub ticks: u32,
}

/// A line or a column. Some converters write it as a string.
pub struct Coordinate(pub i64);

impl<'de> Deserialize<'de> for Coordinate {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Parsed<Self, D::Error> {
        struct Lenient;

        impl Visitor<'_> for Lenient {
            type Value = i64;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("a whole number")
            }

            fn visit_i64<E>(self, number: i64) -> Parsed<i64, E> {
                Ok(number)
            }

            fn visit_u64<E: de::Error>(self, number: u64) -> Parsed<i64, E> {
                number.try_into().map_err(|_| E::invalid_value(Unexpected::Unsigned(number), &self))
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Parsed<i64, E> {
                let number = if text.is_empty() { Ok(-1) } else { text.parse() };
                number.map_err(|_| E::invalid_value(Unexpected::Str(text), &self))
            }
        }

        deserializer.deserialize_any(Lenient).map(Self)
    }
}

fn position<'de, D: Deserializer<'de>>(deserializer: D) -> Parsed<Option<i64>, D::Error> {
    Ok(Option::<Coordinate>::deserialize(deserializer)?.map(|at| at.0))
}

fn tick_line<'de, D: Deserializer<'de>>(deserializer: D) -> Parsed<i64, D::Error> {
    Ok(Coordinate::deserialize(deserializer)?.0)
}

/// An id is a number or a string of one. Scripts count from 1.
fn names_a_script<'de, D: Deserializer<'de>>(deserializer: D) -> Parsed<bool, D::Error> {
    let id = <&RawValue>::deserialize(deserializer)?;
    Ok(id.get().trim_matches('"').parse::<f64>().is_ok_and(|id| id > 0.0))
}

/// Line and column are as recorded, 0-based or 1-based, and -1 where missing.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RawFrame<'a> {
    pub name: &'a str,
    pub url: &'a str,
    pub bailout_reason: &'a str,
    pub line: i64,
    pub column: i64,
    pub has_script: bool,
}

impl CallFrame<'_> {
    pub fn raw(&self) -> RawFrame<'_> {
        RawFrame {
            name: self.function_name.as_deref().unwrap_or_default(),
            url: self.url.as_deref().unwrap_or_default(),
            bailout_reason: self.bailout_reason.as_deref().unwrap_or_default(),
            line: self.line_number.unwrap_or(-1),
            column: self.column_number.unwrap_or(-1),
            has_script: self.has_script,
        }
    }
}

struct Stored {
    name: Range<usize>,
    url_end: usize,
    reason_end: usize,
    line: i64,
    column: i64,
    has_script: bool,
}

/// All texts stand in one string, so a new frame costs no allocation of its own.
#[derive(Default)]
pub struct Frames {
    text: String,
    stored: Vec<Stored>,
    known: HashTable<(u64, u32)>,
    hasher: RandomState,
}

impl Frames {
    /// Room for the frames of this many nodes, as far as most profiles go. Growing would copy them several times.
    pub fn for_nodes(count: usize) -> Self {
        let count = count.min(1500);
        Self { text: String::with_capacity(count * 64), stored: Vec::with_capacity(count), ..Self::default() }
    }

    pub fn count(&self) -> usize {
        self.stored.len()
    }

    pub fn get(&self, index: u32) -> RawFrame<'_> {
        let Stored { ref name, url_end, reason_end, line, column, has_script } = self.stored[index as usize];
        let text = &self.text;
        RawFrame {
            name: &text[name.clone()],
            url: &text[name.end..url_end],
            bailout_reason: &text[url_end..reason_end],
            line,
            column,
            has_script,
        }
    }

    /// For a reader that tells frames apart by itself.
    pub fn push(&mut self, frame: RawFrame) -> Result<u32> {
        let start = self.text.len();
        let mut append = |part: &str| {
            self.text.try_reserve(part.len())?;
            self.text.push_str(part);
            Ok::<_, Error>(self.text.len())
        };
        let (name, url_end, reason_end) =
            (start..append(frame.name)?, append(frame.url)?, append(frame.bailout_reason)?);
        self.stored.try_push(Stored {
            name,
            url_end,
            reason_end,
            line: frame.line,
            column: frame.column,
            has_script: frame.has_script,
        })?;
        Ok(self.stored.len() as u32 - 1)
    }

    pub fn intern(&mut self, frame: RawFrame) -> Result<u32> {
        let hash = self.hasher.hash_one(frame);
        if let Some(&(_, index)) = self.known.find(hash, |&(_, index)| self.get(index) == frame) {
            return Ok(index);
        }
        let index = self.push(frame)?;
        self.known.insert_unique(hash, (hash, index), |&(hash, _)| hash);
        Ok(index)
    }
}
