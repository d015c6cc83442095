//! The handle behind a `Profile`.

use super::columns::{FlameColumns, FunctionColumns};
use super::held::Held;
use super::{from_json, to_json};
use crate::analysis::{Analysis, FlameChart};
use crate::model::{FunctionId, Position, Profile};
use crate::transform::{self, Moment};
use crate::{export, formats};
use napi::Env;
use napi::bindgen_prelude::{BufferSlice, This, Uint32ArraySlice};
use napi_derive::napi;
use std::cell::Ref;

#[napi]
pub struct NativeProfile(Held<Analysis>);

impl NativeProfile {
    pub fn of(env: &Env, profile: Profile) -> Self {
        Self::holding(env, Analysis::new(profile))
    }

    pub fn holding(env: &Env, analysis: Analysis) -> Self {
        let size = analysis.size();
        Self(Held::new(env, analysis, size))
    }

    pub fn analysis(&self) -> napi::Result<Ref<'_, Analysis>> {
        self.0.get()
    }

    fn profile(&self) -> napi::Result<Ref<'_, Profile>> {
        Ok(Ref::map(self.analysis()?, |analysis| &analysis.profile))
    }
}

#[napi]
impl NativeProfile {
    /// See `Held::watch`. A handle is made before its object, so its wrapper calls this.
    #[napi(catch_unwind)]
    pub fn watch(&self, this: This) -> napi::Result<()> {
        self.0.watch(this)
    }

