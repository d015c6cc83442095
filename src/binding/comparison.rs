//! The handle behind a `Comparison`. It shares the runs' data, so it outlives their handles.

use super::profile::NativeProfile;
use super::{from_json, to_json};
use crate::analysis::Comparison;
use crate::export;
use napi::Env;
use napi::bindgen_prelude::{Buffer, ObjectFinalize};
use napi_derive::napi;

#[napi(custom_finalize)]
pub struct NativeComparison {
    comparison: Comparison,
}

impl ObjectFinalize for NativeComparison {
    fn finalize(self, env: Env) -> napi::Result<()> {
        // This fails only while the environment shuts down.
        env.adjust_external_memory(-size_of_runs(&self.comparison)).ok();
        Ok(())
    }
}

fn size_of_runs(comparison: &Comparison) -> i64 {
    comparison.runs.iter().map(|run| run.profile.size() as i64).sum()
}

#[napi]
impl NativeComparison {
    #[napi(catch_unwind)]
    pub fn figures(&self) -> napi::Result<String> {
        to_json(&self.comparison)
    }

    #[napi(catch_unwind)]
    pub fn text(&self, options: String) -> napi::Result<String> {
        Ok(export::text::comparison_text(&self.comparison, &from_json(&options)?))
    }

    #[napi(catch_unwind)]
    pub fn report_payload(&self, options: String) -> napi::Result<Buffer> {
        Ok(export::comparison_payload(&self.comparison, &from_json(&options)?)?.into())
    }
}

#[napi(catch_unwind)]
pub fn compare(
    env: &Env,
    base: Vec<&NativeProfile>,
    head: Vec<&NativeProfile>,
    threshold: f64,
) -> napi::Result<NativeComparison> {
    let profiles = |side: &[&NativeProfile]| {
        side.iter().map(|handle| Ok(handle.analysis()?.profile.clone())).collect::<napi::Result<Vec<_>>>()
    };
    let comparison = Comparison::of(&profiles(&base)?, &profiles(&head)?, threshold)?;
    env.adjust_external_memory(size_of_runs(&comparison))?;
    Ok(NativeComparison { comparison })
}
