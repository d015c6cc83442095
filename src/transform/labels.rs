//! Changes the label sets of a profile, and cuts it by them.

use super::matcher::LabelMatcher;
use crate::error::Result;
use crate::memory::{TryGrow, collected};
use crate::model::{LabelCount, LabelRuns, LabelSet, LabelSetId, LabelSets, NodeId, Profile, Samples, Thread};
use foldhash::{HashMap, HashSet};
use std::sync::Arc;

/// Gives every sample one more label, such as the run that it belongs to.
pub fn with_label(profile: &Profile, key: &str, value: &str) -> Result<Profile> {
    let mut sets = LabelSets::default();
    let extended = |set: &LabelSet| set.clone().into_iter().chain([(key.into(), value.into())]).collect();
    let ids = collected(profile.label_sets.iter().map(|set| sets.add(extended(set))))?;
    let threads = profile.threads.iter().map(|thread| with_sets_mapped(thread, &ids)).collect::<Result<_>>()?;
    Ok(Profile { threads, label_sets: Arc::new(sets), ..profile.clone() })
}

/// A label with more values than this is an id, and its table would say nothing.
pub const MOST_LABEL_VALUES: usize = 10_000;
pub const OTHER_LABEL_VALUE: &str = "(other)";

/// Keeps the first values of each key, and gives all later ones one name.
pub fn limit_label_values(mut profile: Profile) -> Result<Profile> {
    if profile.label_sets.iter().len() <= MOST_LABEL_VALUES {
        return Ok(profile);
    }
    let (whole, mut sets) = (profile.label_sets.clone(), LabelSets::default());
    let (mut values, mut crowded) = (HashMap::<&str, HashSet<&str>>::default(), Vec::new());
    let ids = collected(whole.iter().map(|set| {
        let limited = set.iter().map(|(key, value)| {
            let known = values.entry(key).or_default();
            if value != OTHER_LABEL_VALUE && (known.len() < MOST_LABEL_VALUES || known.contains(&**value)) {
                known.insert(value);
                return (key.clone(), value.clone());
            }
            crowded.extend((!crowded.contains(&key)).then_some(key));
            (key.clone(), OTHER_LABEL_VALUE.into())
        });
        sets.add(limited.collect())
    }))?;
    for key in crowded.into_iter().filter(|key| values[key.as_str()].len() == MOST_LABEL_VALUES) {
        let message = format!(
            "The label {key} has over {MOST_LABEL_VALUES} values. The later ones count as {OTHER_LABEL_VALUE}."
        );
        if profile.all_warnings().iter().all(|warning| warning.message != message) {
            profile.warnings.add("many-labels", message, 1);
        }
    }
    let threads = profile.threads.iter().map(|thread| with_sets_mapped(thread, &ids)).collect::<Result<_>>()?;
    Ok(Profile { threads, label_sets: Arc::new(sets), ..profile })
}

/// The samples whose labels do not pass every matcher become gaps.
pub(super) fn keep_labelled(mut profile: Profile, matchers: &[LabelMatcher]) -> Result<Profile> {
    if matchers.is_empty() {
        return Ok(profile);
    }
    let passes =
        |matcher: &LabelMatcher, set: &LabelSet| matcher.test.passes(set.get(&matcher.key).map(String::as_str));
    for matcher in matchers.iter().filter(|matcher| !profile.label_sets.iter().any(|set| passes(matcher, set))) {
        profile.warnings.add("no-match", format!("The label {} matches no sample.", matcher.shown), 1);
    }
    let is_kept = collected(profile.label_sets.iter().map(|set| matchers.iter().all(|matcher| passes(matcher, set))))?;
    for thread in &mut profile.threads {
        let mut nodes = collected(thread.samples.nodes.iter().copied())?;
        thread
            .samples
            .label_runs()
            .filter(|&(_, set)| !is_kept[set])
            .for_each(|(range, _)| nodes[range].fill(NodeId::ROOT));
        thread.samples = thread.samples.with_nodes(nodes);
        if !thread.samples.label_runs().any(|(_, set)| is_kept[set]) {
            thread.deopts = Arc::default();
        }
        thread.label_counts.iter_mut().for_each(|counts| Arc::make_mut(counts).retain(|count| is_kept[count.set]));
    }
    Ok(profile)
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
