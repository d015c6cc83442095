//! Changes the label sets of a profile, and cuts it by them.

use crate::error::Result;
use crate::memory::{TryGrow, collected};
use crate::model::{LabelCount, LabelRuns, LabelSet, LabelSetId, LabelSets, NodeId, Profile, Samples, Thread};
use foldhash::HashMap;
use std::sync::Arc;

/// Gives every sample one more label, such as the run that it belongs to.
pub fn with_label(profile: &Profile, key: &str, value: &str) -> Result<Profile> {
    let mut sets = LabelSets::default();
    let extended = |set: &LabelSet| set.clone().into_iter().chain([(key.into(), value.into())]).collect();
    let ids = collected(profile.label_sets.iter().map(|set| sets.add(extended(set))))?;
    let threads = profile.threads.iter().map(|thread| with_sets_mapped(thread, &ids)).collect::<Result<_>>()?;
    Ok(Profile { threads, label_sets: Arc::new(sets), ..profile.clone() })
}

/// The same thread over another table of label sets.
pub(super) fn with_sets_mapped(thread: &Thread, id_of: &[LabelSetId]) -> Result<Thread> {
    let mut thread = thread.clone();
    if thread.samples.labels.is_some() || id_of[LabelSetId::NONE] != LabelSetId::NONE {
        let mut runs = LabelRuns::default();
        thread.samples.label_runs().try_for_each(|(range, set)| runs.push(id_of[set], range.len()))?;
        thread.samples.labels = Some(Arc::new(runs));
    }
    let mapped = |count: &LabelCount| LabelCount { set: id_of[count.set], ..count.clone() };
    thread.label_counts = thread.label_counts.map(|counts| Arc::new(counts.iter().map(mapped).collect()));
    Ok(thread)
}

/// The samples of each value of `key` in one thread, without gaps and without a time axis.
pub fn split_by_label<'a>(profile: &'a Profile, samples: &Samples, key: &str) -> Result<HashMap<&'a str, Samples>> {
    let mut indexes: HashMap<&str, Vec<usize>> = HashMap::default();
    for (range, set) in samples.label_runs() {
        if let Some(value) = profile.label_sets.value(set, key) {
            let own = indexes.entry(value).or_default();
            range.filter(|&index| samples.nodes[index] != NodeId::ROOT).try_for_each(|index| own.try_push(index))?;
        }
    }
    let part = |(value, indexes): (&'a str, Vec<usize>)| {
        let mut totals = vec![0.0];
        indexes.iter().try_for_each(|&index| totals.try_push(totals[totals.len() - 1] + samples.weights.get(index)))?;
        Ok((value, Samples { time_axis: None, ..samples.select(indexes.into_iter(), totals)? }))
    };
    indexes.into_iter().map(part).collect()
}
