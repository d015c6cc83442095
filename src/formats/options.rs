//! What a caller can ask of loading.

use crate::error::{Error, Result};
use crate::host::Root;
use crate::source_maps::SourceMaps;
use serde::Deserialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GcPlacement {
    #[default]
    Caller,
    Root,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Options {
    pub name: Option<String>,
    pub metric: Option<String>,
    pub gc: GcPlacement,
    pub repair_program: bool,
    pub max_sample_duration: Option<f64>,
    /// A file that a profile names is read only if it lies in this folder.
    #[cfg_attr(target_family = "wasm", serde(skip))]
    pub root: Option<Root>,
    pub source_maps: SourceMaps,
    pub limits: Limits,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            name: None,
            metric: None,
            gc: GcPlacement::Caller,
            repair_program: true,
            max_sample_duration: None,
            root: None,
            source_maps: SourceMaps::Find(true),
            limits: Limits::default(),
        }
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default)]
pub struct Limits {
    /// A caller who sets this lifts the limit on expansion too.
    pub bytes: Option<u64>,
    pub nodes: u64,
    pub samples: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { bytes: None, nodes: 100_000_000, samples: 1_000_000_000 }
    }
}

const MOST_BYTES: u64 = 8 << 30;
/// Real profiles expand about 20 times.
const MOST_EXPANSION: u64 = 200;
const FREE_EXPANSION: u64 = 256 << 20;

/// Nodes and samples are numbered in 32 bits, with room for those that repairs add.
const MOST_INDEXED: u64 = 2_000_000_000;

impl Limits {
    pub fn check_bytes(&self, count: u64) -> Result<()> {
        check(count, self.most_bytes(), "bytes")
    }

    pub fn most_bytes(&self) -> u64 {
        self.bytes.unwrap_or(MOST_BYTES)
    }

    /// For `count` bytes that come out of a compressed input.
    #[inline]
    pub fn check_expansion(&self, input_size: u64, count: u64) -> Result<()> {
        if self.bytes.is_none() && count > FREE_EXPANSION.max(input_size * MOST_EXPANSION) {
            return Err(Error::limit(format_args!(
                "it expands to over {MOST_EXPANSION} times its size; the option limits.bytes raises this limit"
            )));
        }
        self.check_bytes(count)
    }

    #[inline]
    pub fn check_nodes(&self, count: usize) -> Result<()> {
        check(count as u64, self.nodes.min(MOST_INDEXED), "nodes")
    }

    #[inline]
    pub fn check_samples(&self, count: usize) -> Result<()> {
        check(count as u64, self.samples.min(MOST_INDEXED), "samples")
    }
}

#[inline]
fn check(count: u64, limit: u64, what: &str) -> Result<()> {
    if count <= limit {
        return Ok(());
    }
    Err(Error::limit(format_args!("more than {limit} {what}; the option limits.{what} raises this limit")))
}
