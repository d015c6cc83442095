//! Begin, end and complete events as a profile. Each stretch of time goes to the event that is innermost in it.
//!
//! An end closes the innermost open event of its name, or else the innermost of all. An event that never ends lasts
//! until the end of its thread, and an end without a begin is left out.

use super::by_thread::ByThread;
use super::events::{Event, ThreadNames, time_of};
use super::hermes::Frame;
use crate::error::{Error, Result};
use crate::formats::Limits;
use crate::formats::builder::{Builder, Stack};
use crate::memory::{TryGrow, filled};
use crate::model::{FunctionId, Position, Profile, Unit};
use foldhash::HashMap;

/// The `end` of a begin event that is not yet paired.
const OPEN: f64 = f64::INFINITY;
/// The `end` of an end event.
const CLOSING: f64 = f64::NEG_INFINITY;
/// Producers round a start and a length apart, so an event may seem to outlast its parent by a microsecond.
const ROUNDING: f64 = 1.0;

#[derive(Clone, Copy)]
struct Interval {
    start: f64,
    end: f64,
    frame: u32,
    /// Its place in the file, which settles ties.
    order: u32,
}

#[derive(Default)]
pub struct Durations {
    intervals: ByThread<Interval>,
    /// Each with the number of its name, by which an end finds its begin.
    frames: Vec<(Frame, u32)>,
    by_name: HashMap<Box<str>, u32>,
    by_hermes_args: HashMap<(u32, Box<str>), u32>,
    /// The start of a function in its bundle, and the first place in its source that a map gave for it.
    mapped: HashMap<(String, String, Position), (String, Position)>,
    untimed: usize,
}

/// What had to be repaired.
#[derive(Default)]
struct Faults {
    unended: usize,
    unbegun: usize,
    misnamed: usize,
    overlapping: usize,
}

impl Durations {
    pub fn note(&mut self, event: &Event, limits: &Limits) -> Result<()> {
        let times = event.time().and_then(|start| match event.phase {
            "E" => Some((start, CLOSING)),
            // A complete event that was still running when the trace ended has no length, or -1.
            "X" if !matches!(event.dur.json, "" | "-1") => {
                Some((start, whole_nanoseconds(start + time_of(event.dur).filter(|&length| length >= 0.0)?)))
            }
            _ => Some((start, OPEN)),
        });
        let Some((start, end)) = times else {
            self.untimed += 1;
            return Ok(());
        };
        limits.check_samples(self.intervals.count / 2)?;
        let (frame, order) = (self.frame(event, limits)?, self.intervals.count as u32);
        self.intervals.push(event.pid, event.tid, Interval { start: whole_nanoseconds(start), end, frame, order })
    }

    fn frame(&mut self, event: &Event, limits: &Limits) -> Result<u32> {
        let name = || event.name.string().unwrap_or(event.name.json.into());
        let named = match self.by_name.get(event.name.plain()) {
            Some(&known) => known,
            None => {
                let index = self.frames.len() as u32;
                limits.check_nodes(self.frames.len())?;
                self.frames.try_push((Frame::new(&name(), Default::default()), index))?;
                self.by_name.try_reserve(1)?;
                self.by_name.insert(event.name.plain().into(), index);
                index
            }
        };
        // The converter of Hermes' profiles copies each stack frame into the arguments of its events.
        if event.phase == "E" || !(event.args.json.contains("\"func") || event.args.json.contains("\"allocatedName")) {
            return Ok(named);
        }
        let key = (named, event.args.json.into());
        if let Some(&known) = self.by_hermes_args.get(&key) {
            return Ok(known);
        }
        let keys = ["allocatedName", "url", "line", "column", "funcLine", "funcColumn", "funcVirtAddr"];
        let [allocated, url, line, column, details @ ..] = event.args.members(keys);
        if details.iter().chain([&allocated]).all(|value| value.json.is_empty()) {
            return Ok(named);
        }
        let mut frame = Frame::new(&name(), details);
        if let Some((url, line)) = url.string().zip(line.number()).filter(|_| !allocated.json.is_empty()) {
            let column = column.number().map_or(0, |column: u32| column.saturating_add(1));
            let own = (url.into_owned(), Position { line, column });
            self.mapped.try_reserve(1)?;
            (frame.file, frame.position) = match frame.position.line {
                0 => own,
                _ => self.mapped.entry((frame.name.clone(), frame.file, frame.position)).or_insert(own).clone(),
            };
        }
        limits.check_nodes(self.frames.len())?;
        self.frames.try_push((frame, named))?;
        self.by_hermes_args.try_reserve(1)?;
        self.by_hermes_args.insert(key, self.frames.len() as u32 - 1);
        Ok(self.frames.len() as u32 - 1)
    }

