//! Our part of the `.cpuprofile` that the report's page saves.
//!
//! The page writes the samples that the reader has narrowed a thread to, and all that follows from them. The other
//! members are written here. They count from the thread's start, so they hold for any part of it. The page
//! drops the usage and the counts where the reader has narrowed the thread, as a slice or a filter does.

use super::write::{stored_metric, write_members};
use crate::error::Result;
use crate::formats::json_members::idle_functions;
use crate::memory::Output;
use crate::model::{Profile, Scripts, Thread, Unit};
use crate::store::{Stored, StoredLabels, StoredWarning};
use std::io::Write;

/// For each thread, a JSON object as text, or `None` where the format cannot hold the profile's unit.
/// Lines, imports and recorded maps are left out, since they would make every report larger.
pub fn saved_by_page(profile: &Profile, name_of: impl Fn(&Thread) -> String) -> Result<Vec<Option<String>>> {
    let idle: Vec<_> = idle_functions(&profile.functions, profile.functions.ids()).map(String::from).collect();
    let fits = profile.unit() == Unit::Milliseconds;
    let of_thread = |thread| fits.then(|| members(profile, thread, &name_of(thread), &idle)).transpose();
    profile.threads.iter().map(of_thread).collect()
}

fn members(profile: &Profile, thread: &Thread, name: &str, idle: &[String]) -> Result<String> {
    let (samples, kept) = (&thread.samples, thread.samples.kept());
    let mut warnings = thread.warnings.clone();
    warnings.add_all(&profile.warnings);
    // A load gives the warning of a missing timeline again.
    let warnings = warnings.iter().filter(|warning| warning.code != "no-timeline");
    let mut stored = Stored {
        repaired: true,
        metric: stored_metric(profile),
        origin: thread.has_timeline().then_some(0.0),
        warnings: Some(warnings.map(StoredWarning::from).collect()),
        idle_functions: idle.into(),
        scripts: if thread.scripts.is_untouched() { Scripts::default() } else { Scripts::closed() },
        usage: thread.usage.iter().map(|it| it.shifted(-samples.time(kept.start))).collect(),
        labels: StoredLabels::counts_of(thread),
        started_late: thread.started_late,
        ..Stored::default()
    };
    stored.scripts.ignored.clone_from(&thread.scripts.ignored);
    stored.set_spans(&thread.spans, samples.time(kept.start));
    if let Some(turns) = &thread.turns {
        stored.set_turns(turns, samples.time(kept.start), samples.time(kept.end))?;
    }
    let mut out = Output(Vec::new());
    write!(out, r#"{{"startTime":{}"#, thread.extent().unwrap_or_default().0)?;
    write_members(&mut out, (Some(profile.title()), Some(name)), thread, 0.0, &stored)?;
    Ok(String::from_utf8_lossy(&out.0).into())
}
