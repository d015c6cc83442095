//! A function's time by tier, its deoptimisations, and the function that V8 did worst with.

use super::{Analysis, FunctionRow};
use crate::error::Result;
use crate::memory::TryGrow;
use crate::model::{Category, Deopt, Function, FunctionId, NodeId, Position, Thread, Tier};
use foldhash::HashMap;
use serde::Serialize;
use std::collections::BTreeMap;

/// A function with less of the busy time is not worth a sentence.
const HOT_SHARE: f64 = 0.05;
/// A function that meets a few shapes or types is deoptimised a few times, and then settles.
const SETTLING_DEOPTS: usize = 4;
/// More deoptimisations than that matter if they leave this share of its time unoptimised, or are this many.
const COSTLY_SHARE: f64 = 0.1;
const MANY_DEOPTS: usize = 20;
/// In milliseconds: how long a function may run before its optimised code is ready.
const WARM_UP: f64 = 100.0;

#[derive(Debug, PartialEq, Serialize)]
pub struct TierRow {
    pub tier: Tier,
    #[serde(rename = "self")]
    pub own: f64,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct DeoptRow<'a> {
    #[serde(rename = "fn")]
    pub function: FunctionRow<'a>,
    pub line: Option<u32>,
    pub column: Option<u32>,
    pub reason: &'a str,
    pub count: usize,
}

/// A hot function that keeps being deoptimised, or mostly runs unoptimised.
#[derive(Serialize)]
pub struct Unoptimised<'a> {
    #[serde(rename = "fn")]
    pub function: FunctionRow<'a>,
    /// In its own code, and in the interpreter's handlers for it.
    pub time: f64,
    pub unoptimised: f64,
    /// How often it lost its code, leaving out the routine cases.
    pub deopts: usize,
    /// The commonest of those, if it keeps being deoptimised.
    pub cause: Option<DeoptRow<'a>>,
}

/// What one function did in one thread, or in all.
#[derive(Clone, Copy, Default)]
struct Running {
    ticks: f64,
    unoptimised: f64,
    deopts: usize,
}

impl Analysis {
    /// From slow code to fast, without the tiers that it spent no time in.
    pub fn tiers(&self, function: FunctionId) -> Vec<TierRow> {
        self.tiers_of(|id| id == function).remove(&function).unwrap_or_default()
    }

    /// The same for many functions, in one pass over the samples.
    pub fn tiers_of(&self, is_wanted: impl Fn(FunctionId) -> bool) -> HashMap<FunctionId, Vec<TierRow>> {
        let profile = &self.profile;
        let mut sums: HashMap<FunctionId, [f64; 4]> = HashMap::default();
        for (node, ticks, tier) in profile.threads.iter().flat_map(samples_with_tiers) {
            let id = profile.tree.function[node];
            if profile.functions[id].has_tiers() && is_wanted(id) {
                sums.entry(id).or_default()[tier as usize] += ticks;
            }
        }
        let rows = |sums: [f64; 4]| {
            let spent = Tier::ALL.into_iter().zip(sums).filter(|&(_, ticks)| ticks > 0.0);
            spent.map(|(tier, ticks)| TierRow { tier, own: profile.value(ticks) }).collect()
        };
        sums.into_iter().map(|(id, sums)| (id, rows(sums))).collect()
    }

