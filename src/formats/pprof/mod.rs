//! pprof's `profile.proto`.

mod write;

use super::refused::NOT_READ;
use super::table::{Format, Reader, Signature};

pub const FORMAT: Format = Format {
    name: "pprof",
    title: "a pprof profile",
    signatures: &[Signature::Binary(is_one)],
    reader: Reader::Refused(NOT_READ),
    writer: Some(write::write),
};

/// The format has no magic number. Writers begin with a sample type or the time, or else with the table of strings.
fn is_one(start: &[u8]) -> bool {
    let has = |word: &str| memchr::memmem::find(start, word.as_bytes()).is_some();
    matches!(start, [0x0a, 0..=0x20, 0x08, ..] | [0x48, 0x80..=0xff, ..]) || (has("nanoseconds") && has("samples"))
}
