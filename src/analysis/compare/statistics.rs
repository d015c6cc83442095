//! The difference of two means, and how far noise could explain it.

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// The chance that the truth lies above a 95% interval.
const TAIL: f64 = 0.025;

/// One value for each run of a side.
#[derive(Clone, Copy)]
pub struct Spread {
    pub count: f64,
    pub mean: f64,
    pub variance: f64,
}

impl Spread {
    pub fn of(values: impl ExactSizeIterator<Item = f64> + Clone) -> Self {
        let count = values.len() as f64;
        let mean = values.clone().fold(0.0, |sum, value| sum + value) / count;
        let squares: f64 = values.map(|value| (value - mean).powi(2)).sum();
        Self { count, mean, variance: squares / (count - 1.0).max(1.0) }
    }
}

/// Welch's t or the paired t, with a floor: runs that happen to agree are no more exact than sampling allows.
#[derive(Clone, Copy)]
pub struct Difference {
    pub delta: f64,
    error: f64,
    freedom: f64,
    least_error: f64,
    tail: f64,
}

impl Difference {
    /// `least_variance` is that of sampling alone, in one run of each side.
    pub fn of([base, head]: [Spread; 2], least_variance: [f64; 2]) -> Self {
        let (b, h) = (base.variance / base.count, head.variance / head.count);
        let freedom = (b + h).powi(2) / (b * b / (base.count - 1.0) + h * h / (head.count - 1.0));
        Self {
            delta: head.mean - base.mean,
            error: (b + h).sqrt(),
            freedom: if freedom.is_finite() { freedom.max(1.0) } else { 1.0 },
            least_error: (least_variance[0] / base.count + least_variance[1] / head.count).sqrt(),
            tail: TAIL,
        }
    }

    /// `changes` has the head less the base, for each pair.
    pub fn of_pairs(changes: Spread, least_variance: [f64; 2]) -> Self {
        Self {
            delta: changes.mean,
            error: (changes.variance / changes.count).sqrt(),
            freedom: (changes.count - 1.0).max(1.0),
            least_error: ((least_variance[0] + least_variance[1]) / changes.count).sqrt(),
            tail: TAIL,
        }
    }

    /// Widens the interval, so that those of all the looks hold together with 95% confidence.
    pub fn at_one_of(self, looks: f64) -> Self {
        Self { tail: TAIL / looks, ..self }
    }

    /// Half the width of the 95% interval.
    pub fn margin(&self) -> f64 {
        let normal = Normal::standard().inverse_cdf(1.0 - self.tail);
        let student = StudentsT::new(0.0, 1.0, self.freedom).map_or(normal, |t| t.inverse_cdf(1.0 - self.tail));
        (student * self.error).max(normal * self.least_error)
    }

    /// The margin to expect with `more` runs a side on top of `runs`.
    pub fn margin_with(&self, runs: usize, more: usize) -> f64 {
        let growth = (runs + more) as f64 / runs as f64;
        Self { freedom: self.freedom + more as f64, ..*self }.margin() / growth.sqrt()
    }

    /// The chance that noise alone gives a rise of `size` or more.
    pub fn chance_of(&self, size: f64) -> f64 {
        let (observed, least) = (size / self.error, size / self.least_error);
        if size <= 0.0 || observed.is_nan() || least.is_nan() {
            return 1.0;
        }
        let between_runs = StudentsT::new(0.0, 1.0, self.freedom).map_or(1.0, |t| t.sf(observed));
        between_runs.max(Normal::standard().sf(least))
    }
}

pub fn median(values: &mut [f64]) -> f64 {
    *values.select_nth_unstable_by(values.len() / 2, f64::total_cmp).1
}
