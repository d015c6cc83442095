//! Text for people and coding agents: plain, coloured or Markdown.

mod allocations;
mod clocks;
mod comparison;
mod details;
mod findings;
mod folded;
mod function;
mod growth;
mod hooks;
mod hot_paths;
mod imports;
mod label_tables;
mod latency;
mod lists;
mod names;
mod outline;
mod page;
mod paths;
mod shell;
mod steps;
mod suite;
mod summary;
mod tiers;
mod usage;
mod value;

pub(super) use clocks::split_words;
pub(super) use comparison::comparison_findings;
pub use comparison::comparison_text;
pub use details::summary_details;
pub(super) use findings::{hottest_among, profile_findings, ranked_findings};
pub use function::function_text;
pub(super) use growth::grown_functions;
pub use growth::growth_text;
pub use hot_paths::hot_paths;
pub(super) use latency::slow_routes;
pub use lists::list_text;
pub(super) use names::shortened;
#[cfg(fuzzing)]
pub use page::TextOptions;
pub use shell::shell_word;
pub use suite::suite_text;
pub(super) use suite::{budgets_passed, suite_findings};
pub use summary::summary_text;
pub use value::format_value;

use crate::error::{Error, Result};

/// A little under the longest string that V8 holds.
const MOST_BYTES: usize = 500 << 20;

#[inline]
pub fn check_length(bytes: usize, advice: &str) -> Result<()> {
    if bytes > MOST_BYTES {
        return Err(Error::limit(format_args!("the result is over {} MiB of text; {advice}", MOST_BYTES >> 20)));
    }
    Ok(())
}
