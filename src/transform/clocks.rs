//! Weighs a profile's samples by a part of their time.

use crate::error::Result;
use crate::model::{Metric, Profile, Samples, Thread, Unit};

/// The metric `cpu` of a profile of time. This is `None` if no thread has clocks.
pub fn on_core(profile: &Profile) -> Result<Option<Profile>> {
    if profile.metric.name != Metric::TIME || profile.threads.iter().all(|thread| thread.samples.clocks.is_none()) {
        return Ok(None);
    }
    let mut cpu = reweighed(profile, Samples::weighed_by_cpu)?;
    cpu.metric = Metric::new(Metric::CPU, Unit::Milliseconds);
    for thread in cpu.threads.iter_mut().filter(|thread| thread.samples.clocks.is_none()) {
        let message = "A thread was recorded without its CPU time, so none of its samples counts.";
        thread.warnings.add("no-cpu", message, usize::from(thread.samples.count() > 0));
        (thread.samples, thread.line_ticks) = (thread.samples.select(0..0, vec![0.0])?, Default::default());
    }
    Ok(Some(cpu))
}

/// Undoes [`on_core`]. This is `None` unless every thread has clocks.
pub fn on_the_wall(profile: &Profile) -> Result<Option<Profile>> {
    if profile.metric.name != Metric::CPU || !profile.has_clocks() {
        return Ok(None);
    }
    let timed = reweighed(profile, |samples| Ok(samples.on_the_wall()?.into_owned()))?;
    Ok(Some(Profile { metric: Metric::new(Metric::TIME, Unit::Milliseconds), ..timed }))
}

/// A profile of time, less what each sample waited for a core.
pub fn without_starved(profile: &Profile) -> Result<Profile> {
    reweighed(profile, |samples| samples.weighed_by(|length, spent| (length - spent.starved).max(0.0)))
}

fn reweighed(profile: &Profile, weigh: impl Fn(&Samples) -> Result<Samples>) -> Result<Profile> {
    let threads =
        profile.threads.iter().map(|thread| Ok(Thread { samples: weigh(&thread.samples)?, ..thread.clone() }));
    Ok(Profile { threads: threads.collect::<Result<_>>()?, ..profile.clone() })
}
