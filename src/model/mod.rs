//! The one shape that every format becomes: functions, a call tree, and samples for each thread.

mod functions;
mod index;
mod median;
mod profile;
mod samples;
mod tree;
mod warning;

pub use functions::{Category, Function, Functions, Position};
pub use index::{FileId, FunctionId, NodeId, PackageId};
pub use median::median_duration;
pub use profile::{LineTicks, Mark, Profile, Thread, Unit};
pub use samples::Samples;
pub use tree::{Draft, Tree};
pub use warning::{Warning, Warnings};
