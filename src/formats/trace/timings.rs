//! `performance.mark` and `performance.measure` in a trace.

use super::events::{Event, ThreadKey};
use crate::error::Result;
use crate::memory::TryGrow;
use crate::model::{Mark, Profile, Span, Thread};
use std::sync::Arc;

/// The browser files its own page-load timings under user timing too.
const NAVIGATION_TIMINGS: &str = "navigationStart unloadEventStart unloadEventEnd redirectStart redirectEnd fetchStart \
    domainLookupStart domainLookupEnd connectStart connectEnd secureConnectionStart requestStart responseStart \
    responseEnd domLoading domInteractive domContentLoadedEventStart domContentLoadedEventEnd domComplete \
    loadEventStart loadEventEnd commitNavigationEnd firstLayout";

/// The start or the end of a measure.
struct Edge {
    thread: ThreadKey,
    id: String,
    name: String,
    time: f64,
    is_end: bool,
}

/// The times are on the trace's clock.
#[derive(Default)]
pub struct Timings {
    marks: Vec<(ThreadKey, Mark)>,
    spans: Vec<(ThreadKey, Span)>,
    edges: Vec<Edge>,
}

impl Timings {
    pub fn note(&mut self, event: &Event) -> Result<()> {
        let Some((name, time)) = event.name.string().zip(event.time()) else { return Ok(()) };
        let (thread, name) = (event.thread(), name.into_owned());
        match event.phase {
            "I" | "i" | "R" if !NAVIGATION_TIMINGS.split(' ').any(|known| known == name) => {
                self.marks.try_push((thread, Mark { name, time }))
            }
            // Chrome writes a measure of no length as one event.
            "n" => self.spans.try_push((thread, Span { name, start: time, end: time })),
            "b" | "e" => {
                self.edges.try_push(Edge { thread, id: event.id.json.into(), name, time, is_end: event.phase == "e" })
            }
            _ => Ok(()),
        }
    }

    /// `clock` is the profile's time 0 on the trace's clock.
    pub fn add_to(mut self, profile: &mut Profile, clock: f64) -> Result<()> {
        self.pair_edges()?;
        for (key, mark) in self.marks {
            if let Some(thread) = nearest(profile, key) {
                Arc::make_mut(&mut thread.marks).try_push(Mark { time: mark.time - clock - thread.offset, ..mark })?;
            }
        }
        for (key, Span { name, start, end }) in self.spans {
            if let Some(thread) = nearest(profile, key) {
                let zero = clock + thread.offset;
                Arc::make_mut(&mut thread.spans).try_push(Span { name, start: start - zero, end: end - zero })?;
            }
        }
        Ok(())
    }

    fn pair_edges(&mut self) -> Result<()> {
        fn measure(edge: &Edge) -> (Option<i64>, &str, &str) {
            (edge.thread.0, &edge.id, &edge.name)
        }
        // A measure's two events are written together, so the order of the file settles ties.
        self.edges.sort_by(|a, b| measure(a).cmp(&measure(b)).then(a.time.total_cmp(&b.time)));
        for edges in self.edges.chunk_by(|a, b| measure(a) == measure(b)) {
            let mut open = Vec::new();
            for edge in edges {
                if !edge.is_end {
                    open.try_push(edge)?;
                } else if let Some(Edge { thread, name, time, .. }) = open.pop() {
                    self.spans.try_push((*thread, Span { name: name.clone(), start: *time, end: edge.time }))?;
                }
            }
        }
        self.spans.sort_by(|a, b| a.1.start.total_cmp(&b.1.start));
        Ok(())
    }
}

/// What happened on a thread without samples goes to another of its process, or else to the first.
fn nearest(profile: &mut Profile, (pid, tid): ThreadKey) -> Option<&mut Thread> {
    profile.threads.iter_mut().min_by_key(|thread| (thread.pid != pid, thread.pid == pid && thread.tid != tid))
}
