//! V8's CPU profiles, in the `nodes` and the nested `head` layout.
//!
//! Three readers fill the same [`RawProfile`]: the scanner for V8's own bytes, serde_json for any other
//! text, and the columns that JavaScript packs from an object. `build` then gives it its meaning.

mod build;
mod frames;
mod head;
mod idle_gaps;
mod links;
mod members;
mod packed;
mod parse;
mod raw;
mod repairs;
mod scanner;
mod slots;
#[cfg(test)]
mod tests;
mod timeline;
mod unescaped;

pub use packed::Packed;
pub use raw::RawProfile;
pub(super) use scanner::scan;
#[cfg(any(test, fuzzing))]
pub(super) use scanner::{PieceSize, scan_in_pieces};

use super::Options;
use crate::error::{Code, Result};
use crate::json::Cursor;
use crate::model::Profile;
use parse::parse;

/// Reads a text that the scanner did not take.
pub(super) fn read(text: &[u8], wrappers: usize, options: &Options) -> Result<Profile> {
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
        return Err(super::detect::not_a_profile());
    }
    let Some((escaped, count)) = unescaped::escape_raw_strings(text)? else { return Err(error) };
    let raw = parse(&escaped, wrappers, &options.limits)
        .map_err(|second| if second.code == Code::Limit { second } else { error })?;
    let mut profile = raw.into_profile(options)?;
    profile.warnings.add(
        "unescaped-strings",
        "Its names and URLs were not escaped. They are read as they stand.",
        count,
    );
    Ok(profile)
}
