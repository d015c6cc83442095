//! A thread's recorder: it starts, cuts and stops one sampler for all the captures that overlap.

mod requests;
mod saving;
mod turns;

use super::capture::{Capture, CaptureOptions, Keeper, Owner};
use super::endings::{at_exit, near_heap_limit};
use super::event_loop::{EventLoop, now};
use super::gauges::Gauges;
use super::pauses::pauses_since;
use super::sampler::{Sampler, release_old_queues};
use super::save::{Destination, notice};
use super::service::{self, USUAL_VISIT};
use super::thread::{Access, Host, Thread, lock};
use super::v8::Isolate;
use super::watch::{Look, Watcher};
use crate::error::{Error, Result};
use crate::recording::{Finished, Note, Notes, Recording, Segment, Subject, TurnLog};
use serde_json::Value;
use std::fs::File;
use std::sync::Arc;

/// How long V8's profiler is kept after the last capture.
const WARM: f64 = 5e6;
/// With ticks further apart, an idle sampler costs nothing to speak of.
const RESTS_BELOW: f64 = 10_000.0;
const CAPTURES_BETWEEN_TRIMS: u32 = 32;

pub struct Recorder {
    host: Host,
    event_loop: EventLoop,
    isolate: Option<Isolate>,
    sampler: Sampler,
    captures: Vec<Capture>,
    last_id: u32,
    pub notes: Notes,
    pub gauges: Gauges,
    turns: TurnLog,
    ticks_at_turn: u64,
    last_cut: f64,
    /// What `EventLoop::block_ticks` gave.
    #[cfg(unix)]
    blocking_flag: usize,
    /// It is closed to make room for a file, in a program that has used up its descriptors.
    spare_file: Option<File>,
    /// Everything has been saved for good, and nothing has run since.
    has_ended: bool,
    pub is_exiting: bool,
    pub has_exit_callback: bool,
    has_heap_limit_callback: bool,
    /// For JavaScript, when the loop next turns.
    pub events: Vec<Value>,
}

impl Recorder {
    pub(super) fn new(host: Host, event_loop: EventLoop, isolate: Option<Isolate>) -> Self {
        Self {
            host,
            event_loop,
            isolate,
            sampler: Sampler::default(),
            captures: Vec::new(),
            last_id: 0,
            notes: Notes::default(),
            gauges: Gauges::default(),
            turns: TurnLog::default(),
            ticks_at_turn: 0,
            last_cut: 0.0,
            #[cfg(unix)]
            blocking_flag: 0,
            spare_file: None,
            has_ended: false,
            is_exiting: false,
            has_exit_callback: false,
            has_heap_limit_callback: false,
            events: Vec::new(),
        }
    }

    /// Does the slow part of starting. It must be a call of its own, before `start`: V8 shows an addon's function in a
    /// sample only if it was profiling when that was called, and the first sample must show ours.
    pub fn warm_up(&mut self, thread: &Thread, is_preload: bool) {
        super::background::leave_out_this_thread(thread.id == 0, is_preload);
        self.sampler.warm_up(self.isolate, is_preload);
        self.settle(thread);
    }

    /// Gives the capture's number, and whether its allocations are sampled.
    pub fn start(&mut self, thread: &Thread, mut options: CaptureOptions) -> Result<(u32, bool)> {
        if self.captures.is_empty() {
            self.isolate.into_iter().for_each(|isolate| thread.clocks.follow_stack(isolate));
            self.begin(thread);
        } else {
            self.cut(thread, Access::Script);
        }
        self.isolate.filter(|_| !options.is_bare).into_iter().for_each(|isolate| thread.scripts.watch(isolate, false));
        self.last_id += 1;
        self.last_id.is_multiple_of(CAPTURES_BETWEEN_TRIMS).then(release_old_queues);
        let sampled =
            options.allocations.map(|interval| thread.allocations.start(self.isolate, self.last_id, interval));
        sampled.and_then(|it| it.err()).inspect(|why| notice(format_args!("allocations are not recorded: {why}")));
        let has_allocations = sampled.is_some_and(|it| it.is_ok());
        let subject = Subject {
            pid: Some(std::process::id().into()),
            thread_id: self.host.thread_id,
            started_late: self.sampler.is_late,
            own_folder: self.host.own_folder.clone(),
            ..options.subject.clone()
        };
        let keeper = match options.watch.take() {
            Some(watch) => Keeper::Stalls(Box::new(Watcher::new(watch, subject, now(), self.event_loop.idle()))),
            None => Keeper::Whole(Box::new(Recording::new(subject, now()))),
        };
        options.owner = options.owner.map(Owner::seen_from_here);
        self.captures.push(Capture { id: self.last_id, options, keeper, has_allocations, destinations: Vec::new() });
        let resumed = self.resume(thread).map(|()| (self.last_id, has_allocations));
        resumed.inspect_err(|_| self.remove(thread, self.last_id))
    }

