//! V8's CPU profiles, in the `nodes` and the nested `head` layout.
//!
//! Three readers fill the same [`RawProfile`]: the scanner for V8's own bytes, serde_json for any other
//! text, and the columns that JavaScript packs from an object. `build` then gives it its meaning.

mod build;
mod frames;
mod head;
mod links;
mod members;
mod packed;
mod parse;
mod raw;
mod repairs;
mod scanner;
#[cfg(test)]
mod tests;
mod timeline;

pub use packed::{Packed, PackedTimes};
pub use parse::parse;
pub use raw::RawProfile;
pub(super) use scanner::scan;
