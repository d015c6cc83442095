//! A recording of a thread that was reached only through its inspector.

use super::sampled::Inspected;
use super::{Finished, Note, Notes, Recording, Sampled, Segment, Subject};
use crate::error::Result;
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Remote {
    subject: Subject,
    profile: Inspected,
    /// The target's hrtime before its profiler was started, and once all was set up. The recording counts from then.
    starting: Option<(f64, f64)>,
    /// What its agent noted, and when.
    #[serde(default)]
    notes: Vec<(f64, Note)>,
}

pub fn remote_recording(remote: Remote) -> Result<Finished> {
    let (mut sampled, period) = (Sampled::from_inspector(remote.profile)?, remote.subject.period());
    remote.starting.into_iter().for_each(|(from, to)| sampled.align(from..to));
    let mut notes = Notes::default();
    (notes.labels.period, notes.labels.keeps_counts) = (period, true);
    remote.notes.into_iter().for_each(|(time, note)| notes.add(note, None, || time, || 0.0));
    let mut recording = Recording::new(remote.subject, remote.starting.map_or(sampled.start, |(_, to)| to.round()));
    recording.add(&Segment {
        end: sampled.end,
        sampled: Some(sampled),
        period,
        notes: notes.take(),
        ..Segment::default()
    });
    recording.finish(&[], &Default::default())
}
