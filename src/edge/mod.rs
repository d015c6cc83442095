//! The only code that reads this machine's files and clocks, apart from the recorder.

mod clock;
mod disk;
mod output;
mod stdin;

pub use clock::thread_cpu_time;
pub use disk::{load_files, root_on_disk, runs_in};
pub use output::{Browsers, read_viewer, write_file};
pub use stdin::load_stdin;
