//! Scans the nested `head` of `v8-profiler-next`.
//!
//! An item is the start of a node and the ends that follow it, so a piece need not know how deep it is.

use super::bytes::Bytes;
use super::frames::{FrameCache, Layout};
use super::nodes::{SHORTEST_NODE, line_ticks};
use super::pieces::{Array, Items, Stop, scan_items};
use crate::error::Result;
use crate::formats::v8::RawProfile;
use crate::formats::v8::frames::Frames;
use crate::formats::v8::raw::RawNodes;
use crate::memory::TryGrow;
use crate::model::NodeId;
use std::mem::take;
use std::sync::Mutex;

const NODE_START: &[u8] = br#"{"functionName":"#;

pub fn scan_head(raw: &mut RawProfile, array: Array) -> Result<Option<u64>> {
    let head = Head { frames: Mutex::default() };
    let mut nodes = RawNodes::with_room(array.likely_most(SHORTEST_NODE));
    let (mut open, mut closed, mut is_one_tree) = (Vec::new(), Vec::new(), true);
    let end = array.scan(&head, |piece| {
        let (first, mut ticks) = (nodes.count(), take(&mut piece.line_ticks));
        array.limits.check_nodes(first + piece.count())?;
        nodes.append(piece)?;
        closed.clear();
        for node in first..nodes.count() {
            let ends = take(&mut nodes.child_count[node]);
            open.last().into_iter().for_each(|&parent: &NodeId| nodes.child_count[parent] += 1);
            is_one_tree &= open.is_empty() == (node == 0) && ends as usize <= open.len() + 1;
            open.try_push(NodeId::at(node))?;
            closed.try_extend(open.drain(open.len().saturating_sub(ends as usize)..).rev())?;
        }
        if is_one_tree {
            ticks.iter_mut().for_each(|ticks| ticks.node = closed[ticks.node]);
        }
        nodes.line_ticks.try_extend(ticks.into_iter())
    })?;
    nodes.line_ticks.sort_by_key(|ticks| ticks.node);
    let is_whole = is_one_tree && open.is_empty() && nodes.count() > 0;
    Ok(head.frames.into_inner().ok().filter(|_| is_whole).and_then(|frames| {
        (raw.frames, raw.nodes, raw.is_nested) = (frames, nodes, true);
        end
    }))
}

struct Head {
    frames: Mutex<Frames>,
}

impl Items for Head {
    type Memory = FrameCache;
    /// Its `child_count` holds how many nodes end after each start, and its ticks name a node by the number of its end.
    type Piece = RawNodes;

    fn guess_start(bytes: Bytes) -> Option<usize> {
        memchr::memmem::find(bytes.all.get(1..)?, NODE_START).map(|at| at + 1)
    }

    fn scan(&self, cache: &mut FrameCache, bytes: Bytes, limit: usize, nodes: &mut RawNodes) -> Stop {
        let mut ended = 0;
        scan_items(
            bytes,
            limit,
            #[inline(always)]
            |bytes| {
                let tick_count = nodes.line_ticks.len();
                self.item(bytes, cache, nodes, &mut ended).or_else(|| {
                    nodes.line_ticks.truncate(tick_count);
                    None
                })
            },
        )
    }
}

impl Head {
    /// Returns whether another node follows.
    #[inline(always)]
    fn item(&self, bytes: &mut Bytes, cache: &mut FrameCache, nodes: &mut RawNodes, ended: &mut usize) -> Option<bool> {
        let frame = cache.read(bytes, Layout::Nested, &self.frames)?;
        bytes.expect(br#","id":"#)?;
        let id = bytes.unsigned()?;
        if bytes.eat(br#","scriptId":"#) {
            bytes.unsigned()?;
        }
        bytes.expect(br#","hitCount":"#)?;
        let hits = bytes.unsigned()?;
        bytes.expect(br#","children":["#)?;
        let mut ends = 0;
        while bytes.eat(b"]") {
            if bytes.eat(br#","lineTicks":["#) {
                bytes.aside(|bytes| line_ticks(bytes, *ended + ends, &mut nodes.line_ticks))?;
            }
            bytes.expect(b"}")?;
            ends += 1;
        }
        let more = match (ends, bytes.rest()) {
            (0, [b'{', ..]) => true,
            (1.., [b',', b'{', ..]) => bytes.eat(b","),
            (1.., [b',', b'"', ..] | [b'}', ..]) => false,
            _ => return None,
        };
        nodes.push(id, frame, hits, ends.try_into().ok()?).ok()?;
        *ended += ends;
        Some(more)
    }
}
