//! Which functions took over the work of which: what a rename, a split, a merge or a move leaves behind.

use super::Verdict;
use super::judge::{FEW_SAMPLES, Finding};
use super::matching::Matching;
use crate::analysis::Analysis;
use crate::error::Result;
use crate::memory::{collected, filled};
use crate::symbols::ANONYMOUS;
use foldhash::{HashMap, HashSet};

/// Every gain is tried against every loss, so only this many of the largest of each are.
const MOST_TRACED: usize = 1000;
/// A new and a vanished function are taken for one if their times are within this factor.
const ALIKE: f64 = 1.5;
/// Stands for the caller of an outermost function.
const TOP: usize = usize::MAX;

/// Groups of matched functions among which time has only changed hands. Each is to be judged by its sum.
pub fn families(runs: &[Analysis], matching: &Matching, findings: &[Finding], sample: f64) -> Result<Vec<Vec<usize>>> {
    let is_in_question = |it: &Finding| it.has_changed() || it.wanted_margin.is_some();
    if !findings.iter().any(is_in_question) || !findings.iter().any(Finding::is_on_one_side) {
        return Ok(Vec::new());
    }
    let few = FEW_SAMPLES * sample;
    let left = collected(findings.iter().map(|it| it.delta().abs()))?;
    let [mut gains, mut losses] = [1.0, -1.0].map(|sign| {
        // A function that seems to have grown may still hide a loss in its noise.
        let counts = |it: &Finding| match it.is_on_one_side() {
            true => it.delta() * sign > 0.0,
            false => it.delta() * sign + if sign < 0.0 { it.margin } else { 0.0 } > few,
        };
        let mut found: Vec<_> = (0..findings.len()).filter(|&it| counts(&findings[it])).collect();
        found.sort_by(|&a, &b| left[b].total_cmp(&left[a]));
        found
    });
    let mut ledger = Ledger { findings, left, leader: collected(0..findings.len())?, few, hosts: HashMap::default() };
    let untraced = [&mut gains, &mut losses].map(|all| all.split_off(all.len().min(MOST_TRACED))).concat();
    let untraced: Vec<_> = untraced.into_iter().filter(|&it| findings[it].is_on_one_side()).collect();
    untraced.windows(2).for_each(|pair| ledger.join(pair[0], pair[1]));
    ledger.hosts = hosts(runs, matching, findings, gains.iter().chain(&losses))?;

    let function = |index: usize| {
        let (run, id) = matching.latest[index];
        &runs[run].profile.functions[id]
    };
    let has_name_or_place = |a, b| {
        let (a, b) = (function(a), function(b));
        (a.name == b.name && &*a.name != ANONYMOUS) || (a.position == b.position && a.position.line > 1)
    };
    // The surest explanations come first, so that no other function takes their credit.
    let (mut new, grown): (Vec<_>, Vec<_>) = gains.iter().partition(|&&it| findings[it].is_on_one_side());
    let mut gone: Vec<_> = losses.iter().copied().filter(|&it| findings[it].is_on_one_side()).collect();
    let mut paired = ledger.pair(&mut new, &mut gone, has_name_or_place);
    paired.extend(ledger.pair(&mut new, &mut gone, |a, b| unlikeness(findings[a].head, findings[b].base) < ALIKE));
    new.into_iter().chain(grown).chain(paired).for_each(|gain| ledger.cover(gain, &losses));
    gone.into_iter().for_each(|loss| ledger.look_for_heir(loss, &gains));

    let mut members = collected((0..findings.len()).map(|it| (ledger.leader_of(it), it)))?;
    members.sort_unstable();
    let families = members.chunk_by(|a, b| a.0 == b.0).filter(|family| family.len() > 1);
    Ok(families.map(|family| family.iter().map(|it| it.1).collect()).collect())
}

fn unlikeness(a: f64, b: f64) -> f64 {
    a.max(b) / a.min(b)
}

/// For each of `wanted`: its callers, and its nearest callers that both sides have.
fn hosts<'a>(
    runs: &[Analysis],
    matching: &Matching,
    findings: &[Finding],
    wanted: impl Iterator<Item = &'a usize>,
) -> Result<HashMap<usize, HashSet<usize>>> {
    let mut hosts: HashMap<_, HashSet<_>> = wanted.map(|&it| (it, HashSet::default())).collect();
    for (run, index_of) in runs.iter().zip(&matching.index_of) {
        let tree = &run.profile.tree;
        let mut lasting = filled(tree.count(), TOP)?;
        for node in tree.nodes() {
            let Some(index) = index_of[tree.function[node]].map(|it| it as usize) else { continue };
            let parent = tree.parent[node];
            lasting[node] = if findings[index].is_on_one_side() { lasting[parent] } else { index };
            if let Some(hosts) = hosts.get_mut(&index) {
                hosts.try_reserve(2)?;
                hosts.extend([lasting[parent], index_of[tree.function[parent]].map_or(TOP, |it| it as usize)]);
            }
        }
    }
    Ok(hosts)
}

