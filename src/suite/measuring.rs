//! Cuts a file's recording into its tests. The CPU clock says how much each took, and the samples only where.

use super::frames::{Activity, Reading, Runner, read_stacks};
use super::hooks::{Charge, label_sets};
use crate::error::Result;
use crate::memory::{TryGrow, collected, filled};
use crate::model::{
    Draft, FunctionId, Functions, LabelRuns, LabelSetId, LineTicks, Metric, NodeId, Profile, Samples, Thread, Tree,
    Unit, Weights,
};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

/// In microseconds. Being sampled costs even a sleeping thread CPU time: 15 to 60 a sample, as measured.
const MOST_PER_WAITING_SAMPLE: f64 = 150.0;

/// When a test's body or a hook ran, and its CPU time, in microseconds on the recorder's clock.
#[derive(Clone, Copy, Deserialize)]
pub struct Span {
    from: f64,
    to: f64,
    cpu: f64,
}

#[derive(Deserialize)]
pub struct TimedTest {
    /// Several, where hooks or subtests came between.
    spans: Vec<Span>,
    #[serde(default)]
    between: f64,
    allocated: Option<f64>,
}

/// The calls of one hook for one test.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TimedHook {
    name: String,
    #[serde(default)]
    is_shared: bool,
    test: usize,
    spans: Vec<Span>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Timetable {
    runner: Runner,
    own_folder: String,
    tests: Vec<TimedTest>,
    #[serde(default)]
    hooks: Vec<TimedHook>,
}

/// In milliseconds. `cpu`, `gc` and `loading` are the parts of the body's CPU time.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Figures {
    pub wall: f64,
    pub cpu: f64,
    pub gc: f64,
    pub loading: f64,
    pub hooks: f64,
    /// `hooks` without their collecting and loading, which depend on earlier tests and on the runner's caches.
    #[serde(default, rename = "hookCpu")]
    pub hook_cpu: f64,
    /// The runner's own CPU time since the body before, outside of hooks. It is 0 for a file's first test.
    #[serde(default)]
    pub between: f64,
    pub overlapping: bool,
    /// In bytes, where allocations were sampled.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub allocated: Option<f64>,
    /// Calls and blocks of the body, where those were counted in place of time. The times are then 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub steps: Option<f64>,
    #[serde(default, rename = "hookSteps", skip_serializing_if = "Option::is_none")]
    pub hook_steps: Option<f64>,
    /// It drew on something that differs between runs, such as a clock, so its steps may too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub varies: bool,
    /// Only of a test that varies, and by nothing but what it drew.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub draws: Option<super::varying::Draws>,
}

/// One thread without a timeline, and figures for each test. Test `i` has label set `i + 1`, and each stack once.
/// The sets of the charges follow.
pub struct MeasuredFile {
    pub profile: Profile,
    pub(super) figures: Vec<Figures>,
    pub(super) charges: Vec<Charge>,
}

/// By node of the recording: ticks, and the number of samples.
type Sums = BTreeMap<NodeId, (f64, u32)>;

impl MeasuredFile {
    pub fn of(recording: &Profile, timetable: &Timetable) -> Result<Self> {
        let reading = read_stacks(recording, timetable.runner, &timetable.own_folder)?;
        let (mut figures, mut charges, mut stacks) = (Vec::new(), Vec::new(), Vec::new());
        for (test, overlapping) in timetable.tests.iter().zip(overlaps(timetable)?) {
            let (own, sums) = measure(recording, &reading, &test.spans);
            let between = recording.value(test.between.round());
            figures.try_push(Figures { between, overlapping, allocated: test.allocated, ..own })?;
            stacks.try_push(sums)?;
        }
        for TimedHook { name, is_shared, test, spans } in &timetable.hooks {
            let (own, sums) = measure(recording, &reading, spans);
            let add = |sum: &mut f64, part: f64| *sum = ((*sum + part) * 1000.0).round() / 1000.0;
            add(&mut figures[*test].hooks, own.cpu + own.gc + own.loading);
            add(&mut figures[*test].hook_cpu, own.cpu);
            charges.try_push(Charge { name: name.clone(), is_shared: *is_shared, test: *test, figures: own })?;
            stacks.try_push(sums)?;
        }
        Ok(Self { profile: profile_of(recording, reading.shown, &stacks, &charges)?, figures, charges })
    }
}

/// The times of a body or a hook, and the stacks of its `cpu`.
fn measure(recording: &Profile, reading: &Reading, spans: &[Span]) -> (Figures, Sums) {
    let mut sums = sums_during(recording, spans);
    let of = |activity| {
        sums.iter()
            .filter(|(node, _)| reading.activity[**node] == activity)
            .map(|(_, sum)| *sum)
            .fold((0.0, 0), |a, b| (a.0 + b.0, a.1 + b.1))
    };
    let [testing, gc, loading] = [Activity::Testing, Activity::Collecting, Activity::Loading].map(|it| of(it).0);
    let (busy, clock) = (testing + gc + loading, spans.iter().map(|span| span.cpu).sum::<f64>());
    let spent = clock.min(busy).max(clock - f64::from(of(Activity::Waiting).1) * MOST_PER_WAITING_SAMPLE);
    // On a busy machine the samples last longer than the thread ran.
    let scale = if busy > spent { spent / busy } else { 1.0 };
    let value = |ticks: f64| recording.value(ticks.round().max(0.0));
    let figures = Figures {
        wall: value(spans.iter().map(|span| span.to - span.from).sum()),
        cpu: value(spent - (gc + loading) * scale),
        gc: value(gc * scale),
        loading: value(loading * scale),
        ..Figures::default()
    };
    sums.retain(|&node, _| reading.activity[node] == Activity::Testing);
    sums.values_mut().for_each(|sum| sum.0 = (sum.0 * scale).floor());
    (figures, sums)
}

