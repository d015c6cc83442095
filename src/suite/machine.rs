//! How much slower the machine was in the later run, told by what did not change: the runner's own work between the
//! tests, and the functions that kept their cost. docs/test-reporters.md has the method.

use super::blame::FunctionChange;
use super::run::{Pair, totals};
use super::samples::{Culprit, standard_errors, times_of};

/// The runner's work is compared over this many tests around each one, since a neighbour comes and goes.
const WINDOW: usize = 7;
const LEAST_WITNESSES: usize = 8;
/// Without the runner as a witness, a slower machine explains this much growth of all functions alike.
pub const MOST_UNWITNESSED: f64 = 1.5;
/// Functions with fewer samples in both runs are judged together.
const FEW_SAMPLES: f64 = 8.0;
/// A function that is this many standard errors off has changed, and says nothing of the machine.
const CHANGED: f64 = 3.0;
/// It takes functions that are this many standard errors off to overrule the runner altogether.
const TRUST_IN_RUNNER: f64 = 2.0;
/// Of the earlier run's time. With less unchanged, the functions tell nothing.
const LEAST_UNCHANGED: f64 = 0.25;
/// The runner's system calls feel a busy core more than tests do: by this share of the logarithm, up to this much of it.
const RUNNERS_EXCESS: (f64, f64) = (0.3, 0.1);
const CANDIDATES: u32 = 50;
/// The standard errors of the runner's word, as logarithms: at rest, and for each unit of its unrest.
const RUNNERS_ERROR: (f64, f64) = (0.06, 0.3);
/// That of a culprit's share of the suite, however many samples it has.
const SHARES_ERROR: f64 = 0.05;

#[derive(Clone, Copy)]
pub struct Machine {
    pub slowness: f64,
    /// How far the runner's speed strayed from the earlier run's on average, as a logarithm. None if it did not tell.
    pub unrest: Option<f64>,
}

impl Machine {
    /// Steps are the same on every machine.
    pub const SAME: Self = Self { slowness: 1.0, unrest: Some(0.0) };

    /// `sample` is the interval.
    pub fn of(pairs: &[Pair], functions: &[FunctionChange], sample: f64) -> Self {
        let witness = runner_slowness(pairs);
        let claimed = witness.map_or(MOST_UNWITNESSED, |it| it.0);
        let whole @ [base, head] = totals(pairs);
        let groups = groups_of(whole, functions, sample);
        let errors = |slowness: f64| {
            let error = move |times| standard_errors(times, slowness, sample).powi(2).min(CHANGED.powi(2));
            groups.iter().map(move |&times| (times[0], error(times)))
        };
        let likeliest = 1.0 - RUNNERS_EXCESS.0.min(RUNNERS_EXCESS.1 / claimed.ln().abs());
        // A part of 0 is the same speed, and 1 is all that the runner claims. Other code feels a busy core more or
        // less than the runner does, so the functions choose between.
        let misfit = |part: f64| {
            let doubt = witness.map_or(0.0, |_| (TRUST_IN_RUNNER * (1.0 - part / likeliest)).powi(2));
            doubt + errors(claimed.powf(part)).map(|it| it.1).sum::<f64>()
        };
        let is_borne_out = |slowness: f64| {
            let unchanged = errors(slowness).filter(|it| it.1 < CHANGED.powi(2));
            unchanged.map(|it| it.0).sum::<f64>() >= LEAST_UNCHANGED * base
        };
        let best_of = |least: u32, is_allowed: &dyn Fn(f64) -> bool| {
            let parts = (least..=CANDIDATES).rev().map(|step| f64::from(step) / f64::from(CANDIDATES));
            let allowed = parts.filter(|&part| is_allowed(claimed.powf(part)));
            claimed.powf(allowed.min_by(|&a, &b| misfit(a).total_cmp(&misfit(b))).unwrap_or(1.0))
        };
        let culprit = |slowness: f64| Culprit::among(functions, head - base * slowness, slowness, sample);
        let is_blamed = |slowness: f64| culprit(slowness).is_some();
        let mut best = best_of(0, &|_| true);
        // That nearly all functions changed is less likely than that one did.
        if !is_borne_out(best) {
            best = Some(best_of(0, &is_borne_out)).filter(|&it| is_blamed(it)).unwrap_or(best);
        }
        // Inlining moves time between functions, so it takes a culprit to undo most of a slowdown that the runner saw.
        if witness.is_some() && claimed > 1.0 && !is_blamed(best) {
            best = best_of(CANDIDATES / 2, &|_| true);
        }
        let slowness = if is_borne_out(best) { best } else { claimed.min(head / base).max(1.0) };
        let unrest = witness.map(|it| it.1);
        let told = unrest.and_then(|unrest| {
            let (rest, of_rest) = slowness_beside(&culprit(slowness)?, whole, functions, sample)?;
            let of_runner = RUNNERS_ERROR.0.powi(2) + (RUNNERS_ERROR.1 * unrest).powi(2);
            let variance = 1.0 / (1.0 / of_runner + base / sample / 2.0);
            let weighed = slowness * (rest / slowness).powf(variance / (variance + of_rest));
            Some(weighed.clamp(claimed.min(1.0), claimed.max(1.0)))
        });
        Self { slowness: told.unwrap_or(slowness), unrest }
    }

