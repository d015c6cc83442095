//! Reads the samples of every thread of every process.
//!
//! A sample weighs its `weight`, or 1, times `meta.interval`. Weights in `tracing-ms` or `bytes` are taken as they are.
//! `threadCPUDelta` is the metric `cpu`, unless it counts cycles. A native function is idle if most of its self time is
//! in the category Idle, or in samples that used no CPU. A library without symbols both waits and works, so each of its
//! samples is judged.

use super::frames::{Frames, missing};
use super::tables::{Column, Process, Table, Thread};
use crate::error::{Error, Result};
use crate::formats::builder::{Builder, Stack};
use crate::formats::tracks::{Track, warn_of_no_timeline};
use crate::formats::{GcPlacement, Options};
use crate::memory::{TryGrow, filled};
use crate::model::{FunctionId, Metric, Position, Profile, Unit};
use crate::symbols::{GARBAGE_COLLECTOR, IDLE};
use foldhash::HashMap;

pub fn read(text: &str, options: &Options) -> Result<Profile> {
    let top = Process::parse(text)?;
    let (mut processes, mut metrics, mut next) = (vec![&top], Vec::new(), 0);
    while let Some(&process) = processes.get(next) {
        processes.try_extend(process.processes.iter())?;
        for thread in process.threads.iter().filter(|thread| !thread.samples.column("stack").0.is_empty()) {
            for metric in metrics_of(process, &thread.samples) {
                metrics.extend((!metrics.contains(&metric)).then_some(metric));
            }
        }
        next += 1;
    }
    let named = |name: &str| metrics.iter().find(|metric| metric.name == name);
    let metric = options.metric.as_deref().and_then(named).or(named(Metric::TIME)).or(metrics.first());
    let no_samples = || Error::new(crate::error::Code::NoProfile, "this file of the Firefox Profiler has no samples");
    let metric = metric.ok_or_else(no_samples)?.clone();

    let mut reader = Reader {
        builder: Builder::new(&options.limits)?,
        unit: metric.unit,
        is_cpu: metric.name == Metric::CPU,
        gc: options.gc,
        idle_lead: HashMap::default(),
        library_lead: HashMap::default(),
    };
    for process in processes {
        // Each process of a Gecko profile counts from its own start.
        let zero = process.meta.start_time.zip(top.meta.start_time).map_or(0.0, |(own, top)| own - top);
        let mut shared = Stacks::new(process, &process.shared)?;
        for (index, thread) in
            process.threads.iter().enumerate().filter(|(_, it)| metrics_of(process, &it.samples).contains(&metric))
        {
            let mut own = Stacks::new(process, thread)?;
            let stacks = if thread.stack_table.is_some() { &mut own } else { &mut shared };
            let added = reader.weigh_leaves(thread, stacks).and_then(|()| reader.add_thread(thread, stacks, zero));
            added.map_err(|error| error.within(format_args!("thread {index}")))?;
        }
    }
    let Reader { mut builder, idle_lead, .. } = reader;
    let functions = &mut builder.symbols.functions;
    for (id, lead) in idle_lead {
        if lead > 0.0 && functions[id].file.is_none() {
            functions.set_idle(&functions[id].name.clone());
        }
    }
    let mut profile = builder.finish(metric)?;
    profile.metrics = metrics.into_iter().map(|metric| metric.name).collect();
    if profile.unit() == Unit::Milliseconds {
        warn_of_no_timeline(&mut profile);
    }
    Ok(profile)
}

fn metrics_of(process: &Process, samples: &Table) -> Vec<Metric> {
    let own = metric_of(samples);
    let is_timed = own.unit == Unit::Milliseconds && process.meta.cpu_units().is_some();
    let cpu = (is_timed && has_cpu(samples)).then(|| Metric::new(Metric::CPU, Unit::Milliseconds));
    [own].into_iter().chain(cpu).collect()
}

/// Converters fill the column with zeros where they do not know.
fn has_cpu(samples: &Table) -> bool {
    samples.column("threadCPUDelta").0.iter().any(|&used| used > 0.0)
}

fn metric_of(samples: &Table) -> Metric {
    match samples.weight_type.as_deref() {
        None | Some("samples" | "tracing-ms") => Unit::Milliseconds.into(),
        Some("bytes") => Unit::Bytes.into(),
        Some(_) => Unit::None.into(),
    }
}

fn scale_of(samples: &Table, stacks: &Stacks) -> f64 {
    let is_count = matches!(samples.weight_type.as_deref(), None | Some("samples"));
    if is_count { stacks.frames.process.meta.interval } else { 1.0 }
}

