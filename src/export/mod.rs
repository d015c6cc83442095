//! Output for people: text, and what the report's page draws from. Other tools' formats are in `formats`.

mod findings;
mod listings;
mod payload;
mod payload_views;
#[cfg(test)]
mod tests;
pub mod text;

pub use payload::{comparison_payload, cpu_payload, report_payload, suite_payload};
