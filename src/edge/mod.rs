//! The only code that reads this machine's files and clocks, apart from the binding.

mod clock;
mod disk;
mod files;

pub use clock::thread_cpu_time;
pub use disk::root_on_disk;
pub use files::load_files;
