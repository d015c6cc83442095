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
