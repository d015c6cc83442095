//! Text for people and coding agents: plain, coloured or Markdown.

mod comparison;
mod function;
mod hot_paths;
mod labels;
mod outline;
mod page;
mod paths;
mod suite;
mod summary;
mod value;

pub use comparison::comparison_text;
pub use function::function_text;
pub use hot_paths::hot_paths;
pub(super) use labels::shortened;
pub use page::TextOptions;
pub use suite::suite_text;
pub use summary::summary_text;
pub use value::format_value;
