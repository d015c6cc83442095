//! The weights of a thread's samples, kept so that any one of them and any running total are quick to find.

/// Weights are finite ticks, and none is negative.
#[derive(Debug, PartialEq)]
pub enum Weights {
    /// Whole ticks, such as V8's microseconds. They take half the memory of doubles, and their sums are exact.
    Whole(WholeWeights),
    /// The running total before each sample, and after the last.
    Listed(Vec<f64>),
}

#[derive(Debug, PartialEq)]
pub struct WholeWeights {
    /// A zero, and then the weight of each sample but the last.
    steps: Vec<u32>,
    /// The running total before each block of steps. It has 64 bits, since 32-bit microseconds wrap after 71 minutes.
    checkpoints: Vec<u64>,
    total: f64,
}

/// How many steps lie between two checkpoints.
pub const BLOCK: usize = 32;

impl Weights {
    /// The parts are those of [`WholeWeights`].
    pub fn of_steps(steps: Vec<u32>, checkpoints: Vec<u64>, total: f64) -> Self {
        Self::Whole(WholeWeights { steps, checkpoints, total })
    }

    pub fn count(&self) -> usize {
        match self {
            Self::Whole(whole) => whole.steps.len(),
            Self::Listed(totals) => totals.len().saturating_sub(1),
        }
    }

    /// There must be a sample.
    pub fn set_last(&mut self, weight: f64) {
        let count = self.count();
        let new_total = self.total_before(count - 1) + weight;
        match self {
            Self::Whole(whole) => whole.total = new_total,
            Self::Listed(totals) => totals[count] = new_total,
        }
    }

    /// The index may be one past the last sample. In a slice, the totals go on from those of the whole.
    #[inline]
    pub fn total_before(&self, index: usize) -> f64 {
        match self {
            Self::Listed(totals) => totals[index],
            Self::Whole(WholeWeights { steps, total, .. }) if index == steps.len() => *total,
            Self::Whole(WholeWeights { steps, checkpoints, .. }) => {
                (checkpoints[index / BLOCK] + sum_of(&steps[index / BLOCK * BLOCK..=index])) as f64
            }
        }
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> f64 {
        match self {
            Self::Listed(totals) => totals[index + 1] - totals[index],
            Self::Whole(whole) => whole.steps.get(index + 1).map_or_else(|| self.last(index), |&step| step.into()),
        }
    }

    /// Kept out of line, so that loops over the weights stay small.
    #[cold]
    fn last(&self, index: usize) -> f64 {
        self.total_before(index + 1) - self.total_before(index)
    }

    /// The weights of the leading samples that are kept as whole ticks, for the passes that must be fastest.
    #[inline]
    pub fn whole(&self) -> &[u32] {
        match self {
            Self::Whole(whole) => &whole.steps[1..],
            Self::Listed(_) => &[],
        }
    }
}

#[inline]
pub fn sum_of(steps: &[u32]) -> u64 {
    steps.iter().map(|&step| u64::from(step)).sum()
}
