//! A thread's samples, added up by node.

use super::{NodeId, Samples};
use crate::error::Result;
use crate::memory::filled;
use crate::parallel::map_parts;
use std::sync::Arc;

/// Whole ticks, and the number of samples.
pub type Sum = (u64, u32);

impl Samples {
    /// With far more samples than nodes, each part can afford its own sums. Otherwise there are none.
    fn sums_of_whole(&self, node_count: usize) -> Result<Option<Arc<Vec<Sum>>>> {
        let whole = self.times.whole_durations();
        if self.known_sums.is_some() || whole.len() <= node_count * 32 {
            return Ok(self.known_sums.clone());
        }
        let parts = map_parts(whole.len(), |range| {
            let mut sums = filled(node_count, (0, 0))?;
            for (&node, &duration) in self.nodes[range.clone()].iter().zip(&whole[range]) {
                let sum: &mut Sum = &mut sums[node];
                *sum = (sum.0 + u64::from(duration), sum.1 + 1);
            }
            Result::Ok(sums)
        });
        let mut all = filled(node_count, (0, 0))?;
        for part in parts {
            all.iter_mut().zip(part?).for_each(|(sum, more)| *sum = (sum.0 + more.0, sum.1 + more.1));
        }
        Ok(Some(Arc::new(all)))
    }

    /// Spares each later [`Samples::each_sum`] its pass over millions of samples.
    pub fn remember_sums(&mut self, node_count: usize) -> Result<()> {
        self.sums_of_whole(node_count).map(|sums| self.known_sums = sums)
    }

    /// Calls `add` with nodes, durations and sample counts that together make up the samples.
    #[inline]
    pub fn each_sum(&self, node_count: usize, mut add: impl FnMut(NodeId, f64, u32)) -> Result<()> {
        let mut summed = 0;
        if let Some(sums) = self.sums_of_whole(node_count)? {
            sums.iter().enumerate().for_each(|(node, &(ticks, count))| add(NodeId::at(node), ticks as f64, count));
            summed = self.times.whole_durations().len();
        }
        for index in summed..self.count() {
            add(self.nodes[index], self.times.duration(index), self.repeat(index));
        }
        Ok(())
    }
}
