//! Did a change make it slower? The unit of evidence is the run.

mod design;
mod exact;
mod files;
mod judge;
mod lineage;
mod matching;
mod statistics;
#[cfg(test)]
mod tests;

pub use design::{Design, LOOKS, THRESHOLD};

use super::Analysis;
use crate::error::{Error, Result};
use crate::memory::{TryGrow, collected, filled};
use crate::model::{Distribution, Functions, NodeId, Profile, Unit};
use crate::parallel::sort;
use crate::transform::{as_runs, check_units, merge, without_starved};
use judge::{FEW_SAMPLES, Finding, Judge};
use matching::Matching;
use serde::Serialize;
use statistics::{Spread, median};

/// The chances that noise alone is called a regression: of the total, and of any function.
const TOTAL_ALLOWANCE: f64 = 0.01;
const FUNCTIONS_ALLOWANCE: f64 = 0.02;
const ADVISED_RUNS: usize = 5;
/// A run's speed is read from at least this many functions, each of at least this many samples.
const FEWEST_REFERENCES: usize = 5;
const REFERENCE_SAMPLES: f64 = 10.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Regression,
    Improvement,
    Unchanged,
    Inconclusive,
}

/// In the profiles' unit.
#[derive(Serialize)]
pub struct Change {
    pub name: String,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub column: Option<u32>,
    pub base: f64,
    pub head: f64,
    pub delta: f64,
    pub low: f64,
    pub high: f64,
    pub verdict: Verdict,
    /// Its index in the matching. The total has none.
    #[serde(skip)]
    pub matched: Option<usize>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Comparison {
    pub verdict: Verdict,
    /// About how many more runs a side would settle an inconclusive verdict.
    pub more_runs: usize,
    pub total: Change,
    /// Those with self time, worst regression first.
    pub functions: Vec<Change>,
    /// The base's, then the head's.
    #[serde(skip)]
    pub runs: Vec<Analysis>,
    #[serde(skip)]
    pub base_count: usize,
    #[serde(skip)]
    pub design: Design,
    #[serde(skip)]
    pub matching: Matching,
    /// A change of this size or less never matters.
    #[serde(skip)]
    pub few_samples: f64,
    /// Every run tells its wait for a core, so no figure has it.
    #[serde(skip)]
    pub leaves_out_starved: bool,
}

impl Comparison {
    pub fn of(base: &[Profile], head: &[Profile], threshold: f64, design: Design) -> Result<Self> {
        check_sides(base, head, design)?;
        let mut runs = Vec::new();
        base.iter().chain(head).try_for_each(|run| runs.try_push(Analysis::new(run.clone())))?;
        if runs.iter().all(|run| run.profile.metric.is_steps()) {
            return exact::compare(runs, base.len(), threshold, design);
        }
        let leaves_out_starved = runs.iter().all(Analysis::tells_starved);
        if leaves_out_starved {
            for run in &mut runs {
                *run = Analysis::new(without_starved(&run.profile)?);
            }
        }
        let matching = Matching::of(&runs, base.len())?;
        let (busy, own) = times(&runs, &matching)?;
        let own = collected(own.chunks(runs.len()))?;
        let mut judge = Judge {
            design,
            base_count: base.len(),
            fewest_runs: base.len().min(head.len()),
            threshold,
            sample: sample_weight(&runs)?,
            busy: [&busy[..base.len()], &busy[base.len()..]].map(|side| Spread::of(side.iter().copied()).mean),
            slowness: None,
        };
        judge.slowness = slowness(&judge, &own, runs.len())?;

        let total = judge.weigh(&busy, TOTAL_ALLOWANCE, true);
        let mut findings = weigh_functions(&judge, &runs, &matching, &own)?;
        discount_inlining(&judge, &runs, &matching, &own, &mut findings)?;
        let (verdict, more_runs) = conclude(&judge, &total, &findings);

        Ok(Self {
            verdict,
            more_runs,
            total: Change::of("(total)", &total),
            functions: ranked_changes(&runs, &matching, &findings)?,
            runs,
            base_count: base.len(),
            design,
            matching,
            leaves_out_starved,
            few_samples: FEW_SAMPLES * judge.sample,
        })
    }

    /// The head's runs side by side, each from its own start and with its number as the label `run`.
    pub fn merged_head(&self) -> Result<Profile> {
        let runs = as_runs(self.runs[self.base_count..].iter().map(|run| &run.profile))?;
        Ok(Profile { name: Some("Comparison".into()), ..merge(&runs)? })
    }

