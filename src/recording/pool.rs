//! Sums the jobs of libuv's pool. All are counted, and a sample of them tells who started them.

use crate::model::{JobSums, Pool, Queue, Starter};
use std::collections::BTreeMap;

const MOST_KINDS: usize = 100;
const MOST_STARTERS: usize = 200;

#[derive(Clone, Default)]
struct Kind {
    all: JobSums,
    sampled: BTreeMap<Option<Starter>, JobSums>,
}

impl Kind {
    fn sums_of(&mut self, starter: Option<Starter>) -> &mut JobSums {
        let has_room = self.sampled.len() < MOST_STARTERS || self.sampled.contains_key(&starter);
        self.sampled.entry(starter.filter(|_| has_room)).or_default()
    }
}

#[derive(Clone, Default)]
pub struct PoolLog {
    kinds: BTreeMap<String, Kind>,
    pub queue: Queue,
    last_end: f64,
}

impl PoolLog {
    fn kind(&mut self, name: &str) -> Option<&mut Kind> {
        if self.kinds.len() < MOST_KINDS && !self.kinds.contains_key(name) {
            self.kinds.insert(name.into(), Kind::default());
        }
        self.kinds.get_mut(name)
    }

    /// `weight` is the number of jobs that it stands for in the sample, or 0.
    pub fn end_job(&mut self, kind: &str, (start, end): (f64, f64), weight: f64, starter: Option<Starter>) {
        // In a full pool a quick job ends just after the slow one whose thread it got. So the slow one has the time between.
        let held = end - start.max(std::mem::replace(&mut self.last_end, end));
        let job = JobSums { count: 1.0, time: end - start, held };
        let Some(kind) = self.kind(kind) else { return };
        kind.all.add(job, 1.0);
        if weight > 0.0 {
            kind.sums_of(starter).add(job, weight);
        }
    }

    pub fn starter_files(&self) -> impl Iterator<Item = &str> {
        self.kinds.values().flat_map(|kind| kind.sampled.keys().flatten()).map(|starter| starter.file.as_str())
    }

    pub fn take(&mut self) -> Self {
        Self { kinds: std::mem::take(&mut self.kinds), queue: std::mem::take(&mut self.queue), ..Self::default() }
    }

    pub fn add(&mut self, more: &Self) {
        self.queue.add(more.queue);
        for (name, more) in &more.kinds {
            let Some(kind) = self.kind(name) else { continue };
            kind.all.add(more.all, 1.0);
            more.sampled.iter().for_each(|(starter, sums)| kind.sums_of(starter.clone()).add(*sums, 1.0));
        }
    }

    /// Each kind's totals are shared out as its sample was.
    pub fn finish(&self) -> Pool {
        let mut jobs = Vec::new();
        for (name, Kind { all, sampled }) in &self.kinds {
            let mut whole = JobSums::default();
            sampled.values().for_each(|sums| whole.add(*sums, 1.0));
            jobs.extend(sampled.is_empty().then(|| (name.clone(), None, *all)));
            for (starter, sums) in sampled {
                let part = |of: fn(&JobSums) -> f64| {
                    of(all) * if of(&whole) > 0.0 { of(sums) / of(&whole) } else { sums.count / whole.count }
                };
                let sums = JobSums { count: part(|it| it.count), time: part(|it| it.time), held: part(|it| it.held) };
                jobs.push((name.clone(), starter.clone(), sums));
            }
        }
        Pool { jobs, queue: self.queue }
    }
}