    /// The profile and its time 0, or `None` if no event takes any time.
    pub fn into_profile(self, names: &ThreadNames, limits: &Limits) -> Result<Option<(Profile, f64)>> {
        let mut pairing = Pairing {
            frames: &self.frames,
            nameless: self.by_name.get("").copied(),
            open: Vec::new(),
            open_by_name: filled(self.frames.len(), Vec::new())?,
        };
        let mut sweep = Sweep {
            builder: Builder::new(limits)?,
            frames: &self.frames,
            functions: filled(self.frames.len(), None)?,
            open: Vec::new(),
            now: 0.0,
            moves_left: self.intervals.count.saturating_mul(16).saturating_add(1 << 20),
        };
        let (mut faults, mut zero) = (Faults::default(), None::<f64>);
        for mut list in self.intervals.into_lists() {
            pairing.pair(&mut list.entries, &mut faults)?;
            let Some(first) = list.entries.first() else { continue };
            zero = Some(zero.map_or(first.start, |zero| zero.min(first.start)));
            list.start_thread(&mut sweep.builder, names, first.start)?;
            sweep.now = first.start;
            sweep.add(list.entries, &mut faults)?;
        }
        let Some(zero) = zero else { return Ok(None) };
        let mut profile = sweep.builder.finish(Unit::Milliseconds)?;
        for (message, count) in [
            ("Some events never end. They last until the end of their thread.", faults.unended),
            ("Some end events have no begin. They are left out.", faults.unbegun),
            ("Some end events name nothing that is open. They end the innermost event.", faults.misnamed),
            ("Some events outlast the one that they begin in. They go on without it.", faults.overlapping),
            ("Some events have no usable time or length. They are left out.", self.untimed),
        ] {
            profile.warnings.add("unmatched-events", message, count);
        }
        Ok(Some((profile, zero)))
    }
}

/// A sum of fractions can pass the start of the next event by a rounding error, and would then enclose it.
fn whole_nanoseconds(time: f64) -> f64 {
    if time as i64 as f64 == time { time } else { time.trunc() + (time.fract() * 1e3).round() / 1e3 }
}

/// Finds the end of each begin event.
struct Pairing<'a> {
    frames: &'a [(Frame, u32)],
    nameless: Option<u32>,
    /// Indexes of begin events, innermost last. Both may still hold some that were closed through the other.
    open: Vec<u32>,
    open_by_name: Vec<Vec<u32>>,
}

impl Pairing<'_> {
    /// Leaves whole intervals that take time, each before those inside it.
    fn pair(&mut self, events: &mut Vec<Interval>, faults: &mut Faults) -> Result<()> {
        events.sort_unstable_by(|a, b| a.start.total_cmp(&b.start).then(a.order.cmp(&b.order)));
        let mut early_ends = Vec::new();
        for index in 0..events.len() {
            let Interval { start: now, end, frame, .. } = events[index];
            let name = self.frames[frame as usize].1;
            if end == OPEN {
                self.open.try_push(index as u32)?;
                self.open_by_name[name as usize].try_push(index as u32)?;
            } else if end == CLOSING && !self.close(events, name, now) {
                early_ends.try_push(name)?;
            }
            // The begin of an end may follow it, if their times are equal.
            if events.get(index + 1).is_none_or(|next| next.start > now) {
                early_ends.retain(|&name| !self.close(events, name, now));
                for _ in early_ends.drain(..) {
                    let is_closed = close_last(&mut self.open, events, now);
                    *if is_closed { &mut faults.misnamed } else { &mut faults.unbegun } += 1;
                }
            }
        }
        let known_end = |event: &Interval| if event.end.is_finite() { event.end } else { event.start };
        let last = events.iter().map(known_end).fold(f64::MIN, f64::max);
        while close_last(&mut self.open, events, last) {
            faults.unended += 1;
        }
        events.iter().for_each(|event| self.open_by_name[self.frames[event.frame as usize].1 as usize].clear());
        events.retain(|event| event.end > event.start);
        for tied in events.chunk_by_mut(|a, b| a.start == b.start) {
            tied.sort_unstable_by(|a, b| b.end.total_cmp(&a.end).then(a.order.cmp(&b.order)));
        }
        Ok(())
    }

    fn close(&mut self, events: &mut [Interval], name: u32, time: f64) -> bool {
        let open = if Some(name) == self.nameless { &mut self.open } else { &mut self.open_by_name[name as usize] };
        let is_closed = close_last(open, events, time);
        while self.open.pop_if(|index| events[*index as usize].end != OPEN).is_some() {}
        is_closed
    }
}

