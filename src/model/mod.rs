//! The one shape that every format becomes: functions, a call tree, and samples for each thread.

mod chains;
mod durations;
mod functions;
mod index;
mod ordered;
mod profile;
mod samples;
mod scripts;
mod sums;
mod times;
mod tree;
mod warning;

pub use durations::{Durations, median_duration};
pub use functions::{Category, Function, Functions, Position};
pub use index::{FileId, FunctionId, NodeId, PackageId};
pub use profile::{LineTicks, Mark, Profile, Sources, Thread, Turn, Unit, whole_if_near};
pub use samples::Samples;
pub use scripts::{MapFault, MapSearch, Scripts};
pub use times::{SummedDeltas, Times};
pub use tree::{DEEPEST_WALK, Draft, Tree};
pub use warning::Warnings;
