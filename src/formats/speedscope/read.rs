//! speedscope's own JSON: shared frames, and a sampled or evented profile for each thread.

use crate::error::{Error, Result};
use crate::formats::builder::{Builder, GivenUnit, LastStack, Stack};
use crate::formats::{MOST_TICKS, Options};
use crate::json::{Cursor, Text};
use crate::memory::TryGrow;
use crate::model::{FunctionId, Metric, Position, Profile, Scripts, Unit};

/// One of the file's profiles. Its long lists wait for the frames and the unit, which may come after them.
#[derive(Default)]
struct Track<'a> {
    kind: Text<'a>,
    name: Option<Text<'a>>,
    unit: Option<GivenUnit>,
    start: f64,
    samples: Option<Cursor<'a>>,
    weights: Option<Cursor<'a>>,
    events: Option<Cursor<'a>>,
    counts: Option<Cursor<'a>>,
    pid: Option<i64>,
    tid: Option<i64>,
    is_unordered: bool,
}

struct Reader {
    builder: Builder,
    frames: Vec<FunctionId>,
    /// In our own export an empty stack is a gap that a filter left, and the times are already on the profile's axis.
    is_accounted: bool,
}

pub fn read(text: &[u8], options: &Options) -> Result<Profile> {
    let mut reader = Reader { builder: Builder::new(&options.limits)?, frames: Vec::new(), is_accounted: false };
    let (mut name, mut tracks, mut is_mapped) = (None::<Text>, None, false);
    let (mut idle_functions, mut is_cpu) = (Vec::<String>::new(), false);
    let mut cursor = Cursor::new(text);
    cursor.enter_object()?;
    while let Some(key) = cursor.next_key()? {
        match &*key {
            "name" => name = cursor.value()?,
            "x_accounted" => reader.is_accounted = cursor.value()?,
            "x_cpu" => is_cpu = cursor.value()?,
            "x_mapped" => is_mapped = cursor.value()?,
            "x_idleFunctions" => idle_functions = cursor.value()?,
            "shared" => reader.read_shared(&mut cursor)?,
            "profiles" => {
                let tracks = tracks.insert(Vec::new());
                cursor.each_item(|cursor| tracks.try_push(Track::read(cursor)?))?;
            }
            _ => cursor.skip()?,
        }
    }
    cursor.finish()?;
    idle_functions.iter().for_each(|name| reader.builder.symbols.functions.set_idle(name));

    let tracks = tracks.ok_or_else(|| missing("profiles"))?;
    let unit = tracks.first().map_or(Unit::Milliseconds, |track| track.unit().unit());
    let kept = || tracks.iter().enumerate().filter(|(_, track)| track.unit().unit() == unit);
    for (index, track) in kept() {
        reader.add_track(track).map_err(|error| error.within(format_args!("profile {index}")))?;
    }
    let metric = if is_cpu && unit == Unit::Milliseconds { Metric::new(Metric::CPU, unit) } else { unit.into() };
    let mut profile = reader.builder.finish(metric)?;
    profile.name = name.map(Text::into_string).filter(|name| !name.is_empty());
    if is_mapped {
        profile.threads.iter_mut().for_each(|thread| thread.scripts = Scripts::closed().into());
    }
    if reader.is_accounted {
        profile.threads.iter_mut().zip(kept()).for_each(|(thread, (_, track))| thread.offset = track.start());
    }
    let unordered = kept().filter(|(_, track)| track.is_unordered).count();
    profile.warnings.add("no-timeline", "Nothing is known of the order of a thread's samples.", unordered);
    let left_out = tracks.len() - kept().count();
    profile.warnings.add("mixed-units", "Profiles that measure something other than the first are left out.", left_out);
    Ok(profile)
}

impl<'a> Track<'a> {
    fn read(cursor: &mut Cursor<'a>) -> Result<Self> {
        let mut track = Self::default();
        let postpone = |cursor: &mut Cursor<'a>| {
            let list = cursor.clone();
            cursor.skip().map(|()| Some(list))
        };
        cursor.enter_object()?;
        while let Some(key) = cursor.next_key()? {
            match &*key {
                "type" => track.kind = cursor.value()?,
                "name" => track.name = cursor.value()?,
                "unit" => track.unit = cursor.value()?,
                "startValue" => track.start = cursor.value()?,
                "samples" => track.samples = postpone(cursor)?,
                "weights" => track.weights = postpone(cursor)?,
                "events" => track.events = postpone(cursor)?,
                "x_counts" => track.counts = postpone(cursor)?,
                "x_pid" => track.pid = cursor.value()?,
                "x_tid" => track.tid = cursor.value()?,
                "x_unordered" => track.is_unordered = cursor.value()?,
                _ => cursor.skip()?,
            }
        }
        Ok(track)
    }

    fn unit(&self) -> GivenUnit {
        self.unit.unwrap_or(GivenUnit::None)
    }

    fn start(&self) -> f64 {
        self.unit().ticks(self.start)
    }
}

