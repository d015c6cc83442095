//! Folded stacks, the input of flame graph tools.

mod read;
mod write;

use super::table::{Format, Reader, Signature};

pub const FORMAT: Format = Format {
    name: "folded",
    title: "Folded stacks",
    signatures: &[Signature::Text(read::is_one)],
    reader: Reader::Text(read::read),
    writer: Some(write::write),
};
