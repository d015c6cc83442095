//! Output: text for people, and bytes for other programs.

mod cpuprofile;
mod folded;
mod json;
mod listings;
mod payload;
mod pprof;
mod speedscope;
mod stacks;
pub mod text;

pub use payload::{comparison_payload, report_payload, suite_payload};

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
    Speedscope,
    Folded,
    Pprof,
    Jsonxl,
    /// What `cpuprof run` stores: a `.cpuprofile` of samples that were loaded with no repair.
    Recording,
}

pub fn export(analysis: &Analysis, format: Format) -> Result<Vec<u8>> {
    match format {
        Format::Cpuprofile => cpuprofile::cpuprofile(analysis, true),
        Format::Recording => cpuprofile::cpuprofile(analysis, false),
        Format::Speedscope => speedscope::speedscope(&analysis.profile),
        Format::Folded => folded::folded(&analysis.profile),
        Format::Pprof => pprof::pprof(&analysis.profile),
        Format::Jsonxl => crate::jsonxl::encode(&cpuprofile::cpuprofile(analysis, true)?),
    }
}

fn gzip(bytes: &[u8]) -> Result<Vec<u8>> {
    // Past a few megabytes, the slower levels cost seconds and save little.
    let level = if bytes.len() < 4 << 20 { Compression::default() } else { Compression::new(3) };
    let mut encoder = GzEncoder::new(Output::default(), level);
    encoder.write_all(bytes)?;
    Ok(encoder.finish()?.0)
}
