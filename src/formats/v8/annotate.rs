//! Adds what a V8 profile says beside its samples: its names, its marks and all that is in the store.

use super::bun::{EPOCH_TIMES, fill_idle_gaps};
use super::imports::imports_of;
use super::label_carriers::without_label_carriers;
use super::members::Members;
use super::stored_heaps::with_heaps;
use crate::error::{Error, Result};
use crate::formats::quality::note_truncated_stacks_and_long_gaps;
use crate::formats::{MOST_TICKS, Options};
use crate::model::{Mark, Profile, Scripts};
use crate::source_maps::apply_recorded_maps;
use crate::store::StoredWarning;
use crate::symbols::file_of_url;
use crate::transform::join;
use serde_json::value::RawValue;
use std::sync::Arc;

/// In microseconds. Sums of such times stay finite.
const LONGEST_IMPORT: f64 = 1e18;

/// `clock` is the time of the first sample on the recorder's clock.
pub fn annotate(mut profile: Profile, members: Members, clock: f64, options: &Options) -> Result<Profile> {
    let (start_time, stored) = (members.start_time.unwrap_or(clock), members.stored);
    let (start, is_from_bun) = (start_time - clock, start_time > EPOCH_TIMES);
    let is_as_recorded = !stored.repaired && stored.warnings.is_none();
    let thread = &mut profile.threads[0];
    profile.name = members.title;
    let origin = stored.origin.filter(|origin| (0.0..MOST_TICKS).contains(&(clock - origin))).unwrap_or(clock);
    profile.clock = (thread.samples.count() > 0 && members.start_time.is_some()).then_some(origin);
    thread.offset = clock - origin;
    (thread.name, thread.pid, thread.tid) = (members.thread_name, members.pid, members.tid);
    thread.marks =
        Arc::new(members.marks.into_iter().map(|it| Mark { name: it.name, time: it.timestamp - clock }).collect());
    thread.spans = Arc::new(stored.spans_from(start));
    thread.usage = Arc::new(stored.usage.iter().map(|it| it.shifted(start)).collect());
    thread.turns = stored.turns_from(start)?.map(Arc::new);
    let (has_v8_positions, has_own_sources) = (!stored.repaired && !is_from_bun, stored.sources.is_some());
    // A stall file keeps these maps, and must not keep their scripts' queries.
    let maps = stored.scripts.maps.into_iter().map(|(url, map)| (file_of_url(&url).into(), map)).collect();
    thread.scripts = Arc::new(Scripts { has_v8_positions, has_own_sources, maps, ..stored.scripts });
    for (url, text) in stored.sources.into_iter().flatten() {
        Arc::make_mut(&mut profile.sources).embedded.insert(file_of_url(&url).into(), Some(text.into()));
    }
    (thread.started_late, thread.stalled_at) = (stored.started_late, stored.stalled_at);
    let hides_carriers = is_as_recorded && stored.labels.is_some();
    let without_carriers = |it| if hides_carriers { without_label_carriers(it) } else { Ok(it) };
    if let Some(labels) = stored.labels {
        profile.label_sets = Arc::new(labels.apply(thread, start)?);
    }
    for StoredWarning { code, message, count } in stored.warnings.into_iter().flatten() {
        // A lost thread has no file of its own, and its loss concerns the whole run.
        let owner = if code == "missing-recording" { &mut profile.warnings } else { &mut thread.warnings };
        owner.add(&code, message, count.min(u32::MAX.into()) as usize);
    }
    if stored.imports.iter().any(|import| !(0.0..=LONGEST_IMPORT).contains(&import.own)) {
        return Err(Error::malformed("the time of one of its imports is out of range"));
    }
    profile.threads[0].imports = Arc::new(match &stored.import_notes {
        Some(notes) => imports_of(&profile, notes, start)?,
        None => stored.imports,
    });
    if let Some(problem) = stored.import_notes.and_then(|notes| notes.problem) {
        let message = format!("Imports were not recorded, since this runtime's loader cannot be watched: {problem}");
        profile.threads[0].warnings.add("no-imports", message, 1);
    }
    if is_as_recorded {
        if is_from_bun {
            profile = fill_idle_gaps(profile)?;
        }
        note_truncated_stacks_and_long_gaps(&mut profile)?;
        profile = without_carriers(profile)?;
    }
    if let Some(root) = &options.root {
        apply_recorded_maps(&mut profile, &options.source_maps, root)?;
    }
    if !stored.earlier.is_empty() {
        let parts = stored.earlier.iter().map(|part| read_part(part, options)).chain([Ok(profile)]);
        profile = join(&parts.collect::<Result<Vec<_>>>()?)?;
    }
    let heaps = stored.heaps.iter().map(|text| without_carriers(super::heap::read(text.get(), options)?));
    Ok(with_heaps(profile, heaps.collect::<Result<_>>()?, options))
}

fn read_part(part: &RawValue, options: &Options) -> Result<Profile> {
    let mut raw = super::parse(part.get().as_bytes(), 0, &options.limits)?;
    if !raw.members.stored.earlier.is_empty() || !raw.members.stored.heaps.is_empty() {
        return Err(Error::malformed("an earlier part of it has parts of its own"));
    }
    raw.is_part = true;
    raw.into_profile(options)
}
