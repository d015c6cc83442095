//! Leaves out the samples that V8 takes at its start and at each deoptimisation, between the ticks of its timer.
//!
//! A sample lasts until the next. So these would give half an interval to a function that may have run for microseconds.

use super::{NEARLY_AN_INTERVAL, Sample, Sampled};

/// V8 does not mark the others, but it counts only a tick as a hit of its node.
pub fn timer_ticks(sampled: &Sampled, period: f64) -> impl Iterator<Item = &Sample> {
    let mut surplus: Vec<_> = sampled.nodes.iter().map(|node| -i64::from(node.hits)).collect();
    sampled.samples.iter().for_each(|sample| surplus[sample.node as usize] += 1);
    let mut last_tick = sampled.start;
    sampled.samples.iter().filter(move |sample| {
        let node = sample.node as usize;
        let is_early = sample.time - last_tick < NEARLY_AN_INTERVAL * period;
        let is_extra = surplus[node] > 0 && (sampled.nodes[node].hits == 0 || is_early);
        if is_extra {
            surplus[node] -= 1;
        } else {
            last_tick = sample.time;
        }
        !is_extra
    })
}

#[cfg(test)]
mod tests {
    use super::super::{Node, Sample, Sampled};

    /// Each sample is its time and its node. The timer ticks every 25, from 0. Gives the times of the ticks.
    fn ticks(hit_counts: &[u32], samples: &[(u32, u32)]) -> Vec<u32> {
        let nodes = hit_counts.iter().map(|&hits| Node { parent: 0, frame: 0, hits }).collect();
        let samples =
            samples.iter().map(|&(time, node)| Sample { node, time: time.into(), is_parked: false }).collect();
        let sampled = Sampled { nodes, samples, start: -25.0, ..Sampled::default() };
        super::timer_ticks(&sampled, 25.0).map(|sample| sample.time as u32).collect()
    }

    #[test]
    fn a_node_without_hits_has_no_ticks_whenever_it_was_sampled() {
        assert_eq!(ticks(&[2, 0], &[(0, 1), (1, 0), (3, 1), (40, 1), (41, 0)]), [1, 41]);
    }

    #[test]
    fn of_a_node_with_both_the_samples_between_the_ticks_go() {
        assert_eq!(ticks(&[1, 3], &[(0, 1), (25, 0), (27, 1), (40, 1), (50, 1), (75, 1)]), [0, 25, 50, 75]);
    }

    #[test]
    fn a_tick_stays_although_it_is_early() {
        assert_eq!(ticks(&[3, 1], &[(0, 0), (45, 1), (50, 0), (75, 0)]), [0, 45, 50, 75]);
        assert_eq!(ticks(&[3], &[(0, 0), (5, 0), (45, 0), (50, 0)]), [0, 45, 50]);
    }

    #[test]
    fn a_sample_that_arrived_after_a_later_tick_goes() {
        assert_eq!(ticks(&[2], &[(0, 0), (25, 0), (24, 0)]), [0, 25]);
    }
}
