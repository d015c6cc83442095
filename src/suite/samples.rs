//! What the samples of two runs show by themselves, whatever the clock says.

use super::blame::FunctionChange;

/// By this share a function's time moves, however many samples it has.
const JITTER: f64 = 0.05;
const ERRORS_OF_CULPRIT: f64 = 2.6;
/// A culprit grew in this many tests, so that it is no compilation.
const LEAST_TESTS_OF_CULPRIT: usize = 3;

/// How far a function's time in the later run is above what the earlier one and the machine lead one to expect.
pub fn standard_errors([base, head]: [f64; 2], slowness: f64, sample: f64) -> f64 {
    let expected = base * slowness;
    (head - expected) / (sample * (head + expected * slowness) + (JITTER * head.max(expected)).powi(2)).sqrt()
}

/// Whether one function clearly makes up a third of the suite's `growth`. Inlining moves time between a function and its
/// caller or callees, so what those have lost is taken off.
pub fn has_culprit(functions: &[FunctionChange], growth: f64, slowness: f64, sample: f64) -> bool {
    let gain = |it: &FunctionChange| it.head - it.base * slowness;
    let Some(most) = functions.iter().max_by(|a, b| gain(a).total_cmp(&gain(b))) else { return false };
    let calls = |a: &FunctionChange, b: &FunctionChange| b.place.caller.as_ref() == Some(&a.place.name);
    let losers = functions.iter().filter(|it| gain(it) < 0.0 && (calls(it, most) || calls(most, it)));
    let net = most.head + losers.map(gain).sum::<f64>();
    most.tests >= LEAST_TESTS_OF_CULPRIT
        && net - most.base * slowness >= growth / 3.0
        && standard_errors([most.base, net], slowness, sample) >= ERRORS_OF_CULPRIT
}
