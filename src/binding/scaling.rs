//! The verdict of `scaling`.

use super::profile::NativeProfile;
use super::{from_json, to_json};
use crate::analysis::Scaling;
use napi_derive::napi;

#[napi(catch_unwind)]
pub fn fit_scaling(calls: String, small: &NativeProfile, large: &NativeProfile) -> napi::Result<String> {
    let (small, large) = (small.analysis()?, large.analysis()?);
    to_json(&Scaling::of(&from_json(&calls)?, &small, &large)?)
}
