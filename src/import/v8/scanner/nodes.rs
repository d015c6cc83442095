//! Scans the `nodes` array.

use super::bytes::Bytes;
use super::frames::{FrameCache, Layout};
use super::pieces::{Array, Items, Stop, has_next, scan_items};
use crate::error::Result;
use crate::import::v8::RawProfile;
use crate::import::v8::frames::Frames;
use crate::import::v8::raw::RawNodes;
use crate::json::Text;
use crate::memory::TryGrow;
use crate::model::{LineTicks, NodeId};
use std::sync::Mutex;

/// In bytes, of those that V8 writes.
pub const SHORTEST_NODE: usize = 110;

pub fn scan_nodes(raw: &mut RawProfile, array: Array) -> Result<Option<u64>> {
    let nodes = Nodes { frames: Mutex::default() };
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
    type Memory = FrameCache;
    type Piece = RawNodes;

    fn guess_start(bytes: Bytes) -> Option<usize> {
        let mut starts = memchr::memchr_iter(b',', bytes.all).map(|comma| comma + 1);
        starts.find(|&at| Bytes { at, ..bytes }.eat(br#"{"id":"#))
    }

    fn scan(&self, cache: &mut FrameCache, bytes: Bytes, limit: usize) -> (RawNodes, Stop) {
        let mut nodes = RawNodes::with_room(limit.min(bytes.all.len()) / SHORTEST_NODE);
        let stop = scan_items(
            bytes,
            limit,
            #[inline(always)]
            |bytes| {
                let lengths = (nodes.child_ids.len(), nodes.line_ticks.len());
                let more = self.node(bytes, cache, &mut nodes);
                if more.is_none() {
                    nodes.child_ids.truncate(lengths.0);
                    nodes.line_ticks.truncate(lengths.1);
                }
                more
            },
        );
        (nodes, stop)
    }
}

impl Nodes {
    /// Reads the members in the orders that V8 and `v8-profiler-next` use, and says whether a node follows.
    #[inline(always)]
    fn node(&self, bytes: &mut Bytes, cache: &mut FrameCache, nodes: &mut RawNodes) -> Option<bool> {
        bytes.expect(br#"{"id":"#)?;
        let id = bytes.unsigned()?;
        let mut hits = hit_count(bytes)?;
        bytes.expect(br#","callFrame":"#)?;
        let frame = cache.read(bytes, Layout::Listed, &self.frames)?;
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
