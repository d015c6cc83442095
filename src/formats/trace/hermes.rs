//! The sampling profiles of Hermes: a trace whose `samples` name entries of its `stackFrames`.
//!
//! A sample lasts until the next of its thread, and the last one lasts the mean. A release build records no files: its
//! frames are on line 1, and their column is the function's address in the bytecode plus 1.

use super::by_thread::ByThread;
use super::events::{ThreadNames, time_of};
use super::json_stream::{JsonStream, Value, members};
use crate::error::{Error, Result};
use crate::formats::Limits;
use crate::formats::builder::{Builder, Stack};
use crate::formats::table::{Format, Reader, Signature};
use crate::memory::{TryGrow, collected, filled};
use crate::model::{Category, Function, FunctionId, Position, Profile, Unit};
use crate::symbols::{ANONYMOUS, GARBAGE_COLLECTOR};
use compact_str::CompactString;
use foldhash::HashMap;
use std::sync::Arc;

pub const FORMAT: Format = Format {
    name: "hermes",
    title: "Hermes",
    signatures: &[Signature::Member(|key, mut value| key == "stackFrames" && value.peek() == Some(b'{'))],
    reader: Reader::Stream(super::read),
    writer: None,
};

/// The file has no end time, so a lone sample lasts this long.
const DEFAULT_INTERVAL: f64 = 1000.0;

/// What a frame of Hermes stands for.
#[derive(Clone, Default)]
pub struct Frame {
    pub name: String,
    pub file: String,
    /// Where the function starts.
    pub position: Position,
    /// Where in the function the sample fell.
    sampled: Position,
    is_bytecode: bool,
}

impl Frame {
    /// `details` are its `funcLine`, `funcColumn` and `funcVirtAddr`.
    pub fn new(name: &str, [line, column, address]: [Value; 3]) -> Self {
        if let Some(address) = address.number::<u32>() {
            // A release build has no files. Its source map has the bytecode as one line.
            let position = Position { line: 1, column: address.saturating_add(1) };
            return Self { name: name.into(), position, is_bytecode: true, ..Self::default() };
        }
        if name == "[GC]" || name.starts_with("[GC ") {
            return Self { name: GARBAGE_COLLECTOR.into(), ..Self::default() };
        }
        let (name, file, at) = split_place(name).unwrap_or((name, "", Position::default()));
        let start = line.number().map(|line| Position { line, column: column.number().unwrap_or(0) });
        let sampled = start.map_or_else(Position::default, |_| at);
        Self { name: name.into(), file: file.into(), position: start.unwrap_or(at), sampled, is_bytecode: false }
    }

    /// The stack of this frame under `caller`. `[root]` is no frame, and alone it is idle.
    pub fn call(&self, builder: &mut Builder, caller: Stack) -> Result<Stack> {
        match self.function(builder)? {
            Some(function) => builder.call(caller, function),
            None => Ok(caller),
        }
    }

    pub fn function(&self, builder: &mut Builder) -> Result<Option<FunctionId>> {
        if self.name == "[root]" {
            return Ok(None);
        }
        if !self.is_bytecode {
            return builder.function(&self.name, &self.file, self.position).map(Some);
        }
        let (functions, category, position) = (&mut builder.symbols.functions, Category::App, self.position);
        let name = if self.name.is_empty() { ANONYMOUS } else { &self.name }.into();
        let package = functions.add_package(category.package());
        functions.add(Function { name, file: None, position, package, category, deopt_reason: None }).map(Some)
    }
}

/// Takes `name(file:line:column)` apart. Both the name and the file may hold brackets of their own.
fn split_place(text: &str) -> Option<(&str, &str, Position)> {
    let (rest, column) = text.strip_suffix(')')?.rsplit_once(':')?;
    let (rest, line) = rest.rsplit_once(':')?;
    let mut depth = 0;
    let opening = rest.bytes().rposition(|byte| {
        depth += i64::from(byte == b')') - i64::from(byte == b'(');
        depth < 0
    });
    let opening = opening.or_else(|| rest.find('('))?;
    Some((&rest[..opening], &rest[opening + 1..], Position { line: line.parse().ok()?, column: column.parse().ok()? }))
}

struct Node {
    frame: Frame,
    parent: Option<u32>,
}

#[derive(Default)]
pub struct StackSamples {
    /// The time and the node of each.
    samples: ByThread<(f64, u32)>,
    index_of: HashMap<CompactString, u32>,
    /// `None` for an id that is used and not defined.
    nodes: Vec<Option<Node>>,
    /// A sample without `sf` has no stack.
    has_stacks: bool,
    untimed: usize,
}

impl StackSamples {
    pub fn read_samples(&mut self, json: &mut JsonStream, limits: &Limits) -> Result<()> {
        json.each_object(["ts", "pid", "tid", "sf"], |[ts, pid, tid, sf]| {
            limits.check_samples(self.samples.count + 1)?;
            self.has_stacks |= !sf.json.is_empty();
            let Some(time) = time_of(ts) else {
                self.untimed += 1;
                return Ok(());
            };
            let node = self.index(sf.plain(), limits)?;
            self.samples.push(pid, tid, (time, node))
        })
    }

