//! What `--log-deopt` says of one deoptimisation.

use super::names::split_position;
use crate::model::{Deopt, FunctionId, Position};

pub struct LoggedDeopt<'a> {
    /// In microseconds.
    pub time: u64,
    /// Such as `deopt-eager`, `deopt-lazy` or `dependency-change`.
    pub kind: &'a str,
    /// `<file:line:column>`, then ` inlined at <file:line:column>` for each caller.
    pub places: &'a str,
    pub reason: &'a str,
}

impl LoggedDeopt<'_> {
    /// Where the log does not name the inlined function, the place is that of its call in `compiled`.
    pub fn deopt(&self, compiled: FunctionId, inlined: Option<FunctionId>) -> Deopt {
        let mut places = self.places.split(" inlined at ");
        let place = if inlined.is_some() { places.next() } else { places.last() };
        let position = place.and_then(|place| split_position(place.strip_suffix('>')?));
        let is_warm_up = self.reason.starts_with("Insufficient type feedback") || self.reason.contains("OSR");
        Deopt {
            time: self.time as f64,
            function: inlined.unwrap_or(compiled),
            position: position.map_or_else(Position::default, |found| found.1),
            compiled,
            reason: self.reason.into(),
            is_routine: is_warm_up || self.kind.ends_with("lazy"),
        }
    }
}

/// For each inlining of a list such as `F0O87F1O12I0`, the function's index among those inlined. A function that was
/// inlined into itself has none.
pub fn inlined_indexes(list: &str) -> impl Iterator<Item = Option<usize>> {
    list.split('F').skip(1).map(|inlining| inlining.split('O').next()?.parse().ok())
}
