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
        let mut block = all.start.max(unused)..all.end;
        if block.is_empty() {
            return Ok(());
        }
        if search.is_running && nothing_ends(recording, &block) {
            block.end = samples.count();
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

/// Whether no turn, wait or pause follows it. The samples after it are then its own, though V8 lost their callers.
fn nothing_ends(profile: &Profile, block: &Range<usize>) -> bool {
    let Thread { samples, turns, .. } = &profile.threads[0];
    // The last turn is only the end of the recording.
    let last_turn = turns.as_ref().and_then(|turns| turns.iter().rev().nth(1));
    last_turn.is_none_or(|turn| turn.time <= samples.time(block.end - 1))
        && (block.end..samples.count()).all(|it| profile.function_at(samples.nodes[it]).category != Category::Idle)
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::{GcPlacement, Options};
    use crate::load::load_bytes;
    use serde_json::json;

    const LETTERS: &str = ".pongtABCDEix";

    /// Each letter is a sample, 20 ms after the one before. The loop waits until the first of `edges`, works until the
    /// second, and so on. The recording ends 1 ms after the last.
    fn recording(letters: &str, edges: &[f64]) -> Profile {
        let names = ["(idle)", "(program)", PROFILER, NO_SAMPLES, "(garbage collector)", "t", "A", "B", "C", "D", "E"];
        let node = |(id, name): (u32, &str)| {
            let url = if name.len() == 1 { "file:///app/main.js" } else { "" };
            json!({ "id": id, "callFrame": { "functionName": name, "url": url } })
        };
        let timers = json!({ "functionName": "processTimers", "url": "node:internal/timers" });
        let immediates = json!({ "functionName": "processImmediate", "url": "node:internal/timers" });
        let cut_short = json!({ "functionName": "get", "url": "node:internal/util" });
        let mut nodes = vec![
            json!({ "id": 1, "callFrame": { "functionName": "(root)" }, "children": [2, 3, 4, 5, 6, 7, 14, 15] }),
            json!({ "id": 2, "callFrame": timers, "children": [8, 9, 10, 11, 12, 13] }),
        ];
        nodes.extend((3..).zip(names).map(node));
        nodes.extend([json!({ "id": 14, "callFrame": immediates }), json!({ "id": 15, "callFrame": cut_short })]);
        let samples = Vec::from_iter(letters.chars().map(|letter| LETTERS.find(letter).unwrap() + 3));
        let deltas = Vec::from_iter((0..samples.len()).map(|index| index.min(1) * 20_000));
        let end = edges[edges.len() - 1] + 1.0;
        let times = [&[0.0], edges, &[end]].concat();
        let steps = times.windows(2).map(|pair| (pair[1] - pair[0]) * 1000.0);
        let turns = Vec::from_iter(steps.zip([1.0, 0.0].iter().cycle()).flat_map(|(step, waits)| [step, step * waits]));
        let file = json!({
            "nodes": nodes, "samples": samples, "timeDeltas": deltas, "startTime": 0,
            "endTime": (end * 1000.0).max(samples.len() as f64 * 20_000.0 - 19_000.0),
            "x_cpuprof": { "version": 2, "turns": Vec::from_iter(turns.iter().map(|&it| it as u64)) },
        });
        let as_recorded = Options { gc: GcPlacement::Root, repair_program: false, ..Options::default() };
        load_bytes(file.to_string().as_bytes(), &as_recorded).unwrap()
    }

    /// Their lengths in milliseconds. A second search must find nothing new.
    fn stalls(letters: &str, edges: &[f64]) -> Vec<f64> {
        let profile = recording(letters, edges);
        let search = |since| StallSearch { threshold: 100_000.0, since, lead: 5e6, is_running: false };
        let found = cut_out_stalls(&profile, &search(0.0)).unwrap();
        assert!(cut_out_stalls(&profile, &search(found.last().map_or(0.0, |it| it.end))).unwrap().is_empty());
        found.iter().for_each(|stall| stall.profile.check().unwrap());
        found.iter().map(|stall| (stall.end - stall.start) / 1000.0).collect()
    }

    #[test]
    fn five_samples_are_a_block_of_81_to_119_ms() {
        assert_eq!(stalls("..ttttt..", &[21.0, 139.0]), [118.0]);
        assert_eq!(stalls("..ttttt..", &[30.0, 130.0]), [100.0]);
        assert!(stalls("..ttttt..", &[39.0, 121.0]).is_empty());
    }

    #[test]
    fn a_long_wait_is_no_part_of_the_block_after_it() {
        assert!(stalls("......ttttt..", &[115.0, 205.0]).is_empty());
        assert_eq!(stalls("......ttttt..", &[100.25, 205.0]), [104.75]);
        assert_eq!(stalls("......tttttt..", &[118.0, 221.0]), [103.0]);
    }

    #[test]
    fn a_lost_last_sample_does_not_shorten_it() {
        assert_eq!(stalls("..tttt", &[30.0, 135.0]), [105.0]);
    }

    #[test]
    fn a_collection_or_a_sample_without_a_stack_at_its_edge_is_part_of_it() {
        for letters in ["..ttttp..", "..ptttp..", "..ttttg..", "..gtttt.."] {
            assert_eq!(stalls(letters, &[30.0, 135.0]), [105.0], "{letters}");
        }
    }

    #[test]
    fn stacks_that_were_cut_short_do_not_split_an_immediate() {
        for letters in ["..iiixii..", "..xiiiii..", "..ixxxii..", "..ixiixi.."] {
            assert_eq!(stalls(letters, &[30.0, 155.0]), [125.0], "{letters}");
        }
    }

    #[test]
    fn the_timers_after_an_immediate_are_a_block_of_their_own() {
        assert_eq!(stalls("..iiiiiitttttt..", &[30.0, 275.0]), [130.0, 115.0]);
        assert_eq!(stalls("..iiiiiittttti..", &[30.0, 275.0]), [130.0, 115.0]);
    }

    #[test]
    fn two_blocks_with_a_wait_between_two_samples_stay_apart() {
        assert_eq!(stalls("..ttttttttttt.", &[25.0, 127.0, 133.0, 245.0]), [102.0, 112.0]);
    }

    #[test]
    fn a_block_runs_until_a_turn_or_a_wait_ends_it() {
        let search = StallSearch { threshold: 100_000.0, since: 0.0, lead: 5e6, is_running: true };
        let are_running = |letters, edges: &[f64]| {
            let mut profile = recording(letters, edges);
            // The recording ends at the last edge.
            Arc::make_mut(profile.threads[0].turns.as_mut().unwrap()).pop();
            Vec::from_iter(cut_out_stalls(&profile, &search).unwrap().iter().map(|stall| stall.is_running))
        };
        assert_eq!(are_running("..ttttttppp", &[30.0, 205.0]), [true]);
        assert_eq!(are_running("..tttttt..tt", &[30.0, 150.0, 190.0, 225.0]), [false]);
    }

    #[test]
    fn a_pause_is_no_stall() {
        for letters in ["..tnnnnnt.", "..tnnnnnn", "..nnnnttt."] {
            assert!(stalls(letters, &[30.0, 165.0]).is_empty(), "{letters}");
        }
    }

    #[test]
    fn a_block_is_kept_unless_the_recorder_made_it() {
        assert_eq!(stalls("..oAABCD.", &[30.0, 150.0]), [120.0]);
        assert!(stalls("..ooooAB.", &[30.0, 150.0]).is_empty());
    }
}
