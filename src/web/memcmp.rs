//! WebAssembly has no instruction that compares memory, and Rust's stand-in takes a byte at a time. The scanner compares
//! most of a profile's bytes, so this takes its place.

use std::arch::wasm32::{u8x16_bitmask, u8x16_ne, v128_load};

/// # Safety
/// Both pointers must be valid for `length` bytes, as in C.
#[unsafe(no_mangle)]
unsafe extern "C" fn memcmp(a: *const u8, b: *const u8, length: usize) -> i32 {
    let mut at = 0;
    // SAFETY: every read ends at or before `length`, and none needs alignment.
    unsafe {
        while length - at >= 16 {
            let differing = u8x16_bitmask(u8x16_ne(v128_load(a.add(at).cast()), v128_load(b.add(at).cast())));
            if differing != 0 {
                at += differing.trailing_zeros() as usize;
                return i32::from(*a.add(at)) - i32::from(*b.add(at));
            }
            at += 16;
        }
        while length - at >= 4 && a.add(at).cast::<u32>().read_unaligned() == b.add(at).cast::<u32>().read_unaligned() {
            at += 4;
        }
        while at < length && *a.add(at) == *b.add(at) {
            at += 1;
        }
        if at < length { i32::from(*a.add(at)) - i32::from(*b.add(at)) } else { 0 }
    }
}
