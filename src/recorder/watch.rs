//! The policy of `watch`: it keeps the last seconds of a thread, and writes the stalls in them.

use super::event_loop::{EventLoop, now};
use super::save::notice;
use crate::analysis::{StallSearch, cut_out_stalls};
use crate::error::{Code, Result};
use crate::formats::v8::write_unrepaired;
use crate::formats::{GcPlacement, Options};
use crate::recording::{Recording, Segment, StallFiles, Subject};
use serde::Deserialize;
use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

/// How much of the time before a block is kept with it. V8's profile grows with its age, so it is renewed as often.
const LEAD: f64 = 5e6;
/// The inspector walks the heap at every start.
const INSPECTOR_ROTATION: f64 = 60e6;
/// A block that goes on is first written when it has lasted this much longer than a stall must.
const GRACE: f64 = 250_000.0;

#[derive(Deserialize)]
pub struct WatchOptions {
    folder: PathBuf,
    keep: usize,
    /// In milliseconds.
    threshold: f64,
}

/// When a watcher is shown its segments.
#[derive(Clone, Copy, PartialEq)]
pub enum Look {
    Turned,
    /// In the middle of a turn.
    Blocked,
    Ended,
}

/// Times of work are on a clock that stands still while the loop waits.
pub struct Watcher {
    subject: Subject,
    threshold: f64,
    files: StallFiles,
    segments: VecDeque<Arc<Segment>>,
    /// That of the first segment.
    start: f64,
    /// The time of work at which this turn began, and at which it is next looked into.
    began: f64,
    stall_at: f64,
    was_long: bool,
    /// The end of the last finished stall. No time is in two files, so the figures of the folder add up.
    since: f64,
    /// The file of a block that was still running, and where that ends.
    unfinished: Option<(PathBuf, f64)>,
    /// Each cause is printed once: a full disk would otherwise fill the log too.
    failures: Vec<Code>,
}

impl Watcher {
    pub fn new(options: WatchOptions, subject: Subject, now: f64, idle: f64) -> Self {
        let mut watcher = Self {
            files: StallFiles::new(options.folder, options.keep, subject.thread_id),
            subject,
            threshold: options.threshold * 1000.0,
            segments: VecDeque::new(),
            start: now,
            began: 0.0,
            stall_at: 0.0,
            was_long: false,
            since: 0.0,
            unfinished: None,
            failures: Vec::new(),
        };
        watcher.begin_turn(now - idle);
        watcher
    }

    /// How often the service thread must wake to tell a stall from a pause of the process.
    pub fn visit(&self) -> f64 {
        (self.threshold / 4.0).max(10_000.0)
    }

    pub fn stall_at(&self) -> f64 {
        self.stall_at
    }

    pub fn is_in_long_turn(&self, worked: f64) -> bool {
        worked - self.began >= self.threshold
    }

    pub fn add(&mut self, segment: Arc<Segment>) {
        self.segments.push_back(segment);
    }

    /// Returns whether it is time for a look.
    pub fn end_turn(&mut self, now: f64, idle: f64) -> bool {
        self.was_long = self.is_in_long_turn(now - idle);
        self.begin_turn(now - idle);
        let last = self.segments.back();
        let rotation =
            if last.is_some_and(|it| it.readings.is_empty() && cfg!(unix)) { INSPECTOR_ROTATION } else { LEAD };
        self.was_long
            || now - last.map_or(self.start, |last| last.end) >= rotation
            || now - self.start >= 3.0 * rotation
    }

    /// Writes the stalls. Gives the path and the milliseconds of each that has ended.
    pub fn look(&mut self, look: Look, event_loop: &EventLoop) -> Vec<(PathBuf, f64)> {
        let mut ended = Vec::new();
        let is_long = std::mem::take(&mut self.was_long) || self.is_in_long_turn(now() - event_loop.idle());
        if is_long
            && let Err(error) = self.write_stalls(look == Look::Blocked, &mut ended)
            && !self.failures.contains(&error.code)
        {
            self.failures.push(error.code);
            notice(format_args!("watch: {}", error.message));
        }
        let (worked, is_running) = (now() - event_loop.idle(), look == Look::Blocked && self.unfinished.is_some());
        match look {
            // A worker that waits in `Atomics.wait` never turns its loop, though it is not blocked.
            Look::Blocked => {
                self.stall_at = worked + (worked - self.began).min(if is_running { f64::MAX } else { LEAD })
            }
            _ => self.begin_turn(worked),
        }
        let oldest = self.segments.back().map_or(0.0, |last| last.end) - LEAD;
        while let Some(old) = self.segments.pop_front_if(|first| first.end < oldest && !is_running) {
            self.start = old.end;
        }
        ended
    }

    fn begin_turn(&mut self, worked: f64) {
        (self.began, self.stall_at) = (worked, worked + self.threshold.max(GRACE) + GRACE);
    }

    fn write_stalls(&mut self, is_running: bool, ended: &mut Vec<(PathBuf, f64)>) -> Result<()> {
        let mut recording = Recording::new(self.subject.clone(), self.start);
        self.segments.iter().for_each(|segment| recording.add(segment));
        // Without a root nothing is read from the disk. Repairs and source maps are left to whoever opens the file.
        let as_recorded = Options { gc: GcPlacement::Root, repair_program: false, ..Options::default() };
        let profile = recording.finish(&[], &Default::default())?.load(&as_recorded)?;
        let search = StallSearch { threshold: self.threshold, since: self.since, lead: LEAD, is_running };
        for mut stall in cut_out_stalls(&profile, &search)? {
            let today = std::time::UNIX_EPOCH.elapsed().ok();
            stall.profile.threads[0].stalled_at =
                today.map(|it| (it.as_millis() as f64 - (now() - stall.start) / 1000.0).round());
            let same = self.unfinished.take().filter(|(_, end)| stall.start < *end);
            let path = same.map_or_else(|| self.files.new_path(), |(path, _)| path);
            if stall.is_running {
                self.unfinished = Some((path.clone(), stall.end));
            } else {
                self.since = stall.end;
            }
            self.files.write(&path, &write_unrepaired(&stall.profile)?)?;
            ended.extend((!stall.is_running).then_some((path, (stall.end - stall.start) / 1000.0)));
        }
        Ok(())
    }
}
