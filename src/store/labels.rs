//! The labels of a stored thread.

use crate::error::{Error, Result};
use crate::model::{LabelCount, LabelRuns, LabelSet, LabelSetId, LabelSets, Latency, Profile, Thread};
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

/// A set is referred to by its index in `sets`. Samples that neither `runs` nor `changes` cover have no labels.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct StoredLabels {
    sets: Vec<LabelSet>,
    /// Two numbers for each run of samples: how many there are, and their set.
    runs: Vec<u32>,
    /// What earlier releases recorded in place of `runs`. There are two numbers for each
    /// change: the microseconds since the change before, or since `startTime`, and the set from then on.
    #[serde(skip_serializing)]
    changes: Vec<i64>,
    /// A set, one of its keys, and how often that key was given its value there.
    #[serde(skip_serializing_if = "Option::is_none")]
    counts: Option<Vec<(usize, String, u64)>>,
    /// By the index of a route's count.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub latencies: BTreeMap<usize, Arc<Latency>>,
}

impl StoredLabels {
    pub fn new(sets: Vec<LabelSet>, runs: Vec<u32>, counts: Vec<(usize, String, u64)>) -> Self {
        Self { sets, runs, counts: Some(counts), ..Self::default() }
    }

    /// Only the counts, with the sets numbered as in the profile. The report's page adds the sets and the runs.
    pub fn counts_of(thread: &Thread) -> Option<Self> {
        let all = thread.label_counts.as_ref().filter(|_| thread.has_timeline())?;
        let counts = Some(all.iter().map(|it| (it.set.index(), it.key.clone(), it.count)).collect());
        let latencies = all.iter().enumerate().filter_map(|(at, it)| Some((at, it.latency.clone()?))).collect();
        Some(Self { counts, latencies, ..Self::default() })
    }

    /// A thread without a timeline is stored as hit counts, which have no place for labels.
    pub fn of(profile: &Profile, thread: &Thread) -> Option<Self> {
        let labels = thread.samples.labels.as_ref().filter(|_| thread.has_timeline())?;
        let (kept, mut used) = (thread.samples.kept(), IndexSet::<_, RandomState>::default());
        let mut runs = Vec::new();
        for (range, set) in labels.iter() {
            let count = (range.start.max(kept.start)..range.end.min(kept.end)).len();
            if count > 0 {
                runs.extend([count as u32, used.insert_full(set).0 as u32]);
            }
        }
        let stored = |it: &LabelCount| (used.insert_full(it.set).0, it.key.clone(), it.count);
        let counts = thread.label_counts.as_ref().map(|counts| counts.iter().map(stored).collect());
        let sets = used.into_iter().map(|set| profile.label_sets[set].clone()).collect();
        let all = thread.label_counts.iter().flat_map(|counts| counts.iter().enumerate());
        let latencies = all.filter_map(|(at, count)| Some((at, count.latency.clone()?))).collect();
        Some(Self { sets, runs, changes: Vec::new(), counts, latencies })
    }

    /// Labels the thread's samples. `start` is where `startTime` lies on their axis.
    pub fn apply(self, thread: &mut Thread, start: f64) -> Result<LabelSets> {
        let mut sets = LabelSets::default();
        let ids: Vec<_> = self.sets.into_iter().map(|set| sets.add(set)).collect();
        let id = |index: usize| ids.get(index).copied().ok_or_else(|| Error::malformed("a label has no stored set"));
        let (samples, mut runs) = (&thread.samples, LabelRuns::default());
        let mut extend = |set, end: &dyn Fn(usize) -> usize| {
            let start = runs.sample_count();
            runs.push(set, end(start).clamp(start, samples.count()) - start)
        };
        for &[count, set] in self.runs.as_chunks().0 {
            extend(id(set as usize)?, &|start| start + count as usize)?;
        }
        let (mut time, mut current) = (start, LabelSetId::NONE);
        for &[step, set] in self.changes.as_chunks().0 {
            time += step as f64;
            extend(std::mem::replace(&mut current, id(set as usize)?), &|_| samples.first_from(time))?;
        }
        extend(current, &|_| samples.count())?;
        thread.samples.labels = Some(Arc::new(runs));
        let count = |(at, (set, key, count))| {
            Ok(LabelCount { set: id(set)?, key, count, latency: self.latencies.get(&at).cloned() })
        };
        let counts = self.counts.map(|counts| counts.into_iter().enumerate().map(count).collect::<Result<_>>());
        thread.label_counts = counts.transpose()?.map(Arc::new);
        Ok(sets)
    }
}
