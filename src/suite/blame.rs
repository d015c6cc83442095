//! Each function's cost across the tests that two runs share.

use super::costs::Place;
use super::run::{Pair, Run, RunTest, totals};
use crate::symbols::ANONYMOUS;
use foldhash::HashMap;
use serde::Serialize;

/// A new function takes the place of a vanished one of its file if their costs are within this factor.
const RENAME_FACTOR: f64 = 1.25;

#[derive(Clone, Serialize)]
pub struct FunctionChange {
    #[serde(flatten)]
    pub place: Place,
    pub base: f64,
    pub head: f64,
    /// In how many tests it grew. Samples miss it in short tests, so under time this is a lower bound.
    pub tests: usize,
}

impl FunctionChange {
    /// Its growth on a machine that has become this many times slower.
    pub fn gain(&self, slowness: f64) -> f64 {
        self.head - self.base * slowness
    }
}

/// A function is known by its file and name, since its line moves with every edit above it.
pub fn function_changes(base: &Run, head: &Run, pairs: &[Pair]) -> Vec<FunctionChange> {
    let mut changes: Vec<FunctionChange> = Vec::new();
    let mut index_of = HashMap::default();
    let mut namesakes: HashMap<_, (f64, Option<&Place>)> = HashMap::default();
    let [before, now] = totals(pairs);
    let scales =
        [scale_of(base, pairs.iter().map(|it| it.base), before), scale_of(head, pairs.iter().map(|it| it.head), now)];
    for pair in pairs {
        let mut growth: HashMap<usize, f64> = HashMap::default();
        for (is_head, run, test) in [(false, base, pair.base), (true, head, pair.head)] {
            for (function, cost) in unbiased(run, test) {
                let (place, cost) = (&run.functions[function], cost * scales[usize::from(is_head)]);
                let index = *index_of.entry((&place.file, &place.name)).or_insert(changes.len());
                if index == changes.len() {
                    changes.push(FunctionChange { place: place.clone(), base: 0.0, head: 0.0, tests: 0 });
                }
                *(if is_head { &mut changes[index].head } else { &mut changes[index].base }) += cost;
                let signed = if is_head { cost } else { -cost };
                *growth.entry(index).or_default() += signed;
                let namesake = namesakes.entry((index, place.line, place.column)).or_default();
                *namesake = (namesake.0 + signed, if is_head { Some(place) } else { namesake.1 });
            }
        }
        growth.into_iter().filter(|it| it.1 > 0.0).for_each(|(index, _)| changes[index].tests += 1);
    }
    // Of namesakes, the one that grew most is shown.
    let mut shown: Vec<_> = namesakes.into_iter().filter_map(|(key, it)| Some((it.0, it.1?, key.0))).collect();
    shown.sort_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(a.1)));
    shown.into_iter().for_each(|(_, place, index)| changes[index].place = place.clone());
    credit_renames(&mut changes);
    changes
}

/// A test of a fifth of the interval is sampled one time in five, so its sample stands for five such tests.
fn unbiased<'a>(run: &Run, test: &'a RunTest) -> impl Iterator<Item = (usize, f64)> + use<'a> {
    let sampled: f64 = test.costs.iter().map(|cost| cost.1).sum();
    let least = if test.steps.is_some() { 0.0 } else { run.origin.interval.unwrap_or(1.0) };
    let factor = if sampled > 0.0 { (least / sampled).max(1.0) } else { 0.0 };
    test.costs.iter().map(move |&(function, cost)| (function, cost * factor))
}

/// What makes the functions add up to no more than the clock says.
fn scale_of<'a>(run: &Run, tests: impl Iterator<Item = &'a RunTest>, measured: f64) -> f64 {
    let sampled: f64 = tests.flat_map(|test| unbiased(run, test)).map(|cost| cost.1).sum();
    if sampled > measured { measured / sampled } else { 1.0 }
}

/// Renamed in its file, or moved with its name.
fn credit_renames(changes: &mut Vec<FunctionChange>) {
    let mut gone: Vec<_> = (0..changes.len()).filter(|&at| changes[at].head == 0.0).collect();
    gone.sort_by(|&a, &b| changes[a].base.total_cmp(&changes[b].base));
    let costs: Vec<_> = gone.iter().map(|&at| changes[at].base).collect();
    let by_name: HashMap<_, _> = gone.iter().map(|&at| (changes[at].place.name.clone(), at)).collect();
    for new in 0..changes.len() {
        let FunctionChange { place, base: 0.0, head, .. } = &changes[new] else { continue };
        let alike = costs.partition_point(|&it| it * RENAME_FACTOR < *head)
            ..costs.partition_point(|&it| it <= head * RENAME_FACTOR);
        let is_same = |old: &FunctionChange| {
            let has_its_place = (&old.place.file, old.place.column) == (&place.file, place.column);
            old.base > 0.0 && (has_its_place || old.place.name == place.name)
        };
        // A few samples seldom give a function the same cost twice, so a name is enough.
        let namesake = by_name.get(&place.name).filter(|_| place.name != ANONYMOUS);
        if let Some(&old) = gone.get(alike).into_iter().flatten().chain(namesake).find(|&&old| is_same(&changes[old])) {
            changes[new].base = std::mem::take(&mut changes[old].base);
        }
    }
    changes.retain(|it| it.base > 0.0 || it.head > 0.0);
}
