//! What a runner says of a test, which `results.json` stores and a baseline reads again.

use serde::{Deserialize, Serialize};

/// Of `results.json`.
pub const VERSION: u32 = 1;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    Failed,
    Skipped,
}

/// A test as its runner reported it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    /// Relative to the project.
    pub file: String,
    pub project: Option<String>,
    pub name: String,
    pub status: Status,
    pub budget: Option<f64>,
    /// In bytes.
    pub allocation_budget: Option<f64>,
    /// Its place among the tests of all measured files.
    pub measured: Option<usize>,
}
