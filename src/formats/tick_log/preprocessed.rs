//! The JSON of `node --prof-process --preprocess`: a log's ticks, with their addresses looked up.

use super::deopts::{LoggedDeopt, inlined_indexes};
use super::names::{Frame, Role, library_frame, native_frame, script_frame, wasm_frame};
use super::ticks::Ticks;
use super::waits::INTERVAL;
use crate::error::{Error, Result};
use crate::formats::Options;
use crate::formats::builder::Builder;
use crate::formats::table::{Format, Reader, Signature};
use crate::json::{Cursor, Text};
use crate::memory::{TryGrow, collected, filled};
use crate::model::{Profile, Tier};
use foldhash::HashSet;
use serde::Deserialize;

pub const FORMAT: Format = Format {
    name: "preprocessed-tick-log",
    title: "Preprocessed V8 tick log",
    signatures: &[Signature::Member(|key, value| key == "code" && lists_code(value).unwrap_or(false))],
    reader: Reader::Text(read),
    writer: None,
};

/// The file has no version, but it lists every built-in. V8 14, which logs no idle ticks, has this one; 13.6 does not.
const BUILT_IN_OF_V8_14: &str = "MathSumPrecise";

#[derive(Deserialize)]
struct Code<'a> {
    #[serde(borrow)]
    name: Text<'a>,
    #[serde(borrow, rename = "type")]
    origin: Text<'a>,
    #[serde(borrow)]
    kind: Option<Text<'a>>,
    #[serde(borrow)]
    source: Option<Box<Source<'a>>>,
    #[serde(borrow)]
    deopt: Option<Box<Deopt<'a>>>,
}

#[derive(Deserialize)]
struct Source<'a> {
    #[serde(borrow)]
    inlined: Text<'a>,
    /// Indexes into the file's functions.
    fns: Vec<Option<usize>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Deopt<'a> {
    tm: u64,
    inlining_id: i64,
    #[serde(borrow)]
    pos_text: Text<'a>,
    #[serde(borrow)]
    reason: Text<'a>,
    #[serde(borrow)]
    bailout_type: Text<'a>,
}

/// A function or a script.
#[derive(Deserialize)]
struct Named<'a> {
    #[serde(borrow)]
    name: Option<Text<'a>>,
    #[serde(borrow)]
    url: Option<Text<'a>>,
}

#[derive(Deserialize)]
struct Tick {
    tm: u64,
    vm: u64,
    /// Innermost first: the index of some code, or -1, and then an offset into it.
    s: Vec<Option<f64>>,
}

fn lists_code(mut value: Cursor) -> Result<bool> {
    value.enter_array()?;
    Ok(value.next_item()? && matches!(&*value.value::<Code>()?.origin, "SHARED_LIB" | "CPP" | "CODE" | "JS"))
}

fn read(text: &str, options: &Options) -> Result<Profile> {
    let (mut code, mut functions, mut scripts, mut tick_list) = (Vec::new(), Vec::new(), Vec::new(), None);
    let mut cursor = Cursor::new(text.as_bytes());
    cursor.enter_object()?;
    while let Some(key) = cursor.next_key()? {
        match &*key {
            "code" => cursor.each_item(|item| code.try_push(item.value::<Code>()?))?,
            "functions" => cursor.each_item(|item| functions.try_push(item.value::<Named>()?.name))?,
            "scripts" => cursor.each_item(|item| scripts.try_push(item.value::<Option<Named>>()?))?,
            // The names of the code need the scripts, which come last.
            "ticks" => {
                tick_list = Some(cursor.clone());
                cursor.skip()?;
            }
            _ => cursor.skip()?,
        }
    }
    cursor.finish()?;

    let scripts = scripts.iter().flatten().filter_map(|script| script.url.as_deref()).map(String::from).collect();
    let (mut ticks, mut frames) = (Ticks::new(options)?, Frames::new(&code, scripts)?);
    if let Some(mut list) = tick_list {
        list.each_item(|item| {
            let tick: Tick = item.value()?;
            for (depth, index) in tick.s.iter().step_by(2).enumerate() {
                let index = index.filter(|&index| index >= 0.0);
                let frame = index.map(|index| frames.of(index as usize, &mut ticks.builder)).transpose()?;
                if depth == 0 { ticks.start_stack(frame)? } else { ticks.add_caller(frame)? }
            }
            if tick.s.is_empty() {
                ticks.start_stack(None)?;
            }
            ticks.add_tick(tick.tm, tick.vm, tick.s.len() > 2)
        })?;
    }
    for (index, entry) in code.iter().enumerate() {
        let Some(deopt) = &entry.deopt else { continue };
        let compiled = frames.of(index, &mut ticks.builder)?.function;
        let inlining = entry.source.as_ref().zip(usize::try_from(deopt.inlining_id).ok());
        let name = inlining.and_then(|(source, id)| match inlined_indexes(&source.inlined).nth(id)? {
            Some(index) => functions.get((*source.fns.get(index)?)?)?.as_deref(),
            None => Some(&*entry.name),
        });
        let inlined = name.map(|name| script_frame(name, None, &frames.scripts, &mut ticks.builder)).transpose()?;
        let logged =
            LoggedDeopt { time: deopt.tm, kind: &deopt.bailout_type, places: &deopt.pos_text, reason: &deopt.reason };
        ticks.deopts.try_push(logged.deopt(compiled, inlined.map(|frame| frame.function)))?;
    }
    ticks.sampler.drops_idle_ticks = code.iter().any(|entry| &*entry.name == BUILT_IN_OF_V8_14);
    ticks.sampler.interval = likely_interval(ticks.times())?;
    ticks.finish()
}

