//! What each sample of a stored thread was spent on.

use crate::error::{Error, Result};
use crate::memory::collected;
use crate::model::{Samples, Spent};
use serde::{Deserialize, Serialize, Serializer};

/// For each sample, in the file's order, whole microseconds of its duration. The rest of it was blocked. An idle
/// sample has 0.
#[derive(Clone, Serialize, Deserialize)]
pub struct StoredClocks {
    /// On a core.
    #[serde(serialize_with = "as_integers")]
    pub cpu: Vec<f64>,
    /// Waiting for a core, where the platform can tell.
    #[serde(default, skip_serializing_if = "Option::is_none", serialize_with = "some_as_integers")]
    pub starved: Option<Vec<f64>>,
}

impl StoredClocks {
    pub fn of(samples: &Samples) -> Result<Option<Self>> {
        let Some(clocks) = samples.clocks.as_ref().filter(|_| samples.is_end_to_end()) else { return Ok(None) };
        let column = |part: fn(&Spent) -> f64| collected(clocks.spent[samples.kept()].iter().map(part));
        let starved = clocks.tells_starved.then(|| column(|spent| spent.starved)).transpose()?;
        Ok(Some(Self { cpu: column(|spent| spent.cpu)?, starved }))
    }

    /// For a file of `count` samples.
    pub fn spent(&self, count: usize) -> Result<Vec<Spent>> {
        for (name, column) in [("cpu", Some(&self.cpu)), ("starved", self.starved.as_ref())] {
            let damaged = |fault: &str| {
                Error::malformed(format_args!("its member {} is damaged: clocks.{name} {fault}", super::MEMBER))
            };
            match column {
                Some(it) if it.len() != count => {
                    return Err(damaged(&format!("has {} times for {count} samples", it.len())));
                }
                Some(it) if it.iter().any(|&ticks| ticks < 0.0) => return Err(damaged("has a negative time")),
                _ => {}
            }
        }
        let starved = |index: usize| self.starved.as_ref().map_or(0.0, |starved| starved[index]);
        collected(self.cpu.iter().enumerate().map(|(index, &cpu)| Spent { cpu, starved: starved(index) }))
    }
}

fn as_integers<S: Serializer>(values: &[f64], serializer: S) -> std::result::Result<S::Ok, S::Error> {
    serializer.collect_seq(values.iter().map(|value| value.round() as u64))
}

fn some_as_integers<S: Serializer>(values: &Option<Vec<f64>>, serializer: S) -> std::result::Result<S::Ok, S::Error> {
    as_integers(values.as_deref().unwrap_or_default(), serializer)
}
