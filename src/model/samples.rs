//! One thread's samples: a table whose columns are shared by the profiles that are narrowed from it.

use super::{Clocks, LabelRuns, LabelSetId, NodeId, NodeSum, Position, Run, Tier, Weights};
use crate::error::Result;
use crate::memory::{TryGrow, collected};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// In microseconds. Shorter times off the core are gathered up to this, since each gap cuts a call in two.
const TIME_SLICES: f64 = 20e3;

/// Every column has one entry for each sample. A column that is absent costs nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct Samples {
    /// The stack of each sample. A sample of the root is a gap, which keeps its place on the axis and counts nowhere.
    pub nodes: Arc<Vec<NodeId>>,
    pub weights: Arc<Weights>,
    /// This is `None` where the order of the samples means nothing, as in a heap profile or folded stacks.
    pub time_axis: Option<TimeAxis>,
    pub labels: Option<Arc<LabelRuns>>,
    /// Where in its function each sample fell, if the format says.
    pub positions: Option<Arc<Vec<Position>>>,
    /// The tier of the innermost JavaScript or WebAssembly frame of each sample, if the format says.
    pub tiers: Option<Arc<Vec<Option<Tier>>>>,
    /// How many equal samples each entry stands for, in formats that only count them.
    pub repeats: Option<Arc<Vec<u32>>>,
    /// What each sample's time was spent on, if the recorder says.
    pub clocks: Option<Arc<Clocks>>,
    pub cache: Arc<Cache>,
}

/// When each sample starts.
#[derive(Clone, Debug, PartialEq)]
pub enum TimeAxis {
    /// Each sample lasts until the next, as V8's do. The times are then the running totals of the weights.
    EndToEnd,
    /// A sample's weight is its period, whenever the next one comes. After the starts stands the end of the last.
    Starts(Arc<Vec<f64>>),
}

/// Results of passes over the nodes and weights, so that each is made once. A reader may fill them in as it goes.
#[derive(Debug, Default)]
pub struct Cache {
    /// The sums by node of the samples in [`Weights::whole`].
    pub whole_sums: OnceLock<Vec<NodeSum>>,
    /// The distinct weights of the same samples.
    pub whole_runs: OnceLock<Vec<Run>>,
    pub median: OnceLock<f64>,
}

/// A cache says nothing that the columns do not.
impl PartialEq for Cache {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Samples {
    /// The samples lie end to end in time.
    pub fn new(nodes: Vec<NodeId>, weights: Weights) -> Self {
        Self {
            nodes: Arc::new(nodes),
            weights: Arc::new(weights),
            time_axis: Some(TimeAxis::EndToEnd),
            labels: None,
            positions: None,
            tiers: None,
            repeats: None,
            clocks: None,
            cache: Arc::default(),
        }
    }

    pub fn count(&self) -> usize {
        self.nodes.len()
    }

    pub fn is_end_to_end(&self) -> bool {
        self.time_axis == Some(TimeAxis::EndToEnd)
    }

    /// When sample `index` starts, or the last one ends. Without an axis, the samples are laid end to end.
    #[inline]
    pub fn time(&self, index: usize) -> f64 {
        match &self.time_axis {
            Some(TimeAxis::Starts(starts)) => starts[index],
            _ => self.weights.total_before(index),
        }
    }

    #[inline]
    pub fn repeat(&self, index: usize) -> u32 {
        self.repeats.as_ref().map_or(1, |repeats| repeats[index])
    }

    pub fn position(&self, index: usize) -> Position {
        self.positions.as_ref().map_or_else(Position::default, |positions| positions[index])
    }

    pub fn label_set(&self, index: usize) -> LabelSetId {
        self.labels.as_ref().map_or(LabelSetId::NONE, |labels| labels.at(index))
    }

    /// All the samples, in runs that share a label set.
    pub fn label_runs(&self) -> impl Iterator<Item = (Range<usize>, LabelSetId)> {
        let unlabelled = self.labels.is_none().then(|| (0..self.count(), LabelSetId::NONE));
        self.labels.iter().flat_map(|labels| labels.iter()).chain(unlabelled)
    }

    /// Each entry's node and weight, gaps included.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = (NodeId, f64)> + Clone {
        self.entries_in(0..self.count())
    }

    pub fn entries_in(&self, range: Range<usize>) -> impl ExactSizeIterator<Item = (NodeId, f64)> + Clone {
        let (nodes, weights) = (&self.nodes[..], &*self.weights);
        range.map(move |index| (nodes[index], weights.get(index)))
    }

