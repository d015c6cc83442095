//! Puts the events of each profile together again.

use super::events::{Events, Kind, ProfileEvent, ThreadKey};
use crate::error::Result;
use crate::formats::Limits;
use crate::formats::v8::RawProfile;
use crate::json::{Cursor, Text};
use crate::memory::TryGrow;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use std::cmp::Ordering;
use std::fmt::{self, Display};
use std::mem::take;

/// Who started a profiler, in the order in which we prefer their recordings.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Recorder {
    Internal,
    Inspector,
    Other,
}

/// The events of one profile: its start, then its chunks by time.
pub struct Source<'a> {
    pub thread: ThreadKey,
    events: Vec<&'a ProfileEvent<'a>>,
}

/// In the order in which they started.
pub fn sources<'a>(events: &'a Events) -> Vec<Source<'a>> {
    let mut groups: IndexMap<_, Vec<_>, RandomState> = IndexMap::default();
    for (index, event) in events.profiles.iter().enumerate() {
        let whole = (event.kind == Kind::Whole).then_some(index);
        groups.entry((event.thread.0, event.id, whole)).or_default().push(event);
    }
    let mut sources: Vec<_> = groups
        .into_values()
        .map(|mut events| {
            events.sort_by(|a, b| a.kind.cmp(&b.kind).then(by_time(a, b)));
            // Chunks come from the sampler's thread, and only the start from the one that is sampled.
            Source { thread: events[0].thread, events }
        })
        .collect();
    sources.sort_by(|a, b| by_time(a.events[0], b.events[0]));
    sources
}

fn by_time(a: &ProfileEvent, b: &ProfileEvent) -> Ordering {
    a.time.unwrap_or(0.0).total_cmp(&b.time.unwrap_or(0.0))
}

impl Source<'_> {
    pub fn read(&self, text: &str, limits: &Limits) -> Result<(RawProfile, Recorder)> {
        let (mut raw, mut recorder) = (RawProfile::default(), Recorder::Other);
        let mut positions = [Vec::new(), Vec::new()];
        for offset in self.events.iter().filter_map(|event| event.args) {
            let samples_before = raw.samples.len();
            let mut cursor = Cursor::at(text.as_bytes(), offset);
            if !enter_data(&mut cursor)? {
                continue;
            }
            while let Some(key) = cursor.next_key()? {
                match (&*key, cursor.peek()) {
                    ("cpuProfile", Some(b'{')) => {
                        cursor.enter_object()?;
                        raw.read_members(&mut cursor, limits)?;
                    }
                    ("source", Some(b'"')) => {
                        recorder = recorder.min(match &*cursor.value::<Text>()? {
                            "Internal" => Recorder::Internal,
                            "Inspector" => Recorder::Inspector,
                            _ => Recorder::Other,
                        });
                    }
                    ("timeDeltas" | "lines" | "columns" | "startTime" | "endTime", _) => {
                        raw.read_member(&key, &mut cursor, limits)?
                    }
                    _ => cursor.skip()?,
                }
            }
            // A chunk leaves its lines out where all are unknown.
            for (all, own) in positions.iter_mut().zip([take(&mut raw.members.lines), take(&mut raw.members.columns)]) {
                if !own.is_empty() {
                    all.try_extend(std::iter::repeat_n(0, samples_before.saturating_sub(all.len())))?;
                    all.try_extend(own.into_iter().take(raw.samples.len() - samples_before))?;
                }
            }
        }
        [raw.members.lines, raw.members.columns] = positions;
        let (first, members) = (self.events[0], &mut raw.members);
        let own_start = members.start_time.or(first.time).unwrap_or(0.0);
        // The marks are on the clock of `ts`, which need not be that of the profile's own times.
        let start = first.time.filter(|_| first.kind == Kind::Start).unwrap_or(own_start);
        members.start_time = Some(start);
        members.end_time = members.end_time.map(|end| end + (start - own_start));
        Ok((raw, recorder))
    }
}

/// Moves from an event's `args` into their `data`, if there is any.
fn enter_data(cursor: &mut Cursor) -> Result<bool> {
    if cursor.peek() != Some(b'{') {
        return Ok(false);
    }
    cursor.enter_object()?;
    while let Some(key) = cursor.next_key()? {
        if &*key == "data" && cursor.peek() == Some(b'{') {
            return cursor.enter_object().map(|()| true);
        }
        cursor.skip()?;
    }
    Ok(false)
}

impl Display for Source<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "process {}, thread {}", self.thread.0.unwrap_or(0), self.thread.1.unwrap_or(0))
    }
}
