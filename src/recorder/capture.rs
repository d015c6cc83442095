//! One user of a thread's recorder, and what becomes of its segments.

use super::save::{Destination, save};
use super::thread::{Access, Thread};
use super::watch::{WatchOptions, Watcher};
use crate::error::Result;
use crate::recording::{Finished, Recording, Subject};
use serde::Deserialize;
use std::path::PathBuf;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CaptureOptions {
    pub subject: Subject,
    /// The mean number of bytes between samples of allocations.
    pub allocations: Option<u32>,
    /// It starts before the program does, and lasts as long.
    #[serde(default)]
    pub is_preload: bool,
    /// Its user wants only the samples, and the running total of allocations.
    #[serde(default)]
    pub is_bare: bool,
    /// Any script may have been compiled as it was loaded.
    #[serde(default)]
    pub has_loader: bool,
    pub watch: Option<WatchOptions>,
    pub owner: Option<Owner>,
}

/// The `cpuprof` process that a recording is for.
#[derive(Clone, Deserialize)]
pub struct Owner {
    pid: Option<i32>,
    /// The file that it removes when it waits no longer.
    lease: Option<PathBuf>,
}

impl Owner {
    /// A process in a container of its own cannot see its owner's pid.
    pub fn seen_from_here(self) -> Self {
        Self { pid: self.pid.filter(|&pid| is_alive(pid)), ..self }
    }

    pub fn has_gone(&self) -> bool {
        self.pid.is_some_and(|pid| !is_alive(pid))
            || self.lease.as_ref().is_some_and(|it| matches!(it.try_exists(), Ok(false)))
    }
}

#[cfg(unix)]
fn is_alive(pid: i32) -> bool {
    // SAFETY: signal 0 only checks.
    unsafe { libc::kill(pid, 0) == 0 || std::io::Error::last_os_error().raw_os_error() != Some(libc::ESRCH) }
}

#[cfg(not(unix))]
fn is_alive(_: i32) -> bool {
    true
}

pub enum Keeper {
    /// All of it.
    Whole(Box<Recording>),
    /// The last seconds, for the stalls in them.
    Stalls(Box<Watcher>),
}

pub struct Capture {
    pub id: u32,
    pub options: CaptureOptions,
    pub keeper: Keeper,
    pub has_allocations: bool,
    /// Where it goes if the thread ends first.
    pub destinations: Vec<Destination>,
}

impl Capture {
    pub fn recording(&mut self) -> Option<&mut Recording> {
        match &mut self.keeper {
            Keeper::Whole(recording) => Some(recording),
            Keeper::Stalls(_) => None,
        }
    }

    pub fn watcher(&mut self) -> Option<&mut Watcher> {
        match &mut self.keeper {
            Keeper::Whole(_) => None,
            Keeper::Stalls(watcher) => Some(watcher),
        }
    }

    /// As it stood at the last cut.
    pub fn finish(&self, thread: &Thread, access: Access) -> Option<Result<Finished>> {
        let Keeper::Whole(recording) = &self.keeper else { return None };
        let heaps = if self.options.is_bare { Vec::new() } else { thread.allocations.read(self.id, access) };
        let maps = thread.scripts.maps_of(heaps.iter().take(1).flat_map(|it| &it.stacks).map(|it| &*it.call_frame));
        Some(recording.finish(&heaps, &maps.into_iter().map(|(frame, map)| (frame.url.clone(), map)).collect()))
    }

    pub fn save(&mut self, thread: &Thread, access: Access, is_end: bool) {
        if let Some(finished) = (!self.destinations.is_empty()).then(|| self.finish(thread, access)).flatten() {
            save(&finished, &mut self.destinations, is_end);
        }
    }
}
