//! Finds the blocks that `watch` keeps in a recording, and makes a profile of each.

use super::Analysis;
use super::blocks::Blocks;
use super::range_costs::RangeCosts;
use crate::error::Result;
use crate::memory::{TryGrow, collected};
use crate::model::{Category, Profile, Span, Thread, Turn};
use crate::symbols::{NO_SAMPLES, PROFILER};
use crate::transform::{Moment, cut_long_samples, slice};
use serde::Deserialize;
use std::ops::Range;
use std::sync::Arc;

/// The names of the span that says which block a file was written for.
pub(super) const FINISHED: &str = "(stall)";
pub(super) const RUNNING: &str = "(unfinished stall)";

/// A sample of this many intervals means that the sampler stood still too, so the whole process was paused.
const PAUSE: f64 = 4.0;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StallSearch {
    /// In milliseconds, as is the interval.
    threshold: f64,
    interval: f64,
    /// The time on the recorder's clock before which everything has been dealt with.
    since: f64,
    /// How many microseconds before a block go with it.
    lead: f64,
    /// The recording was taken in the middle of a block.
    is_running: bool,
}

pub struct Stall {
    /// In microseconds on the recorder's clock.
    pub start: f64,
    pub end: f64,
    pub is_running: bool,
    /// It ends with the block.
    pub profile: Profile,
}

/// The stalls of one thread, in the order of their times. No two share a sample.
pub fn cut_out_stalls(recording: &Profile, search: &StallSearch) -> Result<Vec<Stall>> {
    let (clock, ticks) = (recording.clock.unwrap_or(0.0), |value| recording.unit().ticks_of(value));
    let pause = ticks(search.threshold.max(PAUSE * search.interval));
    let (awake, _) = cut_long_samples(sampled_to_its_end(recording)?, pause, ticks(search.interval))?;
    let analysis = Analysis::new(awake);
    let awake = &analysis.profile;
    let samples = &awake.threads[0].samples;
    // The sample that the last stall ended with is in that stall's file.
    let mut unused = samples.first_from(search.since - clock - 0.5);

    let (mut stalls, mut costs) = (Vec::new(), RangeCosts::new(awake)?);
    Blocks::of(awake)?.each_in(&awake.threads[0], |all, _| {
        let block = all.start.max(unused)..all.end;
        if block.is_empty() {
            return Ok(());
        }
        let Range { start, end } = edges(awake, &block);
        // What is left of a block that has been written began where that file ends.
        let start = start.max(search.since - clock);
        if end - start < ticks(search.threshold) {
            return Ok(());
        }
        let judged = block.start + usize::from(is_only_a_start(awake, block.start))..block.end;
        if judged.is_empty()
            || analysis.task(0, judged, &mut costs)?.functions.first().is_none_or(|hottest| hottest.name == PROFILER)
        {
            return Ok(());
        }
        let first = std::mem::replace(&mut unused, samples.first_from(end).max(block.end))
            .max(samples.first_from(start - search.lead));
        let is_running = search.is_running && block.end + 1 >= samples.count();
        let span = Span { name: if is_running { RUNNING } else { FINISHED }.into(), start, end };
        let profile = profile_of(awake, first, block, span)?;
        stalls.try_push(Stall { start: clock + start, end: clock + end, is_running, profile })
    })?;
    Ok(stalls)
}

/// V8 loses the newest sample of a profile that ends while another runs. The one before stands in for it, up to the last
/// turn, which says when the recording ended.
fn sampled_to_its_end(recording: &Profile) -> Result<Profile> {
    let mut profile = recording.clone();
    let Thread { samples, turns, .. } = &mut profile.threads[0];
    let count = samples.count();
    if let Some(last) = turns.as_ref().and_then(|turns| turns.last()).filter(|_| count > 0) {
        let mut times = collected((0..count + 1).map(|index| samples.time(index)))?;
        times[count] = times[count].max(last.time);
        *samples = samples.select(0..count, times)?;
    }
    Ok(profile)
}

