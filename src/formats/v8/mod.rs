//! V8's CPU profiles, in the `nodes` and the nested `head` layout.
//!
//! Three readers fill the same [`RawProfile`]: the scanner for V8's own bytes, serde_json for any other
//! text, and the columns that JavaScript packs from an object. `build` then gives it its meaning.

mod annotate;
mod build;
mod bun;
mod document;
mod frames;
mod head;
mod heap;
mod imports;
mod label_carriers;
mod links;
mod members;
mod packed;
mod parse;
mod raw;
mod repairs;
mod sample_keys;
mod saved_by_page;
mod scanner;
mod stored_heaps;
mod summed_deltas;
mod tally;
#[cfg(test)]
mod tests;
mod timeline;
mod unescaped;
mod wrapped_deltas;
mod write;
mod write_jsonxl;

pub use bun::EPOCH_TIMES;
pub use frames::RawFrame;
pub(super) use heap::HEAPPROFILE;
pub use heap::heapprofile;
pub use members::{Members, RawMark};
pub use packed::Packed;
pub use raw::{RawNodes, RawProfile};
pub use saved_by_page::saved_by_page;
pub(super) use scanner::scan;
#[cfg(any(test, fuzzing))]
pub(super) use scanner::{PieceSize, scan_in_pieces};
pub use timeline::Deltas;
pub use write::write_unrepaired;

use super::detect::not_a_profile;
use super::source::{Input, Source};
use super::table::{Format, Reader, Signature};
use super::{Options, read_plain};
use crate::error::{Code, Result};
use crate::json::Cursor;
use crate::jsonxl;
use crate::model::Profile;
use parse::parse;

pub(super) const CPUPROFILE: Format = Format {
    name: "cpuprofile",
    title: "V8 `.cpuprofile`",
    signatures: &[Signature::Member(|key, mut value| holds_nodes(key, &mut value) || is_wrapper(key, &mut value))],
    reader: Reader::Text(read),
    writer: Format::written_by(write::write),
};

pub(super) const JSONXL: Format = Format {
    name: "jsonxl",
    title: "JSONXL",
    signatures: &[Signature::Binary(|start| start.starts_with(jsonxl::MAGIC))],
    reader: Reader::Bytes(read_jsonxl),
    writer: Format::written_by(write_jsonxl::write),
};

fn read_jsonxl(input: Input, options: &Options) -> Result<Profile> {
    let limits = &options.limits;
    let json = jsonxl::decode(&input.source.whole(limits)?, &|size| limits.check_expansion(input.stored_size, size))?;
    read_plain(Input { source: Source::Bytes(&json), ..input }, options)
}

fn holds_nodes(key: &str, value: &mut Cursor) -> bool {
    matches!((key, value.peek()), ("nodes", _) | ("head", Some(b'{')))
}

/// An inspector's reply has the profile inside `result` and `profile`.
fn is_wrapper(key: &str, value: &mut Cursor) -> bool {
    matches!((key, value.peek()), ("profile" | "result", Some(b'{')))
}

fn count_wrappers(text: &[u8]) -> Result<usize> {
    let (mut cursor, mut wrappers) = (Cursor::new(text), 0);
    cursor.enter_object()?;
    while let Some(key) = cursor.next_key()? {
        if holds_nodes(&key, &mut cursor) {
            return Ok(wrappers);
        } else if wrappers < 2 && is_wrapper(&key, &mut cursor) {
            wrappers += 1;
            cursor.enter_object()?;
        } else {
            cursor.skip()?;
        }
    }
    Err(not_a_profile())
}

/// Reads a text that the scanner did not take.
pub(super) fn read(text: &str, options: &Options) -> Result<Profile> {
    let (text, wrappers) = (text.as_bytes(), count_wrappers(text.as_bytes())?);
    let error = match parse(text, wrappers, &options.limits) {
        Ok(raw) => return raw.into_profile(options),
        Err(error) if error.code == Code::Malformed => error,
        Err(error) => return Err(error),
    };
    // Graphs of all kinds have a member called `nodes`.
    let has = |word: &str| memchr::memmem::find(text, word.as_bytes()).is_some();
    if !["callFrame", "functionName", "timeDeltas", "samples", "startTime"].into_iter().any(has)
        && Cursor::new(text).skip().is_ok()
    {
        return Err(not_a_profile());
    }
    let Some((escaped, count)) = unescaped::escape_raw_strings(text)? else { return Err(error) };
    let raw = parse(&escaped, wrappers, &options.limits)
        .map_err(|second| if second.code == Code::Limit { second } else { error })?;
    let mut profile = raw.into_profile(options)?;
    profile.threads[0].warnings.add(
        "unescaped-strings",
        "Its names and URLs were not escaped. They are read as they stand.",
        count,
    );
    Ok(profile)
}