    /// Those of the function with the most self time first, and of one function the commonest.
    pub fn deopts(&self) -> Result<Vec<DeoptRow<'_>>> {
        self.deopts_where(|_| true)
    }

    pub fn deopts_where(&self, is_wanted: impl Fn(&Deopt) -> bool) -> Result<Vec<DeoptRow<'_>>> {
        let mut counts: BTreeMap<(FunctionId, Position, &str), usize> = BTreeMap::new();
        for deopt in self.profile.threads.iter().flat_map(|thread| thread.deopts.iter()).filter(|it| is_wanted(it)) {
            *counts.entry((deopt.function, deopt.position, &deopt.reason)).or_default() += 1;
        }
        let mut rows = Vec::new();
        for ((id, at, reason), count) in counts {
            let function = self.function_row(id)?;
            rows.try_push(DeoptRow { function, line: at.known_line(), column: at.known_column(), reason, count })?;
        }
        rows.sort_by(|a, b| {
            let (x, y) = (&a.function, &b.function);
            let by_cost = y.own.total_cmp(&x.own).then(y.total.total_cmp(&x.total));
            by_cost.then_with(|| self.profile.functions.order(x.id, y.id)).then(b.count.cmp(&a.count))
        });
        Ok(rows)
    }

    /// Of several, the one with the most unoptimised time. Each thread warms up by itself, so each is judged by itself.
    pub fn unoptimised(&self) -> Result<Option<Unoptimised<'_>>> {
        let profile = &self.profile;
        let mut functions: BTreeMap<FunctionId, (Running, bool, bool)> = BTreeMap::new();
        for (id, own) in profile.threads.iter().flat_map(|thread| self.running_in(thread)) {
            let (sum, is_unsettled, stays_slow) = functions.entry(id).or_default();
            sum.ticks += own.ticks;
            sum.unoptimised += own.unoptimised;
            sum.deopts += own.deopts;
            let is_costly = own.unoptimised >= own.ticks * COSTLY_SHARE || own.deopts >= MANY_DEOPTS;
            *is_unsettled |= own.deopts > SETTLING_DEOPTS && is_costly;
            *stays_slow |= profile.value(own.unoptimised) > WARM_UP;
        }
        let hot = self.timings()?.busy() * HOT_SHARE;
        let notable = functions.into_iter().filter(|&(id, (sum, is_unsettled, stays_slow))| {
            let can_be_changed = matches!(profile.functions[id].category, Category::App | Category::Dependency);
            let is_mostly_slow = stays_slow && sum.unoptimised > sum.ticks / 2.0;
            can_be_changed && sum.ticks > hot && (is_unsettled || is_mostly_slow)
        });
        let worst = notable.max_by(|(_, a), (_, b)| a.0.unoptimised.total_cmp(&b.0.unoptimised));
        let Some((id, (sum, is_unsettled, _))) = worst else { return Ok(None) };
        let causes = self.deopts_where(|deopt| is_unsettled && deopt.compiled == id && !deopt.is_routine)?;
        Ok(Some(Unoptimised {
            function: self.function_row(id)?,
            time: profile.value(sum.ticks),
            unoptimised: profile.value(sum.unoptimised),
            deopts: sum.deopts,
            cause: causes.into_iter().rev().max_by_key(|row| row.count),
        }))
    }

    fn running_in(&self, thread: &Thread) -> HashMap<FunctionId, Running> {
        let (profile, mut found) = (&self.profile, HashMap::<FunctionId, Running>::default());
        for (node, ticks, tier) in samples_with_tiers(thread) {
            let runner = profile.tree.stack(node).find(|&node| !is_bytecode_handler(profile.function_at(node)));
            if let Some(runner) = runner.filter(|&node| profile.function_at(node).has_tiers()) {
                let own = found.entry(profile.tree.function[runner]).or_default();
                own.ticks += ticks;
                own.unoptimised += if tier.is_optimised() { 0.0 } else { ticks };
            }
        }
        for deopt in thread.deopts.iter().filter(|deopt| !deopt.is_routine) {
            found.entry(deopt.compiled).or_default().deopts += 1;
        }
        found
    }
}

fn samples_with_tiers(thread: &Thread) -> impl Iterator<Item = (NodeId, f64, Tier)> {
    let tiers = thread.samples.tiers.iter().flat_map(|tiers| tiers.iter());
    let all = tiers.zip(thread.samples.entries()).filter_map(|(&tier, (node, ticks))| Some((node, ticks, tier?)));
    all.filter(|&(node, ..)| node != NodeId::ROOT)
}

/// An interpreted function does its work in the handlers, which can have rows of their own. Built-ins do not count,
/// not even the baseline tier's: V8 often leaves their direct caller out of the stack, so another would be blamed.
fn is_bytecode_handler(function: &Function) -> bool {
    function.name.starts_with("BytecodeHandler: ")
}
