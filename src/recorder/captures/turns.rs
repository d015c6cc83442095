//! Follows the turns of the event loop, for the log of them and for the watchers.

use super::Recorder;
use crate::recorder::capture::Capture;
use crate::recorder::event_loop::{Handle, now};
use crate::recorder::thread::{Access, Thread, lock, try_lock};
use crate::recorder::watch::Look;
use serde_json::json;

impl Recorder {
    pub(super) fn look_for_stalls(&mut self, look: Look, is_wanted: impl Fn(u32) -> bool) {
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

pub extern "C" fn before_events(_: Handle) {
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

pub extern "C" fn after_events(_: Handle) {
    Thread::in_callback(|thread| {
        if try_lock(&thread.recorder).is_some_and(|mut recorder| recorder.end_turn(thread)) {
            thread.deliver_events();
        }
    });
}
