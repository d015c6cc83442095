//! Finds an input's format in the table by its content.

use super::table::{FORMATS, Format, Signature};
use crate::error::{Error, Result};
use crate::json::Cursor;

/// Broken JSON is called a broken profile only if every key before the damage is one of these.
const PROFILE_KEYS: &str =
    "id typeId uid title startTime endTime samples timeDeltas timestamps lines columns metadata shared exporter";

fn first_with(passes: impl Fn(&Signature) -> bool) -> Option<&'static Format> {
    FORMATS.iter().find(|format| format.signatures.iter().any(&passes))
}

/// Whether the first bytes of a file are those of no text.
pub fn is_binary(start: &[u8]) -> bool {
    let start = &start[..start.len().min(64)];
    let has_control_byte = start.iter().any(|&byte| byte < 9 || (16..27).contains(&byte));
    has_control_byte && encoding_rs::Encoding::for_bom(start).is_none() && !start.starts_with(b"{\"")
}

pub fn format_of_binary(start: &[u8]) -> Result<&'static Format> {
    if matches!(start, [b'{' | b'[', 0, ..] | [0, b'{' | b'[', ..]) {
        return Err(Error::unknown_format("it seems to be UTF-16 without a byte order mark; save it as UTF-8"));
    }
    first_with(|signature| matches!(signature, Signature::Binary(test) if test(start))).ok_or_else(not_a_profile)
}

pub fn format_of_text(text: &str) -> Result<&'static Format> {
    let mut cursor = Cursor::new(text.as_bytes());
    let opener = cursor.peek().ok_or_else(|| Error::unknown_format("it is empty"))?;
    // Folded stacks can start with a bracket too, so what follows it decides.
    let inside = text[cursor.offset()..].get(1..).unwrap_or_default().trim_start();
    match (opener, inside.bytes().next()) {
        (b'{', Some(b'"' | b'}') | None) => format_of_object(cursor)?,
        (b'[', Some(b'{' | b']') | None) => first_with(|it| matches!(it, Signature::Array(test) if test(text))),
        _ => first_with(|it| matches!(it, Signature::Text(test) if test(text))),
    }
    .ok_or_else(not_a_profile)
}

/// Reads members until one decides.
fn format_of_object(mut cursor: Cursor) -> Result<Option<&'static Format>> {
    let mut could_be_profile = true;
    let mut search = || {
        cursor.enter_object()?;
        while let Some(key) = cursor.next_key()? {
            let found = first_with(|it| matches!(it, Signature::Member(test) if test(&key, cursor.clone())));
            if found.is_some() {
                return Ok(found);
            }
            could_be_profile &= key.starts_with("x_") || PROFILE_KEYS.split(' ').any(|known| known == &*key);
            cursor.skip()?;
        }
        Ok(None)
    };
    search().or_else(|error| if could_be_profile { Err(error) } else { Ok(None) })
}

pub fn not_a_profile() -> Error {
    Error::unknown_format("it is not a CPU profile in a known format")
}
