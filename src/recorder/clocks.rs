//! Reads a thread's CPU clock, its wait for a core, and for whom it works, at each tick of the sampler.
//!
//! The reading happens in a signal handler, which may interrupt anything, this file included. So it takes no lock and no
//! memory: it fills a ring, which the recorder and the service thread empty.

use super::event_loop::now;
use super::native::Stack;
use super::thread::lock;
use super::v8::{Contexts, Isolate};
use crate::edge::thread_cpu_time;
use crate::recording::{Interrupted, Reading};
use std::fs::File;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, OnceLock};

/// Enough for the shortest interval between two visits of the service thread. The clocks are running totals, so a
/// reading that finds no room costs only detail.
const RING: usize = 4096;

pub struct Clocks {
    /// The time, the CPU time, the wait for a core and the context, as bits, where NaN is unknown. Then two addresses.
    ring: Box<[[AtomicU64; 6]]>,
    written: AtomicU64,
    read: AtomicU64,
    /// Also those that found no room.
    ticks: AtomicU64,
    drained: Mutex<Vec<Reading>>,
    stack: OnceLock<Stack>,
    interrupted: Mutex<Vec<Interrupted>>,
    contexts: OnceLock<Option<Contexts>>,
    /// The time of each tick and its context, since `ticks` was `ticks_taken`.
    found: Mutex<Vec<(f64, i32)>>,
    ticks_taken: AtomicU64,
    /// Linux's scheduling statistics of the thread.
    #[cfg_attr(not(unix), allow(dead_code))]
    schedstat: OnceLock<Option<File>>,
}

impl Default for Clocks {
    fn default() -> Self {
        let [written, read, ticks, ticks_taken] = [0; 4].map(AtomicU64::new);
        let ring = (0..RING).map(|_| Default::default()).collect();
        Self {
            ring,
            written,
            read,
            ticks,
            drained: Mutex::default(),
            stack: OnceLock::new(),
            interrupted: Mutex::default(),
            contexts: OnceLock::new(),
            found: Mutex::default(),
            ticks_taken,
            schedstat: OnceLock::new(),
        }
    }
}

impl Clocks {
    pub fn ticks(&self) -> u64 {
        self.ticks.load(Ordering::Relaxed)
    }

    /// For the signal handler, on the clocks' own thread.
    ///
    /// # Safety
    /// `registers` must be the handler's third argument.
    #[cfg(unix)]
    pub unsafe fn note_tick(&self, registers: *const std::ffi::c_void) {
        self.ticks.fetch_add(1, Ordering::Relaxed);
        let written = self.written.load(Ordering::Relaxed);
        if written - self.read.load(Ordering::Acquire) < RING as u64 {
            let Reading { time, cpu, starved } = self.reading();
            let context = self.contexts.get().and_then(Option::as_ref).map_or(f64::NAN, |it| it.current().into());
            let values = [time, cpu, starved.unwrap_or(f64::NAN), context].map(f64::to_bits);
            // SAFETY: the caller vouches for the registers, and ticks are followed only while this thread's isolate lives.
            let addresses = self.stack.get().map_or([0; 2], |it| unsafe { it.addresses(registers) });
            let values = values.into_iter().chain(addresses.map(|it| it as u64));
            for (word, value) in self.ring[written as usize % RING].iter().zip(values) {
                word.store(value, Ordering::Relaxed);
            }
            self.written.store(written + 1, Ordering::Release);
        }
    }

    /// On the clocks' own thread, before its first tick: one reading without the wait for a core makes all of it unknown.
    #[cfg(unix)]
    pub fn open(&self) {
        self.schedstat.get_or_init(|| File::open("/proc/thread-self/schedstat").ok());
    }

    /// For the start and the end of a segment, on the clocks' own thread.
    pub fn note_edge(&self) {
        self.drain();
        lock(&self.drained).push(self.reading());
    }

    pub fn drain(&self) {
        let mut drained = lock(&self.drained);
        let written = self.written.load(Ordering::Acquire);
        for index in self.read.load(Ordering::Relaxed)..written {
            let [words @ .., address, called] = self.ring[index as usize % RING].each_ref();
            let [time, cpu, starved, context] = words.map(|word| f64::from_bits(word.load(Ordering::Relaxed)));
            let [address, called] = [address, called].map(|word| word.load(Ordering::Relaxed) as usize);
            lock(&self.interrupted).extend((address != 0).then_some(Interrupted { time, address, called }));
            lock(&self.found).extend((!context.is_nan()).then_some((time, context as i32)));
            // A tick of another profiler can come in the middle of `note_edge`.
            if drained.last().is_none_or(|last| last.time <= time) {
                drained.push(Reading { time, cpu, starved: Some(starved).filter(|it| !it.is_nan()) });
            }
        }
        self.read.store(written, Ordering::Release);
    }

    /// On the clocks' own thread. See [`Contexts::find`].
    pub fn follow_contexts(&self, isolate: Isolate, mark: i32, number: i32) -> bool {
        self.contexts
            .get_or_init(|| Contexts::find(isolate, mark, number))
            .as_ref()
            .is_some_and(|it| it.current() == number)
    }

    #[inline]
    pub fn take_contexts(&self, mut take: impl FnMut(f64, i32)) {
        let ticks = self.ticks();
        if self.contexts.get().is_some() && self.ticks_taken.load(Ordering::Relaxed) != ticks {
            self.ticks_taken.store(ticks, Ordering::Relaxed);
            self.drain();
            lock(&self.found).drain(..).for_each(|(time, number)| take(time, number));
        }
    }

    pub fn take(&self) -> Vec<Reading> {
        self.drain();
        std::mem::take(&mut lock(&self.drained))
    }

    /// On the clocks' own thread. See [`Stack::of_this_call`].
    pub fn follow_stack(&self, isolate: Isolate) {
        self.stack.get_or_init(|| Stack::of_this_call(isolate));
    }

    pub fn take_interrupted(&self) -> Vec<Interrupted> {
        self.drain();
        std::mem::take(&mut lock(&self.interrupted))
    }

    fn reading(&self) -> Reading {
        Reading { starved: self.starved(), cpu: thread_cpu_time(), time: now() }
    }

    /// The file holds nanoseconds on a core, nanoseconds of waiting for one, and a count that is 0 if the kernel keeps none.
    #[cfg(unix)]
    fn starved(&self) -> Option<f64> {
        let mut bytes = [0; 64];
        // Unlike the C library's, this call leaves `errno` alone.
        let length = rustix::io::pread(self.schedstat.get()?.as_ref()?, &mut bytes, 0).ok()?;
        let mut numbers = str::from_utf8(&bytes[..length]).ok()?.split_ascii_whitespace().map(str::parse::<u64>);
        let (waited, count) = (numbers.nth(1)?.ok()?, numbers.next()?.ok()?);
        (count > 0).then_some(waited as f64 / 1000.0)
    }

    #[cfg(not(unix))]
    fn starved(&self) -> Option<f64> {
        None
    }
}
