//! The call graph in a report of the macOS `sample` command.

use super::Options;
use super::builder::{Builder, Stack};
use super::table::{Format, Reader, Signature};
use crate::error::{Error, Result};
use crate::memory::TryGrow;
use crate::model::{Category, FunctionId, Position, Profile, Unit};
use crate::symbols::UNKNOWN;
use std::borrow::Cow;

pub const FORMAT: Format = Format {
    name: "macos-sample",
    title: "macOS `sample`",
    signatures: &[Signature::Text(is_one)],
    reader: Reader::Text(read),
    writer: None,
};

const HEADING: &str = "Analysis of sampling ";

/// Calls in which a thread sleeps until something happens. Others, such as `read`, can be work.
const KERNEL_WAITS: &str = "__psynch_cvwait __psynch_mutexwait __psynch_rw_rdlock __psynch_rw_wrlock __pselect \
    __select __semwait_signal __sigsuspend __sigwait __ulock_wait __ulock_wait2 __wait4 __workq_kernreturn kevent \
    kevent64 kevent_id kevent_qos mach_msg_trap mach_msg2_trap mach_msg_overwrite_trap mach_wait_until poll \
    semaphore_timedwait_trap semaphore_wait_signal_trap semaphore_wait_trap";

/// Without `-file`, a few lines of progress come before the heading.
fn is_one(text: &str) -> bool {
    let text = text.trim_start();
    text.starts_with(HEADING)
        || (text.starts_with("Sampling process ") && text.lines().take(8).any(|line| line.starts_with(HEADING)))
}

fn read(text: &str, options: &Options) -> Result<Profile> {
    let mut graph = Graph { builder: Builder::new(&options.limits)?, interval: 0.0, pid: None, open: Vec::new() };
    let mut part = Part::Start;
    let mut line_number = 0;
    for line in text.split_inclusive('\n') {
        line_number += 1;
        part = graph.read_line(part, line).map_err(|error| error.within(format_args!("line {line_number}")))?;
        if part == Part::End {
            let mut profile = graph.builder.finish(Unit::Milliseconds)?;
            profile.warnings.add("no-timeline", "It only counts samples, so nothing is known of their order.", 1);
            return Ok(profile);
        }
    }
    Err(Error::malformed(format_args!("line {line_number}: the report stops before the end of its call graph")))
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Start,
    Header,
    Graph,
    End,
}

/// A thread or a frame whose callees are being read.
struct Open {
    indent: usize,
    stack: Stack,
    /// Its samples that no callee has taken so far.
    left: u32,
}

struct Graph {
    builder: Builder,
    /// In microseconds.
    interval: f64,
    pid: Option<i64>,
    open: Vec<Open>,
}

impl Graph {
    /// Takes the line with its ending, and returns the part that the next line is in.
    fn read_line(&mut self, part: Part, whole: &str) -> Result<Part> {
        let line = whole.trim_end();
        Ok(match part {
            Part::Start if line.trim_start().starts_with(HEADING) => {
                self.interval = interval_of(line).ok_or_else(|| Error::malformed("it gives no sampling interval"))?;
                self.pid = line.rsplit_once("(pid ").and_then(|(_, rest)| rest.split_once(')')?.0.parse().ok());
                Part::Header
            }
            Part::Header if line == "Call graph:" => Part::Graph,
            Part::Graph if !whole.ends_with('\n') => part,
            Part::Graph if line.is_empty() => {
                self.close_from(0)?;
                Part::End
            }
            Part::Graph => {
                self.read_row(line)?;
                part
            }
            _ => part,
        })
    }

    fn read_row(&mut self, line: &str) -> Result<()> {
        let row = line.trim_start_matches([' ', '+', '!', ':', '|']);
        let indent = line.len() - row.len();
        let (count, label) = row
            .split_once(' ')
            .and_then(|(count, label)| Some((count.parse::<u32>().ok()?, label.trim_start())))
            .ok_or_else(|| Error::malformed("it is not a count and a frame"))?;
        self.close_from(indent)?;
        let stack = if let Some(caller) = self.open.last_mut() {
            let left = caller.left.checked_sub(count);
            caller.left = left.ok_or_else(|| Error::malformed("callees have more samples than their caller"))?;
            let function = function_of(label, &mut self.builder)?;
            self.builder.call(caller.stack, function)?
        } else {
            self.start_thread(label)?;
            Stack::EMPTY
        };
        self.open.try_push(Open { indent, stack, left: count })
    }