struct Ledger<'a> {
    findings: &'a [Finding],
    /// By function: how much of its gain or loss nothing explains yet.
    left: Vec<f64>,
    /// By function: another of its family, or itself.
    leader: Vec<usize>,
    few: f64,
    hosts: HashMap<usize, HashSet<usize>>,
}

impl Ledger<'_> {
    fn leader_of(&mut self, mut function: usize) -> usize {
        while self.leader[function] != function {
            self.leader[function] = self.leader[self.leader[function]];
            function = self.leader[function];
        }
        function
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.leader_of(a), self.leader_of(b));
        self.leader[a] = b;
    }

    fn credit(&self, loss: usize) -> f64 {
        if self.findings[loss].delta() < 0.0 { self.left[loss] } else { 0.0 }
    }

    fn transfer(&mut self, gain: usize, loss: usize) {
        let amount = self.left[gain].min(self.credit(loss));
        self.left[gain] -= amount;
        self.left[loss] -= amount;
        self.join(gain, loss);
    }

    /// Takes each new function that fits a vanished one, and that one, out of their lists. Returns those new ones.
    fn pair(&mut self, new: &mut Vec<usize>, gone: &mut Vec<usize>, fits: impl Fn(usize, usize) -> bool) -> Vec<usize> {
        let paired = new.extract_if(.., |&mut gain| {
            let off = |at: &usize| unlikeness(self.left[gain], self.left[gone[*at]]);
            let best = (0..gone.len()).filter(|&at| fits(gain, gone[at])).min_by(|a, b| off(a).total_cmp(&off(b)));
            best.map(|at| self.transfer(gain, gone.remove(at))).is_some()
        });
        paired.collect()
    }

    fn is_call(&self, a: usize, b: usize) -> bool {
        self.hosts[&a].contains(&b) || self.hosts[&b].contains(&a)
    }

    /// Work leaves or enters a lasting function only through a call, or beside it under one caller.
    fn may_trade(&self, gain: usize, loss: usize) -> bool {
        let lasting = match [gain, loss].map(|it| self.findings[it].is_on_one_side()) {
            [true, true] => return true,
            [false, false] => return false,
            [true, false] => &self.findings[loss],
            [false, true] => &self.findings[gain],
        };
        self.is_call(gain, loss)
            || (lasting.delta().abs() > lasting.margin && !self.hosts[&gain].is_disjoint(&self.hosts[&loss]))
    }

    /// A vanished function is no saving if the noise of those that gained could hold what it surely cost.
    fn look_for_heir(&mut self, loss: usize, gains: &[usize]) {
        let it = &self.findings[loss];
        if !it.has_changed() || self.left[loss] <= it.base / 2.0 {
            return;
        }
        let heirs = || gains.iter().copied().filter(|&gain| self.may_trade(gain, loss));
        let room: f64 = heirs().map(|gain| self.left[gain] + self.findings[gain].margin).sum();
        let largest = heirs().next();
        if let Some(gain) = largest.filter(|_| room >= it.base - it.margin) {
            self.transfer(gain, loss);
        }
    }

    /// Sets losses against what is left of a gain, if they explain at least half of it.
    fn cover(&mut self, gain: usize, losses: &[usize]) {
        let (wanted, finding) = (self.left[gain], &self.findings[gain]);
        let mut offers: Vec<_> =
            losses.iter().copied().filter(|&loss| self.credit(loss) > 0.0 && self.may_trade(gain, loss)).collect();
        if offers.iter().map(|&loss| self.credit(loss)).sum::<f64>() >= wanted / 2.0 {
            offers.sort_by(|&a, &b| unlikeness(wanted, self.left[a]).total_cmp(&unlikeness(wanted, self.left[b])));
            for loss in offers {
                if self.left[gain] > 0.0 {
                    self.transfer(gain, loss);
                }
            }
        } else if finding.is_on_one_side() && finding.verdict != Verdict::Unchanged && wanted > self.few {
            // A small part that was split off a large function is lost in that one's noise.
            let could_hide = |&&loss: &&usize| {
                let it = &self.findings[loss];
                let loss_at_most = it.margin + if it.delta() < 0.0 { self.left[loss] } else { -it.delta() };
                loss_at_most >= finding.head && (it.is_on_one_side() || self.is_call(gain, loss))
            };
            if let Some(&loss) = losses.iter().find(could_hide) {
                self.transfer(gain, loss);
            }
        }
    }
}
