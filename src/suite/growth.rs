//! A run against its baseline: the whole suite, each function across it, and each test.

use super::blame::{FunctionChange, function_changes};
use super::machine::{MOST_UNWITNESSED, Machine};
use super::noise::{Noise, SuiteNoise};
use super::run::{Origin, Pair, Run, totals};
use super::samples::Culprit;
use super::varying::has_varied;
use crate::model::Unit;
use serde::Serialize;

const MOST_FUNCTIONS: usize = 10;

#[derive(Clone, Copy, PartialEq, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// The suite or a test grew beyond the noise, and by `maxGrowth` if there is one.
    Regression,
    /// The suite grew by `maxGrowth`, but so might an unchanged one.
    Inconclusive,
    Improvement,
    Unchanged,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TestChange {
    #[serde(skip)]
    pub index: usize,
    pub file: String,
    pub project: Option<String>,
    pub name: String,
    pub base: f64,
    pub head: f64,
    pub over_max_growth: bool,
    /// The one that grew most in it.
    pub function: Option<FunctionChange>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Growth {
    pub verdict: Verdict,
    pub unit: Unit,
    pub max_growth: Option<f64>,
    pub compared: usize,
    /// How many tests the later run ran.
    pub run: usize,
    /// Of the compared tests, with their hooks.
    pub base: f64,
    pub head: f64,
    /// How many times slower the machine was.
    pub machine: f64,
    /// `head` over `base`, without the machine's part.
    pub growth: f64,
    /// The least growth of the suite that is told from noise.
    pub visible: f64,
    /// The same where all functions grow alike, if that takes more.
    pub visible_if_even: Option<f64>,
    /// The suite as a whole makes the verdict a regression.
    pub suite_grew: bool,
    /// Those that grew most, after the culprit if there is one.
    pub functions: Vec<FunctionChange>,
    /// Those that grew beyond the noise. The ones over `maxGrowth` come first.
    pub tests: Vec<TestChange>,
    /// Tests that were left out, since their steps differ by no more than a clock or chance may explain.
    pub varying: Vec<TestChange>,
    #[serde(skip)]
    pub noise: Option<Noise>,
    pub origins: [Origin; 2],
}

impl Growth {
    /// The error says why no test can be compared.
    pub fn of(base: &Run, head: &Run, max_growth: Option<f64>) -> Result<Self, &'static str> {
        let is_exact = head.has_steps();
        let (varying, pairs): (Vec<_>, Vec<_>) =
            head.pairs_with(base).into_iter().partition(|pair| has_varied(base, head, pair));
        if pairs.is_empty() {
            return Err(why_none_compare(base, head, varying.len()));
        }
        let [before, now] = totals(&pairs);
        let mut functions = function_changes(base, head, &pairs);
        let sample = [base, head].map(|run| run.origin.interval.unwrap_or(1.0)).into_iter().fold(1e-3, f64::max);
        let machine = if is_exact { Machine::SAME } else { Machine::of(&pairs, &functions, sample) };
        let suite_noise = if is_exact { SuiteNoise::NONE } else { SuiteNoise::of(&pairs, machine) };
        let noise = if is_exact { None } else { Some(Noise::of(&pairs, machine)) };

        let (expected, most) = (before * machine.slowness, max_growth.unwrap_or(1.0));
        let is_over = |before: f64, now: f64| now > before && now >= before * most;
        let culprit = Culprit::among(&functions, now - expected, machine.slowness, sample).filter(|_| !is_exact);
        let culprit = culprit.map(|it| it.function.place.clone());
        let (factor, spike) =
            if culprit.is_some() { (suite_noise.with_culprit, 0.0) } else { (suite_noise.factor, suite_noise.spike) };
        let suite_grew = is_over(expected, now) && now - spike > expected * factor;
        let change = |pair: &Pair| TestChange {
            index: pair.index,
            file: pair.head.file.clone(),
            project: pair.head.project.clone(),
            name: pair.head.name.clone(),
            base: pair.base.body(),
            head: pair.head.body(),
            over_max_growth: max_growth.is_some() && is_over(pair.base.body() * machine.witnessed(), pair.head.body()),
            function: most_grown(function_changes(base, head, &[*pair]), machine.slowness).into_iter().next(),
        };
        let has_grown = |pair: &&Pair| noise.map_or(pair.head.body() > pair.base.body(), |it| it.is_exceeded(pair));
        let mut tests: Vec<_> = pairs.iter().filter(has_grown).map(change).collect();
        tests.sort_by(|a, b| {
            b.over_max_growth.cmp(&a.over_max_growth).then((b.head - b.base).total_cmp(&(a.head - a.base)))
        });
        functions = most_grown(functions, machine.slowness);
        functions.sort_by_key(|it| Some(&it.place) != culprit.as_ref());

        let verdict = if suite_grew || tests.iter().any(|test| test.over_max_growth) {
            Verdict::Regression
        } else if max_growth.is_some() && is_over(expected.min(before * machine.witnessed()), now) {
            Verdict::Inconclusive
        } else if now * suite_noise.factor < expected.min(before) {
            Verdict::Improvement
        } else {
            Verdict::Unchanged
        };
        let visible = factor + if expected > 0.0 { spike / expected } else { 0.0 };
        Ok(Self {
            verdict,
            unit: if is_exact { Unit::None } else { Unit::Milliseconds },
            max_growth,
            compared: pairs.len(),
            run: head.count_run(),
            base: before,
            head: now,
            machine: machine.slowness,
            growth: if now == expected { 1.0 } else { now / expected },
            visible,
            visible_if_even: machine.unrest.is_none().then_some(visible * MOST_UNWITNESSED),
            suite_grew,
            functions,
            tests,
            varying: varying.iter().map(|pair| TestChange { over_max_growth: false, ..change(pair) }).collect(),
            noise,
            origins: [base.origin.clone(), head.origin.clone()],
        })
    }

    pub fn fails(&self) -> bool {
        self.max_growth.is_some() && self.verdict == Verdict::Regression
    }
}

fn most_grown(mut functions: Vec<FunctionChange>, slowness: f64) -> Vec<FunctionChange> {
    functions.retain(|it| it.gain(slowness) > 0.0 && it.head > it.base);
    functions.sort_by(|a, b| b.gain(slowness).total_cmp(&a.gain(slowness)).then_with(|| a.place.cmp(&b.place)));
    functions.truncate(MOST_FUNCTIONS);
    functions
}

fn why_none_compare(base: &Run, head: &Run, varying: usize) -> &'static str {
    match (base.has_steps(), head.has_steps()) {
        _ if head.count_run() == 0 => "no test ran",
        _ if varying > 0 => "the steps of every test vary by themselves; judge time instead",
        (true, false) => "the baseline has steps, and this run has times",
        (false, true) => "the baseline has no steps; write it again with the option steps",
        _ => "no test of this run has figures in the baseline",
    }
}