    pub fn read_frames(&mut self, json: &mut JsonStream, limits: &Limits) -> Result<()> {
        json.enter_object()?;
        while let Some(id) = json.next_key()? {
            json.step(|cursor, text| {
                let keys = ["name", "parent", "funcLine", "funcColumn", "funcVirtAddr"];
                let [name, parent, details @ ..] = members(cursor, text, keys)?;
                let frame = Frame::new(&name.string().unwrap_or_default(), details);
                let parent = Some(parent.plain()).filter(|id| !matches!(*id, "" | "null"));
                let parent = parent.map(|id| self.index(id, limits)).transpose()?;
                let index = self.index(&id, limits)?;
                match self.nodes[index as usize].replace(Node { frame, parent }) {
                    Some(_) => Err(Error::malformed(format_args!("two stack frames have the id {id:.40}"))),
                    None => Ok(()),
                }
            })?;
        }
        Ok(())
    }

    fn index(&mut self, id: &str, limits: &Limits) -> Result<u32> {
        if let Some(&known) = self.index_of.get(id) {
            return Ok(known);
        }
        limits.check_nodes(self.nodes.len() + 1)?;
        self.index_of.try_reserve(1)?;
        self.index_of.insert(id.into(), self.nodes.len() as u32);
        self.nodes.try_push(None)?;
        Ok(self.nodes.len() as u32 - 1)
    }

    /// The profile and its time 0, or `None` if nothing was sampled.
    pub fn into_profile(self, names: &ThreadNames, limits: &Limits) -> Result<Option<(Profile, f64)>> {
        if !self.has_stacks {
            return Ok(None);
        }
        if self.untimed > 0 {
            return Err(Error::malformed("one of its samples has no usable time"));
        }
        let mut builder = Builder::new(limits)?;
        let (stacks, parentless) = self.stacks(&mut builder)?;
        let (mut zero, mut unknown, mut positions) = (f64::INFINITY, 0, Vec::new());
        for mut list in self.samples.into_lists() {
            list.entries.sort_by(|a, b| a.0.total_cmp(&b.0));
            let (samples, count) = (&list.entries, list.entries.len());
            let (first, last) = (samples[0].0, samples[count - 1].0);
            let mean = if count > 1 { (last - first) / (count - 1) as f64 } else { DEFAULT_INTERVAL };
            list.start_thread(&mut builder, names, first)?;
            zero = zero.min(first);
            for (index, &(time, node)) in samples.iter().enumerate() {
                let stack = match stacks[node as usize] {
                    Some(stack) => stack,
                    None => {
                        unknown += 1;
                        builder.unknown().and_then(|function| builder.call(Stack::EMPTY, function))?
                    }
                };
                builder.add_sample(stack, samples.get(index + 1).map_or(mean, |next| next.0 - time))?;
            }
            let place = |&(_, node): &(f64, u32)| {
                self.nodes[node as usize].as_ref().map_or_else(Position::default, |node| node.frame.sampled)
            };
            let has_places = samples.iter().any(|sample| place(sample).line > 0);
            positions.try_push(has_places.then(|| collected(samples.iter().map(place))).transpose()?)?;
        }
        let mut profile = builder.finish(Unit::Milliseconds)?;
        for (thread, positions) in profile.threads.iter_mut().zip(positions) {
            thread.samples.positions = positions.map(Arc::new);
        }
        profile.warnings.add("unknown-node", "Some samples name no stack frame. They count as (unknown).", unknown);
        profile.warnings.add("broken-tree", "Some nodes have no parent. They hang from the root.", parentless);
        Ok(Some((profile, zero)))
    }

    /// The stack of each node that is defined, and how many name a parent that is not.
    fn stacks(&self, builder: &mut Builder) -> Result<(Vec<Option<Stack>>, usize)> {
        let (mut stacks, mut path, mut parentless) = (filled(self.nodes.len(), None)?, Vec::new(), 0);
        for leaf in 0..self.nodes.len() {
            let (mut next, mut stack) = (Some(leaf), Stack::EMPTY);
            while let Some(index) = next {
                if let Some(known) = stacks[index] {
                    stack = known;
                    break;
                }
                let Some(node) = &self.nodes[index] else {
                    parentless += usize::from(index != leaf);
                    break;
                };
                if path.len() == self.nodes.len() {
                    return Err(Error::malformed("its stack frames are in a cycle"));
                }
                path.try_push((index, node))?;
                next = node.parent.map(|parent| parent as usize);
            }
            while let Some((index, node)) = path.pop() {
                stack = node.frame.call(builder, stack)?;
                stacks[index] = Some(stack);
            }
        }
        Ok((stacks, parentless))
    }
}
