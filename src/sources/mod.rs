//! The project's own files: which of them a profile may have read, their text, and the packages that they belong to.

mod callbacks;
mod project;
mod text;
mod tokens;
mod workspace;

pub use callbacks::FunctionStarts;
pub use project::{Project, is_script, local_path};
pub use text::{hide_changed_files, recorded_text, source_lines, source_text};
pub use tokens::{function_length, tokens};
pub use workspace::{name_app_packages, name_imported_app_packages};
