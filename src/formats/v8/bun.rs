//! Bun writes V8's format from JavaScriptCore's sampler, which differs from V8's in ways that change the figures.
//!
//! The interval is the median gap between samples. In a program that mostly waits, that is a wait. So if the shortest
//! tenth of the gaps are all under a tenth of the median, their median is the interval.

use super::frames::Frames;
use super::raw::RawProfile;
use crate::error::Result;
use crate::memory::{TryGrow, collected};
use crate::model::{Category, LineTicks, NodeId, Profile};
use crate::symbols::category_without_file;
use crate::transform::cut_long_samples;
use foldhash::HashMap;
use std::sync::Arc;

/// V8 counts from the machine's start, and Bun from 1970.
pub const EPOCH_TIMES: f64 = 1e15;

impl RawProfile {
    /// Whether Bun wrote it. One of our exports can have Bun's clock too.
    pub(super) fn is_from_bun(&self) -> bool {
        let is_from_v8 = |index: usize| {
            matches!(category_without_file(self.frames.get(index as u32).name), Category::Idle | Category::Program)
        };
        self.members.start_time.is_some_and(|time| time > EPOCH_TIMES)
            && !self.members.stored.repaired
            && self.members.stored.warnings.is_none()
            && !(0..self.frames.count()).any(is_from_v8)
    }

    /// Before Bun wrote `positionTicks`, a frame held the position that was sampled. This moves each named frame to
    /// the first position seen in its function, and keeps the sampled lines as ticks.
    pub(super) fn join_sampled_positions(&mut self) -> Result<()> {
        let frames = || (0..self.frames.count() as u32).map(|index| self.frames.get(index));
        // Those versions also count lines and columns from 1. A 0 would show one that does not.
        let is_one_based = frames().all(|frame| frame.line != 0 && frame.column != 0);
        self.members.is_one_based |= is_one_based;
        let mut first = HashMap::default();
        first.try_reserve(self.frames.count())?;
        for frame in frames().filter(|frame| frame.line >= 0 && !frame.name.is_empty()) {
            let position = (frame.line, frame.column);
            let known = first.entry((frame.name, frame.url)).or_insert(position);
            *known = position.min(*known);
        }
        for &(index, ticks) in &self.nodes.hits {
            let frame = self.frames.get(self.nodes.frame[index as usize]);
            if first.contains_key(&(frame.name, frame.url)) {
                let line = frame.line.saturating_add((!is_one_based).into()).try_into().unwrap_or(0);
                self.nodes.line_ticks.try_push(LineTicks { node: NodeId(index), line, ticks })?;
            }
        }
        let mut joined = Frames::default();
        for mut frame in frames() {
            (frame.line, frame.column) = *first.get(&(frame.name, frame.url)).unwrap_or(&(frame.line, frame.column));
            joined.push(frame)?;
        }
        self.frames = joined;
        Ok(())
    }
}

/// Bun takes no samples while it waits, so the sample before a wait would be charged for all of it.
pub fn fill_idle_gaps(mut profile: Profile) -> Result<Profile> {
    let samples = &profile.threads[0].samples;
    let knows_idle =
        profile.functions.all().iter().any(|function| matches!(function.category, Category::Idle | Category::Program));
    if knows_idle || samples.count() < 2 {
        return Ok(profile);
    }
    let mut gaps = collected(samples.entries_in(0..samples.count() - 1).map(|(_, duration)| duration))?;
    let middle = gaps.len() >> 1;
    let median = *gaps.select_nth_unstable_by(middle, f64::total_cmp).1;
    // A program that mostly waits has a wait for its median. Its shortest gaps then show the interval.
    let tenth = gaps.len().div_ceil(10);
    let longest_short = *gaps.select_nth_unstable_by(tenth - 1, f64::total_cmp).1;
    let short = *gaps[..tenth].select_nth_unstable_by(tenth >> 1, f64::total_cmp).1;
    let mostly_waits = short > 0.0 && longest_short < median / 10.0;
    let interval = if mostly_waits { short } else { median };
    if let Some(weights) = Arc::get_mut(&mut profile.threads[0].samples.weights).filter(|_| mostly_waits) {
        weights.set_last(interval);
    }
    let (mut profile, count) =
        if interval > 0.0 { cut_long_samples(profile, 10.0 * interval, interval)? } else { (profile, 0) };
    profile.threads[0].warnings.add(
        "idle-gaps",
        "The recorder takes no samples while idle. Long gaps count as (no samples).",
        count,
    );
    Ok(profile)
}
