//! Tells a format from the content, and names what is not ours to read.

use crate::error::{Error, Result};
use crate::json::{Cursor, Text};
use memchr::memmem;

pub enum JsonFormat {
    /// A V8 profile, inside this many `profile` and `result` members.
    V8 {
        wrappers: usize,
    },
    Trace,
    Speedscope,
}

/// `None` for text that is not JSON: folded stacks can start with a bracket too.
pub fn json_format(text: &str) -> Result<Option<JsonFormat>> {
    let mut cursor = Cursor::new(text.as_bytes());
    let opener = cursor.peek().ok_or_else(|| Error::unknown_format("it is empty"))?;
    let inside = text[cursor.offset()..].get(1..).unwrap_or_default().trim_start();
    Ok(match (opener, inside.bytes().next()) {
        (b'[', Some(b'{' | b']') | None) => Some(JsonFormat::Trace),
        (b'{', Some(b'"' | b'}') | None) => Some(format_of_object(cursor)?),
        _ => None,
    })
}

/// Reads members until one decides.
fn format_of_object(mut cursor: Cursor) -> Result<JsonFormat> {
    let mut wrappers = 0;
    // Broken JSON is a broken profile only if every key so far could be a profile's.
    let mut could_be_ours = true;
    let mut decide = || {
        cursor.enter_object()?;
        while let Some(key) = cursor.next_key()? {
            match (&*key, cursor.peek()) {
                ("nodes", _) | ("head", Some(b'{')) => return Ok(Ok(JsonFormat::V8 { wrappers })),
                ("traceEvents", _) if wrappers == 0 => return Ok(Ok(JsonFormat::Trace)),
                ("profiles", Some(b'[')) if wrappers == 0 && has_typed_item(cursor.clone()) => {
                    return Ok(Ok(JsonFormat::Speedscope));
                }
                ("$schema", Some(b'"')) if cursor.clone().value::<Text>()?.contains("speedscope") => {
                    return Ok(Ok(JsonFormat::Speedscope));
                }
                ("shared", Some(b'{')) if wrappers == 0 && has_frames(cursor.clone()) => {
                    return Ok(Ok(JsonFormat::Speedscope));
                }
                ("snapshot", Some(b'{')) => return Ok(Err(refused("a heap snapshot"))),
                ("mappings", Some(b'"')) | ("sections", Some(b'[')) => return Ok(Err(refused("a source map"))),
                ("libs" | "threads", Some(b'[')) => return Ok(Err(not_read("a Firefox Profiler file"))),
                ("profile" | "result", Some(b'{')) if wrappers < 2 => {
                    wrappers += 1;
                    cursor.enter_object()?;
                    continue;
                }
                (key, _) => could_be_ours &= key.starts_with("x_") || PROFILE_KEYS.split(' ').any(|known| known == key),
            }
            cursor.skip()?;
        }
        Ok(Err(not_a_profile()))
    };
    decide().unwrap_or_else(|error| Err(if could_be_ours { error } else { not_a_profile() }))
}

const PROFILE_KEYS: &str =
    "id typeId uid title startTime endTime samples timeDeltas timestamps lines columns metadata shared exporter";

fn has_frames(mut cursor: Cursor) -> bool {
    cursor.enter_object().and_then(|()| cursor.next_key()).is_ok_and(|key| key.as_deref() == Some("frames"))
}

/// Whether the first item of the list says which kind of speedscope profile it is.
fn has_typed_item(mut cursor: Cursor) -> bool {
    let mut look = || {
        cursor.enter_array()?;
        cursor.enter_object()?;
        while let Some(key) = cursor.next_key()? {
            if &*key == "type" {
                return cursor.value::<Text>().map(|kind| matches!(&*kind, "sampled" | "evented"));
            }
            cursor.skip()?;
        }
        Ok(false)
    };
    look().unwrap_or(false)
}

/// Whether the first bytes of a file are those of no text.
pub fn is_binary(start: &[u8]) -> bool {
    let start = &start[..start.len().min(64)];
    encoding_rs::Encoding::for_bom(start).is_none() && start.iter().any(|&byte| byte < 9 || (16..27).contains(&byte))
}

pub fn refuse_binary(start: &[u8]) -> Error {
    let has = |word: &str| memmem::find(start, word.as_bytes()).is_some();
    if matches!(start, [b'{' | b'[', 0, ..] | [0, b'{' | b'[', ..]) {
        Error::unknown_format("it seems to be UTF-16 without a byte order mark; save it as UTF-8")
    } else if start.starts_with(b"PERFILE2") {
        not_read("a perf.data file")
    } else if start.starts_with(b"PK") {
        Error::unknown_format("it is a zip archive; unpack it first")
    } else if matches!(start, [0x0a, 0..=0x20, 0x08, ..] | [0x48, 0x80..=0xff, ..])
        || (has("nanoseconds") && has("samples"))
    {
        not_read("a pprof profile")
    } else {
        not_a_profile()
    }
}

pub fn not_a_profile() -> Error {
    Error::unknown_format("it is not a CPU profile in a known format")
}

fn refused(what: &str) -> Error {
    Error::unknown_format(format_args!("it is {what}, not a CPU profile"))
}

fn not_read(what: &str) -> Error {
    Error::unknown_format(format_args!("it is {what}, which is not read"))
}