fn close_last(open: &mut Vec<u32>, events: &mut [Interval], time: f64) -> bool {
    let last = std::iter::from_fn(|| open.pop()).find(|&index| events[index as usize].end == OPEN);
    last.map(|index| events[index as usize].end = time).is_some()
}

#[derive(Clone, Copy)]
struct Open {
    function: Option<FunctionId>,
    end: f64,
    stack: Stack,
    /// The first end of this event and those around it.
    soonest: f64,
}

/// Turns intervals into samples.
struct Sweep<'a> {
    builder: Builder,
    frames: &'a [(Frame, u32)],
    functions: Vec<Option<Option<FunctionId>>>,
    open: Vec<Open>,
    now: f64,
    /// Each event that ends under others moves them all, which could take quadratic time.
    moves_left: usize,
}

impl Sweep<'_> {
    fn add(&mut self, mut intervals: Vec<Interval>, faults: &mut Faults) -> Result<()> {
        // Taken from the end, their memory can go back as that of the samples grows.
        intervals.reverse();
        while let Some(Interval { start, mut end, frame, .. }) = intervals.pop() {
            if intervals.capacity() - intervals.len() > 1 << 18 {
                intervals.shrink_to_fit();
            }
            self.end_until(start)?;
            self.advance(start)?;
            if let Some(parent) = self.open.last().filter(|parent| end > parent.end) {
                if end - parent.end <= ROUNDING && parent.end - start > ROUNDING {
                    end = parent.end;
                } else {
                    faults.overlapping += usize::from(parent.end - start > ROUNDING);
                }
            }
            let function = match self.functions[frame as usize] {
                Some(known) => known,
                None => {
                    *self.functions[frame as usize].insert(self.frames[frame as usize].0.function(&mut self.builder)?)
                }
            };
            self.push(function, end)?;
        }
        self.end_until(f64::MAX)
    }

    fn push(&mut self, function: Option<FunctionId>, end: f64) -> Result<()> {
        let (caller, soonest) = self.open.last().map_or((Stack::EMPTY, end), |top| (top.stack, top.soonest.min(end)));
        let stack = function.map_or(Ok(caller), |function| self.builder.call(caller, function))?;
        self.open.try_push(Open { function, end, stack, soonest })
    }

    fn end_until(&mut self, time: f64) -> Result<()> {
        let mut outlasting = Vec::new();
        while let Some(end) = self.open.last().map(|top| top.soonest).filter(|&end| end <= time) {
            self.advance(end)?;
            while let Some(top) = self.open.pop_if(|top| top.soonest <= end) {
                if top.end > end {
                    outlasting.try_push(top)?;
                }
            }
            let left = self.moves_left.checked_sub(outlasting.len());
            self.moves_left =
                left.ok_or_else(|| Error::malformed("its events overlap, and do not nest as calls do"))?;
            outlasting.drain(..).rev().try_for_each(|event| self.push(event.function, event.end))?;
        }
        Ok(())
    }

    fn advance(&mut self, time: f64) -> Result<()> {
        let ticks = time - std::mem::replace(&mut self.now, time);
        let stack = self.open.last().map_or(Stack::EMPTY, |top| top.stack);
        if ticks > 0.0 { self.builder.add_sample(stack, ticks) } else { Ok(()) }
    }
}
