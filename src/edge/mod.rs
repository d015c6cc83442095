//! The only code that reads this machine's files and clocks, apart from the recorder.

mod clock;
mod disk;
mod files;
mod output;
mod stdin;

pub use clock::thread_cpu_time;
pub use disk::root_on_disk;
pub use files::load_files;
pub use output::{Browsers, read_viewer, write_file};
pub use stdin::load_stdin;
