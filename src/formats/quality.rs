//! Warnings about a sampler's recording that is well-formed but may mislead. Each looks at one thread's profile.

use crate::error::Result;
use crate::model::{Category, DEEPEST_WALK, NodeId, Profile};
use crate::parallel::{both, map_parts};
use crate::vectors::any;

pub fn note_truncated_stacks_and_long_gaps(profile: &mut Profile) -> Result<()> {
    let survey = || Shares::of(profile).and_then(|shares| Ok((long_gaps(profile, shares.busy)?, shares)));
    let (survey, truncated) = both(profile.tree.count(), survey, || truncated_stacks(profile));
    let (gaps, shares) = survey?;
    let message = "Some stacks reach V8's limit of 255 frames, so their outer callers are lost.";
    profile.threads[0].warnings.add("truncated-stacks", message, truncated);
    warn_of_long_gaps(profile, gaps);
    let message = "There are no idle samples, and most of the time is in (program). \
                   The recorder may not tell waiting from work, so the thread can look busier than it was.";
    profile.threads[0].warnings.add("no-idle", message, shares.hides_waits().into());
    Ok(())
}

pub fn note_long_gaps(profile: &mut Profile) -> Result<()> {
    warn_of_long_gaps(profile, long_gaps(profile, Shares::of(profile)?.busy)?);
    Ok(())
}

/// The times are in ticks.
#[derive(Default)]
struct Shares {
    busy: f64,
    program: f64,
    has_idle: bool,
}

impl Shares {
    /// A shorter profile can be all start-up, which is work.
    const LONG_ENOUGH_TO_WAIT: f64 = 500e3;

    fn of(profile: &Profile) -> Result<Self> {
        let mut shares = Self::default();
        profile.threads[0].samples.each_sum(profile.tree.count(), |node, ticks, count| {
            match profile.function_at(node).category {
                _ if node == NodeId::ROOT => {}
                Category::Idle => shares.has_idle |= count > 0,
                category => {
                    shares.busy += ticks;
                    shares.program += if category == Category::Program { ticks } else { 0.0 };
                }
            }
        })?;
        Ok(shares)
    }

    fn hides_waits(&self) -> bool {
        !self.has_idle && self.busy >= Self::LONG_ENOUGH_TO_WAIT && self.program > self.busy / 2.0
    }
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

fn warn_of_long_gaps(profile: &mut Profile, count: usize) {
    let message = "Over a quarter of the busy time lies in long gaps between samples: \
                   the machine was busy or the thread was blocked.";
    profile.threads[0].warnings.add("long-gaps", message, count);
}

/// How many busy samples last over three intervals, or 0 unless they hold over a quarter of the busy time.
fn long_gaps(profile: &Profile, busy: f64) -> Result<usize> {
    let samples = &profile.threads[0].samples;
    if !samples.is_end_to_end() {
        return Ok(0);
    }
    if let Some((clocks, interval)) = samples.clocks.as_ref().zip(profile.clocked_interval()?) {
        // The clocks explain a gap in which the thread did not run.
        let gaps = clocks.spent.iter().map(|spent| spent.cpu).filter(|&cpu| cpu > 3.0 * interval);
        return Ok(if gaps.clone().sum::<f64>() > busy / 4.0 { gaps.count() } else { 0 });
    }
    let (distribution, median) = samples.distribution()?;
    let long = distribution.runs().iter().filter(|run| run.weight > 3.0 * median);
    if long.map(|run| run.weight * f64::from(run.count)).sum::<f64>() <= busy / 4.0 {
        return Ok(0);
    }
    // Only now is it worth telling the busy gaps from the idle ones.
    let parts = map_parts(samples.count(), |range| {
        let gaps = range
            .filter(|&index| samples.weights.get(index) > 3.0 * median && profile.is_busy_at(samples.nodes[index]));
        gaps.fold((0.0, 0), |(ticks, count), index| (ticks + samples.weights.get(index), count + 1))
    });
    let (ticks, count) = parts.iter().fold((0.0, 0), |sum, part| (sum.0 + part.0, sum.1 + part.1));
    Ok(if ticks > busy / 4.0 { count } else { 0 })
}
