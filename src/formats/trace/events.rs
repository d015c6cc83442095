//! One pass over a trace, which can be gigabytes. Each event goes to the part that needs it, and its text is let go.

use super::durations::Durations;
use super::enhanced::{self, Embedded};
use super::hermes::StackSamples;
use super::json_stream::{JsonStream, Value, members};
use super::profiles::Recordings;
use super::timings::Timings;
use crate::error::Result;
use crate::formats::{Limits, MOST_TICKS};
use foldhash::HashMap;

/// A process id and a thread id.
pub type ThreadKey = (Option<i64>, Option<i64>);

pub struct Event<'a> {
    pub name: Value<'a>,
    pub category: &'a str,
    pub phase: &'a str,
    pub pid: Value<'a>,
    pub tid: Value<'a>,
    pub id: Value<'a>,
    pub ts: Value<'a>,
    pub dur: Value<'a>,
    pub args: Value<'a>,
}

impl Event<'_> {
    pub fn thread(&self) -> ThreadKey {
        (self.pid.number(), self.tid.number())
    }

    pub fn time(&self) -> Option<f64> {
        time_of(self.ts)
    }
}

pub fn time_of(value: Value) -> Option<f64> {
    value.number().filter(|time: &f64| time.abs() < MOST_TICKS)
}

#[derive(Default)]
pub struct ThreadNames(HashMap<(String, String), String>);

impl ThreadNames {
    /// The ids are as written, since some producers give a name in place of a number.
    pub fn of(&self, pid: &str, tid: &str) -> Option<String> {
        let id = [tid, pid].into_iter().find(|id| !id.is_empty());
        self.0.get(&(pid.into(), tid.into())).cloned().or_else(|| Some(format!("thread {}", id?)))
    }
}

#[derive(Default)]
pub struct Events {
    pub recordings: Recordings,
    pub stack_samples: StackSamples,
    pub durations: Durations,
    pub timings: Timings,
    pub embedded: Embedded,
    pub thread_names: ThreadNames,
    /// The list of events is not closed. The format allows that, for a recorder that was killed.
    pub is_unfinished: bool,
    /// Anything says that it is a trace, and not some other list of objects.
    pub is_trace: bool,
    /// A browser or V8's profiler wrote it. Their own events would pass for the program's time.
    expects_samples: bool,
    limits: Limits,
}

impl Events {
    pub fn read(mut json: JsonStream, limits: &Limits) -> Result<Self> {
        let mut events = Self { limits: *limits, ..Self::default() };
        if json.peek()? == Some(b'[') {
            events.read_list(&mut json)?;
        } else {
            events.read_object(&mut json)?;
        }
        json.finish()?;
        Ok(events)
    }

    fn read_object(&mut self, json: &mut JsonStream) -> Result<()> {
        self.is_trace = true;
        json.enter_object()?;
        let mut depth = 1usize;
        while depth > 0 && !self.is_unfinished {
            let Some(key) = json.next_key()? else {
                depth -= 1;
                continue;
            };
            match (&*key, json.peek()?) {
                ("traceEvents", _) | ("payload", Some(b'[')) => self.read_list(json)?,
                // An enhanced trace has the members of a plain one, and more, inside these.
                ("payload" | "metadata", Some(b'{')) => {
                    json.enter_object()?;
                    depth += 1;
                }
                ("meta", _) if depth == 1 => enhanced::check_kind(json)?,
                ("scripts", Some(b'[')) if depth == 1 => self.embedded.read_scripts(json)?,
                ("sourceMaps", Some(b'[')) => self.embedded.read_maps(json)?,
                ("resources", Some(b'[')) => self.embedded.read_resources(json)?,
                ("samples", Some(b'[')) if depth == 1 => self.stack_samples.read_samples(json, &self.limits)?,
                ("stackFrames", Some(b'{')) if depth == 1 => self.stack_samples.read_frames(json, &self.limits)?,
                _ => json.skip()?,
            }
        }
        Ok(())
    }

    fn read_list(&mut self, json: &mut JsonStream) -> Result<()> {
        json.enter_array()?;
        let mut is_empty = true;
        while json.peek()?.is_some() {
            if !json.next_item()? {
                self.is_trace |= is_empty;
                return Ok(());
            }
            // Recorders that write a comma after each event leave one before the end.
            if !matches!(json.peek()?, None | Some(b']')) {
                is_empty = false;
                json.step(|cursor, text| {
                    let keys = ["name", "cat", "ph", "pid", "tid", "ts", "dur", "args", "id", "id2"];
                    let [name, cat, ph, pid, tid, ts, dur, args, id, id2] = members(cursor, text, keys)?;
                    let id = if id.json.is_empty() { id2 } else { id };
                    self.note(&Event { name, category: cat.plain(), phase: ph.plain(), pid, tid, id, ts, dur, args })
                })?;
            }
        }
        self.is_trace |= is_empty;
        self.is_unfinished = true;
        Ok(())
    }

    fn note(&mut self, event: &Event) -> Result<()> {
        self.is_trace |= !event.phase.is_empty();
        let has_category = |part: &str| event.category.contains(part);
        let is_duration = matches!(event.phase, "B" | "E" | "X");
        match event.name.plain() {
            _ if !is_duration && (has_category("user_timing") || has_category("usertiming")) => {
                self.timings.note(event)
            }
            "Profile" | "ProfileChunk" | "CpuProfile" if !is_duration || event.args.json.contains("cpuProfile") => {
                self.expect_samples();
                self.recordings.note(event, &self.limits)
            }
            "thread_name" if !is_duration => {
                if let Some(name) = event.args.members(["name"])[0].string() {
                    if matches!(&*name, "CrBrowserMain" | "CrRendererMain" | "JavaScriptMainThread") {
                        self.expect_samples();
                    }
                    self.thread_names.0.try_reserve(1)?;
                    self.thread_names.0.insert((event.pid.plain().into(), event.tid.plain().into()), name.into());
                }
                Ok(())
            }
            "ScriptCatchup" | "LargeScriptCatchup" if has_category("v8-source-rundown") => self.embedded.note(event),
            _ if !is_duration || self.expects_samples => Ok(()),
            // Other producers borrow this category for an instant or a metadata event, so that DevTools opens the file.
            _ if has_category("devtools.timeline") || event.category == "toplevel" => {
                self.expect_samples();
                Ok(())
            }
            _ => self.durations.note(event, &self.limits),
        }
    }

    fn expect_samples(&mut self) {
        if !std::mem::replace(&mut self.expects_samples, true) {
            self.durations = Durations::default();
        }
    }
}