    /// Gives nothing for a watcher, and for a capture that has ended by itself.
    pub fn stop(&mut self, thread: &Thread, id: u32) -> Result<Option<Finished>> {
        if self.capture(id).is_err() {
            return Ok(None);
        }
        self.cut(thread, Access::Script);
        self.look_for_stalls(Look::Ended, |capture| capture == id);
        let finished = self.capture(id)?.finish(thread, Access::Script);
        self.remove(thread, id);
        finished.transpose()
    }

    pub fn recording(&mut self, id: u32) -> Result<&mut Recording> {
        self.capture(id)?.recording().ok_or_else(|| Error::invalid_argument("a watcher keeps no recording"))
    }

    #[inline]
    pub fn note(&mut self, thread: &Thread, note: Note) {
        self.take_contexts(thread);
        let ticks = self.sampler.has_clocks().then(|| thread.clocks.ticks());
        self.notes.add(note, ticks, now, || self.event_loop.idle());
        if self.captures.is_empty() {
            self.notes.clear();
        }
    }

    /// Numbers change their meaning with the notes, so those that the ticks have found are looked up first.
    #[inline]
    fn take_contexts(&mut self, thread: &Thread) {
        thread.clocks.take_contexts(|time, number| self.notes.labels.sample(time, number.into()));
    }

    /// Whether the ticks can read the context that JavaScript has just entered.
    pub fn follow_contexts(&self, thread: &Thread, mark: i32, number: i32) -> bool {
        self.isolate
            .is_some_and(|isolate| self.sampler.has_clocks() && thread.clocks.follow_contexts(isolate, mark, number))
    }

    fn capture(&mut self, id: u32) -> Result<&mut Capture> {
        self.captures.iter_mut().find(|it| it.id == id).ok_or_else(|| Error::invalid_argument("that capture has ended"))
    }

    fn begin(&mut self, _thread: &Thread) {
        (self.turns, self.last_cut) = (TurnLog::new(now(), self.event_loop.idle()), now());
        self.notes.clear();
        self.gauges.start(self.isolate);
        self.event_loop.follow_turns(turns::before_events, turns::after_events);
        #[cfg(unix)]
        {
            self.blocking_flag = self.event_loop.block_ticks();
            _thread.clocks.open();
            // SAFETY: `finish` undoes this, at the latest in the cleanup hook, while the thread still holds its clocks.
            unsafe { super::ticks::follow(Some(&_thread.clocks)) };
        }
    }

    fn finish(&mut self, thread: &Thread) {
        self.event_loop.unfollow_turns();
        self.gauges.stop();
        #[cfg(unix)]
        {
            self.event_loop.unblock_ticks(std::mem::take(&mut self.blocking_flag));
            // SAFETY: there are no clocks to outlive.
            unsafe { super::ticks::follow(None) };
        }
        self.take_contexts(thread);
        thread.clocks.take();
        thread.clocks.take_interrupted();
        self.notes.clear();
    }

    fn remove(&mut self, thread: &Thread, id: u32) {
        self.captures.retain(|capture| capture.id != id);
        thread.allocations.stop(id);
        if self.captures.is_empty() {
            self.finish(thread);
        }
        self.go_on(thread);
    }

