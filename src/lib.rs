//! The engine of `cpuprof-native`.
//!
//! Each module uses only those before it: `host`, `model`, `store`, `symbols`, `sources`, `source_maps`, `transform`,
//! `formats`, `load`, `recording`, `analysis`, `suite`, `steps`, `export`, `edge`, `recorder`, `binding`. Only the last three touch
//! files and clocks, and only the last two know Node. In WebAssembly, `web` takes the place of those three.

// Most of the engine is reached only through the binding, so only a build with it can tell what is unused.
#![cfg_attr(any(test, not(feature = "binding")), allow(dead_code, unused_imports))]

mod analysis;
#[cfg(all(feature = "binding", not(test)))]
mod binding;
#[cfg(not(target_family = "wasm"))]
mod edge;
mod error;
mod export;
mod formats;
mod gzip;
mod host;
mod json;
mod jsonxl;
mod load;
mod memory;
mod model;
mod parallel;
#[cfg(all(feature = "binding", not(test)))]
mod recorder;
#[cfg(not(target_family = "wasm"))]
mod recording;
mod source_maps;
mod sources;
#[cfg(not(target_family = "wasm"))]
mod steps;
mod store;
mod suite;
mod symbols;
#[cfg(test)]
mod testing;
mod transform;
mod varint;
mod vectors;
#[cfg(target_family = "wasm")]
mod web;

/// What the fuzz targets call.
#[cfg(fuzzing)]
pub mod fuzzing {
    pub use crate::analysis::Analysis;
    pub use crate::edge::root_on_disk;
    pub use crate::error::Code;
    pub use crate::export::text::{TextOptions, function_text, hot_paths, summary_text};
    pub use crate::formats::{FORMATS, Limits, Options, assert_scanner_agrees, write};
    pub use crate::load::load_bytes;
    pub use crate::source_maps::SourceMaps;
}
