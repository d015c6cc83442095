//! Finds the samples that V8 takes at each deoptimisation, between the ticks of its timer.
//!
//! A sample lasts until the next. So these give half an interval to a function that may have run for microseconds.

use crate::error::Result;
use crate::memory::{TryGrow, collected};

/// The timer's ticks are an interval apart, less the delay of a signal.
const EARLIEST_TICK: f64 = 0.9;

/// The indexes of those samples. V8 does not mark them, but it counts only a tick as a hit of its node.
/// `hit_counts` has an entry for each value in `samples`, and `interval` is in the unit of `time_deltas`.
pub fn deopt_samples(hit_counts: &[u32], samples: &[u32], time_deltas: &[f64], interval: f64) -> Result<Vec<u32>> {
    let mut surplus = collected(hit_counts.iter().map(|&hits| -i64::from(hits)))?;
    samples.iter().for_each(|&node| surplus[node as usize] += 1);
    let (mut found, mut since_tick) = (Vec::new(), f64::INFINITY);
    for (index, (&node, delta)) in (0..).zip(samples.iter().zip(time_deltas)) {
        let node = node as usize;
        since_tick += delta;
        if surplus[node] > 0 && (hit_counts[node] == 0 || since_tick < EARLIEST_TICK * interval) {
            surplus[node] -= 1;
            found.try_push(index)?;
        } else {
            since_tick = 0.0;
        }
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::deopt_samples;

    /// Each sample is its time and its node. The timer ticks every 25.
    fn found(hit_counts: &[u32], samples: &[(u32, u32)]) -> Vec<u32> {
        let mut previous = 0.0;
        let mut delta = |time| f64::from(time) - std::mem::replace(&mut previous, f64::from(time));
        let (deltas, nodes): (Vec<_>, Vec<_>) = samples.iter().map(|&(time, node)| (delta(time), node)).unzip();
        deopt_samples(hit_counts, &nodes, &deltas, 25.0).unwrap()
    }

    #[test]
    fn a_node_without_hits_has_no_ticks_whenever_it_was_sampled() {
        assert_eq!(found(&[2, 0], &[(0, 1), (1, 0), (3, 1), (40, 1), (41, 0)]), [0, 2, 3]);
    }

    #[test]
    fn of_a_node_with_both_the_samples_between_the_ticks_go() {
        assert_eq!(found(&[1, 3], &[(0, 1), (25, 0), (27, 1), (40, 1), (50, 1), (75, 1)]), [2, 3]);
    }

    #[test]
    fn a_tick_stays_although_it_is_early() {
        assert_eq!(found(&[3, 1], &[(0, 0), (45, 1), (50, 0), (75, 0)]), [0; 0]);
        assert_eq!(found(&[3], &[(0, 0), (5, 0), (45, 0), (50, 0)]), [1]);
    }

    #[test]
    fn a_sample_that_arrived_after_a_later_tick_goes() {
        assert_eq!(found(&[2], &[(0, 0), (25, 0), (24, 0)]), [2]);
    }
}
