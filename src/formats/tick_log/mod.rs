//! Raw V8 logs, as `node --prof` writes them. A tick's top frame is the one that `node --prof-process` counts.

mod code_map;
mod fields;
mod names;
mod waits;

use super::builder::{Builder, Stack};
use super::quality::note_long_gaps;
use super::table::{Format, Reader, Signature};
use super::{GcPlacement, Options};
use crate::error::{Error, Result};
use crate::memory::TryGrow;
use crate::model::{Category, Profile, Unit};
use crate::symbols::GARBAGE_COLLECTOR;
use code_map::CodeMap;
use fields::{Fields, address_of};
use names::{Code, Frame, Role};
use waits::{INTERVAL, Sampler, Tick};

/// Values of V8's `StateTag`.
const GC: u64 = 1;
const ATOMICS_WAIT: u64 = 7;
const IDLE: u64 = 8;
const IDLE_EXTERNAL: u64 = 10;

pub const FORMAT: Format = Format {
    name: "tick-log",
    title: "V8 tick log",
    signatures: &[Signature::Text(is_one)],
    reader: Reader::Text(read),
    writer: None,
};

fn is_one(text: &str) -> bool {
    text.strip_prefix("v8-version,").is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_digit()))
}

fn read(text: &str, options: &Options) -> Result<Profile> {
    let mut log = Log {
        options,
        builder: Builder::new(&options.limits)?,
        code: CodeMap::new(),
        frames: Vec::new(),
        ticks: Vec::new(),
        sampler: Sampler { interval: INTERVAL, drops_idle_ticks: false },
        last_running: Stack::EMPTY,
    };
    let mut start = 0;
    for (index, end) in memchr::memchr_iter(b'\n', text.as_bytes()).enumerate() {
        let line = text[start..end].trim_end_matches('\r');
        log.read_line(Fields::new(line)).map_err(|error| error.within(format_args!("line {}", index + 1)))?;
        start = end + 1;
    }
    let mut profile = log.finish()?;
    // Half a tick would be a wrong stack, and half an address a wrong function.
    let is_cut = !matches!(text[start..].trim(), "" | "profiler,end");
    profile.threads[0].warnings.add(
        "truncated-log",
        "The log stops within its last line, which is left out.",
        is_cut.into(),
    );
    note_long_gaps(&mut profile)?;
    Ok(profile)
}

struct Log<'a> {
    options: &'a Options,
    builder: Builder,
    code: CodeMap<'a>,
    /// Of the tick being read, innermost first.
    frames: Vec<Frame>,
    ticks: Vec<Tick>,
    sampler: Sampler,
    /// Where a collection goes. Empty after an idle tick.
    last_running: Stack,
}

impl<'a> Log<'a> {
    fn read_line(&mut self, mut fields: Fields<'a>) -> Result<()> {
        match fields.text()? {
            "tick" => self.read_tick(fields)?,
            "v8-version" => self.sampler.drops_idle_ticks = fields.number().is_ok_and(|major| major >= 14),
            "profiler" if fields.next() == Some("begin") => {
                // Old logs give 1, meaning a millisecond.
                let interval = fields.number().ok().filter(|&interval| interval > 1);
                self.sampler.interval = interval.map_or(INTERVAL, |interval| interval as f64);
            }
            "code-creation" => {
                let (tag, _kind, _time) = (fields.text()?, fields.text()?, fields.text()?);
                let (start, size) = (fields.address()?, fields.number()?);
                self.code.add(start, size, Code { tag, description: fields.rest() });
            }
            "code-move" => self.code.relocate(fields.address()?, fields.address()?),
            "code-delete" => self.code.remove(fields.address()?),
            "shared-library" => {
                // The path can hold commas, so the addresses are found by their form.
                let rest = fields.rest();
                let (path, range) = rest.split_at(rest.find(",0x").unwrap_or(rest.len()));
                let mut range = Fields::new(range.trim_start_matches(','));
                self.code.add_library(range.address()?, range.address()?, path);
            }
            "script-source" => {
                if let Some(url) = fields.nth(1) {
                    self.code.add_script(url)?;
                }
            }
            // That includes `sfi-move`: code keeps the name it was made with, wherever its function's record goes.
            _ => {}
        }
        Ok(())
    }

    fn read_tick(&mut self, mut fields: Fields) -> Result<()> {
        let (pc, time, is_in_callback) = (fields.address()?, fields.number()?, fields.number()? != 0);
        let (callback_or_top, state) = (fields.address()?, fields.number()?);
        self.frames.clear();
        let mut address = if is_in_callback { callback_or_top } else { pc };
        if !self.add_frame(address)? {
            let function = self.builder.unknown()?;
            self.frames.try_push(Frame { function, role: Role::Native })?;
        }
        // Code that has no frame of its own leaves its caller's address on top of the stack.
        if !is_in_callback && callback_or_top != 0 {
            let caller = self.code.find(callback_or_top, &mut self.builder)?;
            self.frames.try_extend(caller.filter(|frame| frame.role == Role::Script).into_iter())?;
        }
        let mut has_callers = false;
        for field in fields.filter(|&field| field != "overflow") {
            let frame = match field.as_bytes().first() {
                Some(b'+' | b'-') => offset_of(field).map(|offset| {
                    address = address.wrapping_add_signed(offset);
                    address
                }),
                _ => address_of(field),
            };
            self.add_frame(frame.ok_or_else(|| Error::malformed("a frame of a tick is not an address"))?)?;
            has_callers = true;
        }
        // Before V8 had a state for `Atomics.wait`, which always has callers, its number meant idle.
        let is_idle = matches!(state, IDLE | IDLE_EXTERNAL) || (state == ATOMICS_WAIT && !has_callers);
        let stack = self.stack_of_tick(is_idle, state == GC)?;
        self.options.limits.check_samples(self.ticks.len() + 1)?;
        let entry = self.frames.iter().rfind(|frame| frame.role == Role::Script).map(|frame| frame.function);
        self.ticks.try_push(Tick { time, stack, entry })
    }

    /// Returns whether the address lies in known code.
    fn add_frame(&mut self, address: u64) -> Result<bool> {
        let Some(frame) = self.code.find(address, &mut self.builder)? else { return Ok(false) };
        let is_repeat = frame.role == Role::Library && self.frames.last() == Some(&frame);
        if frame.role != Role::Interpreter && !is_repeat {
            self.frames.try_push(frame)?;
        }
        Ok(true)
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

    fn finish(mut self) -> Result<Profile> {
        if !self.ticks.is_sorted_by_key(|tick| tick.time) {
            self.ticks.sort_by_key(|tick| tick.time);
        }
        let guesses = self.sampler.add_samples(&self.ticks, &mut self.builder)?;
        let mut profile = self.builder.finish(Unit::Milliseconds)?;
        let message = "This V8 logs no ticks while idle. Long gaps count as (no samples), \
                       also any in which the thread waited for a core or a disk.";
        profile.threads[0].warnings.add("idle-gaps", message, guesses);
        Ok(profile)
    }
}

/// A frame given as `+1f` or `-0x1f` from the one before.
fn offset_of(field: &str) -> Option<i64> {
    let distance = i64::try_from(address_of(&field[1..])?).ok()?;
    Some(if field.starts_with('-') { -distance } else { distance })
}
