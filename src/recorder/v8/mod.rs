//! Every use of V8's and Node's C++ API. Node-API has none of it.
//!
//! The functions are looked up by name, so one binary serves every Node, and still loads where they are missing.

#[cfg(target_os = "linux")]
mod callbacks;
mod contexts;
mod heap;
mod isolate;
mod profiler;
mod statistics;
mod table;

#[cfg(target_os = "linux")]
pub use callbacks::Callbacks;
pub use contexts::Contexts;
pub use heap::{Heap, HeapNode};
pub use isolate::{Isolate, Script, ScriptWatcher};
pub use profiler::Profiler;
pub use statistics::FULL_COLLECTION;
#[cfg(unix)]
pub use table::address_in_v8;
pub use table::{Object, symbol};
