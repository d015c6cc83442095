//! Narrows a profile to a stretch of time.

use crate::error::{Error, Result};
use crate::memory::collected;
use crate::model::{Profile, Samples, Thread, TimeAxis};
use serde::Deserialize;
use std::sync::Arc;

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Moment {
    /// In the profile's unit.
    Time(f64),
    Mark(String),
}

/// Clips the samples at the two edges, and keeps the time axis and the marks.
pub fn slice(profile: &Profile, from: Option<&Moment>, to: Option<&Moment>) -> Result<Profile> {
    if from.or(to).is_none() {
        return Ok(profile.clone());
    }
    if let Some(thread) = profile.threads.first().filter(|_| !profile.threads.iter().any(Thread::has_timeline)) {
        return Err(Error::invalid_argument(format_args!("thread {} has no timeline to slice", thread.title())));
    }
    let from = from.map_or(Ok(f64::NEG_INFINITY), |from| ticks_at(profile, from, f64::NEG_INFINITY))?;
    let to = to.map_or(Ok(f64::INFINITY), |to| ticks_at(profile, to, from))?;
    if from > to {
        let (from, to) = (profile.value(from), profile.value(to));
        return Err(Error::invalid_argument(format_args!("the slice starts at {from}, after its end at {to}")));
    }
    let clip_thread = |thread: &Thread| {
        let samples = clip(&thread.samples, from - thread.offset, to - thread.offset)?;
        // Nothing says when a label was entered or a module loaded, so their figures would be of the whole recording.
        let mut sliced = Thread {
            samples,
            label_counts: None,
            heaps: Vec::new(),
            usage: Arc::default(),
            imports: Default::default(),
            ..thread.clone()
        };
        Arc::make_mut(&mut sliced.deopts).retain(|deopt| (from..to).contains(&(deopt.time + thread.offset)));
        let message = "A thread has no timeline, so none of its samples is in the slice.";
        sliced.warnings.add("no-timeline", message, usize::from(!thread.has_timeline()));
        Ok(sliced)
    };
    Ok(Profile { threads: profile.threads.iter().map(clip_thread).collect::<Result<_>>()?, ..profile.clone() })
}

/// Of several marks with one name, the first after `after`.
fn ticks_at(profile: &Profile, moment: &Moment, after: f64) -> Result<f64> {
    match moment {
        Moment::Time(time) => Ok(profile.unit().ticks_of(*time)),
        Moment::Mark(name) => {
            let marks = profile.marks();
            let times =
                marks.iter().chain(&profile.other_marks).filter(|mark| mark.name == *name).map(|mark| mark.time);
            let time = times.clone().filter(|&time| time > after).reduce(f64::min).or_else(|| times.reduce(f64::max));
            time.ok_or_else(|| Error::invalid_argument(format_args!("there is no mark named {name:?}")))
        }
    }
}

/// Keeps the samples that start in `from..to`, and the one that `from` falls inside.
fn clip(samples: &Samples, from: f64, to: f64) -> Result<Samples> {
    if samples.is_reweighed() {
        // Of the reweighed samples, only those of the metric `cpu` reach a caller.
        return clip(&*samples.on_the_wall()?, from, to)?.weighed_by_cpu();
    }
    let (mut first, end) = (samples.first_from(from), samples.first_from(to));
    match &samples.time_axis {
        None => return samples.select(0..0, vec![0.0]),
        Some(TimeAxis::EndToEnd) => {}
        Some(TimeAxis::Starts(starts)) => {
            // Such a sample stands for a moment, so it is in the slice whole or not at all.
            let totals = collected((first..end + 1).map(|index| samples.weights.total_before(index)))?;
            let mut starts = collected(starts[first..=end].iter().copied())?;
            if end > first {
                starts[end - first] = starts[end - first - 1] + samples.weights.get(end - 1);
            }
            let time_axis = Some(TimeAxis::Starts(starts.into()));
            return Ok(Samples { time_axis, ..samples.select(first..end, totals)? });
        }
    }
    if first > 0 && samples.time(first) > from && from < to {
        first -= 1;
    }
    let times = collected((first..end + 1).map(|index| samples.time(index).clamp(from, to)))?;
    samples.select(first..end, times)
}
