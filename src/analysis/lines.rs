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

impl Analysis {
    /// Largest first, and adding up to the function's self time. Empty where the profile has no lines.
    pub fn lines(&self, function: FunctionId) -> Result<Vec<LineRow>> {
        Ok(self.lines_of(|id| id == function)?.remove(&function).unwrap_or_default())
    }

    /// The same for many functions, in one pass over the samples.
    pub fn lines_of(&self, is_wanted: impl Fn(FunctionId) -> bool) -> Result<HashMap<FunctionId, Vec<LineRow>>> {
        let mut sums: HashMap<FunctionId, Weights> = HashMap::default();
        // Each thread is scaled by itself: their intervals can differ.
        for thread in &self.profile.threads {
            for (function, (own, weights)) in self.weights_in(thread, &is_wanted) {
                let (sums, all) = (sums.entry(function).or_default(), weights.values().sum::<f64>());
                if all > 0.0 {
                    weights.into_iter().for_each(|(line, weight)| *sums.entry(line).or_default() += own * weight / all);
                } else {
                    *sums.entry(0).or_default() += own;
                }
            }
        }
        sums.retain(|_, weights| weights.keys().any(|&line| line > 0));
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

    /// Each function's self time in a thread, and the weights of its lines: from the samples, or else from ticks.
    fn weights_in(
        &self,
        thread: &Thread,
        is_wanted: impl Fn(FunctionId) -> bool,
    ) -> HashMap<FunctionId, (f64, Weights)> {
        let tree = &self.profile.tree;
        let mut found: HashMap<FunctionId, (f64, Weights)> = HashMap::default();
        let mut sampled = HashSet::default();
        for (index, (node, duration)) in thread.samples.entries().enumerate() {
            if node != NodeId::ROOT && is_wanted(tree.function[node]) {
                let (own, weights) = found.entry(tree.function[node]).or_default();
                *own += duration;
                sampled.insert(node);
                let position = thread.samples.position(index);
                if position.line > 0 || position == Position::IN_CALLEE {
                    *weights.entry(position.line).or_default() += duration;
                }
            }
        }
        let by_sample: HashSet<_> =
            found.iter().filter(|(_, (_, weights))| weights.keys().any(|&line| line > 0)).map(|(&id, _)| id).collect();
        found.iter_mut().filter(|(id, _)| !by_sample.contains(id)).for_each(|(_, (_, weights))| weights.clear());
        for ticks in thread.line_ticks.iter().filter(|ticks| sampled.contains(&ticks.node)) {
            let function = tree.function[ticks.node];
            if let Some((_, weights)) = found.get_mut(&function).filter(|_| !by_sample.contains(&function)) {
                *weights.entry(ticks.line).or_default() += f64::from(ticks.ticks);
            }
        }
        found
    }
}
