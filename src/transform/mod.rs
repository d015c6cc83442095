//! Profiles made from profiles. None changes its input, and narrowing keeps the functions' ids.

mod clocks;
mod cut;
mod filter;
mod join;
mod labels;
mod matcher;
mod merge;
mod optimisation;
mod slice;
#[cfg(test)]
mod tests;
mod thread;

pub use clocks::{on_core, on_the_wall, without_starved};
pub use cut::cut_long_samples;
pub use filter::{filter, hide_files};
pub use join::join;
pub use labels::{MOST_LABEL_VALUES, OTHER_LABEL_VALUE, limit_label_values, split_by_label};
pub use merge::{as_runs, check_units, merge};
pub use slice::{Moment, slice};
pub use thread::thread;
