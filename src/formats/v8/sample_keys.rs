//! Which frame of the draft each sample means.
//!
//! A sample holds a key. V8's own ids serve as keys, so millions of samples need not be rewritten for the repairs.

use super::links::{ABSENT, IdIndex};
use crate::error::Result;
use crate::memory::{TryGrow, collected};
use crate::model::NodeId;
use crate::parallel::map_parts_mut;

/// That of a sample without a frame.
pub const STACKLESS: u32 = 0;

/// With fewer samples than this for each node, rewriting the samples costs less than a table of the nodes.
const SAMPLES_WORTH_A_TABLE: usize = 4;

pub struct SampleKeys {
    /// The frames of the first keys. Past them, key `n + 1` is frame `n`.
    table: Vec<u32>,
}

impl SampleKeys {
    /// For `samples` that hold the ids of `count` nodes.
    pub fn of_ids(samples: &mut [u32], index: &IdIndex, count: usize) -> Result<Self> {
        if let Some(table) =
            Some(index).filter(|_| samples.len() / SAMPLES_WORTH_A_TABLE > count).and_then(|index| index.dense(count))
        {
            return Ok(Self { table: collected(table.iter().copied())? });
        }
        Ok(Self::rewriting(samples, |id| index.get(id)))
    }

    pub fn rewriting(samples: &mut [u32], frame_of: impl Fn(u32) -> Option<u32> + Sync) -> Self {
        let key_of = |sample: u32| frame_of(sample).map_or(STACKLESS, |frame| frame + 1);
        map_parts_mut(samples, |_, part| part.iter_mut().for_each(|sample| *sample = key_of(*sample)));
        Self { table: vec![ABSENT] }
    }

    /// Past the draft's frames if the key has none.
    #[inline]
    pub fn frame(&self, key: u32) -> u32 {
        self.table.get(key as usize).copied().unwrap_or(key.wrapping_sub(1))
    }

    /// For a recorded frame.
    pub fn of_recorded(&self, frame: usize, id: u32) -> u32 {
        if self.table.len() > 1 { id } else { frame as u32 + 1 }
    }

    /// For a frame after the recorded ones.
    pub fn of_added(frame: u32) -> u32 {
        frame + 1
    }

    pub fn set_stackless_frame(&mut self, frame: u32) {
        self.table[STACKLESS as usize] = frame;
    }

    /// From each frame's node to each key's.
    pub fn nodes(&self, mut node_of: Vec<NodeId>) -> Result<Vec<NodeId>> {
        let node = |&frame: &u32| node_of.get(frame as usize).copied().unwrap_or(NodeId::ROOT);
        let first = collected(self.table.iter().map(node))?;
        node_of.try_push(NodeId::ROOT)?;
        node_of.rotate_right(1);
        node_of[..first.len()].copy_from_slice(&first);
        Ok(node_of)
    }
}
