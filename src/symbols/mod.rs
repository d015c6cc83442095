//! What a recorded frame stands for: its name, its file, and whose code it is.

mod event_loop;
mod hidden_loops;
mod names;
mod origin;
mod paths;
mod project;
mod source_maps;
mod sources;
mod table;
mod workspace;

pub use event_loop::{is_callback_wrapper, is_loop_callback, runs_immediates};
pub use hidden_loops::warn_of_hidden_loops;
pub use names::{
    ANONYMOUS, GARBAGE_COLLECTOR, IDLE, MODULE_LOADER, NO_SAMPLES, UNKNOWN, bind_number, split_last_number,
    unbind_number,
};
pub use origin::{category_without_file, installed_part, is_module_loader};
pub use paths::{base_name, file_of_path, file_of_url, path_from, place, relative_to};
pub use project::Project;
pub use source_maps::{SourceMaps, apply_recorded_maps, apply_source_maps, recorded_scripts};
pub use sources::{hide_changed_files, source_lines, source_text};
pub use table::SymbolTable;
pub use workspace::name_app_packages;
