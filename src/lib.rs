//! The engine of `cpuprof-native`.
//!
//! Data flows one way: `import` → `model` → `transform` → `analysis` → `export`.
//! `symbols` says whose code a frame is, and `binding` is the only module that knows Node.
//! `suite` is the test reporters' share, between `analysis` and `export`.

pub mod analysis;
#[cfg(all(feature = "binding", not(test)))]
mod binding;
pub mod error;
pub mod export;
pub mod import;
mod json;
pub mod jsonxl;
mod memory;
pub mod model;
mod parallel;
pub mod suite;
pub mod symbols;
pub mod transform;
mod varint;
mod vectors;
