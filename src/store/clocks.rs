//! What each sample of a stored thread was spent on.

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

fn as_integers<S: Serializer>(values: &[f64], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(values.iter().map(|value| value.round() as u64))
}

fn some_as_integers<S: Serializer>(values: &Option<Vec<f64>>, serializer: S) -> Result<S::Ok, S::Error> {
    as_integers(values.as_deref().unwrap_or_default(), serializer)
}
