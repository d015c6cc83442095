//! How much a test's CPU time may grow by chance. Most tests of a run have not changed, so they show it.
//!
//! bench/baseline-noise.js measures what these constants let through and what they miss.

use crate::error::Result;
use crate::memory::{TryGrow, collected};

/// In milliseconds. One compilation, or one collection that no sample saw, can land on any test.
pub const NOISE_FLOOR: f64 = 15.0;
const LEAST_FACTOR: f64 = 1.5;
/// However many tests have changed, growth beyond this is no noise.
const MOST_FACTOR: f64 = 4.0;
/// When all tests grow alike, a slower machine explains this much. The rest may be code that they share.
const MOST_DRIFT: f64 = 1.5;
/// Fewer tests say too little of the spread.
const LEAST_TESTS: usize = 20;
/// In milliseconds. Tests that do next to nothing would make any suite look steady.
const LEAST_TIME: f64 = 0.5;
/// In milliseconds, added to both sides of a ratio, since one sample more or less would rule that of a short test.
const DAMPING: f64 = 2.0;
/// The rarest changes reach this many times as far from the median as the outer tenths begin.
const REACH: f64 = 2.5;

/// A test's figures in the baseline, in milliseconds.
#[derive(Clone, Copy)]
pub struct Earlier {
    pub cpu: f64,
    pub gc: f64,
}

#[derive(Clone, Copy)]
pub struct Noise {
    pub factor: f64,
}

impl Noise {
    /// From each test's CPU time before and now.
    pub fn of(pairs: impl Iterator<Item = (f64, f64)>) -> Result<Self> {
        let mut telling = Vec::new();
        for pair in pairs.filter(|(before, now)| before.min(*now) >= LEAST_TIME) {
            telling.try_push(pair)?;
        }
        if telling.len() < LEAST_TESTS {
            return Ok(Self { factor: LEAST_FACTOR });
        }
        let [_, drift, _] = low_median_high(collected(telling.iter().map(|(before, now)| now / before))?);
        let changes = telling.iter().map(|(before, now)| ((now / drift + DAMPING) / (before + DAMPING)).ln());
        let [low, median, high] = low_median_high(collected(changes)?);
        // Real growth widens only the upper side, so the lower one bounds it.
        let below = median - low;
        let spread = (high - median).min(2.0 * below).max(below);
        let factor = drift.clamp(1.0, MOST_DRIFT) * (REACH * spread).exp();
        Ok(Self { factor: factor.clamp(LEAST_FACTOR, MOST_FACTOR) })
    }

    /// Samples split a test's time between `cpu` and `gc` only roughly, so what was GC may count as CPU time now.
    pub fn is_exceeded(self, before: Earlier, now: f64) -> bool {
        now > (before.cpu + before.gc) * self.factor + NOISE_FLOOR
    }
}

/// A tenth of the values lie below the first, and a tenth above the last.
fn low_median_high(mut values: Vec<f64>) -> [f64; 3] {
    values.sort_by(f64::total_cmp);
    [1, 5, 9].map(|tenths| values[values.len() * tenths / 10])
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of 200 tests of 98 ms. `ratio` gives each one's change from its place between -1 and 1.
    fn factor(ratio: impl Fn(f64) -> f64) -> f64 {
        let now = |at: i32| 100.0 * ratio(f64::from(at) / 100.0) - DAMPING;
        Noise::of((-100..100).map(|at| (98.0, now(at)))).unwrap().factor
    }

    #[test]
    fn follows_the_spread_within_its_bounds() {
        assert_eq!(factor(|_| 1.0), LEAST_FACTOR);
        assert!((factor(|at| 1.5f64.powf(at)) - 2.25).abs() < 1e-6);
        assert_eq!(factor(|at| 9f64.powf(at)), MOST_FACTOR);
    }

    #[test]
    fn growth_of_many_tests_is_no_noise() {
        assert_eq!(factor(|at| if at > 0.3 { 3.0 } else { 1.0 }), LEAST_FACTOR);
        assert_eq!(factor(|_| 3.0), MOST_DRIFT);
    }
}
