//! The handle behind a `Profile`.

use super::columns::{FlameColumns, FunctionColumns};
use super::{from_json, to_json};
use crate::analysis::{Analysis, FlameChart};
use crate::error::Error;
use crate::export;
use crate::model::{FunctionId, Position, Profile};
use crate::transform::{self, Moment};
use napi::Env;
use napi::bindgen_prelude::{Buffer, ObjectFinalize, Uint32Array};
use napi_derive::napi;

#[napi(custom_finalize)]
pub struct NativeProfile {
    analysis: Option<Analysis>,
}

impl ObjectFinalize for NativeProfile {
    fn finalize(mut self, env: Env) -> napi::Result<()> {
        self.dispose(&env);
        Ok(())
    }
}

impl NativeProfile {
    pub fn of(env: &Env, profile: Profile) -> napi::Result<Self> {
        Self::holding(env, Analysis::new(profile))
    }

    /// Tells V8 how much the handle holds, so that it collects dead ones in time.
    pub fn holding(env: &Env, analysis: Analysis) -> napi::Result<Self> {
        env.adjust_external_memory(analysis.profile.size() as i64)?;
        Ok(Self { analysis: Some(analysis) })
    }

    pub fn analysis(&self) -> napi::Result<&Analysis> {
        Ok(self.analysis.as_ref().ok_or_else(|| Error::invalid_argument("the profile has been disposed"))?)
    }

    fn profile(&self) -> napi::Result<&Profile> {
        Ok(&self.analysis()?.profile)
    }
}

#[napi]
impl NativeProfile {
    #[napi(catch_unwind)]
    pub fn dispose(&mut self, env: &Env) {
        if let Some(analysis) = self.analysis.take() {
            // This fails only while the environment shuts down.
            env.adjust_external_memory(-(analysis.profile.size() as i64)).ok();
        }
    }

    #[napi(catch_unwind)]
    pub fn overview(&self) -> napi::Result<String> {
        to_json(&self.analysis()?.overview()?)
    }

    #[napi(catch_unwind)]
    pub fn summary(&self, top: f64) -> napi::Result<String> {
        to_json(&self.analysis()?.summary(top as usize)?)
    }

    #[napi(catch_unwind)]
    pub fn function_columns(&self) -> napi::Result<FunctionColumns> {
        FunctionColumns::of(self.analysis()?)
    }

    #[napi(catch_unwind)]
    pub fn ranked_functions(&self, sort: String, top: f64) -> napi::Result<Uint32Array> {
        let ids = self.analysis()?.ranked_functions(from_json(&sort)?, top as usize)?;
        Ok(Uint32Array::new(ids.into_iter().map(|id| id.0).collect()))
    }

    #[napi(catch_unwind)]
    pub fn group_rows(&self, grouping: String, sort: String, top: f64) -> napi::Result<String> {
        to_json(&self.analysis()?.group_rows(from_json(&grouping)?, from_json(&sort)?, top as usize)?)
    }

    #[napi(catch_unwind)]
    pub fn find_function(
        &self,
        name: String,
        file: Option<String>,
        line: u32,
        column: u32,
    ) -> napi::Result<Option<u32>> {
        let found = self.profile()?.functions.find(&name, file.as_deref(), Position { line, column });
        Ok(found.filter(|&id| id != FunctionId::ROOT).map(|id| id.0))
    }

    #[napi(catch_unwind)]
    pub fn sample(&self, index: f64) -> napi::Result<String> {
        to_json(&self.analysis()?.sample(index as u64)?)
    }

    #[napi(catch_unwind)]
    pub fn flame_chart(&self, order: String) -> napi::Result<FlameColumns> {
        Ok(FlameChart::of(self.profile()?, from_json(&order)?)?.into())
    }

    #[napi(catch_unwind)]
    pub fn slice(&self, env: &Env, ends: String) -> napi::Result<NativeProfile> {
        let [from, to]: [Option<Moment>; 2] = from_json(&ends)?;
        Self::of(env, transform::slice(self.profile()?, from.as_ref(), to.as_ref())?)
    }

    #[napi(catch_unwind)]
    pub fn thread(&self, env: &Env, choice: String) -> napi::Result<NativeProfile> {
        Self::of(env, transform::thread(self.profile()?, &from_json(&choice)?)?)
    }

    #[napi(catch_unwind)]
    pub fn filter(&self, env: &Env, filter: String) -> napi::Result<NativeProfile> {
        Self::of(env, transform::filter(self.profile()?, &from_json(&filter)?)?)
    }

    #[napi(catch_unwind)]
    pub fn lines(&self, id: u32) -> napi::Result<String> {
        to_json(&self.analysis()?.lines(FunctionId(id))?)
    }

    #[napi(catch_unwind)]
    pub fn long_tasks(&self, threshold: f64) -> napi::Result<String> {
        to_json(&self.analysis()?.long_tasks(threshold, usize::MAX)?)
    }

    /// The row of the hottest function that `text` names.
    #[napi(catch_unwind)]
    pub fn search(&self, text: String) -> napi::Result<String> {
        let analysis = self.analysis()?;
        to_json(&analysis.function_row(analysis.search(&text)?[0])?)
    }

    #[napi(catch_unwind)]
    pub fn function_text(&self, search: String, options: String) -> napi::Result<String> {
        Ok(export::text::function_text(self.analysis()?, &search, &from_json(&options)?)?)
    }

    #[napi(catch_unwind)]
    pub fn with_warning(&self, env: &Env, code: String, message: String, count: u32) -> napi::Result<NativeProfile> {
        let mut profile = self.profile()?.clone();
        profile.warnings.add(&code, message, count as usize);
        Self::of(env, profile)
    }

    #[napi(catch_unwind)]
    pub fn summary_text(&self, options: String) -> napi::Result<String> {
        Ok(export::text::summary_text(self.analysis()?, &from_json(&options)?)?)
    }

    #[napi(catch_unwind)]
    pub fn export(&self, format: String) -> napi::Result<Buffer> {
        Ok(export::export(self.analysis()?, from_json(&format)?)?.into())
    }

    #[napi(catch_unwind)]
    pub fn hot_paths(&self, min_percent: f64) -> napi::Result<String> {
        Ok(export::text::hot_paths(self.analysis()?, min_percent)?)
    }

    #[napi(catch_unwind)]
    pub fn report_payload(&self, options: String) -> napi::Result<Buffer> {
        Ok(export::report_payload(self.analysis()?, &from_json(&options)?)?.into())
    }
}

#[napi(catch_unwind)]
pub fn merge(env: &Env, profiles: Vec<&NativeProfile>) -> napi::Result<NativeProfile> {
    let profiles = profiles.iter().map(|handle| handle.profile().cloned()).collect::<napi::Result<Vec<_>>>()?;
    NativeProfile::of(env, transform::merge(&profiles)?)
}
