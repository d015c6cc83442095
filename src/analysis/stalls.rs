//! Finds the blocks that `watch` keeps in a recording, and makes a profile of each.

use super::Analysis;
use super::blocks::Blocks;
use super::range_costs::RangeCosts;
use crate::error::Result;
use crate::memory::TryGrow;
use crate::model::{Category, Profile, Span, Thread};
use crate::symbols::{NO_SAMPLES, PROFILER};
use crate::transform::{Moment, slice};
use std::ops::Range;
use std::sync::Arc;

/// The names of the span that says which block a file was written for.
pub(super) const FINISHED: &str = "(stall)";
pub(super) const RUNNING: &str = "(unfinished stall)";

pub struct StallSearch {
    /// In microseconds, as are the others.
    pub threshold: f64,
    /// The time on the recorder's clock before which everything has been dealt with.
    pub since: f64,
    /// How long before a block go with it.
    pub lead: f64,
    /// The recording was taken in the middle of a block.
    pub is_running: bool,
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
    let (clock, analysis) = (recording.clock.unwrap_or(0.0), Analysis::new(recording.clone()));
    let samples = &recording.threads[0].samples;
    // The sample that the last stall ended with is in that stall's file.
    let mut unused = samples.first_from(search.since - clock - 0.5);

    let (mut stalls, mut costs) = (Vec::new(), RangeCosts::new(recording)?);
    Blocks::of(recording)?.each_in(&recording.threads[0], |all, _| {
        let block = all.start.max(unused)..all.end;
        if block.is_empty() {
            return Ok(());
        }
        let Range { start, end } = edges(recording, &block);
        // What is left of a block that has been written began where that file ends.
        let start = start.max(search.since - clock);
        if end - start < search.threshold {
            return Ok(());
        }
        let hottest = analysis.task(0, block.clone(), &mut costs)?.functions.into_iter().next();
        if hottest.is_none_or(|hottest| hottest.name == PROFILER) {
            return Ok(());
        }
        let first = std::mem::replace(&mut unused, samples.first_from(end).max(block.end))
            .max(samples.first_from(start - search.lead));
        let is_running = search.is_running && block.end + 1 >= samples.count();
        let span = Span { name: if is_running { RUNNING } else { FINISHED }.into(), start, end };
        let profile = profile_of(recording, first, block, span)?;
        stalls.try_push(Stall { start: clock + start, end: clock + end, is_running, profile })
    })?;
    Ok(stalls)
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
    // Node's own part of a callback has no stack. It is no wait, since the recorder notes both ends of those as turns.
    let is_bridged = |mut between: Range<usize>| {
        between.len() <= 1
            && between.all(|it| matches!(function(it).category, Category::Idle | Category::Program) && !is_pause(it))
    };

    let began = turns[..turns_until(start)].last().map(|turn| turn.time).filter(|&time| {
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
    for index in lead.chain(block.clone()) {
        indexes.try_push(index)?;
        times.try_push(if index == block.start { span.start } else { samples.time(index) })?;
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
