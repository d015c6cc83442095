//! Puts the threads of several profiles side by side.

use super::labels::{with_label, with_sets_mapped};
use crate::error::{Error, Result};
use crate::memory::collected;
use crate::model::{Deopt, Draft, Functions, Mark, Profile, RUN_LABEL, Thread};
use std::sync::Arc;

pub fn merge(profiles: &[Profile]) -> Result<Profile> {
    let first = match profiles {
        [] => return Err(Error::invalid_argument("there are no profiles to merge")),
        [only] => return Ok(only.clone()),
        [first, ..] => first,
    };
    check_units(first, profiles)?;

    let mut functions = Functions::new()?;
    let mut draft = Draft::default();
    let mut first_frames = Vec::new();
    for profile in profiles {
        let same_function: Result<Vec<_>> =
            profile.functions.ids().map(|id| functions.add_from(&profile.functions, id)).collect();
        let same_function = same_function?;
        let first_frame = draft.add(Draft::TOP, same_function[0])?;
        for node in profile.tree.nodes() {
            draft.add(first_frame + profile.tree.parent[node].0, same_function[profile.tree.function[node]])?;
        }
        first_frames.push((first_frame as usize, same_function));
    }
    let (tree, node_of) = draft.build(functions.count())?;

    let clock = profiles.iter().filter_map(|profile| profile.clock).reduce(f64::min);
    let mut merged = Profile { clock, ..Profile::new(first.metric.clone(), functions, tree, Vec::new()) };
    merged.name = first.name.clone().filter(|_| profiles.iter().all(|profile| profile.name == first.name));
    for (profile, (first_frame, same_function)) in profiles.iter().zip(first_frames) {
        let shift = profile.clock.zip(clock).map_or(0.0, |(own, earliest)| own - earliest);
        let label_sets = Arc::make_mut(&mut merged.label_sets);
        let same_set = collected(profile.label_sets.iter().map(|set| label_sets.add(set.clone())))?;
        for thread in &profile.threads {
            let name = thread.name.clone().or_else(|| profile.name.clone());
            let deopts = thread.deopts.iter().map(|it| Deopt {
                function: same_function[it.function],
                compiled: same_function[it.compiled],
                ..it.clone()
            });
            merged.threads.push(Thread {
                name,
                offset: thread.offset + shift,
                deopts: Arc::new(collected(deopts)?),
                ..with_sets_mapped(thread, &same_set)?.with_nodes_mapped(&node_of[first_frame..])?
            });
        }
        let marks = profile.other_marks.iter().map(|mark| Mark { time: mark.time + shift, ..mark.clone() });
        merged.other_marks.extend(marks);
        for name in &profile.metrics {
            merged.metrics.extend((!merged.metrics.contains(name)).then(|| name.clone()));
        }
        let sources = Arc::make_mut(&mut merged.sources);
        sources.root = sources.root.take().or_else(|| profile.sources.root.clone());
        sources.embedded.extend(profile.sources.embedded.clone());
        merged.warnings.add_all(&profile.warnings);
    }
    Ok(merged)
}

/// Gives each run its number as the label `run`, and its own time 0, so that a slice takes the same part of each.
pub fn as_runs<'a>(runs: impl IntoIterator<Item = &'a Profile>) -> Result<Vec<Profile>> {
    let labelled =
        |(number, run): (usize, _)| Ok(Profile { clock: None, ..with_label(run, RUN_LABEL, &number.to_string())? });
    (1..).zip(runs).map(labelled).collect()
}

pub fn check_units<'a>(first: &Profile, others: impl IntoIterator<Item = &'a Profile>) -> Result<()> {
    let Some(other) = others.into_iter().find(|other| other.unit() != first.unit()) else { return Ok(()) };
    let (a, b) = (first.unit().name(), other.unit().name());
    Err(Error::invalid_argument(format_args!("{} is in {a} and {} in {b}", first.title(), other.title())))
}