struct Reader {
    builder: Builder,
    unit: Unit,
    is_cpu: bool,
    gc: GcPlacement,
    /// By how much a function's own time as a waiting thread exceeds that as a working one.
    idle_lead: HashMap<FunctionId, f64>,
    /// The same for whole libraries, in the thread that is being read.
    library_lead: HashMap<FunctionId, f64>,
}

/// A delta counts from the sample before, so the first says nothing.
fn used_no_cpu(cpu: Option<Column>, index: usize) -> bool {
    index > 0 && cpu.is_some_and(|cpu| cpu.number(index) == Some(0.0))
}

impl Reader {
    fn weigh_leaves(&mut self, thread: &Thread, stacks: &mut Stacks) -> Result<()> {
        self.library_lead.clear();
        if self.unit != Unit::Milliseconds {
            return Ok(());
        }
        let samples = &thread.samples;
        let [rows, weights] = ["stack", "weight"].map(|name| samples.column(name));
        let cpu = has_cpu(samples).then(|| samples.column("threadCPUDelta"));
        for (index, row) in (0..rows.0.len()).filter_map(|index| Some((index, rows.index(index)?))) {
            let node = stacks.node(row, &mut self.builder)?;
            let Some(function) = node.function.filter(|_| node.activity != Activity::Collecting) else { continue };
            let weight = weights.number(index).unwrap_or(1.0) * scale_of(samples, stacks);
            let is_idle = node.activity == Activity::Idle || used_no_cpu(cpu, index);
            let leads = if node.is_library { &mut self.library_lead } else { &mut self.idle_lead };
            *leads.entry(function).or_default() += if is_idle { weight } else { -weight };
        }
        Ok(())
    }

    /// Elsewhere than in a library where the thread mostly waits, a sample without CPU waited for a core.
    fn waits_in_library(&self, node: Node, used_no_cpu: bool) -> bool {
        let lead = node.function.filter(|_| node.is_library).and_then(|function| self.library_lead.get(&function));
        lead.is_some_and(|&lead| node.activity == Activity::Idle || (used_no_cpu && lead > 0.0))
    }

    fn add_thread(&mut self, thread: &Thread, stacks: &mut Stacks, zero: f64) -> Result<()> {
        let id = |value: &serde_json::Value| value.as_i64().or_else(|| value.as_str()?.parse().ok());
        let mut track = Track::default();
        (track.pid, track.tid) = (id(&thread.pid), id(&thread.tid));
        // Every process calls its main thread the same.
        let process_name = thread.process_name.as_deref().filter(|name| !name.is_empty());
        let name = process_name.filter(|_| thread.name.as_deref() == Some("GeckoMain")).or(thread.name.as_deref());
        track.name = name.filter(|name| !name.is_empty()).map(String::from);

        let samples = &thread.samples;
        let [rows, times, deltas, weights, cpu] =
            ["stack", "time", "timeDeltas", "weight", "threadCPUDelta"].map(|name| samples.column(name));
        if [times, deltas, weights].iter().any(|column| ![0, rows.0.len()].contains(&column.0.len())) {
            return Err(Error::malformed("the columns of its samples differ in length"));
        }
        let scale = scale_of(samples, stacks);
        let (has_cpu, cpu_units) = (has_cpu(samples), stacks.frames.process.meta.cpu_units().filter(|_| self.is_cpu));
        let mut elapsed = 0.0;
        for index in 0..rows.0.len() {
            let time = times.number(index).or(deltas.number(index).map(|delta| elapsed + delta));
            elapsed = time.unwrap_or(elapsed);
            let ticks = self.unit.ticks_of(weights.number(index).unwrap_or(1.0) * scale);
            let mut stack = Stack::EMPTY;
            if let Some(row) = rows.index(index) {
                let node = stacks.node(row, &mut self.builder)?;
                stack = node.stack;
                let is_collecting = node.activity == Activity::Collecting && self.unit == Unit::Milliseconds;
                if is_collecting {
                    // The frames cannot carry the category: a library or `memset` also runs outside collections.
                    let collector = self.builder.function(GARBAGE_COLLECTOR, "", Position::default())?;
                    let caller = if self.gc == GcPlacement::Caller { stack } else { Stack::EMPTY };
                    stack = self.builder.call(caller, collector)?;
                } else if stack == Stack::EMPTY && node.activity != Activity::Idle {
                    stack = self.builder.unknown().and_then(|unknown| self.builder.call(stack, unknown))?;
                } else if self.waits_in_library(node, used_no_cpu(has_cpu.then_some(cpu), index)) {
                    let idle = self.builder.function(IDLE, "", Position::default())?;
                    stack = self.builder.call(stack, idle)?;
                }
            }
            let time = time.filter(|_| self.unit == Unit::Milliseconds);
            // A delta counts from the sample before, so the first is of time before the recording.
            let used = cpu.number(index).filter(|_| index > 0).unwrap_or(0.0);
            track.add(
                stack,
                cpu_units.map_or(ticks, |units| used / units),
                time.map(|time| Unit::Milliseconds.ticks_of(zero + time)),
            )?;
        }
        track.add_to(&mut self.builder)
    }
}