    fn close_from(&mut self, indent: usize) -> Result<()> {
        while let Some(Open { mut stack, left, .. }) = self.open.pop_if(|open| open.indent >= indent) {
            if stack == Stack::EMPTY && left > 0 {
                let unknown = self.builder.unknown()?;
                stack = self.builder.call(stack, unknown)?;
            }
            self.builder.add_samples(stack, f64::from(left) * self.interval, left)?;
        }
        Ok(())
    }

    /// `Thread_7`, `Thread_7: name` or `Thread_7   DispatchQueue_1: name  (serial)`.
    fn start_thread(&mut self, label: &str) -> Result<()> {
        let (id, rest) = label.split_at(label.find([':', ' ']).unwrap_or(label.len()));
        let tid = id.strip_prefix("Thread_");
        let (own, queue) = rest.split_once("DispatchQueue_").unwrap_or((rest, ""));
        let queue = queue.split_once(": ").and_then(|(_, name)| name.split("  (").next());
        let own = Some(own.trim_start_matches(':').trim()).filter(|name| !name.is_empty());
        let thread = self.builder.start_thread()?;
        thread.name = Some(if tid.is_some() { own.or(queue).unwrap_or(id) } else { label }.into());
        thread.pid = self.pid;
        thread.tid = tid.and_then(|tid| tid.parse().ok());
        thread.is_unordered = true;
        Ok(())
    }
}

/// From `... every 10 milliseconds`.
fn interval_of(heading: &str) -> Option<f64> {
    let (count, unit) = heading.rsplit_once(" every ")?.1.split_once(' ')?;
    let scale = match unit.trim_end_matches('s') {
        "millisecond" => 1e3,
        "microsecond" => 1.0,
        _ => return None,
    };
    Some(count.parse::<f64>().ok()? * scale).filter(|interval| interval.is_finite() && *interval > 0.0)
}

/// From `name  (in library) + offset  [address]  file:line`. The line is a call's, not the function's, and is dropped.
fn function_of(label: &str, builder: &mut Builder) -> Result<FunctionId> {
    let (symbol, library) = match label.split_once("  (in ") {
        Some((symbol, rest)) => (symbol, rest.split_once(") ").map_or(rest.trim_end_matches(')'), |parts| parts.0)),
        None => (label.split("  [").next().unwrap_or(label), ""),
    };
    let call = symbol.split('$').next().unwrap_or(symbol).trim_end_matches("_nocancel");
    if library == "libsystem_kernel.dylib" && KERNEL_WAITS.split(' ').any(|wait| wait == call) {
        return builder.symbols.functions.add_synthetic(symbol, Category::Idle);
    }
    let name = match (symbol, library) {
        ("???", "" | "<unknown binary>") => UNKNOWN.into(),
        ("???", _) => library.into(),
        _ => whole_symbol(symbol.split(" (.llvm.").next().unwrap_or(symbol)),
    };
    builder.function(&name, "", Position::default())
}

/// `sample` reads a Rust symbol as C++, which leaves its escapes and its hash. Mangled again, it is shown as Rust.
fn whole_symbol(name: &str) -> Cow<'_, str> {
    let is_hash = |hash: &str| hash.len() == 16 && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
    if !name.rsplit_once("::h").is_some_and(|(_, hash)| is_hash(hash)) {
        return name.into();
    }
    let parts: String = name.split("::").map(|part| format!("{}{part}", part.len())).collect();
    let mangled = format!("_ZN{parts}E");
    if rustc_demangle::try_demangle(&mangled).is_ok() { mangled.into() } else { name.into() }
}
