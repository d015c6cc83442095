//! Output for people: text, and what the report's page draws from. Other tools' formats are in `formats`.

mod growth;
mod listings;
mod page;
mod payload;
mod payload_views;
#[cfg(test)]
mod tests;
pub mod text;

pub use page::{Viewer, page_of_metrics, report_page};
pub use payload::{ReportOptions, comparison_payload, suite_payload};
