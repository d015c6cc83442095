//! Notes on what was repaired or is doubtful.

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use serde::{Serialize, Serializer};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Warning<'a> {
    pub code: &'a str,
    pub message: &'a str,
    pub count: u64,
}

/// Equal warnings add up, so a message holds no count of its own.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Warnings(IndexMap<(String, String), u64, RandomState>);

impl Warnings {
    /// A count of zero adds nothing.
    pub fn add(&mut self, code: &str, message: impl Into<String>, count: usize) {
        if count > 0 {
            *self.0.entry((code.into(), message.into())).or_default() += count as u64;
        }
    }

    pub fn add_all(&mut self, other: &Self) {
        other.iter().for_each(|warning| self.add(warning.code, warning.message, warning.count as usize));
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Warning<'_>> {
        self.0.iter().map(|((code, message), &count)| Warning { code, message, count })
    }
}

impl Serialize for Warnings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}
