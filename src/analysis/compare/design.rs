//! How the runs of a comparison were taken.

use serde::Deserialize;

/// The numbers of pairs at which a sequential comparison is judged. The last is its cap. Each look costs a part of
/// the allowance for false alarms, so they are few. They are even, so that each side has gone first equally often.
pub const LOOKS: [u32; 7] = [6, 10, 16, 24, 36, 54, 80];

/// The smallest change that matters, unless the caller names another.
pub const THRESHOLD: f64 = 0.05;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Design {
    Independent,
    /// Each run of the base was taken next to the head's run of the same index.
    Paired,
    /// Pairs that are judged at each of [`LOOKS`], until there is a verdict.
    Sequential,
}

impl Design {
    pub fn is_paired(self) -> bool {
        self != Self::Independent
    }

    /// Every chance of error is divided evenly among this many looks.
    pub(super) fn looks(self) -> f64 {
        if self == Self::Sequential { LOOKS.len() as f64 } else { 1.0 }
    }
}
