//! What the recorder asks of the engine while it still holds V8's own object.

use crate::formats::v8::deopt_samples::deopt_samples;
use crate::formats::v8::own_work::{self, Recorded};
use napi_derive::napi;

/// See [`own_work::Charged`].
#[napi(object, object_from_js = false)]
pub struct Charged {
    pub samples: Vec<u32>,
    pub hit_counts: Vec<i32>,
}

#[napi(catch_unwind)]
pub fn charge_own_work(
    parents: &[u32],
    hit_counts: &[u32],
    samples: &[u32],
    time_deltas: &[f64],
    bounds: &[f64],
) -> napi::Result<Charged> {
    let charged = own_work::charge_own_work(&Recorded { parents, hit_counts, samples, time_deltas }, bounds)?;
    Ok(Charged { samples: charged.samples, hit_counts: charged.hit_counts })
}

/// See [`deopt_samples`].
#[napi(catch_unwind)]
pub fn find_deopt_samples(
    hit_counts: &[u32],
    samples: &[u32],
    time_deltas: &[f64],
    interval: f64,
) -> napi::Result<Vec<u32>> {
    Ok(deopt_samples(hit_counts, samples, time_deltas, interval)?)
}
