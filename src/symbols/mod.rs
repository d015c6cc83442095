//! What a recorded frame stands for: its name, its file, and whose code it is.

mod event_loop;
mod jit;
mod loader;
mod names;
mod origin;
mod packages;
mod paths;
mod table;

pub use event_loop::{is_callback_wrapper, is_loop_callback, runs_immediates, runs_microtasks, serves_requests};
pub use loader::{LoaderRole, loader_nodes, loader_role};
pub use names::{
    ANONYMOUS, GARBAGE_COLLECTOR, IDLE, MODULE_LOADER, NO_SAMPLES, PROFILER, PROGRAM, UNKNOWN, bind_number,
    split_last_number, unbind_number,
};
pub use origin::{category_without_file, origin_of_file};
pub use packages::{installed_part, is_vite_bundle};
pub use paths::{
    base_name, file_of_path, file_of_url, path_from, place, recorded_url, relative_to, url_of_script, without_query,
};
pub use table::SymbolTable;
