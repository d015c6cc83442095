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

/// The lines, in the order of the tree. Each costs its length and one byte.
pub fn outline(paths: &Paths, mut room: usize) -> Vec<String> {
    // Positive doubles order as their bits do.
    let claim = |node: NodeId, level: usize| (paths.total[node] * LEVEL_DISCOUNT.powi(level as i32)).to_bits();
    let below = |node: NodeId, place: Vec<usize>| {
        let callees =
            paths.callees(node).into_iter().filter(|&callee| paths.total[callee] >= SMALLEST_SHARE * paths.busy());
        callees.enumerate().map(move |(rank, callee)| {
            (claim(callee, place.len()), std::cmp::Reverse([&place[..], &[rank]].concat()), callee)
        })
    };
    let mut candidates: BinaryHeap<_> = below(NodeId::ROOT, Vec::new()).collect();
    let mut lines = Vec::new();
    while let Some((_, std::cmp::Reverse(place), first)) = candidates.pop() {
        // A chain goes on while what it leaves behind is too little for a line of its own.
        let least = paths.total[first] - (0.1 * paths.total[first]).min(2.0 * SMALLEST_SHARE * paths.busy());
        let main_callee =
            |&node: &NodeId| paths.callees(node).first().copied().filter(|&callee| paths.total[callee] >= least);
        let chain: Vec<_> = std::iter::successors(Some(first), main_callee).collect();
        let line = paths.line(&chain, place.len() - 1, LONGEST_LABEL);
        let Some(left) = room.checked_sub(line.len() + 1) else { break };
        room = left;
        candidates.extend(below(chain[chain.len() - 1], place.clone()));
        lines.push((place, line));
    }
    lines.sort_unstable();
    lines.into_iter().map(|(_, line)| line).collect()
}
