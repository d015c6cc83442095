//! How long the requests of one route took, in memory that does not grow with their number.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Each bucket of the histogram is this many times as wide as the one before, so a percentile is within 1%.
const BUCKET_GROWTH: f64 = 1.02;

/// The kind of callback that resumed a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Awaited {
    Timer,
    Http,
    Socket,
    Fs,
    Dns,
    Crypto,
    Zlib,
    Child,
    Worker,
    /// An addon's job in libuv's pool. Only text tells it from `Other`.
    Addon,
    #[serde(other)]
    Other,
}

impl Awaited {
    /// In the order of `KINDS` in `lib/record/probes/awaited.js`.
    pub const ALL: [Self; 11] = {
        use Awaited::*;
        [Timer, Http, Socket, Fs, Dns, Crypto, Zlib, Child, Worker, Addon, Other]
    };

    pub fn words(self) -> &'static str {
        match self {
            Self::Timer => "a timer",
            Self::Http => "http",
            Self::Socket => "a socket",
            Self::Fs => "the disk",
            Self::Dns => "dns",
            Self::Crypto => "crypto",
            Self::Zlib => "zlib",
            Self::Child => "a child process",
            Self::Worker => "a worker",
            Self::Addon => "an addon's job",
            Self::Other => "something else",
        }
    }

    pub fn is_in_pool(self) -> bool {
        matches!(self, Self::Fs | Self::Dns | Self::Crypto | Self::Zlib | Self::Addon)
    }
}

/// Sums over the requests that were answered, in microseconds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Latency {
    pub total: f64,
    pub max: f64,
    /// How many requests each bucket has.
    buckets: BTreeMap<u16, u64>,
    /// The thread worked for the request.
    pub own: f64,
    /// The thread was idle.
    pub awaited: BTreeMap<Awaited, f64>,
    /// The thread worked for these routes. Work outside any request is not listed.
    pub behind: BTreeMap<String, f64>,
}

impl Latency {
    pub fn add_request(&mut self, duration: f64) {
        (self.total, self.max) = (self.total + duration, self.max.max(duration));
        *self.buckets.entry((duration.max(1.0).ln() / BUCKET_GROWTH.ln()) as u16).or_default() += 1;
    }

    pub fn add(&mut self, other: &Self) {
        (self.total, self.own, self.max) = (self.total + other.total, self.own + other.own, self.max.max(other.max));
        for (&bucket, &count) in &other.buckets {
            let sum = self.buckets.entry(bucket).or_default();
            *sum = sum.saturating_add(count);
        }
        other.awaited.iter().for_each(|(&kind, time)| *self.awaited.entry(kind).or_default() += time);
        other.behind.iter().for_each(|(route, time)| *self.behind.entry(route.clone()).or_default() += time);
    }

    pub fn count(&self) -> f64 {
        self.buckets.values().fold(0.0, |sum, &count| sum + count as f64)
    }

    /// The least duration that this share of the requests does not exceed.
    pub fn percentile(&self, share: f64) -> f64 {
        let (rank, mut seen) = ((self.count() * share).ceil(), 0.0);
        let reached = self.buckets.iter().find(|&(_, &count)| {
            seen += count as f64;
            seen >= rank
        });
        reached.map_or(0.0, |(&bucket, _)| BUCKET_GROWTH.powf(f64::from(bucket) + 0.5).round().min(self.max))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_within_a_hundredth_also_after_a_merge() {
        let (mut even, mut odd) = (Latency::default(), Latency::default());
        (1..=1000).for_each(|ms| if ms % 2 == 0 { &mut even } else { &mut odd }.add_request(f64::from(ms) * 1000.0));
        even.add(&odd);
        assert_eq!((even.count(), even.max), (1000.0, 1e6));
        for (share, truth) in [(0.5, 500e3), (0.99, 990e3), (1.0, 1e6)] {
            assert!((even.percentile(share) / truth - 1.0).abs() <= 0.01, "{share}");
        }
    }
}
