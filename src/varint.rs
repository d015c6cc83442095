//! Unsigned LEB128.

use crate::error::Result;

#[inline]
pub fn push_varint(out: &mut Vec<u8>, mut value: u64) -> Result<()> {
    out.try_reserve(10)?;
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
    Ok(())
}
