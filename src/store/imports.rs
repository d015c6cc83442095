//! What the recorder notes about the loading of modules. Times are in microseconds from `startTime`.

use serde::{Deserialize, Serialize};

/// A module is referred to by its index in `modules`.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ImportNotes {
    /// Why the loaders could not be watched.
    pub problem: Option<String>,
    /// Each file, and the file that first asked for it, in the order of loading.
    pub modules: Vec<(String, Option<String>)>,
    /// From this time on the loader works for this module, or for none. The flag says that it runs the module's
    /// whole graph.
    pub steps: Vec<(f64, Option<usize>, bool)>,
    /// A module, and the start and end of an asynchronous part of its loading. These overlap.
    pub waits: Vec<(usize, f64, f64)>,
}
