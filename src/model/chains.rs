//! A tree in preorder as chains: stretches in which each node is the first child of the one before.
//!
//! Stacks are deep and leaves few, so a pass that works a chain at a time mostly fills and counts.

use super::NodeId;
use crate::error::Result;
use crate::memory::{TryGrow, filled};
use crate::vectors::set_bits;
use std::ops::Range;
use wide::u32x4;

/// Where each chain starts, and then the number of nodes. The root is in none.
#[derive(Clone, Debug, PartialEq)]
pub struct Chains(Vec<u32>);

impl Chains {
    pub(super) fn of(parents: &[u32]) -> Result<Self> {
        const BLOCK: usize = 64;
        let mut starts = vec![1];
        let (blocks, rest) = parents.get(2..).unwrap_or_default().as_chunks::<BLOCK>();
        let mut first = 2;
        for block in blocks {
            let links = block.as_chunks::<4>().0.iter().zip((0..).step_by(4)).fold(0, |links, (&four, at)| {
                let before = u32x4::splat(first + at - 1) + u32x4::from_array([0, 1, 2, 3]);
                links | u64::from(u32x4::from_array(four).simd_eq(before).to_bitmask()) << at
            });
            starts.try_extend(set_bits(!links).map(|bit| first + bit as u32))?;
            first += BLOCK as u32;
        }
        rest.iter()
            .zip(first..)
            .filter(|&(&parent, node)| parent != node - 1)
            .try_for_each(|(_, node)| starts.try_push(node))?;
        if parents.len() > 1 {
            starts.try_push(parents.len() as u32)?;
        }
        Ok(Self(starts))
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Range<usize>> {
        self.0.windows(2).map(|bounds| bounds[0] as usize..bounds[1] as usize)
    }

    /// How many nodes are in preorder before the first that is not, if node 0 is the root.
    pub(super) fn count_in_preorder(&self, parents: &[u32]) -> Result<usize> {
        let mut open = OpenChains::default();
        for chain in self.iter() {
            if !open.enter(parents[chain.start], chain.clone(), |_| ())? {
                return Ok(chain.start);
            }
        }
        Ok(parents.len())
    }

    pub(super) fn ends(&self, parents: &[u32]) -> Result<Vec<NodeId>> {
        let (mut ends, mut open) = (filled(parents.len(), NodeId::at(parents.len()))?, OpenChains::default());
        for chain in self.iter() {
            let start = NodeId::at(chain.start);
            open.enter(parents[start], chain, |closed| ends[closed].fill(start))?;
        }
        Ok(ends)
    }

    pub(super) fn depths(&self, parents: &[u32]) -> Result<Vec<u32>> {
        let mut depths = filled(parents.len(), 0)?;
        for chain in self.iter() {
            let first = depths[parents[chain.start] as usize] + 1;
            depths[chain].iter_mut().zip(first..).for_each(|(depth, value)| *depth = value);
        }
        Ok(depths)
    }
}

/// The stack of the last node that was entered, without the root.
#[derive(Default)]
struct OpenChains(Vec<Range<usize>>);

impl OpenChains {
    /// Hands the nodes below `parent` to `close`, and opens `chain`. False if `parent` is not on the stack.
    #[inline]
    fn enter(&mut self, parent: u32, chain: Range<usize>, mut close: impl FnMut(Range<usize>)) -> Result<bool> {
        let parent = parent as usize;
        while let Some(below) = self.0.pop_if(|open| open.start > parent) {
            close(below);
        }
        match self.0.last_mut() {
            Some(open) if parent < open.end => close(parent + 1..std::mem::replace(&mut open.end, parent + 1)),
            None if parent == 0 => {}
            _ => return Ok(false),
        }
        self.0.try_push(chain).map(|()| true)
    }
}