#[derive(Clone, Copy)]
struct Node {
    stack: Stack,
    function: Option<FunctionId>,
    is_library: bool,
    /// By its category, or else that of its nearest caller with one.
    activity: Activity,
}

#[derive(Clone, Copy, PartialEq)]
enum Activity {
    Working,
    Idle,
    Collecting,
}

/// A table of stacks. Only the rows that samples use are built, since markers have stacks in it too.
struct Stacks<'a> {
    frames: Frames<'a>,
    frame: Column<'a>,
    category: Column<'a>,
    prefix: Column<'a>,
    /// The prefix is given as a distance back, with 0 for none.
    is_offset: bool,
    nodes: Vec<Option<Node>>,
    functions: HashMap<usize, Option<FunctionId>>,
    unbuilt: Vec<usize>,
}

impl<'a> Stacks<'a> {
    fn new(process: &'a Process<'a>, tables: &'a Thread<'a>) -> Result<Self> {
        let column = |name| tables.stack_table.as_ref().map_or(Column(&[]), |table| table.column(name));
        let is_offset = tables.stack_table.as_ref().is_some_and(|table| table.has("prefixOffset"));
        let (frame, prefix) = (column("frame"), column(if is_offset { "prefixOffset" } else { "prefix" }));
        if frame.0.len() != prefix.0.len() {
            return Err(Error::malformed("the columns of its stacks differ in length"));
        }
        Ok(Self {
            frames: Frames { process, tables },
            frame,
            category: tables.frame_table.column("category"),
            prefix,
            is_offset,
            nodes: filled(frame.0.len(), None)?,
            functions: HashMap::default(),
            unbuilt: Vec::new(),
        })
    }

    fn node(&mut self, row: usize, builder: &mut Builder) -> Result<Node> {
        let (mut node, mut next) =
            (Node { stack: Stack::EMPTY, function: None, is_library: false, activity: Activity::Working }, Some(row));
        while let Some(row) = next {
            if let Some(known) = *self.nodes.get(row).ok_or_else(|| missing("stack", Some(row)))? {
                node = known;
                break;
            }
            if self.unbuilt.len() == self.nodes.len() {
                return Err(Error::malformed("its stacks form a cycle"));
            }
            self.unbuilt.try_push(row)?;
            next = match self.prefix.index(row) {
                Some(0) if self.is_offset => None,
                Some(back) if self.is_offset => Some(row.checked_sub(back).ok_or_else(|| missing("stack", None))?),
                prefix => prefix,
            };
        }
        while let Some(row) = self.unbuilt.pop() {
            let frame = self.frame.index(row).ok_or_else(|| missing("frame", None))?;
            let function = match self.functions.get(&frame) {
                Some(&known) => known,
                None => {
                    self.functions.try_reserve(1)?;
                    *self.functions.entry(frame).or_insert(self.frames.function(frame, builder)?)
                }
            };
            if let Some(function) = function {
                (node.stack, node.function) = (builder.call(node.stack, function)?, Some(function));
                node.is_library = self.frames.is_address(frame);
            }
            node.activity = match self.category_of(frame) {
                None => node.activity,
                Some("Idle") => Activity::Idle,
                Some("GC / CC") => Activity::Collecting,
                Some(_) => Activity::Working,
            };
            self.nodes[row] = Some(node);
        }
        Ok(node)
    }

    fn category_of(&self, frame: usize) -> Option<&str> {
        let Frames { process, tables } = self.frames;
        let flags = tables.frame_table.column("flags").index(frame);
        let index = self.category.index(frame).filter(|_| flags.is_none_or(|flags| flags & HAS_CATEGORY != 0))?;
        Some(&process.meta.categories.as_ref()?.get(index)?.name)
    }
}

/// A bit of `frameTable.flags`.
const HAS_CATEGORY: usize = 1 << 2;
