//! One thread's samples, as columns that narrowed profiles share.

use super::sums::Tally;
use super::{NodeId, Position, Times};
use crate::error::Result;
use crate::memory::collected;
use std::ops::Range;
use std::sync::Arc;

/// Sample `i` has the stack `nodes[i]` and lasts from `times.at(i)` to `times.at(i + 1)`.
/// A sample of the root is a gap, which counts nowhere.
#[derive(Clone, Debug, PartialEq)]
pub struct Samples {
    pub nodes: Arc<Vec<NodeId>>,
    pub times: Arc<Times>,
    /// Where in its function each sample fell, if the format says.
    pub positions: Option<Arc<Vec<Position>>>,
    /// How many equal samples each entry stands for, in formats that only count them.
    pub repeats: Option<Arc<Vec<u32>>>,
    /// The median duration, if it was found while the samples were read.
    pub known_median: Option<f64>,
    pub tally: Option<Arc<Tally>>,
}

impl Samples {
    pub fn new(nodes: Vec<NodeId>, times: Times) -> Self {
        Self {
            nodes: Arc::new(nodes),
            times: Arc::new(times),
            positions: None,
            repeats: None,
            known_median: None,
            tally: None,
        }
    }

    pub fn count(&self) -> usize {
        self.nodes.len()
    }

    #[inline]
    pub fn repeat(&self, index: usize) -> u32 {
        self.repeats.as_ref().map_or(1, |repeats| repeats[index])
    }

    pub fn position(&self, index: usize) -> Position {
        self.positions.as_ref().map_or_else(Position::default, |positions| positions[index])
    }

    /// Each entry's node and duration, gaps included.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = (NodeId, f64)> + Clone {
        self.entries_in(0..self.count())
    }

    pub fn entries_in(&self, range: Range<usize>) -> impl ExactSizeIterator<Item = (NodeId, f64)> + Clone {
        range.map(|index| (self.nodes[index], self.times.duration(index)))
    }

    /// The first entry that starts at or after `time`.
    pub fn first_from(&self, time: f64) -> usize {
        let (mut low, mut high) = (0, self.count());
        while low < high {
            let middle = low.midpoint(high);
            (low, high) = if self.times.at(middle) < time { (middle + 1, high) } else { (low, middle) };
        }
        low
    }

    /// From the first entry that is no gap to the last.
    pub fn kept(&self) -> Range<usize> {
        let is_kept = |&node: &NodeId| node != NodeId::ROOT;
        let first = self.nodes.iter().position(is_kept).unwrap_or(0);
        first..self.nodes.iter().rposition(is_kept).map_or(0, |last| last + 1)
    }

    pub fn with_nodes_mapped(&self, node_of: &[NodeId]) -> Result<Self> {
        Ok(Self {
            nodes: Arc::new(collected(self.nodes.iter().map(|&node| node_of[node]))?),
            known_median: None,
            tally: None,
            ..self.clone()
        })
    }

    /// The given entries, in the given order, on new times.
    pub fn select(&self, indexes: impl ExactSizeIterator<Item = usize> + Clone, times: Vec<f64>) -> Result<Self> {
        fn pick<T: Copy>(column: &[T], indexes: impl ExactSizeIterator<Item = usize>) -> Result<Arc<Vec<T>>> {
            collected(indexes.map(|index| column[index])).map(Arc::new)
        }
        Ok(Self {
            nodes: pick(&self.nodes, indexes.clone())?,
            times: Arc::new(Times::Listed(times)),
            positions: self.positions.as_ref().map(|column| pick(column, indexes.clone())).transpose()?,
            repeats: self.repeats.as_ref().map(|column| pick(column, indexes)).transpose()?,
            known_median: None,
            tally: None,
        })
    }
}
