//! Reads the samples of one event, a line at a time.
//!
//! A sample weighs its period. The first of `cpu-clock` and `task-clock` is the metric `time`. Any other event is a
//! count without a timeline, and so is a clock that was printed without its period.

use super::lines::{Heading, after_address, split_frame};
use crate::error::{Error, Result};
use crate::formats::Options;
use crate::formats::builder::{Builder, LastStack, Stack};
use crate::formats::stream::Stream;
use crate::formats::tracks::{Track, library_function, warn_of_no_timeline};
use crate::memory::TryGrow;
use crate::model::{FunctionId, Metric, Profile, Unit};
use crate::symbols::UNKNOWN;
use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

/// Past this many bytes, the texts of frames that were seen are forgotten.
const MOST_REMEMBERED: usize = 16 << 20;

/// Where a core with nothing to run is sampled, in a recording of the whole system.
const IDLE_LOOPS: &str = "native_safe_halt pv_native_safe_halt default_idle intel_idle intel_idle_irq poll_idle \
    cpu_idle_poll mwait_idle mwait_idle_with_hints acpi_idle_do_entry acpi_safe_halt acpi_processor_ffh_cstate_enter \
    io_idle cpu_do_idle arch_cpu_idle default_idle_call cpuidle_enter_state";

/// How the lines start that perf prints among the samples, or to a standard error that was saved with them.
const MESSAGES: [&str; 6] =
    ["PERF_RECORD_", "Warning:", "Processed ", "Check IO/CPU", "Failed to open", "no symbols found"];

pub fn read(mut stream: Stream, options: &Options) -> Result<Profile> {
    let mut reader = Reader {
        options,
        events: IndexMap::default(),
        metrics: HashMap::default(),
        chosen: 0,
        samples: Samples::new(options)?,
        state: State::BeforeSamples,
        has_libraries: false,
        is_in_chain: false,
    };
    let mut number = 0_u64;
    loop {
        let (text, mut start) = (stream.text(), 0);
        for end in memchr::memchr_iter(b'\n', text.as_bytes()) {
            number += 1;
            reader.add_line(&text[start..end]).map_err(|error| error.within(format_args!("line {number}")))?;
            start = end + 1;
        }
        stream.consume(start);
        if !stream.read_more()? {
            break;
        }
    }
    let is_cut = reader.drop_if_cut(stream.text());
    if !is_cut {
        reader.add_line(stream.text()).map_err(|error| error.within(format_args!("line {}", number + 1)))?;
    }
    let mut profile = reader.finish()?;
    let message = "The text stops within a line, so its last sample is left out.";
    profile.warnings.add("truncated-log", message, is_cut.into());
    Ok(profile)
}

enum State {
    BeforeSamples,
    /// The lines are those of another event.
    Skipping,
    Open(Sample),
}

struct Sample {
    track: usize,
    ticks: f64,
    time: Option<f64>,
    /// The frame in its heading.
    own: Option<FunctionId>,
}

struct Reader<'a> {
    options: &'a Options,
    /// The metric of each event, by its name as printed.
    events: IndexMap<String, Metric, RandomState>,
    /// The event of each metric.
    metrics: HashMap<String, usize>,
    chosen: usize,
    samples: Samples,
    state: State,
    has_libraries: bool,
    /// Between a heading that has a call chain and the blank line that ends it.
    is_in_chain: bool,
}

/// What is gathered of the chosen event.
struct Samples {
    builder: Builder,
    tracks: IndexMap<(Option<i64>, Option<i64>, String), Track, RandomState>,
    count: usize,
    functions: HashMap<Box<[u8]>, FunctionId>,
    remembered: usize,
    /// Those of the open sample, innermost first.
    frames: Vec<FunctionId>,
    previous: LastStack<FunctionId>,
}

