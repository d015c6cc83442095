//! What the weight of a sample measures.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq)]
pub struct Metric {
    /// Such as `time`, `allocated`, or a sample type of pprof.
    pub name: String,
    pub unit: Unit,
}

impl Metric {
    pub const TIME: &str = "time";
    pub const CPU: &str = "cpu";
    pub const ALLOCATED: &str = "allocated";
    pub const RETAINED: &str = "retained";
    pub const STEPS: &str = "steps";

    pub fn steps() -> Self {
        Self::new(Self::STEPS, Unit::None)
    }

    pub fn is_steps(&self) -> bool {
        self.name == Self::STEPS && self.unit == Unit::None
    }

    pub fn new(name: &str, unit: Unit) -> Self {
        Self { name: name.into(), unit }
    }
}

/// A format that gives only a unit names the metric after it.
impl From<Unit> for Metric {
    fn from(unit: Unit) -> Self {
        Self::new([Self::TIME, "bytes", "count"][unit as usize], unit)
    }
}

/// The unit of the figures that a caller sees. Inside the engine, weights are counted in ticks: microseconds for
/// time, and the unit itself otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    Milliseconds,
    Bytes,
    None,
}

impl Unit {
    /// Time is kept in microseconds, V8's own whole numbers, so that sums are exact in any order.
    pub fn ticks(self) -> f64 {
        if self == Self::Milliseconds { 1000.0 } else { 1.0 }
    }

    pub fn ticks_of(self, value: f64) -> f64 {
        if self == Self::Milliseconds { whole_if_near(value * self.ticks()) } else { value }
    }

    pub fn name(self) -> &'static str {
        ["milliseconds", "bytes", "none"][self as usize]
    }
}

/// 1.001 ms is 1001 µs, though the product of the doubles falls just short.
pub fn whole_if_near(ticks: f64) -> f64 {
    if (ticks - ticks.round()).abs() <= ticks.abs() * f64::EPSILON { ticks.round() } else { ticks }
}
