//! Records the threads of this process, on V8's own profiler. `docs/architecture.md` has the picture.
//!
//! Each thread has one [`captures::Recorder`]. An ending runs only Rust, so nothing that the program has mocked, frozen or removed
//! can stop it. All times are microseconds of hrtime.

mod allocations;
mod background;
mod capture;
mod captures;
mod clocks;
mod endings;
mod event_loop;
mod gauges;
mod hook;
mod native;
mod pauses;
mod prompt;
mod sampler;
mod save;
mod scripts;
mod service;
#[cfg(unix)]
mod signals;
mod thread;
#[cfg(unix)]
mod ticks;
mod v8;
mod watch;

pub use background::expect_worker;
pub use endings::save_before_leaving;
pub use event_loop::now;
pub use hook::Hook;
pub use service::guard_signals;
pub use thread::{Access, Thread};
