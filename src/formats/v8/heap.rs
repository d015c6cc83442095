//! V8's sampling heap profiles, the `.heapprofile` files. A node's `selfSize` is its weight, and `samples` is not read.

use super::annotate::annotate;
use super::frames::CallFrame;
use super::members::Members;
use super::write::{call_frame_of, checked_size, stored_of, write_members};
use super::{count_wrappers, is_wrapper};
use crate::error::{Error, Result};
use crate::formats::Options;
use crate::formats::builder::{Builder, Stack};
use crate::formats::table::{Format, Reader, Signature};
use crate::json::Cursor;
use crate::memory::{Output, TryGrow, collected, filled, with_room};
use crate::model::{FunctionId, Metric, NodeId, Position, Profile, Scripts, Thread, Unit};
use crate::store::Stored;
use crate::symbols::SymbolTable;
use std::io::Write;

pub(in crate::formats) const HEAPPROFILE: Format = Format {
    name: "heapprofile",
    title: "V8 `.heapprofile`",
    signatures: &[Signature::Member(|key, value| holds_heap(key, value, 2).unwrap_or(false))],
    reader: Reader::Text(read),
    writer: Format::written_by(write),
};

/// A CPU profile can have a `head` too. The first member that only one of the two has decides.
fn holds_heap(key: &str, mut value: Cursor, wrappers: usize) -> Result<bool> {
    let is_head = key == "head";
    if !(is_head || (wrappers > 0 && is_wrapper(key, &mut value))) {
        return Ok(false);
    }
    value.enter_object()?;
    while let Some(key) = value.next_key()? {
        match &*key {
            "callFrame" | "selfSize" => return Ok(is_head),
            "functionName" | "nodes" => break,
            "children" if is_head && value.peek() == Some(b'[') => {
                value.enter_array()?;
                if value.next_item()? {
                    value.enter_object()?;
                }
            }
            "head" | "profile" if !is_head => return holds_heap(&key, value, wrappers - 1),
            _ => value.skip()?,
        }
    }
    Ok(false)
}

struct Node {
    parent: usize,
    function: Option<FunctionId>,
    size: f64,
}

pub(super) fn read(text: &str, options: &Options) -> Result<Profile> {
    let (mut cursor, wrappers) = (Cursor::new(text.as_bytes()), count_wrappers(text.as_bytes())?);
    let (mut builder, mut members, mut nodes) = (Builder::new(&options.limits)?, Members::default(), Vec::new());
    super::parse::enter_wrappers(&mut cursor, wrappers)?;
    while let Some(key) = cursor.next_key()? {
        match &*key {
            "head" => nodes = read_nodes(&mut cursor, &mut builder, options)?,
            _ => members.read(&key, &mut cursor)?,
        }
    }
    (0..wrappers).try_for_each(|_| cursor.leave_object())?;
    cursor.finish()?;
    if !members.stored.heaps.is_empty() || !members.stored.earlier.is_empty() {
        return Err(Error::malformed("a heap profile has other profiles inside it"));
    }

    builder.thread().is_unordered = true;
    let mut stacks = with_room(nodes.len())?;
    for node in &nodes {
        let caller = stacks.get(node.parent).copied().unwrap_or(Stack::EMPTY);
        let stack = node.function.map_or(Ok(caller), |function| builder.call(caller, function))?;
        stacks.push(stack);
        if node.size != 0.0 {
            let unknown = |builder: &mut Builder| builder.unknown().and_then(|unknown| builder.call(stack, unknown));
            let stack = if stack == Stack::EMPTY { unknown(&mut builder)? } else { stack };
            builder.add_sample(stack, node.size)?;
        }
    }
    members.stored.idle_functions.iter().for_each(|name| builder.symbols.functions.set_idle(name));
    let metric = Metric::new(members.stored.metric.as_deref().unwrap_or(Metric::RETAINED), Unit::Bytes);
    // Nothing here has a time, and the checks of a recording's samples are about times.
    let Stored { warnings, repaired, scripts, sources, .. } = members.stored;
    let stored = Stored { warnings: warnings.or(Some(Vec::new())), repaired, scripts, sources, ..Stored::default() };
    annotate(builder.finish(metric)?, Members { start_time: None, marks: Vec::new(), stored, ..members }, 0.0, options)
}

