//! speedscope's own JSON.

mod read;
mod write;

use super::refused::starts_with_key;
use super::table::{Format, Reader, Signature};
use crate::json::{Cursor, Text};

pub const FORMAT: Format = Format {
    name: "speedscope",
    title: "speedscope",
    signatures: &[Signature::Member(is_own_member)],
    reader: Reader::Text(|text, options| read::read(text.as_bytes(), options)),
    writer: Format::written_by(write::write),
};

fn is_own_member(key: &str, mut value: Cursor) -> bool {
    match key {
        "$schema" => value.value::<Text>().is_ok_and(|url| url.contains("speedscope")),
        "shared" => starts_with_key(value, &["frames"]),
        "profiles" => has_typed_item(value),
        _ => false,
    }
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
