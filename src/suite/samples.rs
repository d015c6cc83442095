//! What the samples of two runs show by themselves, whatever the clock says.

use super::blame::FunctionChange;

/// By this share a function's time moves, however many samples it has.
const JITTER: f64 = 0.05;
const ERRORS_OF_CULPRIT: f64 = 2.4;
/// A culprit grew in this many tests, so that it is no compilation.
const LEAST_TESTS_OF_CULPRIT: usize = 3;
const SUSPECTS: usize = 3;
/// Of its caller's gain. A callee that gained less is not what made its caller grow.
const LEAST_LEFT_BY_INLINING: f64 = 0.4;

/// How far a function's time in the later run is above what the earlier one and the machine lead one to expect.
pub fn standard_errors([base, head]: [f64; 2], slowness: f64, sample: f64) -> f64 {
    let expected = base * slowness;
    (head - expected) / (sample * (head + expected * slowness) + (JITTER * head.max(expected)).powi(2)).sqrt()
}

pub struct Culprit<'a> {
    pub function: &'a FunctionChange,
    /// In the earlier and the later run, with what inlining may have moved.
    pub times: [f64; 2],
    errors: f64,
}

impl<'a> Culprit<'a> {
    /// The function that clearly makes up a third of the suite's `growth`. Inlining moves time between a function and its
    /// caller or callees, so what those have lost is taken off, and what its caller has gained may be its own.
    pub fn among(functions: &'a [FunctionChange], growth: f64, slowness: f64, sample: f64) -> Option<Self> {
        let gain = |it: &FunctionChange| it.gain(slowness);
        let calls = |a: &FunctionChange, b: &FunctionChange| b.place.caller.as_ref() == Some(&a.place.name);
        let judged = |members: &[&'a FunctionChange]| {
            let is_kin = |it: &FunctionChange| members.iter().any(|member| calls(it, member) || calls(member, it));
            let lost = functions.iter().filter(|it| gain(it) < 0.0 && is_kin(it)).map(gain).sum::<f64>();
            let [base, head] = times_of(members.iter().copied());
            let (function, times) = (members[0], [base, head + lost]);
            let errors = standard_errors(times, slowness, sample);
            let is_clear = function.tests >= LEAST_TESTS_OF_CULPRIT && errors >= ERRORS_OF_CULPRIT;
            (is_clear && times[1] - base * slowness >= growth / 3.0).then_some(Self { function, times, errors })
        };
        let mut suspects: Vec<_> = functions.iter().filter(|it| gain(it) > 0.0).collect();
        suspects.sort_by(|a, b| gain(b).total_cmp(&gain(a)));
        suspects.truncate(SUSPECTS);
        let inlined = suspects.iter().filter_map(|&callee| {
            let caller = *suspects.iter().find(|it| calls(it, callee) && it.place != callee.place)?;
            (gain(callee) >= LEAST_LEFT_BY_INLINING * gain(caller)).then(|| judged(&[callee, caller]))?
        });
        inlined.chain(judged(suspects.get(..1)?)).max_by(|a, b| a.errors.total_cmp(&b.errors))
    }
}

pub fn times_of<'a>(functions: impl IntoIterator<Item = &'a FunctionChange>) -> [f64; 2] {
    functions.into_iter().fold([0.0; 2], |sum, it| [sum[0] + it.base, sum[1] + it.head])
}