/// V8 takes a sample as each profile starts. If no tick met that work of ours, it must not stand for an interval of it.
fn is_only_a_start(profile: &Profile, index: usize) -> bool {
    let samples = &profile.threads[0].samples;
    let is_own = |index| index < samples.count() && &*profile.function_at(samples.nodes[index]).name == PROFILER;
    is_own(index) && !is_own(index + 1) && !index.checked_sub(1).is_some_and(is_own)
}

/// When a block began and ended. Its samples are late by up to an interval, so a turn of the loop just before the first
/// or just after the last tells it better.
fn edges(profile: &Profile, block: &Range<usize>) -> Range<f64> {
    let Thread { samples, turns, .. } = &profile.threads[0];
    let turns = turns.as_ref().map_or(&[][..], |turns| turns);
    let (start, end) = (samples.time(block.start), samples.time(block.end));
    let turns_until = |time| turns.partition_point(|turn| turn.time <= time);
    let function = |index: usize| profile.function_at(samples.nodes[index]);
    let is_pause = |index| &*function(index).name == NO_SAMPLES;
    // Node's own part of a callback has no stack. It is no wait, since `watch` notes both ends of those as turns.
    let is_bridged = |mut between: Range<usize>| {
        between.len() <= 1
            && between.all(|it| matches!(function(it).category, Category::Idle | Category::Program) && !is_pause(it))
    };

    // On Unix a sample interrupts a wait, and libuv counts only what follows. So it ends that long after its last one.
    let last_in_wait = (block.start.saturating_sub(2)..block.start)
        .rfind(|&it| function(it).category == Category::Idle && !is_pause(it) && is_bridged(it + 1..block.start));
    let after_wait = |turn: &Turn| match last_in_wait.map(|it| samples.time(it)) {
        Some(sampled) if cfg!(unix) && turn.waited > 0.0 => {
            turn.time.max(if sampled + turn.waited <= start { sampled + turn.waited } else { sampled })
        }
        _ => turn.time,
    };

    let began = turns[..turns_until(start)].last().map(after_wait).filter(|&time| {
        let next = samples.first_from(time);
        is_bridged(next..block.start) && next.checked_sub(1).is_some_and(|before| !is_pause(before))
    });
    let ended = turns.get(turns_until(samples.time(block.end - 1))).map(|turn| turn.time);
    let ended = ended.filter(|&time| is_bridged(block.end..samples.first_from(time)));
    began.unwrap_or(start)..ended.unwrap_or(end)
}

/// The samples from `first` to the end of the block, whose own are fitted to its span.
fn profile_of(recording: &Profile, first: usize, block: Range<usize>, span: Span) -> Result<Profile> {
    let samples = &recording.threads[0].samples;
    let lead = first..samples.first_from(span.start).min(block.start);
    let (mut indexes, mut times) = (Vec::new(), Vec::new());
    let is_kept = |&index: &usize| !is_only_a_start(recording, index);
    let first_in_block = block.clone().find(is_kept);
    for index in lead.chain(block).filter(is_kept) {
        indexes.try_push(index)?;
        times.try_push(if Some(index) == first_in_block { span.start } else { samples.time(index) })?;
    }
    times.try_push(span.end)?;
    let kept = times[0]..=span.end;

    let at = |ticks: &f64| Moment::Time(recording.value(*ticks));
    let mut profile = slice(recording, Some(&at(kept.start())), Some(&at(kept.end())))?;
    let thread = &mut profile.threads[0];
    thread.samples = samples.select(indexes.into_iter(), times)?;
    Arc::make_mut(&mut thread.marks).retain(|mark| kept.contains(&mark.time));
    let spans = Arc::make_mut(&mut thread.spans);
    spans.retain(|other| other.end >= *kept.start() && other.start <= span.end);
    spans.push(span);
    Ok(profile)
}
