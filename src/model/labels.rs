//! For whom a sample ran: a route, a job, a test or a run.

use super::{LabelSetId, Latency};
use crate::error::Result;
use crate::memory::TryGrow;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use std::collections::BTreeMap;
use std::ops::{Index, Range};
use std::sync::Arc;

/// The key that a recorder gives to each incoming HTTP request.
pub const ROUTE_LABEL: &str = "route";

/// The key that tells apart the runs of one command. Its values count from 1.
pub const RUN_LABEL: &str = "run";

/// The key that tells apart the tests of a suite.
pub const TEST_LABEL: &str = "test";

/// One value for each key.
pub type LabelSet = BTreeMap<String, String>;

/// The distinct label sets of a profile. The first is the empty one.
#[derive(Clone, Debug, PartialEq)]
pub struct LabelSets(IndexSet<LabelSet, RandomState>);

impl Default for LabelSets {
    fn default() -> Self {
        Self([LabelSet::new()].into_iter().collect())
    }
}

impl LabelSets {
    /// Returns the id of this set, whether it is new or not.
    pub fn add(&mut self, set: LabelSet) -> LabelSetId {
        LabelSetId::at(self.0.insert_full(set).0)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &LabelSet> {
        self.0.iter()
    }

    pub fn value(&self, id: LabelSetId, key: &str) -> Option<&str> {
        self[id].get(key).map(String::as_str)
    }
}

impl Index<LabelSetId> for LabelSets {
    type Output = LabelSet;

    fn index(&self, id: LabelSetId) -> &LabelSet {
        &self.0[id.index()]
    }
}

/// How often a program gave `key` its value in `set`, such as once for each request.
#[derive(Clone, Debug, PartialEq)]
pub struct LabelCount {
    pub set: LabelSetId,
    pub key: String,
    pub count: u64,
    /// Of a route.
    pub latency: Option<Arc<Latency>>,
}

/// The label set of each sample. Neighbours mostly share one, so only the end of each run and its set are kept.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LabelRuns(Vec<(usize, LabelSetId)>);

impl LabelRuns {
    pub fn of(sets: impl Iterator<Item = LabelSetId>) -> Result<Self> {
        let mut runs = Self::default();
        sets.into_iter().try_for_each(|set| runs.push(set, 1))?;
        Ok(runs)
    }

    /// Gives the next `count` samples this set.
    pub fn push(&mut self, set: LabelSetId, count: usize) -> Result<()> {
        let end = self.sample_count() + count;
        match self.0.last_mut() {
            Some(last) if last.1 == set => last.0 = end,
            _ if count > 0 => self.0.try_push((end, set))?,
            _ => {}
        }
        Ok(())
    }

    pub fn sample_count(&self) -> usize {
        self.0.last().map_or(0, |last| last.0)
    }

    pub fn at(&self, index: usize) -> LabelSetId {
        self.0[self.0.partition_point(|&(end, _)| end <= index)].1
    }

    pub fn iter(&self) -> impl Iterator<Item = (Range<usize>, LabelSetId)> {
        self.0.iter().scan(0, |start, &(end, set)| Some((std::mem::replace(start, end)..end, set)))
    }
}