/// Only samples that were taken inside a span count: the one before it shows other work.
fn sums_during(recording: &Profile, spans: &[Span]) -> Sums {
    let (samples, clock) = (&recording.threads[0].samples, recording.clock.unwrap_or(0.0));
    let mut sums = Sums::new();
    for span in spans {
        let (mut from, to) = (span.from - clock, span.to - clock);
        let inside = samples.first_from(from)..samples.first_from(to);
        for index in inside.clone() {
            let end = if index + 1 == inside.end { to } else { samples.time(index + 1) };
            let sum = sums.entry(samples.nodes[index]).or_default();
            (*sum, from) = ((sum.0 + end - from, sum.1 + 1), end);
        }
    }
    sums
}

/// A test's hooks count as that test.
fn overlaps(Timetable { tests, hooks, .. }: &Timetable) -> Result<Vec<bool>> {
    let mut spans = Vec::new();
    for (index, test) in tests.iter().enumerate() {
        spans.try_extend(test.spans.iter().map(|&span| (span, index)))?;
    }
    for hook in hooks {
        spans.try_extend(hook.spans.iter().map(|&span| (span, hook.test)))?;
    }
    spans.sort_by(|a, b| a.0.from.total_cmp(&b.0.from));
    let mut overlapping = filled(tests.len(), false)?;
    let mut latest = (f64::MIN, 0);
    for (span, test) in spans {
        if span.from < latest.0 && test != latest.1 {
            (overlapping[test], overlapping[latest.1]) = (true, true);
        }
        if span.to > latest.0 {
            latest = (span.to, test);
        }
    }
    Ok(overlapping)
}

/// Keeps only the frames that the tests' stacks show, so that no other script's source map is read.
fn profile_of(recording: &Profile, mut shown: Draft, stacks: &[Sums], charges: &[Charge]) -> Result<Profile> {
    let mut is_used = filled(shown.parent.len(), false)?;
    stacks.iter().flat_map(Sums::keys).for_each(|&node| is_used[node] = true);
    let mut functions = Functions::new()?;
    for node in recording.tree.nodes().rev() {
        is_used[shown.parent[node] as usize] |= is_used[node];
        shown.function[node] = if is_used[node] {
            functions.add_from(&recording.functions, shown.function[node])?
        } else {
            FunctionId::ROOT
        };
    }
    let has_own_lines = collected(shown.function.iter().map(|&function| function != FunctionId::ROOT))?;
    let (tree, node_of) = shown.build(functions.count())?;

    let mut line_ticks = collected(recording.threads[0].line_ticks.iter().copied())?;
    line_ticks.sort_by_key(|ticks| ticks.node);
    let (mut tests, mut lines, mut has_ticks) = (Vec::new(), Vec::new(), filled(recording.tree.count(), false)?);
    for sums in stacks {
        let mut entries = Vec::new();
        for (&old, &(ticks, count)) in sums.iter().filter(|(old, _)| node_of[**old] != NodeId::ROOT) {
            let node = node_of[old];
            entries.try_push((node, ticks, count))?;
            let start = line_ticks.partition_point(|ticks| ticks.node < old);
            let own = &line_ticks[start..line_ticks.partition_point(|ticks| ticks.node <= old)];
            if !has_own_lines[old] {
                lines.try_push(LineTicks { node, line: 0, ticks: count })?;
            } else if !std::mem::replace(&mut has_ticks[old], true) {
                lines.try_extend(own.iter().map(|&ticks| LineTicks { node, ..ticks }))?;
            }
        }
        tests.try_push(entries)?;
    }
    profile_of_tests(Unit::Milliseconds.into(), functions, tree, &tests, charges, lines)
}

/// A node, its ticks and its number of samples.
pub(super) type Stack = (NodeId, f64, u32);

pub(super) fn profile_of_tests(
    metric: Metric,
    functions: Functions,
    tree: Tree,
    tests: &[Vec<Stack>],
    charges: &[Charge],
    line_ticks: Vec<LineTicks>,
) -> Result<Profile> {
    let (mut totals, mut labels, stacks) = (vec![0.0], LabelRuns::default(), tests.concat());
    stacks.iter().try_for_each(|stack| totals.try_push(totals[totals.len() - 1] + stack.1))?;
    (1..).zip(tests).try_for_each(|(set, stacks)| labels.push(LabelSetId(set), stacks.len()))?;
    let samples = Samples {
        time_axis: None,
        labels: Some(Arc::new(labels)),
        repeats: Some(Arc::new(collected(stacks.iter().map(|stack| stack.2))?)),
        ..Samples::new(collected(stacks.iter().map(|stack| stack.0))?, Weights::Listed(totals))
    };
    let thread = Thread { line_ticks: Arc::new(line_ticks), ..Thread::new(samples) };
    let profile = Profile::new(metric, functions, tree, vec![thread]);
    let label_sets = label_sets(0, tests.len() - charges.len(), charges.iter().map(|it| it.test).enumerate());
    Ok(Profile { label_sets, ..profile })
}
