//! Tells a format from the content.

use crate::error::{Error, Result};
use crate::json::Cursor;

pub enum Format {
    /// A V8 profile, inside this many `profile` and `result` members.
    V8 { wrappers: usize },
}

pub fn format_of(text: &[u8]) -> Result<Format> {
    let mut cursor = Cursor::new(text);
    match cursor.peek() {
        None => Err(Error::unknown_format("it is empty")),
        Some(b'{') => format_of_object(cursor),
        Some(_) => Err(not_a_profile()),
    }
}

/// Reads members until one decides.
fn format_of_object(mut cursor: Cursor) -> Result<Format> {
    let mut wrappers = 0;
    cursor.enter_object()?;
    while let Some(key) = cursor.next_key()? {
        match (&*key, cursor.peek()) {
            ("nodes", _) | ("head", Some(b'{')) => return Ok(Format::V8 { wrappers }),
            ("snapshot", Some(b'{')) => return Err(refused("a heap snapshot")),
            ("mappings", Some(b'"')) | ("sections", Some(b'[')) => return Err(refused("a source map")),
            ("profile" | "result", Some(b'{')) if wrappers < 2 => {
                wrappers += 1;
                cursor.enter_object()?;
            }
            _ => cursor.skip()?,
        }
    }
    Err(not_a_profile())
}

fn not_a_profile() -> Error {
    Error::unknown_format("it is not a CPU profile in a known format")
}

fn refused(what: &str) -> Error {
    Error::unknown_format(format_args!("it is {what}, not a CPU profile"))
}
