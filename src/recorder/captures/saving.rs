//! Saves a thread's captures when it ends, or is about to.

use super::Recorder;
use crate::error::{Error, Result};
use crate::recorder::capture::Capture;
use crate::recorder::endings::near_heap_limit;
use crate::recorder::save::{Destination, save};
use crate::recorder::thread::{Access, Thread};
use crate::recorder::watch::Look;
use std::fs::File;

const OUT_OF_REACH: &str =
    "a recording is lost: on this Node only the inspector records, and the thread ended with no chance to ask it";

impl Recorder {
    pub fn save_at_end(&mut self, thread: &Thread, id: u32, destination: Destination) -> Result<()> {
        self.capture(id)?.destinations.push(destination);
        if self.spare_file.is_none() {
            self.spare_file = std::env::current_exe().and_then(File::open).ok();
        }
        self.settle(thread);
        Ok(())
    }

    /// For the program's exit. The inspector can be asked only now, and V8's profiler also after the other listeners.
    pub fn exit(&mut self, thread: &Thread, at_once: bool) {
        self.is_exiting = true;
        if at_once || self.isolate.is_none() {
            self.end(thread, Access::Script);
        }
    }

    pub fn is_saved_by_script(&self) -> bool {
        self.captures.iter().flat_map(|it| &it.destinations).any(|it| matches!(it, Destination::Script))
    }

    /// Saves every capture for good. They stay, in case the program goes on after all.
    pub fn end(&mut self, thread: &Thread, access: Access) {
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
    pub(super) fn snapshot(&mut self, thread: &Thread, access: Access, is_wanted: impl Fn(&Capture) -> bool) {
        if self.captures.iter().any(&is_wanted) && !self.has_ended {
            self.cut(thread, access);
            self.captures.iter_mut().filter(|it| is_wanted(it)).for_each(|capture| capture.save(thread, access, false));
            self.go_on(thread);
        }
    }

    pub fn at_heap_limit(&mut self, thread: &Thread) {
        if thread.id == 0 {
            self.snapshot(thread, Access::Outside, |_| true);
        }
        if let Some(isolate) = self.isolate.filter(|_| std::mem::take(&mut self.has_heap_limit_callback)) {
            // SAFETY: the flag said that it was added.
            unsafe { isolate.remove_heap_limit_callback(near_heap_limit) }
        }
    }
}
