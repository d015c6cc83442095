//! From V8's ranges of one function to its steps.

use serde::Deserialize;
use std::cmp::Reverse;

/// The function itself or a block in it. V8 leaves out a block that ran as often as the one around it.
#[derive(Clone, Copy, Deserialize)]
pub struct Range {
    #[serde(rename = "startOffset")]
    pub start: u32,
    #[serde(rename = "endOffset")]
    pub end: u32,
    /// V8 counts in 32 bits, and reports them with a sign.
    count: i64,
}

impl Range {
    pub fn runs(self) -> u64 {
        u64::from(self.count as u32)
    }

    fn holds(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }
}

/// Each take lists its ranges outermost first. They are added up block by block, so it does not matter where they were cut.
pub fn steps_of(takes: &[Vec<Range>]) -> u64 {
    let mut blocks: Vec<_> = takes.iter().flatten().map(|&range| (range, range.runs())).collect();
    if takes.len() > 1 {
        blocks.sort_by_key(|(it, _)| (it.start, Reverse(it.end)));
        blocks.dedup_by_key(|(it, _)| (it.start, it.end));
        for (block, runs) in &mut blocks {
            *runs = takes.iter().filter_map(|take| take.iter().rfind(|it| it.holds(*block))).map(|it| it.runs()).sum();
        }
    }
    let (mut steps, mut open) = (0, Vec::<(Range, u64)>::new());
    for (block, runs) in blocks {
        let mut before = None;
        while open.last().is_some_and(|(outer, _)| outer.end <= block.start) {
            before = open.pop().map(|(_, runs)| runs);
        }
        let around = open.last().map(|&(_, runs)| runs);
        // V8 joins two arms that ran equally often, unless a space or a comment stands between them.
        let is_other_arm = before == Some(runs) && around == Some(2 * runs);
        if around != Some(runs) && !is_other_arm {
            steps += runs;
        }
        open.push((block, runs));
    }
    steps
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steps(takes: &[&[(u32, u32, i64)]]) -> u64 {
        let range = |&(start, end, count): &(u32, u32, i64)| Range { start, end, count };
        steps_of(&takes.iter().map(|take| take.iter().map(range).collect()).collect::<Vec<_>>())
    }

    #[test]
    fn counts_calls_and_blocks() {
        assert_eq!(steps(&[&[(0, 90, 2), (10, 30, 50), (15, 20, 7), (40, 60, 50)]]), 109);
        assert_eq!(steps(&[&[(0, 90, 1), (10, 30, -1)]]), 1 << 32);
    }

    #[test]
    fn a_cut_changes_nothing() {
        let cut = steps(&[&[(0, 90, 1), (20, 90, 0)], &[(0, 90, 0), (20, 90, 1), (30, 40, 9)]]);
        assert_eq!(cut, steps(&[&[(0, 90, 1), (30, 40, 9)]]));
    }

    #[test]
    fn a_space_between_arms_changes_nothing() {
        assert_eq!(steps(&[&[(0, 90, 8), (10, 20, 4), (21, 30, 4)]]), steps(&[&[(0, 90, 8), (10, 30, 4)]]));
    }
}