    /// For each function of the merged head, its index in `functions`, or -1.
    pub fn changes_of(&self, merged: &Functions) -> Result<Vec<i64>> {
        let mut of_matched = filled(self.matching.latest.len(), -1)?;
        for (index, change) in self.functions.iter().enumerate() {
            change.matched.into_iter().for_each(|matched| of_matched[matched] = index as i64);
        }
        let mut changes = filled(merged.count(), -1)?;
        for (run, index_of) in self.runs.iter().zip(&self.matching.index_of).skip(self.base_count) {
            let functions = &run.profile.functions;
            for id in functions.ids() {
                let found = merged.find(&functions[id].name, functions.file_of(id), functions[id].position);
                if let Some((found, matched)) = found.zip(index_of[id]) {
                    changes[found] = of_matched[matched as usize];
                }
            }
        }
        Ok(changes)
    }

    pub fn alias(&self, change: &Change) -> Option<&str> {
        let (run, id) = self.matching.latest[change.matched?];
        self.runs[run].alias(id)
    }

    /// Whether it is of steps, which have no noise.
    pub fn is_exact(&self) -> bool {
        self.runs.iter().all(|run| run.profile.metric.is_steps())
    }

    pub fn unit(&self) -> Unit {
        self.runs[0].profile.unit()
    }
}

impl Change {
    fn of(name: &str, &Finding { base, head, margin, verdict, .. }: &Finding) -> Self {
        let delta = head - base;
        let (name, low, high) = (name.into(), delta - margin, delta + margin);
        Self { name, file: None, line: None, base, head, delta, low, high, verdict, column: None, matched: None }
    }
}

fn check_sides(base: &[Profile], head: &[Profile], design: Design) -> Result<()> {
    let ([first, ..], [_, ..]) = (base, head) else {
        return Err(Error::invalid_argument("base and head each need at least one run"));
    };
    if design.is_paired() && base.len() != head.len() {
        let (base, head) = (base.len(), head.len());
        return Err(Error::invalid_argument(format_args!(
            "paired sides need as many runs each, not {base} and {head}"
        )));
    }
    check_units(first, base.iter().chain(head)).map_err(|error| error.within("the units differ"))
}

/// The verdict on the whole, and how many more runs would settle it.
fn conclude(judge: &Judge, total: &Finding, functions: &[Finding]) -> (Verdict, usize) {
    if judge.fewest_runs == 1 {
        return (Verdict::Inconclusive, ADVISED_RUNS - 1);
    }
    let all = || functions.iter().chain([total]);
    let any = |verdict| all().any(|finding| finding.verdict == verdict);
    let more_runs = all().map(|finding| judge.runs_to_settle(finding)).max().unwrap_or(0);
    // A function may well grow in a change that makes the whole faster.
    let (saving, is_slower_somewhere) = (-total.delta(), any(Verdict::Regression));
    if is_slower_somewhere && saving <= total.margin {
        let seems_faster = saving > judge.least_change(total.base);
        return if seems_faster { (Verdict::Inconclusive, more_runs.max(1)) } else { (Verdict::Regression, 0) };
    }
    match more_runs {
        _ if any(Verdict::Improvement) => (Verdict::Improvement, 0),
        0 => (Verdict::Unchanged, 0),
        _ => (Verdict::Inconclusive, more_runs),
    }
}

/// Busy time by run, and self time by matched function and then run.
fn times(runs: &[Analysis], matching: &Matching) -> Result<(Vec<f64>, Vec<f64>)> {
    let (mut busy, mut own) = (Vec::new(), filled(matching.latest.len().saturating_mul(runs.len()), 0.0)?);
    for (run, analysis) in runs.iter().enumerate() {
        let timings = analysis.timings()?;
        busy.try_push(analysis.profile.value(timings.busy()))?;
        for (cost, index) in timings.functions.iter().zip(&matching.index_of[run]) {
            if let Some(index) = index {
                own[*index as usize * runs.len() + run] += analysis.profile.value(cost.own);
            }
        }
    }
    Ok((busy, own))
}

/// The sampling interval. Uneven weights from no recorder's clock are sums, whose size says nothing of it.
fn sample_weight(runs: &[Analysis]) -> Result<f64> {
    let mut intervals = runs.iter().map(Analysis::interval).collect::<Result<Vec<_>>>()?;
    intervals.retain(|&interval| interval > 0.0);
    if intervals.is_empty() {
        return Ok(1.0);
    }
    let interval = median(&mut intervals);
    for profile in runs.iter().map(|run| &run.profile).filter(|profile| profile.clock.is_none()) {
        for thread in &profile.threads {
            let durations = Distribution::of(&thread.samples)?;
            if durations.runs().iter().any(|run| (profile.value(run.weight) / interval - 1.0).abs() > 1e-6) {
                return Ok(interval.min(1.0));
            }
        }
    }
    Ok(interval)
}

/// By run: how much longer than usual its typical function took, as a logarithm.
fn slowness(judge: &Judge, own: &[&[f64]], run_count: usize) -> Result<Option<Vec<f64>>> {
    let mut references = Vec::new();
    for times in own.iter().filter(|times| times.iter().all(|&time| time > 0.0)) {
        if Spread::of(times.iter().copied()).mean >= REFERENCE_SAMPLES * judge.sample {
            references.try_push((times, Spread::of(times.iter().map(|&time| judge.log(time))).mean))?;
        }
    }
    if references.len() < FEWEST_REFERENCES {
        return Ok(None);
    }
    let ratios = |run: usize| collected(references.iter().map(|(times, usual)| judge.log(times[run]) - usual));
    (0..run_count).map(|run| Ok(median(&mut ratios(run)?))).collect::<Result<_>>().map(Some)
}

/// A weighted Bonferroni correction: half of the allowance goes by time, and half evenly to the functions that are
/// large enough to matter. So a thousand tiny functions cost a large one little.
fn weigh_functions(judge: &Judge, runs: &[Analysis], matching: &Matching, own: &[&[f64]]) -> Result<Vec<Finding>> {
    let means = |times: &[f64]| judge.sides(times.len(), |run| times[run]).map(|side| side.mean);
    let tested = own.iter().filter(|times| means(times).iter().any(|&mean| mean > FEW_SAMPLES * judge.sample)).count();
    let weigh = |times: &[f64]| {
        let share = means(times).iter().sum::<f64>() / (judge.busy[0] + judge.busy[1]).max(f64::MIN_POSITIVE);
        judge.weigh(times, FUNCTIONS_ALLOWANCE * (share + 1.0 / tested.max(1) as f64) / 2.0, false)
    };
    let mut findings = collected(own.iter().map(|times| weigh(times)))?;
    if judge.fewest_runs > 1 {
        for family in lineage::families(runs, matching, &findings, judge.sample)? {
            let sums = collected((0..runs.len()).map(|run| family.iter().map(|&it| own[it][run]).sum::<f64>()))?;
            let whole = weigh(&sums);
            family.into_iter().for_each(|member| defer_to_family(&mut findings[member], &whole));
        }
    }
    Ok(findings)
}

/// A function has changed only if its family has, and in the same direction.
fn defer_to_family(member: &mut Finding, family: &Finding) {
    if member.verdict == Verdict::Unchanged || (family.has_changed() && member.delta() * family.delta() > 0.0) {
        return;
    }
    member.verdict = if family.has_changed() { Verdict::Unchanged } else { family.verdict };
    (member.wanted_margin, member.difference) = (family.wanted_margin, family.difference);
}

/// V8 inlines differently in each run, which moves self time between a caller and its callee.
fn discount_inlining(
    judge: &Judge,
    runs: &[Analysis],
    matching: &Matching,
    own: &[&[f64]],
    findings: &mut [Finding],
) -> Result<()> {
    let mut neighbours = Vec::new();
    for (run, index_of) in runs.iter().zip(&matching.index_of) {
        let tree = &run.profile.tree;
        let index = |node: NodeId| index_of[tree.function[node]].map(|index| index as usize);
        for (a, b) in tree.nodes().filter_map(|node| index(node).zip(index(tree.parent[node]))) {
            for pair in [(a, b), (b, a)].into_iter().filter(|pair| findings[pair.0].has_changed()) {
                neighbours.try_push(pair)?;
            }
        }
        neighbours.sort_unstable();
        neighbours.dedup();
    }
    for (function, _) in neighbours.into_iter().filter(|&(a, b)| judge.trade_time(own[a], own[b])) {
        let finding = &mut findings[function];
        (finding.verdict, finding.wanted_margin) = (Verdict::Inconclusive, Some(finding.margin / 2.0));
    }
    Ok(())
}

fn ranked_changes(runs: &[Analysis], matching: &Matching, findings: &[Finding]) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    for (index, finding) in findings.iter().enumerate().filter(|(_, it)| it.base > 0.0 || it.head > 0.0) {
        let (run, id) = matching.latest[index];
        let row = runs[run].row_without_alias(id, runs[run].timings()?.functions[id]);
        let (file, matched) = (row.file.map(Into::into), Some(index));
        changes.try_push(Change {
            file,
            line: row.line,
            column: row.column,
            matched,
            ..Change::of(row.name, finding)
        })?;
    }
    let rank = |it: &Change| (it.verdict != Verdict::Regression, it.verdict == Verdict::Improvement);
    sort(&mut changes, |a, b| {
        let by_name = || (&a.name, &a.file, a.line, a.matched).cmp(&(&b.name, &b.file, b.line, b.matched));
        rank(a).cmp(&rank(b)).then(b.delta.total_cmp(&a.delta)).then_with(by_name)
    });
    Ok(changes)
}
