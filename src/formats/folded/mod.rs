//! Folded stacks, the input of flame graph tools.

mod read;
mod write;

use super::table::{Format, Reader, Signature};

pub const FORMAT: Format = Format {
    name: "folded",
    title: "Folded stacks",
    signatures: &[Signature::Text(read::is_one)],
    reader: Reader::Text(read::read),
    writer: Format::written_by(write::write),
};

pub const DIFFERENTIAL: Format = Format {
    name: "",
    title: "a differential file of folded stacks",
    signatures: &[Signature::Text(read::is_differential)],
    reader: Reader::Refused(", with two counts a line; pass the two files that it was made from to `cpuprof compare`"),
    writer: None,
};