    /// The first entry that starts at or after `time`.
    pub fn first_from(&self, time: f64) -> usize {
        let (mut low, mut high) = (0, self.count());
        while low < high {
            let middle = low.midpoint(high);
            (low, high) = if self.time(middle) < time { (middle + 1, high) } else { (low, middle) };
        }
        low
    }

    /// From the first entry that is no gap to the last.
    pub fn kept(&self) -> Range<usize> {
        let is_kept = |&node: &NodeId| node != NodeId::ROOT;
        let first = self.nodes.iter().position(is_kept).unwrap_or(0);
        first..self.nodes.iter().rposition(is_kept).map_or(0, |last| last + 1)
    }

    pub fn with_nodes(&self, nodes: Vec<NodeId>) -> Self {
        Self { nodes: Arc::new(nodes), cache: Arc::default(), ..self.clone() }
    }

    pub fn with_nodes_mapped(&self, node_of: &[NodeId]) -> Result<Self> {
        Ok(self.with_nodes(collected(self.nodes.iter().map(|&node| node_of[node]))?))
    }

    /// The given entries in the given order, end to end. `totals` are the running totals of their new weights.
    pub fn select(&self, indexes: impl ExactSizeIterator<Item = usize> + Clone, totals: Vec<f64>) -> Result<Self> {
        fn pick<T: Copy>(column: &[T], indexes: impl ExactSizeIterator<Item = usize>) -> Result<Arc<Vec<T>>> {
            collected(indexes.map(|index| column[index])).map(Arc::new)
        }
        let labels = self.labels.as_ref().map(|labels| LabelRuns::of(indexes.clone().map(|index| labels.at(index))));
        let clocks = self.clocks.as_ref().filter(|_| !self.is_reweighed()).map(|clocks| {
            let spent = |(at, index): (usize, usize)| {
                clocks.spent[index].rescaled(self.length(index), totals[at + 1] - totals[at])
            };
            collected(indexes.clone().enumerate().map(spent)).map(|spent| Arc::new(Clocks { spent, ..**clocks }))
        });
        Ok(Self {
            clocks: clocks.transpose()?,
            nodes: pick(&self.nodes, indexes.clone())?,
            weights: Arc::new(Weights::Listed(totals)),
            time_axis: self.time_axis.as_ref().map(|_| TimeAxis::EndToEnd),
            labels: labels.transpose()?.map(Arc::new),
            positions: self.positions.as_ref().map(|column| pick(column, indexes.clone())).transpose()?,
            tiers: self.tiers.as_ref().map(|column| pick(column, indexes.clone())).transpose()?,
            repeats: self.repeats.as_ref().map(|column| pick(column, indexes)).transpose()?,
            cache: Arc::default(),
        })
    }

    /// For views and formats that know only samples end to end. Weights stay exact, and a gap fills each pause that
    /// is longer than the sample after it. Shorter ones are the sampler's jitter, and would cut calls into pieces.
    pub fn end_to_end(&self) -> Result<Self> {
        let Some(TimeAxis::Starts(starts)) = &self.time_axis else { return Ok(self.clone()) };
        let (mut indexes, mut nodes, mut totals) = (Vec::new(), Vec::new(), vec![starts[0]]);
        for (index, ((node, weight), has_gap)) in self.entries().zip(self.gaps_before()).enumerate() {
            let end = totals[totals.len() - 1];
            let gap = has_gap.then_some((NodeId::ROOT, starts[index]));
            for (node, end) in gap.into_iter().chain([(node, gap.map_or(end, |gap| gap.1) + weight)]) {
                indexes.try_push(index)?;
                nodes.try_push(node)?;
                totals.try_push(end)?;
            }
        }
        Ok(self.select(indexes.into_iter(), totals)?.with_nodes(nodes))
    }

    /// For each sample, whether [`Self::end_to_end`] puts a gap before it. That gap ends at the sample's own time.
    pub fn gaps_before(&self) -> impl Iterator<Item = bool> {
        let (jitter, mut end) = (if self.is_reweighed() { TIME_SLICES } else { 0.0 }, self.time(0));
        self.entries().enumerate().map(move |(index, (_, weight))| {
            let has_gap = self.time(index) - end > weight.max(jitter);
            end = if has_gap { self.time(index) } else { end } + weight;
            has_gap
        })
    }
}
