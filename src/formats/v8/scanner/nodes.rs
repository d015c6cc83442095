//! Scans the `nodes` array.

use super::bytes::{Bytes, Digits};
use super::frames::{FrameCache, Layout};
use super::pieces::{Array, Items, Stop, has_next, scan_items};
use crate::error::Result;
use crate::formats::v8::RawProfile;
use crate::formats::v8::frames::Frames;
use crate::formats::v8::raw::RawNodes;
use crate::json::Text;
use crate::memory::TryGrow;
use crate::model::{LineTicks, NodeId};
use crate::vectors::prefetch;
use std::sync::Mutex;

/// The size in bytes of the shortest node that V8 writes.
pub const SHORTEST_NODE: usize = 110;

/// Longer white space is not worth keeping a copy of.
const LONGEST_PATTERN: usize = 4096;

pub fn scan_nodes(raw: &mut RawProfile, array: Array) -> Result<Option<u64>> {
    let nodes = Nodes { frames: Mutex::new(Frames::for_nodes(array.likely_most(SHORTEST_NODE))) };
    raw.nodes = RawNodes::with_room(array.likely_most(SHORTEST_NODE));
    let end = array.scan(&nodes, |piece| {
        array.limits.check_nodes(raw.nodes.count() + piece.count())?;
        raw.nodes.append(piece)
    })?;
    Ok(nodes.frames.into_inner().ok().and_then(|frames| {
        raw.frames = frames;
        end
    }))
}

struct Nodes {
    frames: Mutex<Frames>,
}

impl Items for Nodes {
    type Memory = (FrameCache, IndentedLinks);
    type Piece = RawNodes;

