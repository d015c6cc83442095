//! What every function took in each test and its hooks, as `results.json` stores it for the next run to compare.

use super::Suite;
use super::hooks::FOR_LABEL;
use crate::analysis::Cost;
use crate::error::Result;
use crate::model::{FunctionId, NodeId, TEST_LABEL};
use crate::symbols::{ANONYMOUS, path_from};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A function, in terms that hold on another machine.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    pub file: Option<String>,
    pub line: Option<u32>,
    pub column: Option<u32>,
    pub name: String,
    /// The named function that called it for most of its time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub caller: Option<String>,
}

pub struct Costs {
    /// In the order of their files and lines, so that equal runs write equal files.
    pub functions: Vec<Place>,
    /// By the test's number among those measured.
    pub of_test: HashMap<usize, Vec<(usize, f64)>>,
}

impl Suite {
    pub(super) fn costs(&self) -> Result<Costs> {
        let profile = &self.analysis.profile;
        let (tree, labels) = (&profile.tree, &profile.label_sets);
        let inlined = self.analysis.inlined_shares()?;
        let mut in_test: HashMap<(usize, FunctionId), f64> = HashMap::default();
        let mut by_caller: HashMap<FunctionId, BTreeMap<&str, f64>> = HashMap::default();
        for samples in profile.threads.iter().map(|thread| &thread.samples) {
            for (range, set) in samples.label_runs() {
                let number = labels.value(set, TEST_LABEL).or(labels.value(set, FOR_LABEL));
                let Some(number) = number.and_then(|it| it.parse().ok()) else { continue };
                for index in range {
                    let (node, weight) = (samples.nodes[index], samples.weights.get(index));
                    if node == NodeId::ROOT || weight <= 0.0 {
                        continue;
                    }
                    let callees = inlined.get(&tree.function[node]).into_iter().flatten();
                    let moved = callees.map(|&(callee, share)| (callee, (weight * share).floor()));
                    let kept = weight - moved.clone().map(|it| it.1).sum::<f64>();
                    for (node, weight) in moved.chain([(node, kept)]).filter(|it| it.1 > 0.0) {
                        let (function, parent) = (tree.function[node], tree.parent[node]);
                        *in_test.entry((number, function)).or_default() += weight;
                        let caller =
                            if parent == NodeId::ROOT { ANONYMOUS } else { &*profile.function_at(parent).name };
                        *by_caller.entry(function).or_default().entry(caller).or_default() += weight;
                    }
                }
            }
        }
        let place = |(id, callers): (FunctionId, BTreeMap<&str, f64>)| {
            let row = self.analysis.row_without_alias(id, Cost::default());
            let others = callers.into_iter().filter(|it| it.0 != row.name);
            let caller = others.max_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0).filter(|&name| name != ANONYMOUS);
            let (file, caller) = (row.file.map(|file| path_from(&self.root, file)), caller.map(Into::into));
            (Place { file, line: row.line, column: row.column, name: row.name.into(), caller }, id)
        };
        let mut places: Vec<_> = by_caller.into_iter().map(place).collect();
        places.sort_by(|a, b| a.0.cmp(&b.0));
        let index_of: HashMap<_, _> = places.iter().enumerate().map(|(index, it)| (it.1, index)).collect();
        let mut of_test: HashMap<usize, Vec<_>> = HashMap::default();
        for ((number, function), ticks) in in_test {
            of_test.entry(number).or_default().push((index_of[&function], profile.value(ticks)));
        }
        of_test.values_mut().for_each(|costs| costs.sort_by_key(|cost| cost.0));
        Ok(Costs { functions: places.into_iter().map(|it| it.0).collect(), of_test })
    }
}