    #[napi(catch_unwind)]
    pub fn dispose(&self) {
        self.0.release();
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
    pub fn function_columns<'env>(&self, env: &'env Env) -> napi::Result<FunctionColumns<'env>> {
        FunctionColumns::of(env, &*self.analysis()?)
    }

    #[napi(catch_unwind)]
    pub fn alias(&self, id: u32) -> napi::Result<Option<String>> {
        Ok(self.analysis()?.alias(FunctionId(id)).map(String::from))
    }

    #[napi(catch_unwind)]
    pub fn ranked_functions<'env>(
        &self,
        env: &'env Env,
        sort: String,
        top: f64,
    ) -> napi::Result<Uint32ArraySlice<'env>> {
        let ids = self.analysis()?.ranked_functions(from_json(&sort)?, top as usize)?;
        Uint32ArraySlice::copy_from(env, ids.into_iter().map(|id| id.0).collect::<Vec<_>>())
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
    pub fn flame_chart<'env>(&self, env: &'env Env, order: String) -> napi::Result<FlameColumns<'env>> {
        FlameColumns::of(env, FlameChart::of(&*self.profile()?, from_json(&order)?)?)
    }

    #[napi(catch_unwind)]
    pub fn slice(&self, env: &Env, ends: String) -> napi::Result<NativeProfile> {
        let [from, to]: [Option<Moment>; 2] = from_json(&ends)?;
        Ok(Self::of(env, transform::slice(&*self.profile()?, from.as_ref(), to.as_ref())?))
    }

    #[napi(catch_unwind)]
    pub fn thread(&self, env: &Env, choice: String) -> napi::Result<NativeProfile> {
        Ok(Self::of(env, transform::thread(&*self.profile()?, &from_json(&choice)?)?))
    }

    #[napi(catch_unwind)]
    pub fn filter(&self, env: &Env, filter: String) -> napi::Result<NativeProfile> {
        Ok(Self::of(env, transform::filter(&*self.profile()?, &from_json(&filter)?)?))
    }

    #[napi(catch_unwind)]
    pub fn lines(&self, id: u32) -> napi::Result<String> {
        to_json(&self.analysis()?.lines(FunctionId(id))?)
    }

    #[napi(catch_unwind)]
    pub fn tiers(&self, id: u32) -> napi::Result<String> {
        to_json(&self.analysis()?.tiers(FunctionId(id)))
    }

    #[napi(catch_unwind)]
    pub fn deopts(&self) -> napi::Result<String> {
        to_json(&self.analysis()?.deopts()?)
    }

    #[napi(catch_unwind)]
    pub fn long_tasks(&self, threshold: f64) -> napi::Result<String> {
        to_json(&self.analysis()?.long_tasks(threshold, usize::MAX)?)
    }

    #[napi(catch_unwind)]
    pub fn imports(&self) -> napi::Result<String> {
        to_json(&self.analysis()?.imports())
    }

    #[napi(catch_unwind)]
    pub fn waits(&self, threshold: f64) -> napi::Result<String> {
        to_json(&self.analysis()?.waits(threshold)?)
    }

    /// What the text of a summary tells beyond `summary`.
    #[napi(catch_unwind)]
    pub fn summary_details(&self) -> napi::Result<String> {
        to_json(&export::text::summary_details(&*self.analysis()?)?)
    }

    #[napi(catch_unwind)]
    pub fn list_text(&self, list: String, options: String) -> napi::Result<String> {
        Ok(export::text::list_text(&*self.analysis()?, from_json(&list)?, &from_json(&options)?)?)
    }

    #[napi(catch_unwind)]
    pub fn label_rows(&self, key: String) -> napi::Result<String> {
        to_json(&self.analysis()?.label_rows(&key)?)
    }

    #[napi(catch_unwind)]
    pub fn label_values(&self, key: String) -> napi::Result<Vec<String>> {
        Ok(self.profile()?.label_sets.iter().filter_map(|set| set.get(&key).cloned()).collect())
    }

    /// The rows of the functions that `text` names, largest total first.
    #[napi(catch_unwind)]
    pub fn search(&self, text: String, top: u32) -> napi::Result<String> {
        let analysis = self.analysis()?;
        let found = analysis.search(&text)?.into_iter().take(top as usize);
        to_json(&found.map(|id| analysis.function_row(id)).collect::<crate::error::Result<Vec<_>>>()?)
    }

    #[napi(catch_unwind)]
    pub fn function_text(&self, search: String, options: String) -> napi::Result<String> {
        Ok(export::text::function_text(&*self.analysis()?, &search, &from_json(&options)?)?)
    }

    #[napi(catch_unwind)]
    pub fn with_warning(&self, env: &Env, code: String, message: String, count: u32) -> napi::Result<NativeProfile> {
        let mut profile = self.profile()?.clone();
        profile.warnings.add(&code, message, count as usize);
        Ok(Self::of(env, profile))
    }

    #[napi(catch_unwind)]
    pub fn summary_text(&self, options: String) -> napi::Result<String> {
        Ok(export::text::summary_text(&*self.analysis()?, &from_json(&options)?)?)
    }

    #[napi(catch_unwind)]
    pub fn export<'env>(&self, env: &'env Env, format: String) -> napi::Result<BufferSlice<'env>> {
        BufferSlice::copy_from(env, formats::write(&*self.profile()?, &format)?)
    }

    /// What `cpuprof run` stores, for a profile that was loaded with no repair.
    #[napi(catch_unwind)]
    pub fn export_recording<'env>(&self, env: &'env Env) -> napi::Result<BufferSlice<'env>> {
        BufferSlice::copy_from(env, formats::v8::write_unrepaired(&*self.profile()?)?)
    }

    /// For tests: throws if the profile breaks an invariant of the model.
    #[napi(catch_unwind)]
    pub fn check(&self) -> napi::Result<()> {
        Ok(self.profile()?.check()?)
    }

    #[napi(catch_unwind)]
    pub fn hot_paths(&self, min_percent: f64) -> napi::Result<String> {
        Ok(export::text::hot_paths(&*self.analysis()?, min_percent)?)
    }
}

#[napi(catch_unwind)]
pub fn merge(env: &Env, profiles: Vec<&NativeProfile>, are_runs: bool) -> napi::Result<NativeProfile> {
    let profiles = profiles.iter().map(|handle| Ok(handle.profile()?.clone())).collect::<napi::Result<Vec<_>>>()?;
    let profiles = if are_runs { transform::as_runs(&profiles)? } else { profiles };
    Ok(NativeProfile::of(env, transform::merge(&profiles)?))
}
