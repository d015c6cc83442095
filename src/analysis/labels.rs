//! Groups samples by the value of one label.

use super::label_values::LabelValue;
use super::range_costs::RangeCosts;
use super::{Analysis, Cost, FunctionRow, Slowness};
use crate::error::Result;
use crate::memory::TryGrow;
use crate::model::{Category, FunctionId, LabelSet, NodeId, Samples};
use foldhash::HashMap;
use serde::Serialize;
use std::collections::BTreeSet;
use std::ops::Range;

const FUNCTIONS_PER_VALUE: usize = 10;

/// What the samples with one value cost.
#[derive(Default)]
pub struct LabelCosts {
    /// In ticks.
    pub busy: f64,
    /// The functions with the most self time, largest first. None of them is idle.
    pub hottest: Vec<(FunctionId, Cost)>,
}

#[derive(Serialize)]
pub struct LabelRow<'a> {
    pub value: Option<&'a str>,
    pub total: f64,
    pub count: Option<u64>,
    #[serde(flatten)]
    pub slowness: Slowness,
    pub functions: Vec<FunctionRow<'a>>,
}

impl Analysis {
    /// The keys that any sample has, in alphabetical order.
    pub fn label_keys(&self) -> BTreeSet<&str> {
        let mut is_used = vec![false; self.profile.label_sets.iter().len()];
        for samples in self.profile.threads.iter().map(|thread| &thread.samples).filter(|it| it.labels.is_some()) {
            for (range, set) in samples.label_runs() {
                is_used[set] = is_used[set] || samples.nodes[range].iter().any(|&node| node != NodeId::ROOT);
            }
        }
        let used = self.profile.label_sets.iter().zip(is_used).filter(|(_, is_used)| *is_used);
        used.flat_map(|(set, _)| set.keys().map(String::as_str)).collect()
    }

    /// In the order of [`Self::label_values`].
    pub fn label_rows(&self, key: &str) -> Result<Vec<LabelRow<'_>>> {
        let mut costs = self.costs_by_label(key)?;
        let values = self.label_values(&[key])?.into_iter().flatten();
        let rows = values.map(|LabelValue { value, busy, count, latency, .. }| {
            let hottest = costs.remove(&value).unwrap_or_default().hottest;
            let functions = hottest.into_iter().map(|(id, cost)| self.row_with(id, cost)).collect();
            LabelRow { value, total: self.profile.value(busy), count, slowness: Slowness::of(&latency), functions }
        });
        Ok(rows.collect())
    }

    /// The labels that more than half of these samples have, by weight.
    pub(super) fn main_labels(&self, samples: &Samples, range: Range<usize>) -> LabelSet {
        let (mut of_set, mut of_label) = (HashMap::<_, f64>::default(), HashMap::<_, f64>::default());
        for index in range.clone().filter(|_| samples.labels.is_some()) {
            *of_set.entry(samples.label_set(index)).or_default() += samples.weights.get(index);
        }
        for (&set, weight) in &of_set {
            self.profile.label_sets[set].iter().for_each(|label| *of_label.entry(label).or_default() += weight);
        }
        let half = of_set.values().sum::<f64>() / 2.0;
        of_label
            .into_iter()
            .filter(|&(_, weight)| weight > half)
            .map(|((key, value), _)| (key.clone(), value.clone()))
            .collect()
    }

    /// The samples that lack the key stand under `None`.
    pub fn costs_by_label(&self, key: &str) -> Result<HashMap<Option<&str>, LabelCosts>> {
        let profile = &self.profile;
        let mut runs_of: HashMap<Option<&str>, Vec<(&Samples, Range<usize>)>> = HashMap::default();
        for samples in profile.threads.iter().map(|thread| &thread.samples) {
            for (range, set) in samples.label_runs() {
                runs_of.entry(profile.label_sets.value(set, key)).or_default().try_push((samples, range))?;
            }
        }
        let mut ranges = RangeCosts::new(profile)?;
        let costs_of = |(value, runs)| {
            let costs = ranges.costs(profile, runs)?.into_iter();
            let mut hottest: Vec<_> = costs
                .filter(|(id, cost)| cost.own > 0.0 && profile.functions[*id].category != Category::Idle)
                .collect();
            let busy = hottest.iter().fold(0.0, |sum, (_, cost)| sum + cost.own);
            hottest = hottest.iter().take(FUNCTIONS_PER_VALUE).map(|it| ranges.completed(&profile.tree, it)).collect();
            Ok((value, LabelCosts { busy, hottest }))
        };
        runs_of.into_iter().map(costs_of).collect()
    }
}