    /// What a single test is allowed: no guess, and no credit for a faster machine.
    pub fn witnessed(self) -> f64 {
        if self.unrest.is_some() { self.slowness.max(1.0) } else { 1.0 }
    }
}

/// How much slower all but the culprit ran, and the variance of its logarithm. The clock knows the whole, so only the
/// culprit's share is in doubt. In a suite of few samples that says far more than the other functions do one by one.
fn slowness_beside(
    culprit: &Culprit,
    whole: [f64; 2],
    functions: &[FunctionChange],
    sample: f64,
) -> Option<(f64, f64)> {
    let (sampled, [base, head]) = (times_of(functions), culprit.times);
    let rest = [1.0 - base / sampled[0], 1.0 - head / sampled[1]];
    let variance = sample * (base + head) / (sampled[1] - head).powi(2) + SHARES_ERROR.powi(2);
    (rest[0] >= LEAST_UNCHANGED && rest[1] > 0.0).then(|| (whole[1] * rest[1] / (whole[0] * rest[0]), variance))
}

/// Its mean and its unrest, each weighed by the tests' times.
fn runner_slowness(pairs: &[Pair]) -> Option<(f64, f64)> {
    let tells = |pair: &Pair| pair.base.between > 0.0 && pair.head.between > 0.0;
    let ratios: Vec<_> = pairs.iter().filter(|it| tells(it)).map(|it| it.head.between / it.base.between).collect();
    let (mut seen, mut total, mut slowed, mut unrest) = (0usize, 0.0, 0.0, 0.0);
    for pair in pairs.iter().filter(|_| ratios.len() >= LEAST_WITNESSES) {
        let from = seen.saturating_sub(WINDOW / 2).min(ratios.len().saturating_sub(WINDOW));
        let mut near = ratios[from..ratios.len().min(from + WINDOW)].to_vec();
        near.sort_by(f64::total_cmp);
        let (ratio, time) = (near[near.len() / 2], pair.costs()[0]);
        (total, slowed, unrest) = (total + time, slowed + time * ratio, unrest + time * ratio.ln().abs());
        seen += usize::from(tells(pair));
    }
    (total > 0.0).then(|| (slowed / total, unrest / total))
}

/// The times of each well-sampled function in both runs, and last of all else.
fn groups_of(whole: [f64; 2], functions: &[FunctionChange], sample: f64) -> Vec<[f64; 2]> {
    let large = functions.iter().filter(|it| it.base + it.head >= FEW_SAMPLES * sample);
    let mut groups: Vec<_> = large.map(|it| [it.base, it.head]).collect();
    groups.push([0, 1].map(|side| (whole[side] - groups.iter().map(|it| it[side]).sum::<f64>()).max(0.0)));
    groups.retain(|it| it[0] > 0.0);
    groups
}
