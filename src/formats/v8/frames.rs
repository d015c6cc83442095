//! The distinct call frames of a profile, as recorded.

use crate::error::{Error, Result};
use crate::json::Text;
use crate::memory::TryGrow;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use serde::Deserialize;
use std::hash::BuildHasher;
use std::ops::Range;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CallFrame<'a> {
    #[serde(borrow)]
    pub function_name: Option<Text<'a>>,
    #[serde(borrow)]
    pub url: Option<Text<'a>>,
    pub line_number: Option<i64>,
    pub column_number: Option<i64>,
    #[serde(borrow)]
    pub bailout_reason: Option<Text<'a>>,
    /// Where `v8-profiler-next` puts a node's position ticks.
    #[serde(default)]
    pub line_ticks: Vec<PositionTicks>,
}

#[derive(Deserialize)]
pub struct PositionTicks {
    pub line: i64,
    #[serde(alias = "hitCount")]
    pub ticks: u32,
}

/// Line and column are as recorded, 0-based or 1-based, and -1 where missing.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RawFrame<'a> {
    pub name: &'a str,
    pub url: &'a str,
    pub bailout_reason: &'a str,
    pub line: i64,
    pub column: i64,
}

impl CallFrame<'_> {
    pub fn raw(&self) -> RawFrame<'_> {
        RawFrame {
            name: self.function_name.as_deref().unwrap_or_default(),
            url: self.url.as_deref().unwrap_or_default(),
            bailout_reason: self.bailout_reason.as_deref().unwrap_or_default(),
            line: self.line_number.unwrap_or(-1),
            column: self.column_number.unwrap_or(-1),
        }
    }
}

struct Stored {
    name: Range<usize>,
    url_end: usize,
    reason_end: usize,
    line: i64,
    column: i64,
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
    pub fn count(&self) -> usize {
        self.stored.len()
    }

    pub fn get(&self, index: u32) -> RawFrame<'_> {
        let Stored { ref name, url_end, reason_end, line, column } = self.stored[index as usize];
        let text = &self.text;
        RawFrame {
            name: &text[name.clone()],
            url: &text[name.end..url_end],
            bailout_reason: &text[url_end..reason_end],
            line,
            column,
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
        self.stored.try_push(Stored { name, url_end, reason_end, line: frame.line, column: frame.column })?;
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
