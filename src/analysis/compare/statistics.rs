//! The difference of two means, and how far noise could explain it.

use foldhash::HashMap;
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};
use std::cell::RefCell;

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
        let [normal, student] = [f64::INFINITY, self.freedom].map(|freedom| student_bound(freedom, self.tail));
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

/// How many steps the table of bounds has between infinite freedom and 1.
const STEPS: f64 = 840.0;

thread_local! {
    /// The logarithm of the bound, by tail and step.
    static BOUNDS: RefCell<HashMap<(u64, u32), f64>> = RefCell::default();
}

/// The value that Student's t exceeds with the chance `tail`. Inverting the distribution for each function would take
/// most of a comparison's time. The bound's logarithm is smooth in `1 / freedom`, so a table gives six digits.
fn student_bound(freedom: f64, tail: f64) -> f64 {
    let exact = |step: u32| match StudentsT::new(0.0, 1.0, STEPS / f64::from(step)) {
        Ok(student) if step > 0 => student.inverse_cdf(1.0 - tail).ln(),
        _ => Normal::standard().inverse_cdf(1.0 - tail).ln(),
    };
    let place = STEPS / freedom;
    let [below, above] = BOUNDS.with_borrow_mut(|bounds| {
        [place.floor(), place.ceil()]
            .map(|step| *bounds.entry((tail.to_bits(), step as u32)).or_insert_with(|| exact(step as u32)))
    });
    (below + (above - below) * place.fract()).exp()
}

pub fn median(values: &mut [f64]) -> f64 {
    *values.select_nth_unstable_by(values.len() / 2, f64::total_cmp).1
}

#[test]
fn the_table_of_bounds_agrees_with_the_distribution() {
    for (freedom, tail) in
        [1.0, 1.3, 2.0, 3.77, 9.0, 61.5, 2000.0].into_iter().flat_map(|it| [(it, TAIL), (it, TAIL / 7.0)])
    {
        let exact = StudentsT::new(0.0, 1.0, freedom).unwrap().inverse_cdf(1.0 - tail);
        assert!((student_bound(freedom, tail) / exact - 1.0).abs() < 5e-6, "{freedom} {tail}");
    }
}
