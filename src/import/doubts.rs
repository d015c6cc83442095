//! Warnings about a sampler's recording that is well-formed but may mislead. Each looks at one thread's profile.

use crate::error::Result;
use crate::model::{Category, DEEPEST_WALK, Durations, NodeId, Profile};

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
    let thread = &profile.threads[0];
    if !thread.has_timeline {
        return Ok(());
    }
    let (samples, mut durations) = (&thread.samples, Durations::of(&thread.samples)?);
    let median = durations.median();
    let long = durations.runs().iter().filter(|run| run.duration > 3.0 * median);
    let at_most = long.fold(0.0, |sum, run| sum + run.duration * f64::from(run.count));
    let is_busy = |node: NodeId| node != NodeId::ROOT && profile.function_at(node).category != Category::Idle;
    let (mut busy, mut in_gaps, mut count) = (0.0, 0.0, 0);
    for (_, duration) in samples.entries().filter(|entry| is_busy(entry.0)) {
        busy += duration;
        if duration > 3.0 * median {
            (in_gaps, count) = (in_gaps + duration, count + 1);
        }
        // Most profiles are cleared after a few of their samples.
        if busy / 4.0 >= at_most {
            break;
        }
    }
    profile.threads[0].samples.known_median = Some(median);
    if in_gaps > busy / 4.0 {
        let message = "Over a quarter of the busy time lies in long gaps between samples: \
                       the machine was busy or the thread was blocked.";
        profile.warnings.add("long-gaps", message, count);
    }
    Ok(())
}