/// The file does not give the interval. It is taken to be the default, unless the gaps rule that out.
fn likely_interval(times: impl ExactSizeIterator<Item = u64> + Clone) -> Result<f64> {
    let mut gaps = collected(times.clone().skip(1).zip(times).map(|(next, time)| next.abs_diff(time)))?;
    gaps.sort_unstable();
    let gap_at = |share: usize| gaps.get(gaps.len() / share).filter(|&&gap| gap > 0).map(|&gap| gap as f64);
    let (longer, shorter) =
        (gap_at(10).filter(|&gap| gap > 2.0 * INTERVAL), gap_at(2).filter(|&gap| gap < INTERVAL / 2.0));
    Ok(longer.or(shorter).unwrap_or(INTERVAL))
}

/// The frame of each entry of the code, made when a tick first needs it.
struct Frames<'a> {
    code: &'a [Code<'a>],
    scripts: HashSet<String>,
    known: Vec<Option<Frame>>,
    /// Each library's symbols follow it.
    libraries: Vec<usize>,
    /// A built-in inside the executable takes the place of its symbol, so it stands before this.
    end_of_symbols: usize,
}

impl<'a> Frames<'a> {
    fn new(code: &'a [Code<'a>], scripts: HashSet<String>) -> Result<Self> {
        let mut libraries = collected(0..code.len())?;
        libraries.retain(|&index| &*code[index].origin == "SHARED_LIB");
        let end_of_symbols = code.iter().rposition(|entry| &*entry.origin == "CPP").unwrap_or(0);
        Ok(Self { code, scripts, known: filled(code.len(), None)?, libraries, end_of_symbols })
    }

    fn of(&mut self, index: usize, builder: &mut Builder) -> Result<Frame> {
        let known = *self.known.get(index).ok_or_else(|| Error::malformed("a tick names code that is not listed"))?;
        let frame = known.map_or_else(|| self.make(index, builder), Ok)?;
        self.known[index] = Some(frame);
        Ok(frame)
    }

    fn make(&self, index: usize, builder: &mut Builder) -> Result<Frame> {
        let Code { name, origin, kind, .. } = &self.code[index];
        let kind = kind.as_deref().unwrap_or("Code");
        match &**origin {
            "JS" => {
                let tier = match kind {
                    "Builtin" | "Unopt" => Some(Tier::Interpreted),
                    "Sparkplug" | "Baseline" => Some(Tier::Baseline),
                    "Maglev" => Some(Tier::Maglev),
                    "Opt" => Some(Tier::Turbofan),
                    _ => None,
                };
                let could_be_wasm = matches!(kind, "Builtin" | "Opt");
                match wasm_frame(name, tier, could_be_wasm, builder)? {
                    Some(frame) => Ok(frame),
                    None => script_frame(name, tier, &self.scripts, builder),
                }
            }
            // As in the log itself, C++ counts for its library.
            "SHARED_LIB" | "CPP" => {
                let before = &self.libraries[..self.libraries.partition_point(|&library| library <= index)];
                match before.last() {
                    Some(&library) => library_frame(&self.code[library].name, builder),
                    None => native_frame("C++", name, builder),
                }
            }
            _ => {
                let frame = native_frame(kind, name, builder)?;
                Ok(if index < self.end_of_symbols { Frame { role: Role::Native, ..frame } } else { frame })
            }
        }
    }
}
