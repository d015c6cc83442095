//! The handle behind a `Comparison`. It shares the runs' data, so it outlives their handles.

use super::held::Held;
use super::profile::NativeProfile;
use super::{from_json, to_json};
use crate::analysis::{Analysis, Comparison, LOOKS, THRESHOLD};
use crate::export;
use napi::Env;
use napi::bindgen_prelude::{BufferSlice, This};
use napi_derive::napi;

/// The numbers of pairs at which a sequential comparison may be judged.
#[napi(catch_unwind)]
pub fn sequential_looks() -> Vec<u32> {
    LOOKS.into()
}

#[napi]
pub struct NativeComparison(Held<Comparison>);

#[napi]
impl NativeComparison {
    #[napi(constructor, catch_unwind)]
    pub fn new(
        env: &Env,
        this: This,
        base: Vec<&NativeProfile>,
        head: Vec<&NativeProfile>,
        threshold: Option<f64>,
        design: String,
    ) -> napi::Result<Self> {
        let profiles = |side: &[&NativeProfile]| {
            side.iter().map(|handle| Ok(handle.analysis()?.profile.clone())).collect::<napi::Result<Vec<_>>>()
        };
        let threshold = threshold.unwrap_or(THRESHOLD);
        let comparison = Comparison::of(&profiles(&base)?, &profiles(&head)?, threshold, from_json(&design)?)?;
        let size = comparison.runs.iter().map(Analysis::size).sum();
        Held::by(env, this, comparison, size).map(Self)
    }

    #[napi(catch_unwind)]
    pub fn figures(&self) -> napi::Result<String> {
        let Comparison { verdict, more_runs, total, .. } = &*self.0.get()?;
        to_json(&(verdict, more_runs, total))
    }

    #[napi(catch_unwind)]
    pub fn functions(&self) -> napi::Result<String> {
        to_json(&self.0.get()?.functions)
    }

    #[napi(catch_unwind)]
    pub fn text(&self, options: String) -> napi::Result<String> {
        Ok(export::text::comparison_text(&*self.0.get()?, &from_json(&options)?))
    }

    #[napi(catch_unwind)]
    pub fn report_payload<'env>(&self, env: &'env Env, options: String) -> napi::Result<BufferSlice<'env>> {
        BufferSlice::copy_from(env, export::comparison_payload(&*self.0.get()?, &from_json(&options)?)?)
    }
}
