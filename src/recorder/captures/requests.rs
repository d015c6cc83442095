//! Does what other threads have asked of a recorder.

use super::Recorder;
use crate::recorder::capture::{Capture, Owner};
use crate::recorder::thread::{Access, Request, Thread};
use crate::recorder::watch::Look;
use serde_json::json;

impl Recorder {
    pub fn serve(&mut self, thread: &Thread, access: Access) {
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
            crate::recorder::ticks::go_first(&thread.clocks);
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
}
