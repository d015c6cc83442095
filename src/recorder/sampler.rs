//! The source of a thread's samples: V8's profiler, or the inspector on a Node that is not in the table.

use super::event_loop::now;
use super::hook;
use super::native::{Libraries, look_for_addons};
use super::thread::{Access, Thread};
use super::v8::{Isolate, Profiler};
use crate::error::{Error, Result};
use crate::recording::Sampled;
use serde_json::json;
use std::ops::Range;

#[derive(Default)]
pub struct Sampler {
    /// It outlives a recording for a while, since making it walks the heap.
    profiler: Option<Profiler>,
    /// When it was being started, while it runs.
    starting: Option<Range<f64>>,
    pub period: f64,
    /// The program had been running before V8's profiler was.
    pub is_late: bool,
    has_listed_scripts: bool,
    pub libraries: Libraries,
    #[cfg(unix)]
    ticks_at_wait: u64,
    /// When `announce_wait` took its samples, which are not for us.
    announced: Vec<Range<f64>>,
}

impl Sampler {
    pub fn is_running(&self) -> bool {
        self.starting.is_some()
    }

    pub fn is_warm(&self) -> bool {
        self.profiler.is_some()
    }

    pub fn warm_up(&mut self, isolate: Option<Isolate>, is_preload: bool) {
        if !self.is_warm() {
            (self.profiler, self.is_late) = (isolate.map(Profiler::new), !is_preload);
        }
    }

    /// Whether the thread's clocks are read at each tick.
    pub fn has_clocks(&self) -> bool {
        cfg!(unix) && self.is_warm()
    }

    pub fn can_cut(&self, access: Access) -> bool {
        self.is_warm() || access == Access::Script || !self.is_running()
    }

    pub fn start(&mut self, thread: &Thread, period: f64) -> Result<()> {
        #[cfg(unix)]
        super::ticks::outlive_stray_ticks();
        look_for_addons();
        let before = now();
        match &mut self.profiler {
            Some(profiler) => super::prompt::with_prompt_threads(|| profiler.start(period)),
            None => {
                if let Some(problem) = hook::ask(&json!(["startInspector", period])) {
                    return Err(Error::invalid_argument(format_args!("recording needs the inspector here: {problem}")));
                }
            }
        }
        (self.starting, self.period) = (Some(before..now()), period);
        if self.has_clocks() {
            #[cfg(unix)]
            super::ticks::go_first(&thread.clocks);
            thread.clocks.note_edge();
        }
        Ok(())
    }

    pub fn stop(&mut self, thread: &Thread, access: Access) -> Option<Sampled> {
        if self.has_clocks() && access != Access::Outside {
            thread.clocks.note_edge();
        }
        let (starting, stopping) = (self.starting.take()?, now());
        let mut sampled = match &mut self.profiler {
            Some(profiler) => profiler.stop()?,
            None => Sampled::from_inspector(serde_json::from_str(&hook::ask(&json!(["stopInspector"]))?).ok()?).ok()?,
        };
        sampled.align(starting);
        sampled.end = stopping;
        let announced = std::mem::take(&mut self.announced);
        sampled.samples.retain(|sample| {
            let next = announced.get(announced.partition_point(|span| span.end < sample.time));
            next.is_none_or(|span| sample.time < span.start)
        });
        Some(sampled)
    }

    /// We keep every profiler's ticks out of the loop's waits. Another one, such as `--cpu-prof`, would then give a wait to
    /// the code that it sampled last. So it gets one idle sample first.
    #[cfg(unix)]
    pub fn announce_wait(&mut self, isolate: Option<Isolate>, ticks: u64) {
        if let Some(isolate) = isolate.filter(|_| std::mem::replace(&mut self.ticks_at_wait, ticks) != ticks) {
            let before = now().floor();
            isolate.sample_idle();
            // V8's clock is in whole microseconds, and one ahead.
            self.announced.extend(self.is_running().then(|| before..now() + 1.0));
        }
    }

    /// Asks for the scripts that were compiled unseen, if one of them may have a map. That walks the heap.
    pub fn find_maps(&mut self, thread: &Thread, isolate: Option<Isolate>, sampled: &Sampled, has_loader: bool) {
        if isolate.is_some() && (!self.is_late || self.has_listed_scripts) {
            return;
        }
        let unknown = thread.scripts.unknown(&sampled.frames, has_loader);
        match isolate {
            _ if unknown.is_empty() => {}
            Some(isolate) => {
                self.has_listed_scripts = true;
                thread.scripts.watch(isolate, true);
            }
            None => {
                let ids: Vec<_> = unknown.iter().map(|(id, _)| id.to_string()).collect();
                let links = hook::ask(&json!(["mapLinks", ids])).and_then(|json| serde_json::from_str(&json).ok());
                let links: Vec<Option<String>> = links.unwrap_or_default();
                unknown.iter().zip(links).for_each(|((id, url), link)| thread.scripts.add(*id, url, link.as_deref()));
            }
        }
    }
}

/// V8 takes half a megabyte of aligned memory at each start. glibc before 2.38 cannot use that hole for the next, so a loop of
/// captures would hold hundreds of megabytes that are free.
pub fn release_old_queues() {
    // SAFETY: it only gives free pages back to the system.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0)
    };
}
