//! The verdict of `scaling`.

use super::profile::NativeProfile;
use super::{from_json, to_json};
use crate::analysis::Scaling;
use napi_derive::napi;

#[napi(catch_unwind)]
pub fn fit_scaling(calls: String, small: Vec<&NativeProfile>, large: &NativeProfile) -> napi::Result<String> {
    let (small, large) = (small.iter().map(|it| it.analysis()).collect::<Result<Vec<_>, _>>()?, large.analysis()?);
    let small: Vec<_> = small.iter().map(|it| &**it).collect();
    to_json(&Scaling::of(&from_json(&calls)?, &small, &large)?)
}
