//! How V8 compiled the code that ran, and where it had to throw optimised code away.

use super::{FunctionId, Position};
use serde::Serialize;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    Interpreted,
    Baseline,
    Maglev,
    Turbofan,
}

impl Tier {
    /// In the order of the variants, which is from slow code to fast.
    pub const ALL: [Self; 4] = [Self::Interpreted, Self::Baseline, Self::Maglev, Self::Turbofan];

    pub fn name(self) -> &'static str {
        ["interpreted", "baseline", "maglev", "turbofan"][self as usize]
    }

    pub fn is_optimised(self) -> bool {
        matches!(self, Self::Maglev | Self::Turbofan)
    }
}

/// One deoptimisation. Its functions need not be on any stack.
#[derive(Clone, Debug, PartialEq)]
pub struct Deopt {
    /// In ticks, on the thread's axis.
    pub time: f64,
    /// The function that holds the position.
    pub function: FunctionId,
    pub position: Position,
    /// The function that lost its code: `function`, or one that it was inlined into.
    pub compiled: FunctionId,
    pub reason: Arc<str>,
    /// V8 moved on to a higher tier, met code that had not run yet, or left code that it had given up before.
    pub is_routine: bool,
}
