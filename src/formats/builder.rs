//! Builds a profile from whole stacks, or from frames that open and close. Every format but V8's own comes through here.

use super::{Limits, MOST_TICKS};
use crate::error::{Error, Result};
use crate::memory::TryGrow;
use crate::model::{
    Category, Draft, FunctionId, LabelRuns, LabelSetId, LabelSets, Metric, NodeId, Position, Profile, Samples, Thread,
    TimeAxis, Unit, Weights, whole_if_near,
};
use crate::symbols::{IDLE, SymbolTable, UNKNOWN};
use foldhash::HashMap;
use serde::Deserialize;
use std::sync::Arc;

/// A unit that values can be given in.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GivenUnit {
    Nanoseconds,
    Microseconds,
    Milliseconds,
    Seconds,
    Bytes,
    None,
}

impl GivenUnit {
    pub fn unit(self) -> Unit {
        match self {
            Self::Bytes => Unit::Bytes,
            Self::None => Unit::None,
            _ => Unit::Milliseconds,
        }
    }

    pub fn ticks(self, value: f64) -> f64 {
        match self {
            Self::Nanoseconds => value / 1e3,
            Self::Milliseconds => Unit::Milliseconds.ticks_of(value),
            Self::Seconds => whole_if_near(value * 1e6),
            Self::Microseconds | Self::Bytes | Self::None => value,
        }
    }
}

/// A path of calls from the root.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Stack(u32);

impl Stack {
    /// A sample of it is idle.
    pub const EMPTY: Self = Self(Draft::TOP);
}

/// The frames of the stack before, since stacks mostly begin alike. `Key` is what a format knows a frame by.
pub struct LastStack<Key>(Vec<(Key, Stack)>);

impl<Key: PartialEq> LastStack<Key> {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    /// The stack that has `key` at `depth`, after the outer frames were given. `call` makes it if it differs.
    #[inline]
    pub fn step(&mut self, depth: usize, key: Key, call: impl FnOnce() -> Result<Stack>) -> Result<Stack> {
        if self.0.get(depth).is_none_or(|(known, _)| *known != key) {
            self.0.truncate(depth);
            self.0.try_push((key, call()?))?;
        }
        Ok(self.0[depth].1)
    }
}

#[derive(Clone, Default)]
pub struct ThreadDraft {
    pub name: Option<String>,
    pub pid: Option<i64>,
    pub tid: Option<i64>,
    /// When its first sample starts, in ticks on a clock that all the threads share.
    pub start: f64,
    /// The format only counts samples, so their order means nothing.
    pub is_unordered: bool,
    /// The samples that are added from now on have this set of [`Builder::label_sets`].
    pub label_set: LabelSetId,
    labels: LabelRuns,
    /// This stays empty while each sample lasts until the next.
    starts: Vec<f64>,
    stacks: Vec<u32>,
    ends: Vec<f64>,
    /// Empty while every entry is one sample.
    repeats: Vec<u32>,
    open: Option<Stack>,
    /// When a frame last opened or closed.
    last_event: Option<f64>,
}

#[derive(Clone)]
pub struct Builder {
    pub symbols: SymbolTable,
    pub label_sets: LabelSets,
    limits: Limits,
    draft: Draft,
    callees: HashMap<(Stack, FunctionId), Stack>,
    threads: Vec<ThreadDraft>,
    sample_count: usize,
}

impl Builder {
    pub fn new(limits: &Limits) -> Result<Self> {
        Ok(Self {
            symbols: SymbolTable::new()?,
            label_sets: LabelSets::default(),
            limits: *limits,
            draft: Draft::default(),
            callees: HashMap::default(),
            threads: Vec::new(),
            sample_count: 0,
        })
    }

    /// `name` and `file` are as recorded, and either may be empty.
    pub fn function(&mut self, name: &str, file: &str, position: Position) -> Result<FunctionId> {
        self.symbols.add(name, file, position)
    }

    pub fn unknown(&mut self) -> Result<FunctionId> {
        self.symbols.functions.add_synthetic(UNKNOWN, Category::Native)
    }

    pub fn call(&mut self, caller: Stack, callee: FunctionId) -> Result<Stack> {
        if let Some(&known) = self.callees.get(&(caller, callee)) {
            return Ok(known);
        }
        self.limits.check_nodes(self.draft.parent.len() + 1)?;
        let stack = Stack(self.draft.add(caller.0, callee)?);
        self.callees.try_reserve(1)?;
        self.callees.insert((caller, callee), stack);
        Ok(stack)
    }

    /// Samples and frames go to the thread that was started last.
    pub fn start_thread(&mut self) -> Result<&mut ThreadDraft> {
        self.threads.try_push(ThreadDraft::default())?;
        Ok(self.thread())
    }

    pub fn thread(&mut self) -> &mut ThreadDraft {
        if self.threads.is_empty() {
            self.threads.push(ThreadDraft::default());
        }
        let last = self.threads.len() - 1;
        &mut self.threads[last]
    }

    pub fn add_sample(&mut self, stack: Stack, ticks: f64) -> Result<()> {
        self.add_samples(stack, ticks, 1)
    }

    /// For a sampler whose samples do not last until the next. Times never decrease, and a thread's samples all come
    /// this way or none does.
    pub fn add_sample_at(&mut self, stack: Stack, ticks: f64, time: f64) -> Result<()> {
        let thread = self.thread();
        if thread.starts.is_empty() {
            thread.start = time;
        }
        let since_start = time - thread.start;
        if !(time.abs() < MOST_TICKS && thread.starts.last().is_none_or(|&last| since_start >= last)) {
            return Err(Error::malformed("the time of a sample is before that of the one before it, or no number"));
        }
        thread.starts.try_push(since_start)?;
        self.add_sample(stack, ticks)
    }

