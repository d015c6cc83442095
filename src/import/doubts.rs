//! Warnings about a sampler's recording that is well-formed but may mislead. Each looks at one thread's profile.

use crate::error::Result;
use crate::model::{Category, DEEPEST_WALK, Durations, NodeId, Profile, Thread};
use crate::parallel::map_parts;

pub fn note_truncated_stacks(profile: &mut Profile) {
    let depth = &profile.tree.depth;
    if depth.iter().max() < Some(&DEEPEST_WALK) {
        return;
    }
    let is_cut = |node: NodeId| {
        depth[node] > DEEPEST_WALK
            || (depth[node] == DEEPEST_WALK && profile.function_at(node).category != Category::Gc)
    };
    let samples = &profile.threads[0].samples;
    let count = (0..samples.count())
        .filter(|&index| is_cut(samples.nodes[index]))
        .map(|index| samples.repeat(index) as usize)
        .sum();
    let message = "Some stacks reach V8's limit of 255 frames, so their outer callers are lost.";
    profile.warnings.add("truncated-stacks", message, count);
}

pub fn note_long_gaps(profile: &mut Profile) -> Result<()> {
    let Profile { threads, tree, functions, warnings, .. } = profile;
    let Thread { samples, has_timeline: true, .. } = &mut threads[0] else { return Ok(()) };
    let mut durations = Durations::of(samples)?;
    let median = *samples.known_median.insert(durations.median());
    samples.remember_sums(tree.count())?;

    let is_busy = |node: NodeId| node != NodeId::ROOT && functions[tree.function[node]].category != Category::Idle;
    let mut busy = 0.0;
    samples.each_sum(tree.count(), |node, ticks, _| busy += if is_busy(node) { ticks } else { 0.0 })?;
    let long = durations.runs().iter().filter(|run| run.duration > 3.0 * median);
    if long.map(|run| run.duration * f64::from(run.count)).sum::<f64>() <= busy / 4.0 {
        return Ok(());
    }
    // Only now is it worth telling the busy gaps from the idle ones.
    let parts = map_parts(samples.count(), |range| {
        let gaps = range.filter(|&index| samples.times.duration(index) > 3.0 * median && is_busy(samples.nodes[index]));
        gaps.fold((0.0, 0), |(ticks, count), index| (ticks + samples.times.duration(index), count + 1))
    });
    if parts.iter().map(|part| part.0).sum::<f64>() > busy / 4.0 {
        let message = "Over a quarter of the busy time lies in long gaps between samples: \
                       the machine was busy or the thread was blocked.";
        warnings.add("long-gaps", message, parts.iter().map(|part| part.1).sum());
    }
    Ok(())
}
