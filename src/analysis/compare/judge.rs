//! From the times of each run to a verdict. docs/compare.md explains the method.

use super::statistics::{Difference, Spread};
use super::{Design, Verdict};

/// A change of this many samples a run, or fewer, does not matter.
pub const FEW_SAMPLES: f64 = 4.0;
const MOST_MORE_RUNS: usize = 100;
/// A change whose chance is within this factor of its allowance is worth more runs.
const NEAR_MISS: f64 = 4.0;

pub struct Judge {
    pub design: Design,
    pub base_count: usize,
    /// The smaller number of runs of the two sides.
    pub fewest_runs: usize,
    pub threshold: f64,
    /// What one sample weighs.
    pub sample: f64,
    /// The mean busy time of each side.
    pub busy: [f64; 2],
    /// By run, the logarithm of how slow the machine was, where enough functions tell.
    pub slowness: Option<Vec<f64>>,
}

#[derive(Clone, Copy)]
pub struct Finding {
    pub base: f64,
    pub head: f64,
    pub margin: f64,
    pub verdict: Verdict,
    /// If it keeps the whole comparison from being `unchanged`: the margin that would settle it.
    pub wanted_margin: Option<f64>,
    pub difference: Difference,
}

impl Finding {
    pub fn delta(&self) -> f64 {
        self.head - self.base
    }

    pub fn has_changed(&self) -> bool {
        matches!(self.verdict, Verdict::Regression | Verdict::Improvement)
    }

    /// Whether the function is new or has vanished.
    pub fn is_on_one_side(&self) -> bool {
        (self.base > 0.0) != (self.head > 0.0)
    }
}

impl Judge {
    /// A change of `time` by this much or less does not matter.
    pub fn least_change(&self, time: f64) -> f64 {
        (self.threshold * time).max(FEW_SAMPLES * self.sample)
    }

    pub fn sides(&self, count: usize, value: impl Fn(usize) -> f64 + Clone) -> [Spread; 2] {
        [0..self.base_count, self.base_count..count].map(|runs| Spread::of(runs.map(value.clone())))
    }

    fn changes(&self, value: impl Fn(usize) -> f64 + Clone) -> Spread {
        Spread::of((0..self.base_count).map(move |run| value(self.base_count + run) - value(run)))
    }

    fn difference(&self, count: usize, value: impl Fn(usize) -> f64 + Clone, least_variance: [f64; 2]) -> Difference {
        if self.design.is_paired() {
            Difference::of_pairs(self.changes(value), least_variance).at_one_of(self.design.looks())
        } else {
            Difference::of(self.sides(count, value), least_variance)
        }
    }

    /// Noise grows with time, so it is even on this scale. The offset gives zero a place on it.
    pub fn log(&self, time: f64) -> f64 {
        (time + self.sample).ln()
    }

    /// `allowance` is this test's part of the chance of a false alarm.
    pub fn weigh(&self, times: &[f64], allowance: f64, is_total: bool) -> Finding {
        let allowance = allowance / self.design.looks();
        let means @ [base, head] = self.sides(times.len(), |run| times[run]).map(|side| side.mean);
        // Each sample falls in the function or not, and either end of it is uncertain too.
        let least_variance = [0, 1].map(|side| {
            let elsewhere = (1.0 - means[side] / self.busy[side]).max(0.0);
            self.sample * (means[side] * elsewhere + self.sample / 2.0)
        });
        let difference = self.difference(times.len(), |run| times[run], least_variance);
        let size = difference.delta.abs();
        let finding =
            |margin, verdict, wanted_margin| Finding { base, head, margin, verdict, wanted_margin, difference };
        if self.fewest_runs < 2 {
            return finding(base.max(head), Verdict::Inconclusive, None);
        }

        let margin = difference.margin();
        if size + margin <= self.least_change(base) {
            return finding(margin, Verdict::Unchanged, None);
        }
        let least_log_variance = [0, 1].map(|side| least_variance[side] / (means[side] + self.sample).powi(2));
        let chance = if size > self.least_change(base).max(margin) {
            self.chance(times, difference.delta.signum(), least_log_variance, is_total)
        } else {
            1.0
        };
        if chance <= allowance {
            return finding(margin, if head > base { Verdict::Regression } else { Verdict::Improvement }, None);
        }
        // A small function may stay in doubt for ever. It counts only if the whole run could feel it.
        let felt = self.least_change(self.busy[0]);
        // An early look has too few pairs to prove a change that its interval already shows.
        let is_emerging = self.design == Design::Sequential && size - margin > self.least_change(base);
        let wanted_margin = if chance <= allowance * NEAR_MISS || is_emerging {
            Some(size / 2.0)
        } else {
            (size + margin > felt).then(|| (felt - size).max(size / 2.0))
        };
        finding(margin, Verdict::Inconclusive, wanted_margin)
    }

    /// The chance of such a change in `direction` from noise alone.
    fn chance(&self, times: &[f64], direction: f64, least_variance: [f64; 2], is_total: bool) -> f64 {
        let plain = self.difference(times.len(), |run| self.log(times[run]), least_variance);
        let size = plain.delta * direction;
        let Some(slowness) = self.slowness.as_ref().filter(|_| !is_total) else { return plain.chance_of(size) };
        // Without the noise that a run's functions share. That may shrink a change but never grow it: a function
        // is no slower for the others being faster.
        let steady = self.difference(times.len(), |run| self.log(times[run]) - slowness[run], least_variance);
        // Two tries, so each has half the allowance.
        2.0 * plain.chance_of(size).min(steady.chance_of(size.min(steady.delta * direction)))
    }

    /// Whether two functions trade time from run to run while their sum holds, as inlining makes them do.
    pub fn trade_time(&self, times: &[f64], other: &[f64]) -> bool {
        let change = |value: &dyn Fn(usize) -> f64| {
            if self.design.is_paired() {
                return self.changes(value);
            }
            let [base, head] = self.sides(times.len(), value);
            Spread { mean: head.mean - base.mean, variance: base.variance + head.variance, ..base }
        };
        let (alone, together) = (change(&|run| times[run]), change(&|run| times[run] + other[run]));
        together.variance < alone.variance / 4.0 && together.mean / alone.mean < 0.5
    }

    pub fn runs_to_settle(&self, finding: &Finding) -> usize {
        let Some(wanted) = finding.wanted_margin else { return 0 };
        let is_enough = |&more: &usize| finding.difference.margin_with(self.fewest_runs, more) <= wanted;
        (1..MOST_MORE_RUNS).find(is_enough).unwrap_or(MOST_MORE_RUNS)
    }
}