    fn guess_start(bytes: Bytes) -> Option<usize> {
        let mut starts = memchr::memchr_iter(b',', bytes.all).map(|comma| comma + 1);
        starts.find(|&at| Bytes { at, ..bytes }.eat(br#"{"id":"#))
    }

    fn scan(&self, memory: &mut Self::Memory, bytes: Bytes, limit: usize, nodes: &mut RawNodes) -> Stop {
        scan_items(
            bytes,
            limit,
            #[inline(always)]
            |bytes| {
                let (first, lengths) = (nodes.count(), (nodes.child_ids.len(), nodes.line_ticks.len()));
                let mut last_start = bytes.at;
                let more = self.chain(bytes, limit, &mut last_start, memory, nodes);
                let links = first as u32..(nodes.count() - usize::from(more.is_some())) as u32;
                if more.is_none() {
                    nodes.child_ids.truncate(lengths.0);
                    nodes.line_ticks.truncate(lengths.1);
                    bytes.at = last_start;
                }
                if links.is_empty() {
                    return more;
                }
                nodes.chains.push(links);
                // A node that failed is tried again, as an item of its own.
                more.or(Some(true))
            },
        )
    }
}

impl Nodes {
    /// Reads nodes that only call the next one, and then any node. Returns whether a node follows.
    #[inline(always)]
    fn chain(
        &self,
        bytes: &mut Bytes,
        limit: usize,
        last_start: &mut usize,
        (cache, indented): &mut (FrameCache, IndentedLinks),
        nodes: &mut RawNodes,
    ) -> Option<bool> {
        bytes.expect(br#"{"id":"#)?;
        let mut id = bytes.unsigned()?;
        let hits = hit_count(bytes)?;
        bytes.expect(br#","callFrame":"#)?;
        loop {
            let frame = cache.read(bytes, Layout::Listed, &self.frames)?;
            let link = match (hits, bytes.is_indented) {
                (Some(_), _) => None,
                (None, true) => indented.at(bytes.rest()),
                (None, false) => bytes.rest().first_chunk().and_then(Link::at),
            };
            let Some(link) = link.filter(|link| bytes.at + link.child_start < limit) else {
                return Self::finish_node(bytes, id, frame, hits, nodes);
            };
            nodes.push_link(id, frame).ok()?;
            (id, *last_start) = (link.child, bytes.at + link.child_start);
            bytes.at += link.length;
            prefetch(bytes.rest());
        }
    }

    /// Reads the members after a frame, in the orders that V8 and `v8-profiler-next` use.
    #[inline(always)]
    fn finish_node(
        bytes: &mut Bytes,
        id: u32,
        frame: u32,
        mut hits: Option<u32>,
        nodes: &mut RawNodes,
    ) -> Option<bool> {
        if !bytes.eat(b"}") {
            bytes.expect(br#","lineTicks":["#)?;
            bytes.aside(|bytes| line_ticks(bytes, nodes.count(), &mut nodes.line_ticks))?;
            bytes.expect(b"}")?;
        }
        if hits.is_none() {
            hits = hit_count(bytes)?;
        }
        let first_child = nodes.child_ids.len();
        if bytes.eat(br#","children":["#) {
            bytes.items(
                #[inline(always)]
                |bytes| nodes.child_ids.try_push(bytes.unsigned()?).ok(),
            )?;
        }
        let mut deopt_reason = None;
        if !bytes.eat(b"}") {
            if bytes.eat(br#","deoptReason":"#) {
                deopt_reason = Some(serde_json::from_slice::<Text>(bytes.aside(Bytes::quoted)?).ok()?);
            }
            if bytes.eat(br#","positionTicks":["#) {
                bytes.aside(|bytes| line_ticks(bytes, nodes.count(), &mut nodes.line_ticks))?;
            }
            bytes.expect(b"}")?;
        }
        let more = has_next(bytes)?;
        if let Some(reason) = deopt_reason {
            nodes.deopt_reasons.push((nodes.count() as u32, reason.into_string()));
        }
        nodes.push(id, frame, hits.unwrap_or(0), (nodes.child_ids.len() - first_child) as u32).ok()?;
        Some(more)
    }
}

/// The text from one frame to the next, where a node has no hits and the next node is its only child.
/// Stacks are deep and samples few, so most nodes are such links.
struct Link {
    child: u32,
    child_start: usize,
    length: usize,
}

impl Link {
    #[inline(always)]
    fn at(text: &[u8; 64]) -> Option<Self> {
        let rest = text.strip_prefix(br#"},"hitCount":0,"children":["#)?;
        let child = Digits::leading(*rest.first_chunk()?)?;
        let next = rest[child.length..].strip_prefix(br#"]},{"id":"#)?;
        let child_start = text.len() - next.len() - br#"{"id":"#.len();
        let frame = next[child.length..].strip_prefix(br#","callFrame":"#)?;
        let link = Self { child: child.value(), child_start, length: text.len() - frame.len() };
        child.lead(*next.first_chunk()?).then_some(link)
    }
}

/// The links of an indented text all have the same white space, so the first one is the pattern for the others.
#[derive(Default)]
struct IndentedLinks(Option<Pattern>);

struct Pattern {
    /// What stands before, between and after the two copies of the child's id.
    parts: [Box<[u8]>; 3],
    /// Where the child starts in the second part.
    child_start: usize,
}

impl IndentedLinks {
    #[inline(always)]
    fn at(&mut self, text: &[u8]) -> Option<Link> {
        if self.0.is_none() {
            self.0 = Pattern::of(text);
        }
        let Pattern { parts: [before, between, after], child_start } = self.0.as_ref()?;
        let rest = text.strip_prefix(&**before)?;
        let child = Digits::leading(*rest.first_chunk()?)?;
        let next = rest[child.length..].strip_prefix(&**between)?;
        let frame = next.get(child.length..)?.strip_prefix(&**after)?;
        let child_start = before.len() + child.length + child_start;
        let link = Link { child: child.value(), child_start, length: text.len() - frame.len() };
        child.lead(*next.first_chunk()?).then_some(link)
    }
}

impl Pattern {
    #[inline(never)]
    fn of(text: &[u8]) -> Option<Self> {
        let id = |bytes: &mut Bytes| {
            bytes.skip_indent();
            let start = bytes.at;
            bytes.unsigned().map(|_| start..bytes.at)
        };
        let mut bytes = Bytes::new(text, true);
        bytes.expect(br#"},"hitCount":0,"children":["#)?;
        let first = id(&mut bytes)?;
        bytes.expect(b"]},")?;
        let child_start = bytes.at - first.end;
        bytes.expect(br#"{"id":"#)?;
        let second = id(&mut bytes)?;
        bytes.expect(br#","callFrame":"#)?;
        bytes.skip_indent();
        let parts = [0..first.start, first.end..second.start, second.end..bytes.at];
        (bytes.at <= LONGEST_PATTERN).then(|| Self { parts: parts.map(|part| text[part].into()), child_start })
    }
}

#[inline(always)]
fn hit_count(bytes: &mut Bytes) -> Option<Option<u32>> {
    if bytes.eat(br#","hitCount":"#) { bytes.unsigned().map(Some) } else { Some(None) }
}

/// Reads an array of ticks whose `[` has been passed.
pub fn line_ticks(bytes: &mut Bytes, index: usize, list: &mut Vec<LineTicks>) -> Option<()> {
    bytes.items(|bytes| {
        bytes.expect(br#"{"line":"#)?;
        let line = bytes.signed()?.try_into().unwrap_or(0);
        (bytes.eat(br#","ticks":"#) || bytes.eat(br#","hitCount":"#)).then_some(())?;
        let ticks = bytes.unsigned()?;
        bytes.expect(b"}")?;
        list.try_push(LineTicks { node: NodeId::at(index), line, ticks }).ok()
    })
}
