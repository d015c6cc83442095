//! Output: text for people, and bytes for other programs.

mod cpuprofile;
mod payload;
pub mod text;

pub use payload::report_payload;

use crate::analysis::Analysis;
use crate::error::Result;
use crate::memory::Output;
use flate2::{Compression, write::GzEncoder};
use serde::Deserialize;
use std::io::Write;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Cpuprofile,
    Jsonxl,
}

pub fn export(analysis: &Analysis, format: Format) -> Result<Vec<u8>> {
    match format {
        Format::Cpuprofile => cpuprofile::cpuprofile(analysis),
        Format::Jsonxl => crate::jsonxl::encode(&cpuprofile::cpuprofile(analysis)?),
    }
}

fn gzip(bytes: &[u8]) -> Result<Vec<u8>> {
    // Past a few megabytes, the slower levels cost seconds and save little.
    let level = if bytes.len() < 4 << 20 { Compression::default() } else { Compression::new(3) };
    let mut encoder = GzEncoder::new(Output::default(), level);
    encoder.write_all(bytes)?;
    Ok(encoder.finish()?.0)
}