    /// Stops the sampler, and hands every capture what has happened since the last cut.
    fn cut(&mut self, thread: &Thread, access: Access) {
        let (end, idle) = (now(), self.event_loop.idle());
        let used = self.gauges.take(access);
        let (mut sampled, ticks) = (self.sampler.stop(thread, access), thread.clocks.take_interrupted());
        sampled.iter_mut().for_each(|it| self.sampler.libraries.name_addons(it, &ticks, &self.host.own_folder));
        let mapped = || self.captures.iter().filter(|it| !it.options.is_bare);
        if let Some(sampled) = sampled.as_ref().filter(|_| access != Access::Outside && mapped().count() > 0) {
            self.sampler.find_maps(thread, self.isolate, sampled, mapped().any(|it| it.options.has_loader));
        }
        let maps = thread.scripts.maps_of(sampled.iter().flat_map(|it| &it.frames));
        self.take_contexts(thread);
        let readings = thread.clocks.take();
        let segment = Arc::new(Segment {
            maps: maps.into_iter().map(|(frame, map)| (frame.script_id.clone(), map)).collect(),
            starter_maps: used.pool.starter_files().filter_map(|file| thread.scripts.map_of_file(file)).collect(),
            sampled,
            period: self.sampler.period,
            end,
            notes: self.notes.take(),
            used,
            readings: if self.sampler.has_clocks() { readings } else { Vec::new() },
            polls: Some(self.turns.take(end, idle)),
            pauses: pauses_since(std::mem::replace(&mut self.last_cut, end), end),
        });
        for capture in &mut self.captures {
            match &mut capture.keeper {
                Keeper::Whole(recording) => recording.add(&segment),
                Keeper::Stalls(watcher) => watcher.add(segment.clone()),
            }
        }
    }

    /// Starts the sampler if any capture wants it.
    fn resume(&mut self, thread: &Thread) -> Result<()> {
        if std::mem::take(&mut self.has_ended) {
            self.captures.iter().flat_map(|it| &it.destinations).for_each(Destination::reopen);
        }
        let period = self.captures.iter().map(|it| it.options.subject.period()).reduce(f64::min);
        let started = period.filter(|_| !self.sampler.is_running()).map_or(Ok(()), |it| self.sampler.start(thread, it));
        self.settle(thread);
        started
    }

    fn go_on(&mut self, thread: &Thread) {
        self.resume(thread).unwrap_or_else(|error| notice(error.message));
    }

    /// Brings V8's callbacks and the service thread in line with the captures.
    fn settle(&mut self, thread: &Thread) {
        let watchers =
            || self.captures.iter().filter_map(|it| if let Keeper::Stalls(it) = &it.keeper { Some(it) } else { None });
        let saved = || self.captures.iter().filter(|it| !it.destinations.is_empty());
        (self.notes.labels.period, self.notes.labels.keeps_counts) =
            (self.sampler.period, watchers().count() < self.captures.len());
        let (is_recording, saves) = (!self.captures.is_empty(), saved().count() > 0);
        self.spare_file = self.spare_file.take().filter(|_| saves);
        if let Some(isolate) = self.isolate {
            if is_recording && !std::mem::replace(&mut self.has_exit_callback, true) {
                isolate.at_exit(at_exit);
            }
            // On Unix a full heap aborts the main thread, which saves it. A worker ends in its cleanup hook.
            let needs_limit = saved().any(|it| if thread.id == 0 { cfg!(windows) } else { it.has_allocations });
            match (std::mem::replace(&mut self.has_heap_limit_callback, needs_limit), needs_limit) {
                (false, true) => isolate.add_heap_limit_callback(near_heap_limit),
                // SAFETY: the flag says that it was added.
                (true, false) => unsafe { isolate.remove_heap_limit_callback(near_heap_limit) },
                _ => {}
            }
        }
        let mut duties = lock(&thread.duties);
        let visit = watchers().map(|it| it.visit()).fold(USUAL_VISIT, f64::min);
        let visit = (is_recording || self.sampler.is_warm()).then_some(visit);
        let changes = (std::mem::replace(&mut duties.visit, visit) != visit, duties.guards_signals != saves);
        duties.guards_signals = saves;
        duties.has_ticks = self.sampler.is_running() && self.sampler.has_clocks();
        duties.may_rest = duties.has_ticks && self.sampler.period < RESTS_BELOW;
        duties.cool_at = (!is_recording && self.sampler.is_warm()).then(|| now() + WARM);
        duties.owners = self.captures.iter().filter_map(|it| it.options.owner.clone()).collect();
        duties.stall_at = watchers().map(|it| it.stall_at()).reduce(f64::min);
        drop(duties);
        changes.0.then(service::wake);
        changes.1.then(service::guard_signals);
    }

    /// Leaves V8 as it was found, if nothing is recorded.
    pub fn cool_down(&mut self, thread: &Thread) {
        if self.captures.is_empty() {
            self.sampler = Sampler::default();
            thread.scripts.stop();
            self.settle(thread);
        }
    }

    pub(super) fn close(&mut self, thread: &Thread) {
        self.captures.drain(..).for_each(|capture| thread.allocations.stop(capture.id));
        self.finish(thread);
        self.cool_down(thread);
        super::background::background_cpu();
    }
}
