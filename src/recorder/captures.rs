//! A thread's recorder: it starts, cuts and stops one sampler for all the captures that overlap.

use super::capture::{Capture, CaptureOptions, Keeper, Owner};
use super::endings::{at_exit, near_heap_limit};
use super::event_loop::{EventLoop, Handle, now};
use super::gauges::Gauges;
use super::pauses::pauses_since;
use super::sampler::Sampler;
use super::save::{Destination, notice, save};
use super::service::{self, USUAL_VISIT};
use super::thread::{Access, Host, Request, Thread, lock, try_lock};
use super::v8::Isolate;
use super::watch::{Look, Watcher};
use crate::error::{Error, Result};
use crate::recording::{Finished, Note, Notes, Recording, Segment, Subject, TurnLog};
use serde_json::{Value, json};
use std::fs::File;
use std::sync::Arc;

/// How long V8's profiler is kept after the last capture.
const WARM: f64 = 5e6;
/// With ticks further apart, an idle sampler costs nothing to speak of.
const RESTS_BELOW: f64 = 10_000.0;
const OUT_OF_REACH: &str =
    "a recording is lost: on this Node only the inspector records, and the thread ended with no chance to ask it";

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

    pub fn save_at_end(&mut self, thread: &Thread, id: u32, destination: Destination) -> Result<()> {
        self.capture(id)?.destinations.push(destination);
        if self.spare_file.is_none() {
            self.spare_file = std::env::current_exe().and_then(File::open).ok();
        }
        self.settle(thread);
        Ok(())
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

    /// For the program's exit. The inspector can be asked only now, and V8's profiler also after the other listeners.
    pub fn exit(&mut self, thread: &Thread, at_once: bool) {
        self.is_exiting = true;
        if at_once || self.isolate.is_none() {
            self.end(thread, Access::Script);
        }
    }

    fn capture(&mut self, id: u32) -> Result<&mut Capture> {
        self.captures.iter_mut().find(|it| it.id == id).ok_or_else(|| Error::invalid_argument("that capture has ended"))
    }

    fn begin(&mut self, _thread: &Thread) {
        (self.turns, self.last_cut) = (TurnLog::new(now(), self.event_loop.idle()), now());
        self.notes.clear();
        self.gauges.start(self.isolate);
        self.event_loop.follow_turns(before_events, after_events);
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

    pub(super) fn is_saved_by_script(&self) -> bool {
        self.captures.iter().flat_map(|it| &it.destinations).any(|it| matches!(it, Destination::Script))
    }

    /// Saves every capture for good. They stay, in case the program goes on after all.
    pub(super) fn end(&mut self, thread: &Thread, access: Access) {
        if self.captures.is_empty() || std::mem::replace(&mut self.has_ended, true) {
            return;
        }
        self.spare_file = None;
        if !self.sampler.can_cut(access) {
            let lost = Err(Error::invalid_argument(OUT_OF_REACH));
            return self.captures.iter_mut().for_each(|capture| save(&lost, &mut capture.destinations, true));
        }
        self.cut(thread, access);
        self.captures.iter_mut().for_each(|capture| capture.save(thread, access, true));
        self.look_for_stalls(Look::Ended, |_| true);
    }

    /// Only what records the whole program is saved: a capture of the program's own may never be meant to end here.
    fn snapshot(&mut self, thread: &Thread, access: Access, is_wanted: impl Fn(&Capture) -> bool) {
        if self.captures.iter().any(&is_wanted) && !self.has_ended {
            self.cut(thread, access);
            self.captures.iter_mut().filter(|it| is_wanted(it)).for_each(|capture| capture.save(thread, access, false));
            self.go_on(thread);
        }
    }

    pub(super) fn at_heap_limit(&mut self, thread: &Thread) {
        if thread.id == 0 {
            self.snapshot(thread, Access::Outside, |_| true);
        }
        if let Some(isolate) = self.isolate.filter(|_| std::mem::take(&mut self.has_heap_limit_callback)) {
            // SAFETY: the flag said that it was added.
            unsafe { isolate.remove_heap_limit_callback(near_heap_limit) }
        }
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

    pub(super) fn serve(&mut self, thread: &Thread, access: Access) {
        if !self.sampler.can_cut(access) {
            return;
        }
        if thread.take_request(Request::Resume) && !self.is_exiting {
            self.go_on(thread);
        }
        if thread.take_request(Request::Snapshot) {
            self.snapshot(thread, access, |capture| capture.options.is_preload);
        }
        if thread.take_request(Request::Leave) {
            self.leave(thread, access);
        }
        if thread.take_request(Request::LookForStall) && !self.has_ended && !self.captures.is_empty() {
            self.cut(thread, access);
            self.look_for_stalls(Look::Blocked, |_| true);
            self.go_on(thread);
        }
        #[cfg(unix)]
        if thread.take_request(Request::GoFirst) && self.sampler.is_running() {
            super::ticks::go_first(&thread.clocks);
        }
        if thread.take_request(Request::CoolDown) {
            self.cool_down(thread);
        }
        if thread.take_request(Request::Rest) && access == Access::Script && self.sampler.is_running() {
            self.cut(thread, access);
            self.settle(thread);
            thread.ask_when_running(Request::Resume);
        }
    }

    /// Ends the captures whose owners have gone.
    fn leave(&mut self, thread: &Thread, access: Access) {
        let has_gone = |capture: &&Capture| capture.options.owner.as_ref().is_some_and(Owner::has_gone);
        for id in self.captures.iter().filter(has_gone).map(|capture| capture.id).collect::<Vec<_>>() {
            self.cut(thread, access);
            self.capture(id).into_iter().for_each(|capture| capture.save(thread, access, true));
            self.remove(thread, id);
            self.events.push(json!(["ended", id]));
        }
        self.cool_down(thread);
        self.event_loop.wake();
    }

    fn look_for_stalls(&mut self, look: Look, is_wanted: impl Fn(u32) -> bool) {
        for capture in self.captures.iter_mut().filter(|it| is_wanted(it.id)) {
            let id = capture.id;
            let stalls = capture.watcher().map(|watcher| watcher.look(look, &self.event_loop));
            self.events
                .extend(stalls.into_iter().flatten().map(|(path, duration)| json!(["stall", id, path, duration])));
        }
    }

    fn is_any_turn_long(&mut self, now: f64) -> bool {
        self.captures.iter_mut().filter_map(Capture::watcher).any(|it| it.is_in_long_turn(now - self.event_loop.idle()))
    }

    /// Returns whether there are events.
    fn end_turn(&mut self, thread: &Thread) -> bool {
        let (now, idle, ticks) = (now(), self.event_loop.idle(), thread.clocks.ticks());
        self.turns.end_turn(now, idle, std::mem::replace(&mut self.ticks_at_turn, ticks) != ticks);
        self.gauges.turn(now);
        let (mut is_due, mut stall_at) = (false, None::<f64>);
        for watcher in self.captures.iter_mut().filter_map(Capture::watcher) {
            is_due |= watcher.end_turn(now, idle);
            stall_at = Some(stall_at.unwrap_or(f64::INFINITY).min(watcher.stall_at()));
        }
        if is_due && !self.has_ended {
            self.cut(thread, Access::Script);
            self.look_for_stalls(Look::Turned, |_| true);
            self.go_on(thread);
        } else if stall_at.is_some() {
            lock(&thread.duties).stall_at = stall_at;
        }
        !self.events.is_empty()
    }
}

extern "C" fn before_events(_: Handle) {
    Thread::in_callback(|thread| {
        let Some(mut recorder) = try_lock(&thread.recorder) else { return };
        let now = now();
        // A stall among the timers is written at the turn's end, which must then not wait for the next event.
        if recorder.is_any_turn_long(now) {
            recorder.event_loop.wake();
        }
        recorder.turns.ask_for_events(now);
        #[cfg(unix)]
        {
            let isolate = recorder.isolate;
            recorder.sampler.announce_wait(isolate, thread.clocks.ticks());
        }
    });
}

extern "C" fn after_events(_: Handle) {
    Thread::in_callback(|thread| {
        if try_lock(&thread.recorder).is_some_and(|mut recorder| recorder.end_turn(thread)) {
            thread.deliver_events();
        }
    });
}
