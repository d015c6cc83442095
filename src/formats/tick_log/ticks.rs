//! Makes a profile of ticks whose code has been looked up, for a raw log and a preprocessed one alike.

use super::names::{Frame, Role};
use super::waits::{INTERVAL, Sampler, Tick};
use crate::error::{Code, Error, Result};
use crate::formats::builder::{Builder, Stack};
use crate::formats::quality::note_long_gaps;
use crate::formats::{GcPlacement, Options};
use crate::memory::TryGrow;
use crate::model::{Category, Deopt, Profile, Unit};
use crate::symbols::GARBAGE_COLLECTOR;
use std::sync::Arc;

/// Values of V8's `StateTag`.
const GC: u64 = 1;
const ATOMICS_WAIT: u64 = 7;
const IDLE: u64 = 8;
const IDLE_EXTERNAL: u64 = 10;

pub struct Ticks<'a> {
    options: &'a Options,
    pub builder: Builder,
    pub sampler: Sampler,
    /// Their times are still those of the log.
    pub deopts: Vec<Deopt>,
    /// Of the tick being read, innermost first.
    frames: Vec<Frame>,
    ticks: Vec<Tick>,
    /// Where a collection goes. Empty after an idle tick.
    last_running: Stack,
}

impl<'a> Ticks<'a> {
    pub fn new(options: &'a Options) -> Result<Self> {
        Ok(Self {
            options,
            builder: Builder::new(&options.limits)?,
            sampler: Sampler { interval: INTERVAL, drops_idle_ticks: false },
            deopts: Vec::new(),
            frames: Vec::new(),
            ticks: Vec::new(),
            last_running: Stack::EMPTY,
        })
    }

    pub fn times(&self) -> impl ExactSizeIterator<Item = u64> + Clone {
        self.ticks.iter().map(|tick| tick.time)
    }

    /// Begins a tick with its innermost frame, which is `None` in unknown code.
    pub fn start_stack(&mut self, top: Option<Frame>) -> Result<()> {
        self.frames.clear();
        if top.is_some() {
            return self.add_caller(top);
        }
        self.frames.try_push(Frame { function: self.builder.unknown()?, role: Role::Native, tier: None })
    }

    #[inline]
    pub fn add_caller(&mut self, frame: Option<Frame>) -> Result<()> {
        let Some(frame) = frame else { return Ok(()) };
        let is_repeat = frame.role == Role::Library && self.frames.last() == Some(&frame);
        if frame.role != Role::Interpreter && !is_repeat {
            self.frames.try_push(frame)?;
        }
        Ok(())
    }

    pub fn add_tick(&mut self, time: u64, state: u64, has_callers: bool) -> Result<()> {
        // Before V8 had a state for `Atomics.wait`, which always has callers, its number meant idle.
        let is_idle = matches!(state, IDLE | IDLE_EXTERNAL) || (state == ATOMICS_WAIT && !has_callers);
        let stack = self.stack_of_tick(is_idle, state == GC)?;
        self.options.limits.check_samples(self.ticks.len() + 1)?;
        let scripts = || self.frames.iter().filter(|frame| frame.role == Role::Script);
        let entry = scripts().next_back().map(|frame| frame.function);
        // A collection stands on the stack of an earlier tick, so this one's frames say nothing of it.
        let is_own_stack = state != GC || self.frames.first().is_some_and(|frame| frame.role == Role::Script);
        let tier = scripts().next().and_then(|frame| frame.tier).filter(|_| is_own_stack);
        self.ticks.try_push(Tick { time, stack, entry, tier })
    }

    fn stack_of_tick(&mut self, is_idle: bool, is_gc: bool) -> Result<Stack> {
        let is_in_script = self.frames.first().is_some_and(|frame| frame.role == Role::Script);
        if is_gc && !is_in_script {
            let collector = self.builder.symbols.functions.add_synthetic(GARBAGE_COLLECTOR, Category::Gc)?;
            let caller = if self.options.gc == GcPlacement::Caller { self.last_running } else { Stack::EMPTY };
            return self.builder.call(caller, collector);
        }
        let mut stack = Stack::EMPTY;
        if is_in_script || !is_idle {
            for frame in self.frames.iter().rev() {
                stack = self.builder.call(stack, frame.function)?;
            }
            if self.frames.is_empty() {
                let unknown = self.builder.unknown()?;
                stack = self.builder.call(stack, unknown)?;
            }
        }
        // A stack without JavaScript is what a V8 profile calls `(program)`.
        let has_script = self.frames.iter().any(|frame| frame.role == Role::Script);
        self.last_running = if has_script { stack } else { Stack::EMPTY };
        Ok(stack)
    }

    pub fn finish(mut self) -> Result<Profile> {
        if !self.ticks.is_sorted_by_key(|tick| tick.time) {
            self.ticks.sort_by_key(|tick| tick.time);
        }
        let Some((first, last)) = self.ticks.first().zip(self.ticks.last()) else {
            let message = "it is a V8 log without ticks; record with `node --prof`, and let the program end by itself";
            return Err(Error::new(Code::NoProfile, message));
        };
        for deopt in &mut self.deopts {
            deopt.time = deopt.time.clamp(first.time as f64, last.time as f64) - first.time as f64;
        }
        let mut tiers = Vec::new();
        let guesses = self.sampler.add_samples(&self.ticks, &mut self.builder, &mut tiers)?;
        let mut profile = self.builder.finish(Unit::Milliseconds)?;
        let thread = &mut profile.threads[0];
        (thread.samples.tiers, thread.deopts) = (Some(Arc::new(tiers)), Arc::new(self.deopts));
        let message = "This V8 logs no ticks while idle. Long gaps count as (no samples), \
                       also any in which the thread waited for a core or a disk.";
        thread.warnings.add("idle-gaps", message, guesses);
        note_long_gaps(&mut profile)?;
        Ok(profile)
    }
}
