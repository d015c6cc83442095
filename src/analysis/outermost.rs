//! A function or a group counts once per sample however often it recurs: only its outermost nodes add to its total.

use crate::error::Result;
use crate::memory::{TryGrow, collected, filled};
use crate::model::{NodeId, Profile};
use crate::vectors::set_bits;
use foldhash::HashMap;

const BLOCK: usize = 64;

pub struct Outermost {
    /// For each node but the root, whether no caller has its function.
    bits: Vec<u64>,
    /// Those of them whose caller has another file, package or category. Only they can be the outermost of a group.
    pub crossings: Vec<NodeId>,
}

impl Outermost {
    pub fn of(profile: &Profile) -> Result<Self> {
        let tree = &*profile.tree;
        let counted_until = &mut filled(profile.functions.count(), NodeId::ROOT)?[..];
        let blocks = tree.function[1..].chunks(BLOCK).zip(tree.end[1..].chunks(BLOCK)).enumerate();
        // Recursion cannot be predicted, so there is no branch.
        let bits = collected(blocks.map(|(block, (functions, ends))| {
            let bits = functions.iter().zip(ends).zip(1 + (block * BLOCK) as u32..).fold(
                0u64,
                |bits, ((&function, &end), node)| {
                    let until = counted_until[function].0;
                    counted_until[function].0 = until.max(end.0);
                    bits << 1 | u64::from(node >= until)
                },
            );
            bits.reverse_bits() >> (BLOCK - functions.len())
        }))?;

        let (origin, mut crossings) = (origins(profile)?, Vec::new());
        let (origin, functions, parents) = (&origin[..], &tree.function[..], &tree.parent[..]);
        for (first, &bits) in (1..).step_by(BLOCK).zip(&bits) {
            for node in set_bits(bits).map(|bit| first + bit) {
                if origin[functions[node]] != origin[functions[parents[node]]] {
                    crossings.try_push(NodeId::at(node))?;
                }
            }
        }
        Ok(Self { bits, crossings })
    }

    /// In preorder.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        let blocks = (1..).step_by(BLOCK).zip(&self.bits);
        blocks.flat_map(|(first, &bits)| set_bits(bits).map(move |bit| NodeId::at(first + bit)))
    }
}

/// A number for each function's file, package and category. The root has its own, since it is in no group.
fn origins(profile: &Profile) -> Result<Vec<u32>> {
    let mut numbers = HashMap::default();
    collected(profile.functions.all().iter().enumerate().map(|(index, function)| {
        *numbers.entry((index == 0, function.file, function.package, function.category as u8)).or_insert(index as u32)
    }))
}
