//! Raw V8 logs, as `node --prof` writes them. A tick's top frame is the one that `node --prof-process` counts.

mod code_map;
mod deopts;
mod fields;
mod names;
mod overwrites;
pub mod preprocessed;
mod ticks;
mod waits;

use super::Options;
use super::table::{Format, Reader, Signature};
use crate::error::{self, Error, Result};
use crate::memory::TryGrow;
use crate::model::Profile;
use code_map::CodeMap;
use deopts::LoggedDeopt;
use fields::{Fields, address_of, plain_text};
use names::{Code, Role};
use ticks::Ticks;
use waits::INTERVAL;

const BLANKS: [char; 3] = [' ', '\t', '\r'];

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
    let mut log = Log { ticks: Ticks::new(options)?, code: CodeMap::new(), version: (0, 0) };
    let (header, rest) = text.split_at(text.find(['\r', '\n']).unwrap_or(text.len()));
    let line_end = if rest.trim_start_matches(BLANKS).starts_with('\n') { b'\n' } else { b'\r' };
    let is_padded = header.ends_with(BLANKS);
    let is_overwritten = overwrites::is_overwritten(text);
    let mut start = 0;
    for (index, end) in memchr::memchr_iter(line_end, text.as_bytes()).enumerate() {
        let line = text[start..end].trim_end_matches('\r');
        // A regular expression can end in a space of its own.
        let keeps_spaces = !is_padded && line.starts_with("code-creation,RegExp,");
        let line = if keeps_spaces { line } else { line.trim_end_matches(BLANKS) };
        match log.read_line(Fields::new(line)) {
            // Where two writers meet, a line is half of each.
            Err(error) if is_overwritten && error.code == error::Code::Malformed => {}
            read => read.map_err(|error| error.within(format_args!("line {}", index + 1)))?,
        }
        start = end + 1;
    }
    let mut profile = log.ticks.finish()?;
    // Half a tick would be a wrong stack, and half an address a wrong function.
    let is_cut = !matches!(text[start..].trim(), "" | "profiler,end" | "profiler,\"end\"");
    let thread = &mut profile.threads[0];
    thread.warnings.add("truncated-log", "The log stops within its last line, which is left out.", is_cut.into());
    thread.warnings.add("overwritten-log", overwrites::WARNING, is_overwritten.into());
    // Up to Node 8.2, the same marks stood for other compilers.
    if log.version < (5, 9) {
        thread.samples.tiers = None;
    }
    Ok(profile)
}

struct Log<'a> {
    ticks: Ticks<'a>,
    code: CodeMap<'a>,
    /// V8's major and minor version.
    version: (u64, u64),
}

impl<'a> Log<'a> {
    fn read_line(&mut self, mut fields: Fields<'a>) -> Result<()> {
        match fields.text()? {
            "tick" => self.read_tick(fields)?,
            "v8-version" => {
                self.version = (fields.number().unwrap_or(0), fields.number().unwrap_or(0));
                self.ticks.sampler.drops_idle_ticks = self.version.0 >= 14;
            }
            "profiler" if fields.next() == Some("begin") => {
                // Old logs give 1, meaning a millisecond.
                let interval = fields.number().ok().filter(|&interval| interval > 1);
                self.ticks.sampler.interval = interval.map_or(INTERVAL, |interval| interval as f64);
            }
            "code-creation" => {
                let (tag, _kind, time) = (fields.text()?, fields.text()?, fields.text()?);
                // Old logs have no time here.
                let start = address_of(time).filter(|_| time.starts_with("0x")).map_or_else(|| fields.address(), Ok)?;
                let (size, quotes_patterns) = (fields.number()?, self.version < (6, 4));
                self.code.add(start, size, Code { tag, description: fields.rest(), quotes_patterns })?;
            }
            "code-source-info" => {
                let start = fields.next().and_then(address_of);
                let inlinings = fields.nth(4).filter(|inlinings| !inlinings.is_empty());
                if let Some((start, inlinings)) = start.zip(inlinings) {
                    self.code.add_inlinings(start, inlinings, fields.rest())?;
                }
            }
            "code-deopt" => self.read_deopt(fields)?,
            "sfi-move" => self.code.relocate_function(fields.address()?, fields.address()?),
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
            _ => {}
        }
        Ok(())
    }

    fn read_tick(&mut self, mut fields: Fields) -> Result<()> {
        let (pc, time, is_in_callback) = (fields.address()?, fields.number()?, fields.number()? != 0);
        let (callback_or_top, state) = (fields.address()?, fields.number()?);
        let Self { ticks, code, .. } = self;
        let mut address = if is_in_callback { callback_or_top } else { pc };
        let top = code.find(address, &mut ticks.builder)?;
        ticks.start_stack(top)?;
        // Code that has no frame of its own leaves its caller's address on top of the stack.
        if !is_in_callback && callback_or_top != 0 {
            let caller = code.find(callback_or_top, &mut ticks.builder)?;
            ticks.add_caller(caller.filter(|frame| frame.role == Role::Script))?;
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
            let frame = frame.ok_or_else(|| Error::malformed("a frame of a tick is not an address"))?;
            let caller = code.find(frame, &mut ticks.builder)?;
            ticks.add_caller(caller)?;
            has_callers = true;
        }
        ticks.add_tick(time, state, has_callers)
    }

    fn read_deopt(&mut self, mut fields: Fields) -> Result<()> {
        let (time, _size) = (fields.number()?, fields.text()?);
        // Old logs say no more than that.
        let Some(start) = fields.next().and_then(address_of) else { return Ok(()) };
        let (inlining, _offset, kind) = (fields.text()?.parse().ok(), fields.text()?, fields.text()?);
        let (places, reason) =
            fields.rest().rsplit_once(',').ok_or_else(|| Error::malformed("it has too few fields"))?;
        let builder = &mut self.ticks.builder;
        let code = self.code.find(start, builder)?.filter(|frame| frame.role == Role::Script);
        let compiled = code.map_or_else(|| builder.unknown(), |frame| Ok(frame.function))?;
        let inlined = inlining.map(|id| self.code.inlined(start, id, builder)).transpose()?.flatten();
        let [kind, places, reason] = [kind, places, reason].map(plain_text);
        let logged = LoggedDeopt { time, kind: &kind, places: &places, reason: &reason };
        self.ticks.deopts.try_push(logged.deopt(compiled, inlined))
    }
}

/// A frame given as `+1f` or `-0x1f` from the one before.
fn offset_of(field: &str) -> Option<i64> {
    let distance = i64::try_from(address_of(&field[1..])?).ok()?;
    Some(if field.starts_with('-') { -distance } else { distance })
}