impl Reader {
    fn read_shared(&mut self, cursor: &mut Cursor) -> Result<()> {
        cursor.enter_object()?;
        while let Some(key) = cursor.next_key()? {
            if &*key == "frames" { cursor.each_item(|cursor| self.read_frame(cursor))? } else { cursor.skip()? }
        }
        Ok(())
    }

    fn read_frame(&mut self, cursor: &mut Cursor) -> Result<()> {
        let (mut name, mut file, mut position) = (None::<Text>, None::<Text>, Position::default());
        // Some exporters write -1 for unknown, which the cast makes 0.
        let place = |cursor: &mut Cursor| cursor.value::<Option<f64>>().map(|at| at.unwrap_or(0.0) as u32);
        cursor.enter_object()?;
        while let Some(key) = cursor.next_key()? {
            match &*key {
                "name" => name = cursor.value()?,
                "file" => file = cursor.value()?,
                "line" => position.line = place(cursor)?,
                "col" => position.column = place(cursor)?,
                _ => cursor.skip()?,
            }
        }
        self.frames.try_push(self.builder.function(&name.unwrap_or_default(), &file.unwrap_or_default(), position)?)
    }

    fn function(&self, cursor: &mut Cursor) -> Result<FunctionId> {
        let (at, frame) = (cursor.offset(), cursor.value::<usize>()?);
        let unknown = || Error::malformed(format_args!("there is no frame {frame}, named at byte {at}"));
        self.frames.get(frame).copied().ok_or_else(unknown)
    }

    fn add_track(&mut self, track: &Track) -> Result<()> {
        if track.start().abs() >= MOST_TICKS {
            return Err(Error::malformed("its startValue is too large"));
        }
        let thread = self.builder.start_thread()?;
        thread.name = track.name.clone().map(Text::into_string).filter(|name| !name.is_empty());
        (thread.pid, thread.tid) = (track.pid, track.tid);
        (thread.start, thread.is_unordered) = (track.start(), track.is_unordered);
        match &*track.kind {
            "sampled" => self.add_samples(track),
            "evented" => {
                let mut events = track.events.clone().ok_or_else(|| missing("events"))?;
                events.each_item(|cursor| self.add_event(cursor, track.unit()))
            }
            _ => Err(Error::malformed(r#"its type is neither "sampled" nor "evented""#)),
        }
    }

    fn add_samples(&mut self, track: &Track) -> Result<()> {
        let mut samples = track.samples.clone().ok_or_else(|| missing("samples"))?;
        let mut weights = track.weights.clone().ok_or_else(|| missing("weights"))?;
        let mut counts = track.counts.clone();
        weights.enter_array()?;
        counts.as_mut().map_or(Ok(()), Cursor::enter_array)?;
        let unequal = |list: &str| Error::malformed(format_args!("its samples and {list} differ in number"));
        let mut previous = LastStack::new();
        samples.each_item(|cursor| {
            let (mut stack, mut depth) = (Stack::EMPTY, 0);
            cursor.each_item(|cursor| {
                let function = self.function(cursor)?;
                stack = previous.step(depth, function, || self.builder.call(stack, function))?;
                depth += 1;
                Ok(())
            })?;
            if depth == 0 && self.is_accounted {
                stack = self.builder.call(Stack::EMPTY, FunctionId::ROOT)?;
            }
            let weight = if weights.next_item()? { weights.value()? } else { return Err(unequal("weights")) };
            let count = match &mut counts {
                Some(counts) => counts.next_item()?.then(|| counts.value()).ok_or_else(|| unequal("x_counts"))??,
                None => 1,
            };
            self.builder.add_samples(stack, track.unit().ticks(weight), count)
        })?;
        if weights.next_item()? { Err(unequal("weights")) } else { Ok(()) }
    }

    fn add_event(&mut self, cursor: &mut Cursor, unit: GivenUnit) -> Result<()> {
        let (offset, mut kind, mut function, mut at) = (cursor.offset(), Text::default(), None, None);
        cursor.enter_object()?;
        while let Some(key) = cursor.next_key()? {
            match &*key {
                "type" => kind = cursor.value()?,
                "frame" => function = Some(self.function(cursor)?),
                "at" => at = Some(unit.ticks(cursor.value()?)),
                _ => cursor.skip()?,
            }
        }
        match (&*kind, function, at) {
            ("O", Some(function), Some(at)) => self.builder.enter(function, at),
            ("C", Some(function), Some(at)) => self.builder.leave(function, at),
            _ => Err(Error::malformed(r#"an event needs "frame", "at" and a "type" of "O" or "C""#)),
        }
        .map_err(|error| error.within(format_args!("the event at byte {offset}")))
    }
}

fn missing(member: &str) -> Error {
    Error::malformed(format_args!("it has no {member:?}"))
}
