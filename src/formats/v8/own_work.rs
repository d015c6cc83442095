//! Sets apart the samples that were taken while the recorder itself was at work, such as starting another capture.

use crate::error::Result;
use crate::memory::{collected, filled};

/// What becomes of a recording's nodes.
pub struct Charged {
    /// The indexes of the samples that go to `(profiler)`. No sample is dropped or moved in time.
    pub samples: Vec<u32>,
    /// For each node, its new hit count, or -1 if only the recorder's work had reached it, so that it goes.
    pub hit_counts: Vec<i32>,
}

/// A recording in V8's order, where a parent comes before its children. Nodes are referred to by index.
pub struct Recorded<'a> {
    pub parents: &'a [u32],
    pub hit_counts: &'a [u32],
    pub samples: &'a [u32],
    pub time_deltas: &'a [f64],
}

/// `bounds` are the starts and ends of the recorder's work by turns, counted from `startTime`.
pub fn charge_own_work(recorded: &Recorded, bounds: &[f64]) -> Result<Charged> {
    let count = recorded.parents.len();
    let (mut is_kept, mut moved, mut samples) = (filled(count, false)?, filled(count, 0u32)?, Vec::new());
    let mut time = 0.0;
    for (index, (&node, delta)) in (0..).zip(recorded.samples.iter().zip(recorded.time_deltas)) {
        time += delta;
        if bounds.partition_point(|&bound| bound <= time) % 2 == 0 {
            is_kept[node as usize] = true;
        } else {
            moved[node as usize] += 1;
            samples.push(index);
        }
    }
    let hits = |node: usize| match (moved[node], is_kept[node]) {
        (1.., false) => 0,
        _ => recorded.hit_counts[node].saturating_sub(moved[node]) as i32,
    };
    let mut hit_counts = collected((0..count).map(hits))?;
    for node in (1..count).rev() {
        let parent = recorded.parents[node] as usize;
        if moved[node] > 0 && !is_kept[node] {
            hit_counts[node] = -1;
            moved[parent] = moved[parent].max(1);
        } else {
            is_kept[parent] = true;
        }
    }
    Ok(Charged { samples, hit_counts })
}

#[cfg(test)]
mod tests {
    use super::{Recorded, charge_own_work};

    /// The root calls 1, which calls 2 and 4. Node 2 calls 3. The samples are at 10, 20, 30 and 40.
    fn charged(bounds: &[f64]) -> (Vec<u32>, Vec<i32>) {
        let (parents, hit_counts) = (&[0, 0, 1, 2, 1], &[0, 2, 0, 1, 1]);
        let recorded = Recorded { parents, hit_counts, samples: &[1, 3, 1, 4], time_deltas: &[10.0; 4] };
        let charged = charge_own_work(&recorded, bounds).unwrap();
        (charged.samples, charged.hit_counts)
    }

    #[test]
    fn without_own_work_nothing_changes() {
        assert_eq!(charged(&[]), (vec![], vec![0, 2, 0, 1, 1]));
    }

    #[test]
    fn nodes_that_only_the_recorder_reached_go_with_their_callers() {
        assert_eq!(charged(&[20.0, 40.0]), (vec![1, 2], vec![0, 1, -1, -1, 1]));
    }

    #[test]
    fn work_without_an_end_lasts_to_the_last_sample() {
        assert_eq!(charged(&[35.0]), (vec![3], vec![0, 2, 0, 1, -1]));
    }
}
