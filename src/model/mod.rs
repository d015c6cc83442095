//! The one shape that every format becomes: functions, a call tree, and a table of samples for each thread.

mod chains;
mod check;
mod clocks;
mod distribution;
mod functions;
mod index;
mod labels;
mod latency;
mod metric;
mod ordered;
mod profile;
mod samples;
mod scripts;
mod sums;
#[cfg(test)]
mod tests;
mod thread;
mod tiers;
mod tree;
mod usage;
mod warning;
mod weights;

pub use clocks::{Clocks, Spent};
pub use distribution::{Distribution, Histogram, Run, median_weight};
pub use functions::{Category, Function, Functions, Position};
pub use index::{FileId, FunctionId, LabelSetId, NodeId, PackageId};
pub use labels::{LabelCount, LabelRuns, LabelSet, LabelSets, ROUTE_LABEL, RUN_LABEL, TEST_LABEL};
pub use latency::{Awaited, Latency};
pub use metric::{Metric, Unit, whole_if_near};
pub use profile::{Profile, Sources};
pub use samples::{Samples, TimeAxis};
pub use scripts::{MapFault, MapSearch, Scripts};
pub use sums::{NodeSum, SAMPLES_WORTH_SUMS, joined_sums};
pub use thread::{Import, LineTicks, Mark, Span, Thread, Turn};
pub use tiers::{Deopt, Tier};
pub use tree::{DEEPEST_WALK, Draft, Tree};
pub use usage::{JobSums, Level, MemorySeries, Pool, Queue, Starter, Usage};
pub use warning::{Warning, Warnings};
pub use weights::{BLOCK, Weights, sum_of};
