//! Warnings about a sampler's recording that is well-formed but may mislead. Each looks at one thread's profile.

use crate::error::Result;
use crate::model::{Category, DEEPEST_WALK, Durations, NodeId, Profile, Thread};
use crate::parallel::{both, map_parts};
use crate::vectors::any;

pub fn note_truncated_stacks_and_long_gaps(profile: &mut Profile) -> Result<()> {
    let (gaps, truncated) = both(profile.tree.count(), || long_gaps(profile), || truncated_stacks(profile));
    let message = "Some stacks reach V8's limit of 255 frames, so their outer callers are lost.";
    profile.warnings.add("truncated-stacks", message, truncated);
    gaps?.into_iter().for_each(|gaps| gaps.note(profile));
    Ok(())
}

pub fn note_long_gaps(profile: &mut Profile) -> Result<()> {
    long_gaps(profile)?.into_iter().for_each(|gaps| gaps.note(profile));
    Ok(())
}

fn truncated_stacks(profile: &Profile) -> usize {
    let depth = &profile.tree.depth;
    if !any(depth, |depth| depth >= DEEPEST_WALK) {
        return 0;
    }
    let is_cut = |node: NodeId| {
        depth[node] > DEEPEST_WALK
            || (depth[node] == DEEPEST_WALK && profile.function_at(node).category != Category::Gc)
    };
    let samples = &profile.threads[0].samples;
    (0..samples.count()).filter(|&index| is_cut(samples.nodes[index])).map(|index| samples.repeat(index) as usize).sum()
}

struct LongGaps {
    median: f64,
    /// 0 unless they hold over a quarter of the busy time.
    count: usize,
}

impl LongGaps {
    fn note(self, profile: &mut Profile) {
        profile.threads[0].samples.known_median = Some(self.median);
        let message = "Over a quarter of the busy time lies in long gaps between samples: \
                       the machine was busy or the thread was blocked.";
        profile.warnings.add("long-gaps", message, self.count);
    }
}

fn long_gaps(profile: &Profile) -> Result<Option<LongGaps>> {
    let Thread { samples, has_timeline: true, .. } = &profile.threads[0] else { return Ok(None) };
    let mut durations = Durations::of(samples)?;
    let median = durations.median();
    let is_busy = |node: NodeId| node != NodeId::ROOT && profile.function_at(node).category != Category::Idle;
    let mut busy = 0.0;
    samples.each_sum(profile.tree.count(), |node, ticks, _| busy += if is_busy(node) { ticks } else { 0.0 })?;
    let long = durations.runs().iter().filter(|run| run.duration > 3.0 * median);
    if long.map(|run| run.duration * f64::from(run.count)).sum::<f64>() <= busy / 4.0 {
        return Ok(Some(LongGaps { median, count: 0 }));
    }
    // Only now is it worth telling the busy gaps from the idle ones.
    let parts = map_parts(samples.count(), |range| {
        let gaps = range.filter(|&index| samples.times.duration(index) > 3.0 * median && is_busy(samples.nodes[index]));
        gaps.fold((0.0, 0), |(ticks, count), index| (ticks + samples.times.duration(index), count + 1))
    });
    let (ticks, count) = parts.iter().fold((0.0, 0), |sum, part| (sum.0 + part.0, sum.1 + part.1));
    Ok(Some(LongGaps { median, count: if ticks > busy / 4.0 { count } else { 0 } }))
}
