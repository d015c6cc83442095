//! How a function's cost grows with its input: the exponent from timed calls, and the blame from two profiles.

mod blame;

use super::Analysis;
use crate::error::{Error, Result};
use blame::Blame;
use serde::{Deserialize, Serialize};

/// A CPU clock with larger steps cannot time one call. That of Windows has steps of 15.6 ms.
const COARSE_STEP: f64 = 500.0;
/// Some systems count whole microseconds.
const FINEST_STEP: f64 = 1.0;
/// On a coarse clock, this much time is needed to see that the calls did not use it.
const SURE_SHORTFALL: f64 = 100_000.0;

/// One call, in microseconds.
#[derive(Clone, Copy, Deserialize)]
pub struct Call {
    cpu: f64,
    wall: f64,
}

/// The calls at one size, by round.
#[derive(Deserialize)]
pub struct Series {
    size: f64,
    rounds: Vec<Vec<Call>>,
}

#[derive(Deserialize)]
pub struct TimedCalls {
    /// From the smallest size to the largest.
    sizes: Vec<Series>,
    /// Calls of a function that does nothing, which tell what the timing itself costs.
    empty: Series,
}

#[derive(Serialize)]
pub struct Point {
    size: f64,
    /// In milliseconds.
    cpu: f64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Scaling {
    exponent: f64,
    blame: Option<serde_json::Value>,
    points: Vec<Point>,
    /// Another profile at the smallest size may change the blame.
    is_unsure: bool,
}

impl Scaling {
    /// The profiles are of calls at the smallest and the largest size.
    pub fn of(calls: &TimedCalls, small: &[&Analysis], large: &Analysis) -> Result<Self> {
        let (exponent, points) = calls.fit()?;
        let small = small.iter().map(|it| it.unstarved()).collect::<Result<Vec<_>>>()?;
        let Blame { function, is_unsure } =
            Blame::of(&small, large.unstarved()?, [points[0].cpu, points[points.len() - 1].cpu])?;
        Ok(Self { exponent, blame: function, points, is_unsure })
    }
}

impl Series {
    fn calls(&self) -> impl Iterator<Item = &Call> {
        self.rounds.iter().flatten()
    }

    /// The median drops a round's garbage collections. The lower quartile drops rounds that were cold or disturbed.
    fn typical(&self, clock: fn(&Call) -> f64) -> f64 {
        quantile(self.rounds.iter().map(|round| quantile(round.iter().map(clock), 0.5)), 0.25)
    }
}

impl TimedCalls {
    fn fit(&self) -> Result<(f64, Vec<Point>)> {
        let clock = self.clock()?;
        let overhead = self.empty.typical(clock);
        let point = |it: &Series| Point { size: it.size, cpu: (it.typical(clock) - overhead).max(0.0) / 1e3 };
        let points: Vec<_> = self.sizes.iter().map(point).collect();
        let least = overhead.max(FINEST_STEP) / 1e3;
        let logs: Vec<_> = points.iter().filter(|it| it.cpu >= least).map(|it| (it.size.ln(), it.cpu.ln())).collect();
        if logs.len() < 2 {
            let size = points.iter().rfind(|it| it.cpu < least).map_or(0.0, |it| it.size);
            return Err(Error::invalid_argument(format!(
                "a call at size {size} is too quick to time: use larger sizes, or repeat the work within the function"
            )));
        }
        Ok((slope(&logs), points))
    }

    /// Where the CPU clock is coarse, the quickest calls on the wall stand in for it, unless they wait.
    fn clock(&self) -> Result<fn(&Call) -> f64> {
        let mut all = self.sizes.iter().chain([&self.empty]).flat_map(Series::calls);
        if all.any(|it| it.cpu > 0.0 && it.cpu < COARSE_STEP) {
            return Ok(|it| it.cpu);
        }
        let wall: f64 = self.sizes.iter().map(|it| it.typical(|it| it.wall) * it.calls().count() as f64).sum();
        let cpu: f64 = self.sizes.iter().flat_map(Series::calls).map(|it| it.cpu).sum();
        if cpu < wall / 2.0 && wall - cpu > SURE_SHORTFALL {
            return Err(Error::invalid_argument(
                "the calls spend most of their time waiting, and this system's CPU clock is too coarse to leave that out",
            ));
        }
        Ok(|it| it.wall)
    }
}

fn quantile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get((values.len().saturating_sub(1) as f64 * share) as usize).copied().unwrap_or(0.0)
}

/// By least squares.
fn slope(points: &[(f64, f64)]) -> f64 {
    let middle = points.iter().map(|it| it.0).sum::<f64>() / points.len() as f64;
    points.iter().map(|(x, y)| (x - middle) * y).sum::<f64>()
        / points.iter().map(|(x, _)| (x - middle).powi(2)).sum::<f64>()
}

#[cfg(test)]
mod tests {
    use super::*;

    const OVERHEAD: f64 = 0.75;

    /// The first of five rounds is cold. The CPU clock moves in `step`s.
    fn timed(cost: fn(f64) -> f64, wait: f64, step: f64) -> TimedCalls {
        let mut spent = 0.0_f64;
        let mut series = |size, cost: f64, wait| {
            let mut call = |slowness: f64| {
                let (before, cpu) = (spent, cost * slowness + OVERHEAD);
                spent += cpu;
                Call { cpu: ((spent / step).floor() - (before / step).floor()) * step, wall: cpu + wait }
            };
            Series { size, rounds: [9.0, 1.0, 1.0, 1.0, 1.0].map(|it| (0..5).map(|_| call(it)).collect()).into() }
        };
        TimedCalls { sizes: [10.0, 40.0, 160.0].map(|n| series(n, cost(n), wait)).into(), empty: series(0.0, 0.0, 0.0) }
    }

    #[test]
    fn leaves_out_cold_rounds_waits_and_the_timing() {
        let (exponent, points) = timed(|n| n * n, 5000.0, 0.25).fit().unwrap();
        assert!((exponent - 2.0).abs() < 1e-9);
        assert_eq!(points.iter().map(|it| it.cpu).collect::<Vec<_>>(), [0.1, 1.6, 25.6]);
    }

    #[test]
    fn a_coarse_clock_gives_the_same_exponent_or_says_why_not() {
        assert!((timed(|n| n * n, 0.0, 15_625.0).fit().unwrap().0 - 2.0).abs() < 1e-9);
        assert!((timed(|n| n, 0.0, 15_625.0).fit().unwrap().0 - 1.0).abs() < 1e-9);
        assert!(timed(|n| n, 5000.0, 15_625.0).fit().err().unwrap().message.contains("too coarse"));
    }

    #[test]
    fn calls_too_quick_to_time_do_not_flatten_the_fit() {
        assert!((timed(|n| n * n / 400.0, 0.0, 0.25).fit().unwrap().0 - 2.0).abs() < 1e-9);
        assert!(timed(|n| n * n / 6400.0, 0.0, 0.25).fit().err().unwrap().message.contains("size 40 is too quick"));
    }
}
