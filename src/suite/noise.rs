//! How much a test's CPU time, and a whole suite's, may grow by chance. Most tests of a run have not changed, so they
//! show it. bench/gate.js measures what these constants let through and what they miss.

use super::machine::{MOST_UNWITNESSED, Machine};
use super::run::Pair;

/// In milliseconds. One compilation, or one collection that no sample saw, can land on any test.
pub const NOISE_FLOOR: f64 = 15.0;
const LEAST_FACTOR: f64 = 1.5;
/// However many tests have changed, growth beyond this is no noise.
const MOST_FACTOR: f64 = 4.0;
/// Fewer tests say too little of the spread.
const LEAST_TESTS: usize = 20;
/// In milliseconds. Tests that do next to nothing would make any suite look steady.
const LEAST_TIME: f64 = 0.5;
/// In milliseconds, added to both sides of a ratio, since one sample more or less would rule that of a short test.
const DAMPING: f64 = 2.0;
/// The rarest changes reach this many times as far from the median as the outer tenths begin.
const REACH: f64 = 2.5;

/// The standard errors of a suite's growth, as logarithms: of any suite, of one test's share of it, and for each
/// unit of the machine's unrest. A core's twin slows a long test by up to half, unseen by the runner around it.
const LEAST_ERROR: f64 = 0.025;
const TEST_ERROR: f64 = 0.15;
const UNREST_ERROR: f64 = 0.17;
/// In milliseconds: that of compiling, which rules a suite of a few.
const START_ERROR: f64 = 0.7;
const STANDARD_ERRORS: f64 = 3.2;
/// Fewer are enough where the samples show by themselves which function grew.
const ERRORS_WITH_CULPRIT: f64 = 1.3;

/// Of one test.
#[derive(Clone, Copy)]
pub struct Noise {
    pub factor: f64,
}

impl Noise {
    pub fn of(pairs: &[Pair], machine: Machine) -> Self {
        let factor = factor_of(pairs.iter().map(|pair| (pair.base.cpu, pair.head.cpu / machine.witnessed())));
        Self { factor: factor * machine.witnessed() }
    }

    /// Samples split a test's time between `cpu` and `gc` only roughly, so what was GC may count as CPU time now.
    pub fn is_exceeded(self, Pair { base, head, .. }: &Pair) -> bool {
        head.cpu > (base.cpu + base.gc) * self.factor + NOISE_FLOOR
    }
}

/// From each test's CPU time before and now.
fn factor_of(pairs: impl Iterator<Item = (f64, f64)>) -> f64 {
    let telling: Vec<_> = pairs.filter(|(before, now)| before.min(*now) >= LEAST_TIME).collect();
    if telling.len() < LEAST_TESTS {
        return LEAST_FACTOR;
    }
    let [_, drift, _] = low_median_high(telling.iter().map(|(before, now)| now / before).collect());
    let changes = telling.iter().map(|(before, now)| ((now / drift + DAMPING) / (before + DAMPING)).ln());
    let [low, median, high] = low_median_high(changes.collect());
    // Real growth widens only the upper side, so the lower one bounds it.
    let below = median - low;
    let spread = (high - median).min(2.0 * below).max(below);
    (drift.clamp(1.0, MOST_UNWITNESSED) * (REACH * spread).exp()).clamp(LEAST_FACTOR, MOST_FACTOR)
}

#[derive(Clone, Copy)]
pub struct SuiteNoise {
    pub factor: f64,
    /// In milliseconds, the growth of the one test that grew most, as far as a compilation may explain it. Growth
    /// that has a culprit is spread over several tests, and gets no such allowance.
    pub spike: f64,
    /// The factor for growth that has a culprit.
    pub with_culprit: f64,
}

impl SuiteNoise {
    pub const NONE: Self = Self { factor: 1.0, spike: 0.0, with_culprit: 1.0 };

    pub fn of(pairs: &[Pair], machine: Machine) -> Self {
        let times = || pairs.iter().map(Pair::costs).map(|[before, now]| (before * machine.slowness, now));
        let expected = times().map(|it| it.0).sum::<f64>().max(START_ERROR);
        let of_length: f64 = times().map(|it| (it.0 * TEST_ERROR).powi(2)).sum();
        // Noise goes both ways, so the tests that fell show it, whatever grew. One that was made faster does not.
        let fall = |(before, now): (f64, f64)| (before - now).clamp(0.0, NOISE_FLOOR + before * TEST_ERROR);
        let of_falls = 2.0 * times().map(|it| fall(it).powi(2)).sum::<f64>();
        let variance = (of_length.max(of_falls) + START_ERROR.powi(2)) / expected.powi(2)
            + LEAST_ERROR.powi(2)
            + (UNREST_ERROR * machine.unrest.unwrap_or(0.0)).powi(2);
        let spike = times().map(|(before, now)| now - before).fold(0.0, f64::max).min(NOISE_FLOOR);
        let [factor, with_culprit] = [STANDARD_ERRORS, ERRORS_WITH_CULPRIT].map(|it| (it * variance.sqrt()).exp());
        Self { factor, spike, with_culprit }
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
        factor_of((-100..100).map(|at| (98.0, now(at))))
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
        assert_eq!(factor(|_| 3.0), MOST_UNWITNESSED);
    }
}
