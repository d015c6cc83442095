//! Groups samples by the value of one label.

use super::range_costs::RangeCosts;
use super::{Analysis, Cost, FunctionRow};
use crate::error::Result;
use crate::memory::TryGrow;
use crate::model::{Category, FunctionId, LabelSet, NodeId, Samples};
use foldhash::{HashMap, HashSet};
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

    /// Largest first. A value that was entered has a row, even if no sample fell in it.
    pub fn label_rows(&self, key: &str) -> Result<Vec<LabelRow<'_>>> {
        let (profile, mut costs) = (&self.profile, self.costs_by_label(key)?);
        let (mut counts, mut is_uncounted) = (HashMap::<_, u64>::default(), HashSet::default());
        for thread in &profile.threads {
            let value_in = |set| profile.label_sets.value(set, key);
            let Some(own) = &thread.label_counts else {
                is_uncounted.extend(thread.samples.label_runs().map(|(_, set)| value_in(set)));
                continue;
            };
            for entered in own.iter().filter(|entered| entered.key == key) {
                let count = counts.entry(value_in(entered.set)).or_default();
                *count = count.saturating_add(entered.count);
                costs.entry(value_in(entered.set)).or_default();
            }
        }
        costs.retain(|value, costs| costs.busy > 0.0 || counts.contains_key(value));
        let rows = costs.into_iter().map(|(value, costs)| LabelRow {
            value,
            total: profile.value(costs.busy),
            count: counts.get(&value).copied().filter(|_| !is_uncounted.contains(&value)),
            functions: costs.hottest.into_iter().map(|(id, cost)| self.row_with(id, cost)).collect(),
        });
        let mut rows: Vec<_> = rows.collect();
        rows.sort_by(|a, b| b.total.total_cmp(&a.total).then(a.value.cmp(&b.value)));
        Ok(rows)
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
            let costs = ranges.costs(profile, runs)?.into_iter().map(|(id, weight)| (id, weight.cost));
            let mut hottest: Vec<_> = costs
                .filter(|(id, cost)| cost.own > 0.0 && profile.functions[*id].category != Category::Idle)
                .collect();
            let busy = hottest.iter().fold(0.0, |sum, (_, cost)| sum + cost.own);
            hottest.truncate(FUNCTIONS_PER_VALUE);
            Ok((value, LabelCosts { busy, hottest }))
        };
        runs_of.into_iter().map(costs_of).collect()
    }
}
