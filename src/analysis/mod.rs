//! Figures: every question that is asked of a profile.

mod aliases;
mod blame;
mod blocks;
mod bodies;
mod calls;
mod compare;
mod imports;
mod inlined;
mod label_values;
mod labels;
mod latency;
mod left_heavy;
mod lines;
mod long_tasks;
mod outermost;
mod plugins;
mod range_costs;
mod rows;
mod runs;
mod sample;
mod scaling;
mod search;
mod shortcuts;
mod split;
mod stall_causes;
mod stalls;
mod summary;
#[cfg(test)]
mod tests;
mod tiers;
mod timings;
mod tree_view;
mod usage;
mod waits;

pub use calls::{CallEvent, CallWalker, FlameChart};
#[cfg(target_family = "wasm")]
pub use compare::Design;
pub use compare::{Change, Comparison, LOOKS, THRESHOLD, Verdict};
pub use imports::{ImportTree, ImportedPackage};
pub use label_values::LabelValue;
pub use labels::LabelRow;
pub use latency::{LatencyFigures, Slowness};
pub use lines::LineRow;
pub use long_tasks::LONG_TASK;
pub use rows::{FunctionRow, GroupRow, Grouping, RowSort};
pub use runs::Runs;
pub use scaling::Scaling;
pub use split::{NOTABLY_OFF_CORE, NOTABLY_STARVED, Split, Tabled};
pub use stalls::{StallSearch, cut_out_stalls};
pub use summary::Summary;
pub use timings::{Cost, Timings};
pub use tree_view::{Pruning, TreeColumns, TreeKind, TreeView};
pub use usage::{JobRow, Memory, MemoryKind};

use crate::error::Result;
use crate::model::Profile;
use std::sync::OnceLock;

/// A profile, with the sums that its queries share. They are made on first use.
pub struct Analysis {
    pub profile: Profile,
    aliases: aliases::Aliases,
    timings: OnceLock<Timings>,
    node_own: OnceLock<Vec<f64>>,
    sample_ends: OnceLock<sample::SampleEnds>,
    unstarved: OnceLock<Box<Analysis>>,
    on_core: OnceLock<Option<Box<Analysis>>>,
}

impl Analysis {
    pub fn new(profile: Profile) -> Self {
        Self {
            profile,
            aliases: Default::default(),
            timings: OnceLock::new(),
            node_own: OnceLock::new(),
            sample_ends: OnceLock::new(),
            unstarved: OnceLock::new(),
            on_core: OnceLock::new(),
        }
    }

    /// Roughly the bytes that it holds, once the sums are made.
    pub fn size(&self) -> usize {
        let Profile { tree, functions, .. } = &self.profile;
        self.profile.size() + tree.count() * 2 * size_of::<f64>() + functions.count() * size_of::<Cost>()
    }

    pub fn timings(&self) -> Result<&Timings> {
        cached(&self.timings, || Timings::of(&self.profile))
    }

    /// Apart from the timings, since a summary does without it.
    pub fn node_own(&self) -> Result<&[f64]> {
        Ok(cached(&self.node_own, || timings::own_times(&self.profile))?)
    }
}

fn cached<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}
