//! Which functions to name for a stretch of time.

use super::Cost;
use super::range_costs::RangeCosts;
use crate::model::{Category, FunctionId, NodeId, Profile};
use crate::symbols::ANONYMOUS;
use foldhash::HashMap;

/// A function that holds less of a stretch is not to blame for it.
const REAL_SHARE: f64 = 0.2;
const LONGEST_PATH: usize = 3;

pub struct Blame {
    /// The outermost of the app's functions that hold it.
    pub entry: Option<FunctionId>,
    /// The entry is often a wrapper, so these are named functions that hold it, each called under the one before.
    pub path: Vec<FunctionId>,
}

impl Blame {
    /// `costs` are the last that `ranges` gave, of a stretch of `ticks`.
    pub fn of(profile: &Profile, ranges: &RangeCosts, costs: &[(FunctionId, Cost)], ticks: f64) -> Self {
        let holders = |category| {
            let of_category = || costs.iter().filter(move |(id, _)| profile.functions[*id].category == category);
            let largest = of_category().map(|(_, cost)| cost.total).fold(REAL_SHARE * ticks, f64::max);
            // Where none holds more than half, the one that holds the most.
            let held = of_category().filter(|(_, cost)| cost.total > ticks / 2.0 || cost.total == largest);
            Some(held.map(|(id, _)| *id).collect::<Vec<_>>()).filter(|held| !held.is_empty())
        };
        let app = holders(Category::App);
        let entry = app.as_ref().and_then(|app| chain(profile, ranges.calls(), app, 1).pop());
        let hottest = costs.first().filter(|(_, cost)| cost.own >= REAL_SHARE * ticks).map(|(id, _)| vec![*id]);
        let held = app.or_else(|| holders(Category::Dependency)).or(hottest).or_else(|| holders(Category::Runtime));
        let held = held.unwrap_or_else(|| costs.iter().take(1).map(|(id, _)| *id).collect());
        let named: Vec<_> = held.iter().copied().filter(|&id| &*profile.functions[id].name != ANONYMOUS).collect();
        let (among, most) = if named.is_empty() { (&held, 1) } else { (&named, LONGEST_PATH) };
        Self { entry, path: chain(profile, ranges.calls(), among, most) }
    }
}

/// Each step goes to the function of `among` that holds the most time directly under the steps before.
fn chain(profile: &Profile, calls: &[(NodeId, f64)], among: &[FunctionId], most: usize) -> Vec<FunctionId> {
    let tree = &*profile.tree;
    let mut held: HashMap<_, f64> = among.iter().map(|&id| (id, 0.0)).collect();
    let (mut path, mut scopes, mut least) = (Vec::new(), vec![calls], 0.0);
    while path.len() < most {
        let mut found = Vec::new();
        for mut rest in scopes {
            while let Some((&(node, total), after)) = rest.split_first() {
                rest = after;
                if let Some(sum) = held.get_mut(&tree.function[node]) {
                    *sum += total;
                    let below;
                    (below, rest) = after.split_at(after.partition_point(|it| it.0 < tree.end[node]));
                    found.push((tree.function[node], below));
                }
            }
        }
        let largest = held.iter().max_by(|a, b| a.1.total_cmp(b.1).then_with(|| profile.functions.order(*b.0, *a.0)));
        let Some((&next, &total)) = largest.filter(|it| path.is_empty() || *it.1 > least) else { break };
        if path.is_empty() {
            least = total / 2.0;
        }
        path.push(next);
        held.remove(&next);
        held.values_mut().for_each(|sum| *sum = 0.0);
        scopes = found.into_iter().filter(|it| it.0 == next).map(|it| it.1).collect();
    }
    path
}
