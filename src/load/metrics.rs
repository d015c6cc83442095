//! Chooses the one metric of a profile, where its input holds several.

use crate::error::{Error, Result};
use crate::formats::Options;
use crate::model::{Metric, Profile};
use crate::transform::on_core;

/// Keeps the profiles of one metric: that of the options, or else time, or else that of the first.
/// Each of them is told of all the metrics that there were.
pub fn of_one_metric(mut profiles: Vec<Profile>, options: &Options) -> Result<Vec<Profile>> {
    // A profile with clocks is read as time, and must not be left out beside one that is read as CPU.
    if options.metric.as_deref() == Some(Metric::CPU) && profiles.iter().any(|it| it.metric.name == Metric::CPU) {
        for profile in &mut profiles {
            if let Some(cpu) = on_core(profile)? {
                *profile = cpu;
            }
        }
    }
    let mut all: Vec<String> = Vec::new();
    for name in profiles.iter().flat_map(|profile| &profile.metrics) {
        all.extend((!all.contains(name)).then(|| name.clone()));
    }
    let read = || profiles.iter().map(|profile| profile.metric.name.as_str());
    let wished = options.metric.as_deref().into_iter().chain([Metric::TIME]).find(|&it| read().any(|name| name == it));
    let chosen = wished.or(read().next()).map(String::from);
    profiles.retain(|profile| Some(&profile.metric.name) == chosen.as_ref());
    profiles.iter_mut().for_each(|profile| profile.metrics.clone_from(&all));
    Ok(profiles)
}

pub fn in_wanted_metric(profile: Profile, options: &Options) -> Result<Profile> {
    let Some(wanted) = options.metric.as_ref().filter(|&name| *name != profile.metric.name) else { return Ok(profile) };
    if wanted == Metric::CPU
        && let Some(cpu) = on_core(&profile)?
    {
        return Ok(cpu);
    }
    Err(Error::invalid_argument(format_args!(
        "there is no metric {wanted:?}; the input holds {}",
        profile.metrics.join(", ")
    )))
}
