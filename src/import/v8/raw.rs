//! A V8 profile as it was written, in columns, before any repair.

use super::frames::{Frames, PositionTicks};
use super::members::Members;
use super::timeline::Deltas;
use crate::error::Result;
use crate::memory::{TryGrow, with_room};
use crate::model::{LineTicks, NodeId};
use foldhash::fast::RandomState;
use indexmap::IndexSet;

#[derive(Default)]
pub struct RawProfile {
    pub(crate) frames: Frames,
    pub(crate) nodes: RawNodes,
    pub(crate) ids: Ids,
    /// Whether the nodes came from a nested `head`.
    pub(crate) is_nested: bool,
    pub(crate) samples: Vec<u32>,
    pub(crate) time_deltas: Option<Deltas>,
    pub(crate) timestamps: Option<Vec<f64>>,
    pub(crate) members: Members,
}

/// `id`, `frame` and `child_count` have one entry for each node.
#[derive(Default)]
pub struct RawNodes {
    pub id: Vec<u32>,
    pub frame: Vec<u32>,
    /// The index and the count of each node that has any.
    pub hits: Vec<(u32, u32)>,
    pub child_count: Vec<u32>,
    /// The `children` of all nodes, end to end. A nested profile has none: its nodes are in preorder.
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

    pub fn append(&mut self, other: Self) -> Result<()> {
        let shift = self.count() as u32;
        self.id.try_extend(other.id.into_iter())?;
        self.frame.try_extend(other.frame.into_iter())?;
        self.hits.try_extend(other.hits.into_iter().map(|(index, hits)| (index + shift, hits)))?;
        self.child_count.try_extend(other.child_count.into_iter())?;
        self.child_ids.try_extend(other.child_ids.into_iter())?;
        self.parent_ids.try_extend(other.parent_ids.into_iter().map(|(index, id)| (index + shift, id)))?;
        self.line_ticks
            .try_extend(other.line_ticks.into_iter().map(|t| LineTicks { node: NodeId(t.node.0 + shift), ..t }))?;
        self.deopt_reasons.try_extend(other.deopt_reasons.into_iter().map(|(index, reason)| (index + shift, reason)))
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
