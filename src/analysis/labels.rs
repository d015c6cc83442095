//! Groups samples by the value of one label.

use super::range_costs::RangeCosts;
use super::{Analysis, Cost};
use crate::error::Result;
use crate::memory::TryGrow;
use crate::model::{Category, FunctionId, Samples};
use foldhash::HashMap;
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

impl Analysis {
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