/// Gives the nodes in preorder. The root has no function.
fn read_nodes(cursor: &mut Cursor, builder: &mut Builder, options: &Options) -> Result<Vec<Node>> {
    let (mut nodes, mut open, mut at_node) = (Vec::new(), usize::MAX, true);
    loop {
        if std::mem::take(&mut at_node) {
            options.limits.check_nodes(nodes.len() + 1)?;
            cursor.enter_object()?;
            nodes.try_push(Node { parent: open, function: None, size: 0.0 })?;
            open = nodes.len() - 1;
        }
        match cursor.next_key()?.as_deref() {
            Some("callFrame") => {
                let frame: CallFrame = cursor.value()?;
                let frame = frame.raw();
                let [line, column] = [frame.line, frame.column].map(|at| at.saturating_add(1).try_into().unwrap_or(0));
                if open > 0 || !frame.url.is_empty() || !matches!(frame.name, "(root)" | "") {
                    let add = if frame.has_script { SymbolTable::add_in_script } else { SymbolTable::add };
                    nodes[open].function =
                        Some(add(&mut builder.symbols, frame.name, frame.url, Position { line, column })?);
                }
            }
            Some("selfSize") => nodes[open].size = cursor.value()?,
            Some("children") if cursor.peek() != Some(b'n') => {
                cursor.enter_array()?;
                at_node = cursor.next_item()?;
            }
            Some(_) => cursor.skip()?,
            None if open == 0 => return Ok(nodes),
            None if nodes[open].function.is_none() => return Err(Error::malformed("a node has no `callFrame`")),
            None => {
                open = nodes[open].parent;
                at_node = cursor.next_item()?;
            }
        }
    }
}

fn write(profile: &Profile) -> Result<Vec<u8>> {
    heapprofile(profile, true)
}

/// The format has one tree, so the threads are summed.
pub fn heapprofile(profile: &Profile, repaired: bool) -> Result<Vec<u8>> {
    let (Unit::Bytes, [first, others @ ..]) = (profile.unit(), &profile.threads[..]) else {
        return Err(Error::invalid_argument(format_args!(
            "this format holds bytes, and the profile's unit is {}: choose a metric such as allocated",
            profile.unit().name()
        )));
    };
    let (tree, functions) = (&profile.tree, &profile.functions);
    let (mut sizes, is_reached) = (filled(tree.count(), 0.0)?, tree.reached(profile.threads.iter())?);
    for thread in &profile.threads {
        thread.samples.each_sum(sizes.len(), |node, size, _| sizes[node] += size)?;
    }
    let frames = collected(functions.ids().map(|id| call_frame_of(functions, id)))?;
    let written = || tree.nodes().filter(|&node| is_reached[node]);
    let mut out =
        Output(with_room(checked_size(written().map(|node| frames[tree.function[node]].len() as u64).sum())?)?);
    write!(out, r#"{{"head":{{"callFrame":{},"selfSize":0,"id":1,"children":["#, frames[FunctionId::ROOT])?;
    let mut depth = 0;
    for node in written() {
        let closed = (depth + 1 - tree.depth[node]) as usize;
        let (before, comma) = ("]}".repeat(closed), if closed > 0 { "," } else { "" });
        let (frame, size, id) = (&frames[tree.function[node]], sizes[node], node.0 + 1);
        write!(out, r#"{before}{comma}{{"callFrame":{frame},"selfSize":{size},"id":{id},"children":["#)?;
        depth = tree.depth[node];
    }
    write!(out, r#"{},"samples":["#, "]}".repeat(depth as usize + 1))?;
    for (ordinal, node) in (1..).zip(written().filter(|&node: &NodeId| sizes[node] > 0.0)) {
        let comma = if ordinal == 1 { "" } else { "," };
        write!(out, r#"{comma}{{"size":{},"nodeId":{},"ordinal":{ordinal}}}"#, sizes[node], node.0 + 1)?;
    }
    write!(out, "]")?;

    let Stored { warnings, idle_functions, mut scripts, .. } = stored_of(profile, first)?;
    others.iter().for_each(|other| Scripts::add_all(&mut scripts, &other.scripts));
    let metric = Some(profile.metric.name.clone());
    let stored = Stored { repaired, metric, warnings, idle_functions, scripts, ..Stored::default() };
    let whole = Thread::new(first.samples.clone());
    let thread = if others.is_empty() { first } else { &whole };
    write_members(&mut out, (profile.name.as_deref(), thread.name.as_deref()), thread, 0.0, &stored)?;
    Ok(out.0)
}
