//! Why a route's requests take as long as they do.

use crate::model::{Awaited, Latency, Unit};
use serde::{Serialize, Serializer};

/// In milliseconds. The last three are means for one request, and add up to the mean latency.
#[derive(Clone, Copy, Serialize)]
pub struct LatencyFigures {
    pub p50: f64,
    pub p99: f64,
    pub max: f64,
    pub own: f64,
    pub behind: f64,
    pub awaiting: f64,
}

#[derive(Clone, Copy, Serialize)]
pub struct AwaitedRow {
    pub kind: Awaited,
    /// The mean for one request.
    pub time: f64,
}

#[derive(Default, Serialize)]
pub struct Slowness {
    pub latency: Option<LatencyFigures>,
    /// Largest first.
    #[serde(serialize_with = "in_public_kinds")]
    pub awaited: Vec<AwaitedRow>,
    /// The route whose work makes up most of `behind`.
    #[serde(skip)]
    pub ahead: Option<String>,
    #[serde(skip)]
    pub answered: f64,
}

/// The API counts an addon's job as `other`.
fn in_public_kinds<S: Serializer>(rows: &[AwaitedRow], serializer: S) -> Result<S::Ok, S::Error> {
    let (others, mut rows): (Vec<AwaitedRow>, Vec<_>) =
        rows.iter().partition(|row| matches!(row.kind, Awaited::Addon | Awaited::Other));
    rows.extend(
        others.iter().map(|row| row.time).reduce(|a, b| a + b).map(|time| AwaitedRow { kind: Awaited::Other, time }),
    );
    rows.sort_by(|a, b| b.time.total_cmp(&a.time));
    rows.serialize(serializer)
}

impl LatencyFigures {
    pub fn mean(&self) -> f64 {
        self.own + self.behind + self.awaiting
    }
}

impl Slowness {
    pub fn of(sums: &Latency) -> Self {
        let (answered, ticks) = (sums.count(), Unit::Milliseconds.ticks());
        if answered == 0.0 {
            return Self::default();
        }
        let mean = |sum: f64| sum / answered / ticks;
        // The clocks are exact, and `own` is sampled, so it gives way.
        let awaiting = sums.awaited.values().fold(0.0, |sum, time| sum + time).min(sums.total);
        let own = sums.own.min(sums.total - awaiting);
        let behind = sums.total - awaiting - own;
        let [p50, p99] = [0.5, 0.99].map(|share| sums.percentile(share) / ticks);
        let [own_mean, behind_mean, awaiting] = [own, behind, awaiting].map(mean);
        let mut awaited: Vec<_> =
            sums.awaited.iter().map(|(&kind, &time)| AwaitedRow { kind, time: mean(time) }).collect();
        awaited.sort_by(|a, b| b.time.total_cmp(&a.time));
        let largest = sums.behind.iter().max_by(|a, b| a.1.total_cmp(b.1));
        Self {
            latency: Some(LatencyFigures {
                p50,
                p99,
                max: sums.max / ticks,
                own: own_mean,
                behind: behind_mean,
                awaiting,
            }),
            awaited,
            ahead: largest.filter(|it| *it.1 >= behind / 2.0).map(|it| it.0.clone()),
            answered,
        }
    }
}
