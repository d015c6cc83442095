//! The traces of the JS Self-Profiling API: what a page gets from `await profiler.stop()`.
//!
//! A sample lasts until the next, and the last one lasts the mean. The API shows only the page's own scripts, so a
//! sample without a stack or a marker is idle.

use super::builder::{Builder, Stack};
use super::detect::not_a_profile;
use super::quality::note_long_gaps;
use super::refused::first_item_starts_with_key;
use super::table::{Format, Reader, Signature};
use super::{Limits, Options};
use crate::error::{Error, Result};
use crate::json::{Cursor, Text};
use crate::memory::{TryGrow, filled, with_room};
use crate::model::{FunctionId, Position, Profile, Unit};
use crate::symbols::{GARBAGE_COLLECTOR, PROGRAM};
use serde::Deserialize;

pub const FORMAT: Format = Format {
    name: "self-profiling",
    title: "JS Self-Profiling",
    signatures: &[Signature::Member(is_own_member)],
    reader: Reader::Text(read),
    writer: None,
};

/// How long a lone sample lasts, in ticks.
const DEFAULT_INTERVAL: f64 = 1000.0;

fn is_own_member(key: &str, mut value: Cursor) -> bool {
    match key {
        "samples" => first_item_starts_with_key(value, &["stackId", "marker"]),
        "stacks" if first_item_starts_with_key(value.clone(), &["frameId", "parentId"]) => true,
        // A page that ran no script has no stacks.
        "stacks" => value.enter_array().is_ok() && value.peek() == Some(b']'),
        _ => false,
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a frame")]
struct Frame<'a> {
    #[serde(borrow)]
    name: Option<Text<'a>>,
    resource_id: Option<u32>,
    line: Option<u32>,
    column: Option<u32>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a stack")]
struct Link {
    frame_id: u32,
    parent_id: Option<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a sample")]
struct Sample {
    /// In milliseconds.
    timestamp: f64,
    stack_id: Option<u32>,
    marker: Option<Marker>,
}

/// What the browser was doing.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Marker {
    Script,
    Gc,
    Style,
    Layout,
    Paint,
    #[serde(other)]
    Other,
}

#[derive(Default)]
struct Trace<'a> {
    resources: Vec<Text<'a>>,
    frames: Vec<Frame<'a>>,
    stacks: Vec<Link>,
    samples: Vec<Sample>,
}

fn read(text: &str, options: &Options) -> Result<Profile> {
    let mut trace = Trace::parse(text, &options.limits)?;
    let mut builder = Builder::new(&options.limits)?;
    let stacks = trace.build_stacks(&mut builder)?;
    if !trace.samples.is_sorted_by_key(|sample| sample.timestamp) {
        trace.samples.sort_by(|a, b| a.timestamp.total_cmp(&b.timestamp));
    }
    let samples = &trace.samples;
    let time = |index: usize| Unit::Milliseconds.ticks_of(samples[index].timestamp);
    for (index, sample) in samples.iter().enumerate() {
        let duration = match index {
            _ if index + 1 < samples.len() => time(index + 1) - time(index),
            0 => DEFAULT_INTERVAL,
            _ => (time(index) - time(0)) / index as f64,
        };
        let mut stack = sample.stack_id.map_or(Ok(Stack::EMPTY), |id| item(&stacks, id, "stack").copied())?;
        if let Some(name) = sample.marker.and_then(|marker| marker.frame_above(stack)) {
            let function = builder.function(name, "", Position::default())?;
            stack = builder.call(stack, function)?;
        }
        builder.add_sample(stack, duration)?;
    }
    let mut profile = builder.finish(Unit::Milliseconds)?;
    note_long_gaps(&mut profile)?;
    Ok(profile)
}

impl Marker {
    /// The browser's own work has no stack, and is not idle time.
    fn frame_above(self, stack: Stack) -> Option<&'static str> {
        match self {
            Self::Gc => Some(GARBAGE_COLLECTOR),
            Self::Style => Some("(style)"),
            Self::Layout => Some("(layout)"),
            Self::Paint => Some("(paint)"),
            Self::Script => (stack == Stack::EMPTY).then_some(PROGRAM),
            Self::Other => None,
        }
    }
}

impl<'a> Trace<'a> {
    fn parse(text: &'a str, limits: &Limits) -> Result<Self> {
        let (mut trace, mut cursor, mut lists) = (Self::default(), Cursor::new(text.as_bytes()), [false; 2]);
        cursor.enter_object()?;
        while let Some(key) = cursor.next_key()? {
            lists = [lists[0] || &*key == "stacks", lists[1] || &*key == "samples"];
            match &*key {
                "resources" => read_list(&mut cursor, &mut trace.resources, |count| limits.check_nodes(count)),
                "frames" => read_list(&mut cursor, &mut trace.frames, |count| limits.check_nodes(count)),
                "stacks" => read_list(&mut cursor, &mut trace.stacks, |count| limits.check_nodes(count)),
                "samples" => read_list(&mut cursor, &mut trace.samples, |count| limits.check_samples(count)),
                _ => cursor.skip(),
            }?;
        }
        cursor.finish()?;
        if lists == [true; 2] { Ok(trace) } else { Err(not_a_profile()) }
    }

    fn build_functions(&self, builder: &mut Builder) -> Result<Vec<FunctionId>> {
        let mut functions = with_room(self.frames.len())?;
        for frame in &self.frames {
            let url = frame.resource_id.map(|id| item(&self.resources, id, "resource")).transpose()?;
            let position = Position { line: frame.line.unwrap_or(0), column: frame.column.unwrap_or(0) };
            let name = frame.name.as_deref().unwrap_or_default();
            functions.push(builder.symbols.add_in_script(name, url.map_or("", |url| url), position)?);
        }
        Ok(functions)
    }

    /// A stack can be listed before its parent.
    fn build_stacks(&self, builder: &mut Builder) -> Result<Vec<Stack>> {
        let functions = self.build_functions(builder)?;
        let (mut built, mut waiting) = (filled(self.stacks.len(), Stack::EMPTY)?, Vec::new());
        for index in 0..self.stacks.len() as u32 {
            let (mut next, mut stack) = (Some(index), Stack::EMPTY);
            while let Some(id) = next {
                stack = *item(&built, id, "stack")?;
                if stack != Stack::EMPTY {
                    break;
                }
                if waiting.len() == built.len() {
                    return Err(Error::malformed(format_args!("stack {index} is in a cycle, or below one")));
                }
                waiting.try_push(id as usize)?;
                next = self.stacks[id as usize].parent_id;
            }
            while let Some(id) = waiting.pop() {
                stack = builder.call(stack, *item(&functions, self.stacks[id].frame_id, "frame")?)?;
                built[id] = stack;
            }
        }
        Ok(built)
    }
}

fn read_list<'a, T: Deserialize<'a>>(
    cursor: &mut Cursor<'a>,
    list: &mut Vec<T>,
    check: impl Fn(usize) -> Result<()>,
) -> Result<()> {
    cursor.each_item(|cursor| {
        check(list.len() + 1)?;
        list.try_push(cursor.value()?)
    })
}

fn item<'a, T>(list: &'a [T], id: u32, kind: &str) -> Result<&'a T> {
    list.get(id as usize).ok_or_else(|| Error::malformed(format_args!("there is no {kind} {id}")))
}