    /// `count` equal samples, which last `ticks` together.
    pub fn add_samples(&mut self, stack: Stack, ticks: f64, count: u32) -> Result<()> {
        let end = self.thread().ends.last().unwrap_or(&0.0) + ticks;
        if !(ticks >= 0.0 && end < MOST_TICKS) {
            let fault = if ticks < 0.0 {
                "negative"
            } else if ticks.is_nan() {
                "not a number"
            } else {
                "too large"
            };
            return Err(Error::malformed(format_args!("the weight of {} is {fault}", self.describe(stack))));
        }
        if count == 0 {
            return Ok(());
        }
        self.limits.check_samples(self.sample_count + count as usize)?;
        let stack = if stack == Stack::EMPTY {
            let idle = self.symbols.functions.add_synthetic(IDLE, Category::Idle)?;
            self.call(Stack::EMPTY, idle)?
        } else {
            stack
        };
        self.sample_count += count as usize;
        let thread = self.thread();
        if count > 1 || !thread.repeats.is_empty() {
            thread.repeats.try_extend(std::iter::repeat_n(1, thread.stacks.len() - thread.repeats.len()))?;
            thread.repeats.try_push(count)?;
        }
        thread.labels.push(thread.label_set, 1)?;
        thread.stacks.try_push(stack.0)?;
        thread.ends.try_push(end)
    }

    pub fn enter(&mut self, function: FunctionId, at: f64) -> Result<()> {
        let open = self.advance(function, at)?;
        self.thread().open = Some(self.call(open, function)?);
        Ok(())
    }

    pub fn leave(&mut self, function: FunctionId, at: f64) -> Result<()> {
        let open = self.thread().open.unwrap_or(Stack::EMPTY);
        if self.draft.function.get(open.0 as usize) != Some(&function) {
            let state = if open == Stack::EMPTY { "no frame".into() } else { self.describe(open) };
            return Err(Error::malformed(format_args!("{} is left while {state} is open", self.name(function))));
        }
        self.advance(function, at)?;
        self.thread().open = Some(Stack(self.draft.parent[open.0 as usize])).filter(|&stack| stack != Stack::EMPTY);
        Ok(())
    }

    /// Gives the time since the last event to the open stack, and returns that stack.
    fn advance(&mut self, function: FunctionId, at: f64) -> Result<Stack> {
        let thread = self.thread();
        let (open, last) = (thread.open.unwrap_or(Stack::EMPTY), thread.last_event.unwrap_or(at));
        if !(at >= last && at.abs() < MOST_TICKS) {
            let fault = if at < last { "before that of the event before it" } else { "not a usable number" };
            return Err(Error::malformed(format_args!("the time of {} is {fault}", self.name(function))));
        }
        if thread.last_event.is_none() && thread.stacks.is_empty() {
            thread.start = at;
        }
        if at > last {
            self.add_sample(open, at - last)?;
        }
        self.thread().last_event = Some(at);
        Ok(open)
    }

    fn name(&self, function: FunctionId) -> String {
        format!("frame {:?}", self.symbols.functions[function].name.chars().take(200).collect::<String>())
    }

    fn describe(&self, stack: Stack) -> String {
        self.draft.function.get(stack.0 as usize).map_or("an empty stack".into(), |&function| self.name(function))
    }

    pub fn finish(mut self, metric: impl Into<Metric>) -> Result<Profile> {
        if let Some(open) = self.threads.iter().find_map(|thread| thread.open) {
            return Err(Error::malformed(format_args!("{} is never left", self.describe(open))));
        }
        self.thread();
        let (tree, node_of) = self.draft.build(self.symbols.functions.count())?;
        let sampled = self.threads.iter().filter(|thread| !thread.stacks.is_empty());
        let zero = sampled.map(|thread| thread.start).reduce(f64::min).unwrap_or(0.0);
        let threads = self.threads.into_iter().map(|thread| thread.finish(&node_of, zero)).collect::<Result<_>>()?;
        Ok(Profile {
            label_sets: Arc::new(self.label_sets),
            ..Profile::new(metric, self.symbols.functions, tree, threads)
        })
    }
}

impl ThreadDraft {
    fn finish(mut self, node_of: &[NodeId], zero: f64) -> Result<Thread> {
        self.ends.try_reserve(1)?;
        self.ends.insert(0, 0.0);
        let offset = if self.stacks.is_empty() { 0.0 } else { self.start - zero };
        let nodes = self.stacks.into_iter().map(|stack| node_of[stack as usize]).collect();
        let repeats = (!self.repeats.is_empty()).then(|| Arc::new(self.repeats));
        let labels = self.labels.iter().any(|(_, set)| set != LabelSetId::NONE);
        let labels = labels.then(|| Arc::new(self.labels));
        let time_axis = match (self.starts.last(), self.ends.last_chunk()) {
            _ if self.is_unordered => None,
            (Some(&last), Some([before, total])) => {
                self.starts.try_push(last + (total - before))?;
                Some(TimeAxis::Starts(Arc::new(self.starts)))
            }
            _ => Some(TimeAxis::EndToEnd),
        };
        let thread =
            Thread::new(Samples { repeats, labels, time_axis, ..Samples::new(nodes, Weights::Listed(self.ends)) });
        Ok(Thread { name: self.name, pid: self.pid, tid: self.tid, offset, ..thread })
    }
}