impl Reader<'_> {
    fn add_line(&mut self, line: &str) -> Result<()> {
        let text = line.trim_ascii();
        self.is_in_chain &= !text.is_empty();
        if text.is_empty() || line.starts_with('#') {
            return Ok(());
        }
        let (has_tab, frame) = (line.starts_with('\t'), after_address(text.as_bytes()));
        let is_indented = has_tab || line.starts_with(' ');
        // Without call chains, perf aligns the commands to the right, and one such as `dd` looks like an address.
        let could_be_frame = is_indented && frame.is_some();
        if !has_tab && let Some(heading) = Heading::parse(text).filter(|it| it.time.is_some() || !could_be_frame) {
            self.is_in_chain = !is_indented;
            return self.open(&heading);
        }
        match (&self.state, frame.or(has_tab.then_some(text.as_bytes()))) {
            (State::Open(_), Some(frame)) if is_indented => {
                self.has_libraries = text.ends_with(')');
                let function = self.samples.function(frame)?;
                self.options.limits.check_nodes(self.samples.frames.len())?;
                self.samples.frames.try_push(function)
            }
            // These are source lines, frames of another event, and perf's own messages.
            _ if is_indented || matches!(self.state, State::BeforeSamples) => Ok(()),
            _ if MESSAGES.iter().any(|start| text.starts_with(start)) => Ok(()),
            _ => Err(Error::malformed("expected a sample or a frame of perf script")),
        }
    }

    /// Takes a last line that has no line end. An editor may have removed that from a whole frame.
    fn drop_if_cut(&mut self, line: &str) -> bool {
        let text = line.trim_ascii();
        let is_frame =
            line.starts_with(['\t', ' ']) && (self.is_in_chain || line.starts_with('\t') && !text.is_empty());
        let is_cut = match (text.is_empty(), is_frame) {
            (true, _) => is_frame,
            (false, true) => self.has_libraries && split_frame(text).1.is_empty(),
            (false, false) => !text.ends_with(')'),
        };
        // A frame that stops within its address has no symbol yet.
        let is_cut = is_cut || (is_frame && after_address(text.as_bytes()).is_some_and(<[u8]>::is_empty));
        if is_cut && is_frame {
            self.state = State::Skipping;
        }
        is_cut
    }

    fn open(&mut self, heading: &Heading) -> Result<()> {
        self.close()?;
        if heading.event.starts_with("PERF_RECORD_") || self.event_of(heading)? != self.chosen {
            return Ok(());
        }
        let command = if heading.tid.is_some() { "" } else { heading.command };
        let entry = self.samples.tracks.entry((heading.pid, heading.tid, command.into()));
        let (track, thread) = (entry.index(), entry.or_default());
        // The last name is kept, since a thread starts under that of its parent.
        if thread.name.as_deref().unwrap_or_default() != heading.command {
            thread.name = Some(heading.command.into());
        }
        (thread.pid, thread.tid) = (heading.pid, heading.tid);
        let period = heading.period.unwrap_or(1) as f64;
        let ticks = if self.events[self.chosen].unit == Unit::Milliseconds { period / 1e3 } else { period };
        let own = after_address(heading.rest.as_bytes()).map(|frame| self.samples.function(frame)).transpose()?;
        // Counts are in another unit than the time axis, so they cannot be laid out on it.
        let time = heading.time.filter(|_| self.events[self.chosen].unit == Unit::Milliseconds);
        self.state = State::Open(Sample { track, ticks, time, own });
        Ok(())
    }

    fn close(&mut self) -> Result<()> {
        let Samples { builder, tracks, count, frames, previous, .. } = &mut self.samples;
        if let State::Open(sample) = std::mem::replace(&mut self.state, State::Skipping) {
            if frames.is_empty() {
                frames.push(sample.own.map_or_else(|| builder.unknown(), Ok)?);
            }
            let mut stack = Stack::EMPTY;
            for (depth, &function) in frames.iter().rev().enumerate() {
                stack = previous.step(depth, function, || builder.call(stack, function))?;
            }
            // Thread 0 is the kernel's idle task. Without symbols, only that says that the core had nothing to run.
            let leaf = &builder.symbols.functions[frames[0]].name;
            if tracks[sample.track].tid == Some(0) && [UNKNOWN, "[kernel.kallsyms]"].contains(&leaf.as_str()) {
                stack = Stack::EMPTY;
            }
            *count += 1;
            self.options.limits.check_samples(*count)?;
            tracks[sample.track].add(stack, sample.ticks, sample.time)?;
        }
        frames.clear();
        Ok(())
    }

    /// An event that is a better choice than all before it starts the profile anew, so one pass is enough.
    fn event_of(&mut self, heading: &Heading) -> Result<usize> {
        // The two kinds of core in a hybrid processor each count their part of one event.
        let on_core = ["cpu_core/", "cpu_atom/"].iter().find_map(|core| heading.event.strip_prefix(core));
        let event = on_core.unwrap_or(heading.event);
        if let Some(known) = self.events.get_index_of(event) {
            return Ok(known);
        }
        let plain = plain_name(event);
        let is_clock = plain.ends_with("-clock") && heading.period.is_some();
        let first = if is_clock {
            Metric::TIME
        } else if plain.is_empty() {
            "count"
        } else {
            plain
        };
        let name = [first, plain].into_iter().find(|&name| !self.metrics.contains_key(name)).unwrap_or(event);
        let metric = Metric::new(name, if is_clock { Unit::Milliseconds } else { Unit::None });
        let rank = |it: &Metric| (Some(&it.name) == self.options.metric.as_ref(), it.name == Metric::TIME);
        let index = self.events.len();
        if index > 0 && rank(&metric) > rank(&self.events[self.chosen]) {
            (self.chosen, self.samples) = (index, Samples::new(self.options)?);
        }
        self.metrics.try_reserve(1)?;
        self.metrics.insert(name.into(), index);
        self.events.insert(event.into(), metric);
        Ok(index)
    }

    fn finish(mut self) -> Result<Profile> {
        self.close()?;
        let Some((_, metric)) = self.events.get_index(self.chosen) else {
            return Err(Error::new(crate::error::Code::NoProfile, "this output of perf script has no samples"));
        };
        let Samples { mut builder, tracks, .. } = self.samples;
        tracks.into_values().try_for_each(|track| track.add_to(&mut builder))?;
        IDLE_LOOPS.split(' ').for_each(|name| builder.symbols.functions.set_idle(name));
        let mut profile = builder.finish(metric.clone())?;
        profile.metrics = self.events.into_values().map(|metric| metric.name).collect();
        if profile.unit() == Unit::Milliseconds {
            warn_of_no_timeline(&mut profile);
        }
        Ok(profile)
    }
}

