//! Output: text for people, and bytes for other programs.

mod hot_paths;
mod labels;
mod payload;
mod value;
mod varint;

pub use hot_paths::hot_paths;
pub use payload::report_payload;
pub use value::format_value;

use crate::error::Result;
use flate2::{Compression, write::GzEncoder};
use std::io::Write;

fn gzip(bytes: &[u8]) -> Result<Vec<u8>> {
    // Past a few megabytes, the slower levels cost seconds and save little.
    let level = if bytes.len() < 4 << 20 { Compression::default() } else { Compression::new(3) };
    let mut encoder = GzEncoder::new(Vec::new(), level);
    encoder.write_all(bytes)?;
    Ok(encoder.finish()?)
}
