//! Negative deltas that a producer stored as unsigned numbers of 32 or 64 bits.

use super::timeline::{Bounds, Deltas};
use crate::error::Result;
use crate::json::Cursor;

const WRAP_32: f64 = (1u64 << 32) as f64;
const WRAP_64: f64 = WRAP_32 * WRAP_32;
/// In microseconds. A sample is never out of order by more.
const MOST_NEGATIVE: f64 = 60e6;

fn is_just_under(wrap: f64, delta: f64) -> bool {
    (wrap - MOST_NEGATIVE..=wrap).contains(&delta)
}

/// Makes them negative, and returns their count. A delta that fits in the profile's length is a real pause.
pub fn unwrap_deltas(deltas: &mut Deltas, bounds: Bounds) -> usize {
    let Deltas::Fractional(deltas) = deltas else { return 0 };
    let length = bounds.end.zip(bounds.start).map_or(0.0, |(end, start)| end - start);
    let mut count = 0;
    for delta in deltas {
        if is_just_under(WRAP_64, *delta) {
            (*delta, count) = (*delta - WRAP_64, count + 1);
        } else if is_just_under(WRAP_32, *delta) && *delta > length {
            (*delta, count) = (*delta - WRAP_32, count + 1);
        }
    }
    count
}

/// Near 2⁶⁴ a double is only good to 2 ms, so such a delta is unwrapped from its digits, and counted in `wrapped`.
#[inline]
pub fn read_delta(cursor: &mut Cursor, wrapped: &mut usize) -> Result<f64> {
    let mut again = cursor.clone();
    let delta: f64 = cursor.value()?;
    if !is_just_under(WRAP_64, delta) {
        return Ok(delta);
    }
    // Digits that were printed from a double say no more than the double does.
    let Some(exact) = again.value::<u64>().ok().filter(|exact| exact.to_string() != delta.to_string()) else {
        return Ok(delta);
    };
    *wrapped += 1;
    Ok(exact.cast_signed() as f64)
}
