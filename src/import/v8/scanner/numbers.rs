//! Scans the arrays of whole numbers: `samples` and `timeDeltas`.

use super::bytes::Bytes;
use super::pieces::{Array, Items, Stop, has_next, scan_items};
use crate::error::Result;
use crate::import::v8::RawProfile;
use crate::memory::TryGrow;

pub fn scan_samples(raw: &mut RawProfile, array: Array) -> Result<Option<u64>> {
    array.scan(&Numbers(|bytes: &mut Bytes| bytes.unsigned()), |piece| {
        array.limits.check_samples(raw.samples.len() + piece.len())?;
        raw.samples.try_extend(piece.into_iter())
    })
}

pub fn scan_deltas(raw: &mut RawProfile, array: Array) -> Result<Option<u64>> {
    let deltas = raw.time_deltas.insert(Vec::new());
    deltas.try_reserve_exact(raw.samples.len() + 1)?;
    array.scan(&Numbers(|bytes: &mut Bytes| bytes.signed().map(|delta| delta as f64)), |piece| {
        array.limits.check_samples((deltas.len() + piece.len()).saturating_sub(1))?;
        deltas.try_extend(piece.into_iter())
    })
}

struct Numbers<Read>(Read);

impl<T: Send, Read: Fn(&mut Bytes) -> Option<T> + Sync> Items for Numbers<Read> {
    type Memory = ();
    type Piece = Vec<T>;

    fn guess_start(bytes: &[u8]) -> Option<usize> {
        memchr::memchr(b',', bytes).map(|comma| comma + 1)
    }

    fn scan(&self, (): &mut (), bytes: Bytes, limit: usize) -> (Vec<T>, Stop) {
        let mut numbers = Vec::new();
        let stop = scan_items(bytes, limit, |bytes| {
            let (number, more) = (self.0(bytes)?, has_next(bytes)?);
            numbers.push(number);
            Some(more)
        });
        (numbers, stop)
    }
}
