//! Which labels were in force at each sample.
//!
//! They can change a hundred times between two samples. Only the last change before each is kept, so the log grows as the
//! samples do. JavaScript refers to a set of labels by a number above 0, and to the context of a request whose route may
//! still change by one below.

use super::requests::{Answers, Moment, RequestLog};
use crate::model::LabelSet;
use crate::transform::{MOST_LABEL_VALUES, OTHER_LABEL_VALUE};
use foldhash::{HashMap, HashSet};
use serde::Deserialize;
use std::collections::hash_map::Entry;
use std::mem::take;
use std::sync::{Arc, Mutex, PoisonError};

/// Where the samples cannot be seen as they are taken, changes move to a grid this much finer, which favours no label.
const CELLS_PER_SAMPLE: f64 = 8.0;

#[derive(Default, PartialEq, Eq, Hash, Deserialize)]
pub struct Labels {
    pub set: LabelSet,
    /// The keys that get their values here, and not further out.
    pub added: Vec<String>,
}

/// A sample holds this, so that it learns of a route that is found later.
#[derive(Clone, Default)]
pub struct Slot(Arc<Mutex<(Arc<Labels>, bool)>>);

impl Slot {
    pub fn get(&self) -> Arc<Labels> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).0.clone()
    }

    /// Whether it stands for the time in which a request was open, and that request has been answered.
    pub fn is_answered(&self) -> bool {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).1
    }

    fn set(&self, labels: Arc<Labels>, is_answered: bool) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = (labels, is_answered);
    }
}

pub type Counts = HashMap<Arc<Labels>, u64>;

pub fn add_counts(sums: &mut Counts, more: &Counts) {
    more.iter().for_each(|(labels, count)| *sums.entry(labels.clone()).or_default() += count);
}

#[derive(Default)]
pub struct LabelLog {
    /// The sampler's, in microseconds.
    pub period: f64,
    /// `watch` has no use for counts, of which there could be one for each request.
    pub keeps_counts: bool,
    /// With how often each was entered anew.
    sets: HashMap<i64, (Slot, u64)>,
    open: HashMap<i64, Slot>,
    values: HashMap<String, HashSet<String>>,
    /// 0 for none.
    current: i64,
    /// Which tick or cell `current` was entered after, and from when it counts.
    since: Option<(u64, f64)>,
    /// The last tick that read the context by itself found one.
    is_sampled: bool,
    pub requests: RequestLog,
    taken: TakenLabels,
}

#[derive(Default)]
pub struct TakenLabels {
    pub changes: Vec<(f64, Option<Slot>)>,
    pub counts: Counts,
    pub open_counts: Counts,
    pub answers: Answers,
}

impl TakenLabels {
    pub fn at(&self, time: f64) -> Option<Slot> {
        self.changes[..self.changes.partition_point(|change| change.0 <= time)].last()?.1.clone()
    }
}

impl LabelLog {
    pub fn name(&mut self, id: i64, json: &str) {
        let mut labels: Labels = serde_json::from_str(json).unwrap_or_default();
        for (key, value) in &mut labels.set {
            let values = self.values.entry(key.clone()).or_default();
            if values.len() < MOST_LABEL_VALUES {
                values.insert(value.clone());
            } else if !values.contains(value) {
                *value = OTHER_LABEL_VALUE.into();
            }
        }
        self.sets.insert(id, (Slot(Arc::new(Mutex::new((Arc::new(labels), false)))), 0));
    }

    pub fn forget_names(&mut self) {
        self.gather_counts();
        self.sets.retain(|&id, _| id == self.current);
    }

    #[inline]
    pub fn enter(&mut self, id: i64, ticks: Option<u64>, now: impl FnOnce() -> f64) {
        let is_new = |stretch| self.since.is_none_or(|(last, _)| last != stretch);
        let next = match ticks {
            Some(ticks) => is_new(ticks).then(|| (ticks, now())),
            None => {
                let width = self.period / CELLS_PER_SAMPLE;
                let cell = (now() / width).round();
                is_new(cell as u64).then_some((cell as u64, cell * width))
            }
        };
        if next.is_some() {
            self.keep_current();
            self.since = next;
        }
        self.current = id;
    }

    /// What a tick found.
    pub fn sample(&mut self, time: f64, id: i64) {
        let slot = if id < 0 { self.open.get(&id) } else { self.sets.get(&id).map(|it| &it.0) };
        if slot.is_some() || self.is_sampled {
            self.taken.changes.push((time, slot.cloned()));
        }
        self.is_sampled = slot.is_some();
    }

    /// Gives a request's context the labels that it has so far.
    pub fn point(&mut self, context: i64, set: i64) {
        if let Some((slot, _)) = self.sets.get(&set) {
            match self.open.entry(context) {
                Entry::Occupied(open) => open.get().set(slot.get(), false),
                Entry::Vacant(open) => _ = open.insert(Slot(Arc::new(Mutex::new((slot.get(), false))))),
            }
        }
    }

    /// Counts the set, which is the context's for good.
    pub fn settle(&mut self, context: i64, set: i64, now: impl FnOnce() -> Moment) {
        let Some((slot, count)) = self.sets.get_mut(&set) else { return };
        *count += 1;
        if context < 0 {
            self.open.remove(&context).inspect(|open| open.set(slot.get(), true));
            self.requests.close(context, self.keeps_counts.then(|| slot.get()), now());
            self.current = if self.current == context { set } else { self.current };
        }
    }

    pub fn take(&mut self) -> TakenLabels {
        self.keep_current();
        self.gather_counts();
        self.taken.answers = self.requests.take();
        if self.keeps_counts {
            self.open.values().for_each(|slot| *self.taken.open_counts.entry(slot.get()).or_default() += 1);
        } else {
            self.values.clear();
        }
        take(&mut self.taken)
    }

    fn keep_current(&mut self) {
        let Some((_, time)) = self.since else { return };
        let slot = match self.current {
            ..0 => Some(self.open.entry(self.current).or_default().clone()),
            set => self.sets.get(&set).map(|(slot, _)| slot.clone()),
        };
        self.taken.changes.push((time, slot));
    }

    fn gather_counts(&mut self) {
        for (slot, count) in self.sets.values_mut() {
            let count = take(count);
            if count > 0 && self.keeps_counts {
                *self.taken.counts.entry(slot.get()).or_default() += count;
            }
        }
    }
}
