//! The hot paths that say the most in a given number of bytes.
//!
//! Cutting at a percentage would spend every line on one deep spine. Here the shallow branches, which are a
//! program's phases, come first.

use super::paths::Paths;
use crate::model::NodeId;
use std::collections::BinaryHeap;

const LONGEST_LABEL: usize = 110;
/// What a line's claim to be shown loses with each level.
const LEVEL_DISCOUNT: f64 = 0.6;
/// Of the busy time.
const SMALLEST_SHARE: f64 = 0.01;

/// A chain follows a callee that has nine tenths of its first frame, so no smaller node is named.
pub const SMALLEST_NAMED: f64 = 0.9 * SMALLEST_SHARE;

/// The lines, in the order of the tree. Each costs its length and one byte.
pub fn outline(paths: &Paths, mut room: usize) -> Vec<String> {
    // A candidate has its claim, its place in the tree, its first node and how often the tree forks above it.
    let below = |node: NodeId, place: Vec<usize>, forks: i32| {
        let callees =
            paths.callees(node).into_iter().filter(|&callee| paths.total[callee] >= SMALLEST_SHARE * paths.busy());
        callees.enumerate().map(move |(rank, callee)| {
            // Positive doubles order as their bits do.
            let claim = (paths.total[callee] * LEVEL_DISCOUNT.powi(forks)).to_bits();
            (claim, std::cmp::Reverse([&place[..], &[rank]].concat()), callee, forks)
        })
    };
    let mut candidates: BinaryHeap<_> = below(NodeId::ROOT, Vec::new(), 0).collect();
    let mut lines = Vec::new();
    while let Some((_, std::cmp::Reverse(place), first, forks)) = candidates.pop() {
        // A chain goes on while what it leaves behind is too little for a line of its own.
        let least = paths.total[first] - (0.1 * paths.total[first]).min(2.0 * SMALLEST_SHARE * paths.busy());
        let main_callee =
            |&node: &NodeId| paths.callees(node).first().copied().filter(|&callee| paths.total[callee] >= least);
        let chain = paths.chain(first, main_callee);
        let (line, covered) = paths.line(&chain, place.len() - 1, LONGEST_LABEL);
        let Some(left) = room.checked_sub(line.len() + 1) else { break };
        room = left;
        // The rest of a chain that did not fit on its line loses nothing of its claim.
        candidates.extend(below(chain[covered - 1], place.clone(), forks + i32::from(covered == chain.len())));
        lines.push((place, line));
    }
    lines.sort_unstable();
    lines.into_iter().map(|(_, line)| line).collect()
}