/// An event's name without its settings, as in `cycles:ppp` or `cpu-clock/period=1000/u`. A tracepoint keeps its own.
fn plain_name(event: &str) -> &str {
    let modifiers =
        event.rsplit_once(':').filter(|(_, letters)| letters.chars().all(|it| "ukhpPGHSDIWebR".contains(it)));
    let event = modifiers.map_or(event, |(name, _)| name);
    match event.split('/').collect::<Vec<_>>()[..] {
        [name, _] => name,
        [name, settings, _] if settings.is_empty() || settings.contains('=') => name,
        _ => event,
    }
}

impl Samples {
    fn new(options: &Options) -> Result<Self> {
        Ok(Self {
            builder: Builder::new(&options.limits)?,
            tracks: IndexMap::default(),
            count: 0,
            functions: HashMap::default(),
            remembered: 0,
            frames: Vec::new(),
            previous: LastStack::new(),
        })
    }

    fn function(&mut self, frame: &[u8]) -> Result<FunctionId> {
        if let Some(&known) = self.functions.get(frame) {
            return Ok(known);
        }
        let function = match split_frame(&String::from_utf8_lossy(frame)) {
            ("" | "[unknown]", library) if library == "[unknown]" || library.ends_with(".map") => {
                self.builder.unknown()
            }
            ("" | "[unknown]", library) => library_function(library, &mut self.builder),
            (symbol, _) => self.builder.symbols.add_symbol(symbol),
        }?;
        self.remembered += frame.len();
        if self.remembered > MOST_REMEMBERED {
            self.functions.clear();
            self.remembered = frame.len();
        }
        self.functions.try_reserve(1)?;
        self.functions.insert(frame.into(), function);
        Ok(function)
    }
}
