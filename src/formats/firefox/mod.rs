//! The Firefox Profiler's files: the processed format, which samply writes too, and Gecko's raw one.

mod frames;
mod read;
mod tables;
#[cfg(test)]
pub mod tests;

use super::table::{Format, Reader, Signature};
use crate::json::Cursor;

pub const FORMAT: Format = Format {
    name: "firefox",
    title: "Firefox Profiler",
    signatures: &[Signature::Member(|key, value| key == "meta" && is_meta(value))],
    reader: Reader::Text(read::read),
    writer: None,
};

fn is_meta(mut cursor: Cursor) -> bool {
    let (mut has_interval, mut has_version) = (false, false);
    let mut look = || {
        cursor.enter_object().ok()?;
        while !(has_interval && has_version) {
            let key = cursor.next_key().ok()??;
            has_interval |= &*key == "interval";
            has_version |= matches!(&*key, "version" | "preprocessedProfileVersion");
            cursor.skip().ok()?;
        }
        Some(())
    };
    look().is_some()
}
