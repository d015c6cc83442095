//! JSONXL, snapshot 9: the binary JSON that cpupro writes. This module turns it into JSON text, and writes it from
//! text or from columns.
//!
//! Two dialects share the version number. We write the one that cpupro's viewer reads, and read both.

mod decode;
mod encode;
mod numbers;
#[cfg(test)]
mod tests;
mod value;

pub use decode::decode;
pub use encode::{Encoder, encode, encode_object};

pub const MAGIC: &[u8] = b"\0\0JSONXL";
const VERSION: u16 = 9;

/// The format nests as JSON does, and the codec follows it by recursion. A nested profile at V8's deepest
/// stack needs half of this, and this much fits any thread's stack.
const DEEPEST: usize = 1100;

/// The codes of the value types.
mod code {
    pub const ABSENT: u8 = 0;
    pub const NULL: u8 = 1;
    pub const NUMBER: u8 = 2;
    pub const STRING: u8 = 3;
    pub const OBJECT: u8 = 4;
    pub const TRUE: u8 = 5;
    pub const FALSE: u8 = 6;
    pub const ARRAY: u8 = 7;
}

/// An array's header has bit `17 + code` for each type in it. For objects that bit means that they have columns.
const FIRST_TYPE_BIT: u8 = 17;
const HAS_INLINE_ENTRIES: u64 = 1 << 16;
const HAS_COLUMNS: u64 = 1 << (FIRST_TYPE_BIT + code::OBJECT);
const IS_FLATTENED: u64 = 1 << 25;

/// How many bits tell one of `count` choices.
fn selector_width(count: usize) -> u32 {
    count.next_power_of_two().trailing_zeros()
}
