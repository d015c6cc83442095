//! Inflates gzip a step at a time, so that a bomb is refused before its memory is taken.

use super::Limits;
use crate::error::{Error, Result};
use flate2::bufread::MultiGzDecoder;
use std::io::Read;

pub const MAGIC: &[u8] = b"\x1f\x8b";
const STEP: u64 = 1 << 20;

pub fn inflate(compressed: &[u8], limits: &Limits) -> Result<Vec<u8>> {
    let mut decoder = MultiGzDecoder::new(compressed);
    let mut bytes = Vec::new();
    loop {
        bytes.try_reserve(STEP as usize)?;
        let count = decoder.by_ref().take(STEP).read_to_end(&mut bytes).map_err(|error| {
            let offset = compressed.len() - decoder.get_ref().len();
            Error::malformed(format_args!("its gzip data is cut short or damaged at byte {offset} ({error})"))
        })?;
        limits.check_expansion(compressed.len() as u64, bytes.len() as u64)?;
        if count == 0 {
            return Ok(bytes);
        }
    }
}
