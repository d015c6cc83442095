//! A function's self time by line.

use super::Analysis;
use crate::error::Result;
use crate::model::{FunctionId, NodeId, Position, Thread};
use foldhash::{HashMap, HashSet};
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Debug, PartialEq, Serialize)]
pub struct LineRow {
    /// `None` for time that has no line of this function, such as that of a hidden callee.
    pub line: Option<u32>,
    #[serde(rename = "self")]
    pub own: f64,
}

/// By line, with 0 for none. Ordered, so that sums do not depend on a hash.
type Weights = BTreeMap<u32, f64>;

/// A function's self time in one thread.
#[derive(Default)]
struct OwnTime {
    /// What hidden callees gave it, which is known exactly.
    in_callees: f64,
    /// The rest, to be shared out by `weights`.
    on_lines: f64,
    weights: Weights,
}

impl Analysis {
    /// Largest first, and adding up to the function's self time. Empty where the profile has no lines.
    pub fn lines(&self, function: FunctionId) -> Result<Vec<LineRow>> {
        Ok(self.lines_of(|id| id == function)?.remove(&function).unwrap_or_default())
    }

    /// The same for many functions, in one pass over the samples.
    pub fn lines_of(&self, is_wanted: impl Fn(FunctionId) -> bool) -> Result<HashMap<FunctionId, Vec<LineRow>>> {
        let mut sums: HashMap<FunctionId, Weights> = HashMap::default();
        let mut has_lines: HashSet<FunctionId> = HashSet::default();
        // Each thread is scaled by itself: their intervals can differ.
        for thread in &self.profile.threads {
            for (function, own) in self.own_times_in(thread, &is_wanted)? {
                // Ticks that a source map could not place count too: their time is on an unknown line.
                has_lines.extend((!own.weights.is_empty()).then_some(function));
                let (sums, all) = (sums.entry(function).or_default(), own.weights.values().sum::<f64>());
                *sums.entry(0).or_default() += own.in_callees + if all > 0.0 { 0.0 } else { own.on_lines };
                for (line, weight) in own.weights {
                    *sums.entry(line).or_default() += if all > 0.0 { own.on_lines * weight / all } else { 0.0 };
                }
            }
        }
        sums.retain(|function, _| has_lines.contains(function));
        let rows = |weights: Weights| {
            let row = |(line, ticks): (u32, f64)| LineRow {
                line: (line > 0).then_some(line),
                own: self.profile.value(ticks),
            };
            let mut rows: Vec<_> = weights.into_iter().filter(|&(_, ticks)| ticks > 0.0).map(row).collect();
            rows.sort_by(|a, b| b.own.total_cmp(&a.own));
            rows
        };
        Ok(sums.into_iter().map(|(function, weights)| (function, rows(weights))).collect())
    }

    /// The weights of a function's lines come from the samples, or else from ticks.
    fn own_times_in(
        &self,
        thread: &Thread,
        is_wanted: impl Fn(FunctionId) -> bool,
    ) -> Result<HashMap<FunctionId, OwnTime>> {
        let tree = &self.profile.tree;
        let mut found: HashMap<FunctionId, OwnTime> = HashMap::default();
        // For each sampled node, whether any of its samples is its own.
        let mut has_run: HashMap<NodeId, bool> = HashMap::default();
        let mut add = |node: NodeId, duration: f64, position: Position| {
            if node != NodeId::ROOT && is_wanted(tree.function[node]) {
                let own = found.entry(tree.function[node]).or_default();
                let is_in_callee = position == Position::IN_CALLEE;
                *has_run.entry(node).or_default() |= !is_in_callee;
                *(if is_in_callee { &mut own.in_callees } else { &mut own.on_lines }) += duration;
                if position.line > 0 {
                    *own.weights.entry(position.line).or_default() += duration;
                }
            }
        };
        match &thread.samples.positions {
            Some(positions) => {
                thread.samples.entries().zip(positions.iter()).for_each(|((node, ticks), &at)| add(node, ticks, at))
            }
            None => thread.samples.each_sum(tree.count(), |node, ticks, _| add(node, ticks, Position::default()))?,
        }
        let by_sample: HashSet<_> =
            found.iter().filter(|(_, own)| !own.weights.is_empty()).map(|(&id, _)| id).collect();
        for ticks in thread.line_ticks.iter() {
            let function = tree.function[ticks.node];
            let Some(&has_run) = has_run.get(&ticks.node).filter(|_| !by_sample.contains(&function)) else { continue };
            let weight = if has_run { f64::from(ticks.ticks) } else { 0.0 };
            *found.entry(function).or_default().weights.entry(ticks.line).or_default() += weight;
        }
        Ok(found)
    }
}
