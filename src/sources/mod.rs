//! The project's own files: which of them a profile may have read, their text, and the packages that they belong to.

mod project;
mod text;
mod workspace;

pub use project::{Project, local_path};
pub use text::{hide_changed_files, source_lines, source_text};
pub use workspace::{name_app_packages, name_imported_app_packages};
