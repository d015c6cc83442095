//! What a recorded frame stands for: its name, its file, and whose code it is.

mod names;
mod origin;
mod paths;
mod project;
mod table;
mod workspace;

pub use names::{ANONYMOUS, GARBAGE_COLLECTOR, IDLE, MODULE_LOADER, NO_SAMPLES, PROGRAM, UNKNOWN};
pub use origin::is_module_loader;
pub use paths::{file_of_url, relative_to};
pub use project::Project;
pub use table::SymbolTable;
pub use workspace::name_app_packages;
