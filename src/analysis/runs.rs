//! The runs of one command, where a profile holds several.

use super::Analysis;
use crate::error::Result;
use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use serde::Serialize;

/// Busy time, in the profile's unit.
#[derive(Serialize)]
pub struct Runs<'a> {
    pub count: usize,
    pub mean: f64,
    pub least: f64,
    pub most: f64,
    /// The standard deviation.
    pub deviation: f64,
    /// The threads of a run, in their order there.
    pub threads: Vec<RunThread<'a>>,
}

#[derive(Serialize)]
pub struct RunThread<'a> {
    /// Without its pid.
    pub name: &'a str,
    /// The mean over the runs.
    pub busy: f64,
}

impl Analysis {
    /// This is `None` for a profile of one run.
    pub fn runs(&self) -> Result<Option<Runs<'_>>> {
        let profile = &self.profile;
        let mut runs = IndexMap::<&str, (f64, HashMap<&str, usize>), RandomState>::default();
        let mut threads: IndexMap<(&str, usize), f64, RandomState> = IndexMap::default();
        for (thread, times) in profile.threads.iter().zip(&self.timings()?.threads) {
            let Some(run) = profile.run_of(thread) else { continue };
            let name = thread.title().rsplit_once(" (pid ").map_or(thread.title(), |(name, _)| name);
            let (busy, namesakes) = runs.entry(run).or_default();
            let place = namesakes.entry(name).or_default();
            (*busy, *place) = (*busy + profile.value(times.busy), *place + 1);
            *threads.entry((name, *place)).or_default() += profile.value(times.busy);
        }
        let (count, busy) = (runs.len() as f64, || runs.values().map(|run| run.0));
        let mean = busy().sum::<f64>() / count;
        Ok((runs.len() > 1).then(|| Runs {
            count: runs.len(),
            mean,
            least: busy().fold(f64::INFINITY, f64::min),
            most: busy().fold(0.0, f64::max),
            deviation: (busy().map(|busy| (busy - mean).powi(2)).sum::<f64>() / (count - 1.0)).sqrt(),
            threads: threads.into_iter().map(|((name, _), busy)| RunThread { name, busy: busy / count }).collect(),
        }))
    }
}
