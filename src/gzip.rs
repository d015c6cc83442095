//! Compresses and inflates gzip.

use crate::error::{Error, Result};
use crate::memory::Output;
use flate2::Compression;
use flate2::bufread::MultiGzDecoder;
use flate2::write::GzEncoder;
use std::io::{Read, Write};

pub const MAGIC: &[u8] = b"\x1f\x8b";
const STEP: u64 = 1 << 20;

/// `check_size` sees the size after each step, so that a bomb is refused before its memory is taken.
pub fn inflate(compressed: &[u8], check_size: impl Fn(u64) -> Result<()>) -> Result<Vec<u8>> {
    let mut decoder = MultiGzDecoder::new(compressed);
    let mut bytes = Vec::new();
    loop {
        bytes.try_reserve(STEP as usize)?;
        let count = decoder
            .by_ref()
            .take(STEP)
            .read_to_end(&mut bytes)
            .map_err(|error| damaged((compressed.len() - decoder.get_ref().len()) as u64, error))?;
        check_size(bytes.len() as u64)?;
        if count == 0 {
            return Ok(bytes);
        }
    }
}

pub fn damaged(offset: u64, cause: std::io::Error) -> Error {
    Error::malformed(format_args!("its gzip data is cut short or damaged at byte {offset} ({cause})"))
}

pub fn compress(bytes: &[u8]) -> Result<Vec<u8>> {
    let level = match bytes.len() {
        // In the viewer, a reader waits for it and it is unpacked at once.
        _ if cfg!(target_family = "wasm") => Compression::fast(),
        ..0x40_0000 => Compression::default(),
        // Past a few megabytes, the slower levels cost seconds and save little.
        _ => Compression::new(3),
    };
    let mut encoder = GzEncoder::new(Output::default(), level);
    encoder.write_all(bytes)?;
    Ok(encoder.finish()?.0)
}
