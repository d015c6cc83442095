//! The median sample duration, without sorting millions of them.

use super::{NodeId, Samples};
use crate::error::Result;
use crate::memory::TryGrow;

/// One bucket for each whole tick; the last takes all that are longer.
const BUCKETS: usize = 1 << 13;

/// Element `n >> 1` of the sorted durations, gaps left out. Zero without samples.
pub fn median_duration(threads: &[&Samples]) -> Result<f64> {
    if threads.iter().any(|samples| samples.repeats.is_some()) {
        return median_of_repeats(threads);
    }
    let durations = || {
        let entries = threads.iter().flat_map(|samples| samples.entries());
        entries.filter(|&(node, _)| node != NodeId::ROOT).map(|(_, duration)| duration)
    };
    if threads.iter().map(|samples| samples.count()).sum::<usize>() < BUCKETS {
        let all: Vec<f64> = durations().collect();
        let rank = all.len() >> 1;
        return Ok(select(all, rank));
    }

    let bucket_of = |duration: f64| duration.min((BUCKETS - 1) as f64) as usize;
    let mut counts = vec![0usize; BUCKETS];
    let mut all_whole = true;
    durations().for_each(|duration| {
        let bucket = bucket_of(duration);
        counts[bucket] += 1;
        all_whole &= bucket as f64 == duration || bucket == BUCKETS - 1;
    });
    let mut rank = counts.iter().sum::<usize>() >> 1;
    let mut bucket = 0;
    while bucket < BUCKETS - 1 && rank >= counts[bucket] {
        rank -= counts[bucket];
        bucket += 1;
    }
    if all_whole && bucket < BUCKETS - 1 {
        return Ok(bucket as f64);
    }
    let mut members = Vec::new();
    durations()
        .filter(|&duration| bucket_of(duration) == bucket)
        .try_for_each(|duration| members.try_push(duration))?;
    Ok(select(members, rank))
}

fn select(mut durations: Vec<f64>, rank: usize) -> f64 {
    if durations.is_empty() { 0.0 } else { *durations.select_nth_unstable_by(rank, f64::total_cmp).1 }
}

fn median_of_repeats(threads: &[&Samples]) -> Result<f64> {
    let mut runs = Vec::new();
    for samples in threads {
        for (index, (node, duration)) in samples.entries().enumerate() {
            let repeat = samples.repeat(index);
            if node != NodeId::ROOT && repeat > 0 {
                runs.try_push((duration / f64::from(repeat), u64::from(repeat)))?;
            }
        }
    }
    runs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let rank = runs.iter().map(|run| run.1).sum::<u64>() >> 1;
    let mut passed = 0;
    let middle = runs.iter().find(|run| {
        passed += run.1;
        passed > rank
    });
    Ok(middle.map_or(0.0, |run| run.0))
}
