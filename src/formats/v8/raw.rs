//! A V8 profile as it was written, in columns, before any repair.

use super::frames::{Frames, PositionTicks};
use super::members::Members;
use super::timeline::Deltas;
use crate::error::Result;
use crate::memory::{TryGrow, with_room};
use crate::model::{LineTicks, NodeId};
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use std::ops::Range;

#[derive(Default)]
pub struct RawProfile {
    pub(crate) frames: Frames,
    pub(crate) nodes: RawNodes,
    pub(crate) ids: Ids,
    /// Whether the nodes came from a nested `head`.
    pub(crate) is_nested: bool,
    /// Whether it is one of the earlier parts of a recording.
    pub(crate) is_part: bool,
    pub(crate) samples: Vec<u32>,
    pub(crate) time_deltas: Option<Deltas>,
    /// How many of the deltas the reader has already made negative.
    pub(crate) wrapped_deltas: usize,
    pub(crate) timestamps: Option<Vec<f64>>,
    pub(crate) members: Members,
}

/// `id` and `frame` have one entry for each node.
#[derive(Default)]
pub struct RawNodes {
    pub id: Vec<u32>,
    pub frame: Vec<u32>,
    /// The index and the count of each node that has any.
    pub hits: Vec<(u32, u32)>,
    /// Indexes of nodes whose only child is the next node, in order. A reader need not look for them.
    pub chains: Vec<Range<u32>>,
    /// For each node outside `chains`.
    pub child_count: Vec<u32>,
    /// The `children` of those nodes, end to end. A nested profile has none: its nodes are in preorder.
    pub child_ids: Vec<u32>,
    /// A node's index, and the id in its `parent` member.
    pub parent_ids: Vec<(u32, u32)>,
    /// With a node's index in place of its id in the tree.
    pub line_ticks: Vec<LineTicks>,
    pub deopt_reasons: Vec<(u32, String)>,
}

impl RawNodes {
    /// Growing would copy the columns into fresh memory. Where the room cannot be had, they grow all the same.
    pub fn with_room(count: usize) -> Self {
        let [id, frame, child_count, child_ids] = [(); 4].map(|()| with_room(count).unwrap_or_default());
        Self { id, frame, child_count, child_ids, ..Self::default() }
    }

    pub fn count(&self) -> usize {
        self.id.len()
    }

    #[inline(always)]
    pub fn push(&mut self, id: u32, frame: u32, hits: u32, child_count: u32) -> Result<()> {
        self.add_hits(self.count(), hits)?;
        self.id.try_push(id)?;
        self.frame.try_push(frame)?;
        self.child_count.try_push(child_count)
    }

    /// For a node of `chains`.
    #[inline(always)]
    pub fn push_link(&mut self, id: u32, frame: u32) -> Result<()> {
        self.id.try_push(id)?;
        self.frame.try_push(frame)
    }

    #[inline(always)]
    pub fn add_hits(&mut self, index: usize, hits: u32) -> Result<()> {
        if hits > 0 { self.hits.try_push((index as u32, hits)) } else { Ok(()) }
    }

    pub fn add_ticks(&mut self, index: usize, ticks: &[PositionTicks]) -> Result<()> {
        let node = NodeId::at(index);
        self.line_ticks.try_extend(ticks.iter().map(|t| LineTicks {
            node,
            line: t.line.try_into().unwrap_or(0),
            ticks: t.ticks,
        }))
    }

    /// Leaves `other` empty.
    pub fn append(&mut self, other: &mut Self) -> Result<()> {
        let shift = self.count() as u32;
        self.id.try_append(&mut other.id)?;
        self.frame.try_append(&mut other.frame)?;
        self.hits.try_extend(other.hits.drain(..).map(|(index, hits)| (index + shift, hits)))?;
        self.chains.try_extend(other.chains.drain(..).map(|chain| chain.start + shift..chain.end + shift))?;
        self.child_count.try_append(&mut other.child_count)?;
        self.child_ids.try_append(&mut other.child_ids)?;
        self.parent_ids.try_extend(other.parent_ids.drain(..).map(|(index, id)| (index + shift, id)))?;
        self.line_ticks
            .try_extend(other.line_ticks.drain(..).map(|t| LineTicks { node: NodeId(t.node.0 + shift), ..t }))?;
        self.deopt_reasons.try_extend(other.deopt_reasons.drain(..).map(|(index, reason)| (index + shift, reason)))
    }
}

/// Fits any whole id into 32 bits: those of 31 bits stand for themselves, and the others are numbered.
#[derive(Default)]
pub struct Ids {
    wide: IndexSet<i64, RandomState>,
}

impl Ids {
    const FIRST_WIDE: u32 = 1 << 31;
    /// A nested node needs no id unless a sample names it.
    pub const MISSING: u32 = u32::MAX;

    #[inline]
    pub fn narrow(&mut self, id: i64) -> u32 {
        match u32::try_from(id) {
            Ok(id) if id < Self::FIRST_WIDE => id,
            _ => Self::FIRST_WIDE.saturating_add(self.wide.insert_full(id).0 as u32),
        }
    }

    pub fn recorded(&self, id: u32) -> i64 {
        let wide = id.checked_sub(Self::FIRST_WIDE).and_then(|index| self.wide.get_index(index as usize));
        wide.copied().unwrap_or(id.into())
    }
}
