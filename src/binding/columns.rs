//! Large results, as typed arrays.

use super::to_json;
use crate::analysis::{Analysis, Cost, FlameChart, TreeColumns};
use crate::memory::collected;
use crate::model::{Category, Function};
use napi::Env;
use napi::bindgen_prelude::{Float64ArraySlice, Int32ArraySlice, Uint32ArraySlice};
use napi_derive::napi;

/// Every function, by id. JavaScript makes a row only for those that are asked for.
#[napi(object, object_from_js = false)]
pub struct FunctionColumns<'env> {
    /// JSON: `[names, deoptReasons, files, packages, categories]`.
    pub strings: String,
    /// 0 for none, or the index in `files` plus one.
    pub file: Uint32ArraySlice<'env>,
    pub line: Uint32ArraySlice<'env>,
    pub column: Uint32ArraySlice<'env>,
    pub package: Uint32ArraySlice<'env>,
    pub category: Uint32ArraySlice<'env>,
    pub own: Float64ArraySlice<'env>,
    pub total: Float64ArraySlice<'env>,
    pub samples: Float64ArraySlice<'env>,
}

impl<'env> FunctionColumns<'env> {
    pub fn of(env: &'env Env, analysis: &Analysis) -> napi::Result<Self> {
        let (profile, timings) = (&analysis.profile, analysis.timings()?);
        let functions = profile.functions.all();
        let whole =
            |field: fn(&Function) -> u32| Uint32ArraySlice::copy_from(env, collected(functions.iter().map(field))?);
        let real = |field: &dyn Fn(&Cost) -> f64| {
            Float64ArraySlice::copy_from(env, collected(timings.functions.iter().map(field))?)
        };
        Ok(Self {
            strings: to_json(&(
                collected(functions.iter().map(|function| &function.name))?,
                collected(functions.iter().map(|function| &function.deopt_reason))?,
                collected(profile.functions.files())?,
                collected(profile.functions.packages())?,
                Category::NAMES,
            ))?,
            file: whole(|function| function.file.map_or(0, |file| file.0 + 1))?,
            line: whole(|function| function.position.line)?,
            column: whole(|function| function.position.column)?,
            package: whole(|function| function.package.0)?,
            category: whole(|function| function.category as u32)?,
            own: real(&|times| profile.value(times.own))?,
            total: real(&|times| profile.value(times.total))?,
            samples: real(&|times| times.samples as f64)?,
        })
    }
}

#[napi(object, object_from_js = false)]
pub struct FlameColumns<'env> {
    #[napi(js_name = "fn")]
    pub function: Uint32ArraySlice<'env>,
    pub thread: Uint32ArraySlice<'env>,
    pub depth: Uint32ArraySlice<'env>,
    pub start: Float64ArraySlice<'env>,
    pub duration: Float64ArraySlice<'env>,
}

impl<'env> FlameColumns<'env> {
    /// Each column is freed as soon as it is copied.
    pub fn of(env: &'env Env, chart: FlameChart) -> napi::Result<Self> {
        Ok(Self {
            function: Uint32ArraySlice::copy_from(env, chart.function)?,
            thread: Uint32ArraySlice::copy_from(env, chart.thread)?,
            depth: Uint32ArraySlice::copy_from(env, chart.depth)?,
            start: Float64ArraySlice::copy_from(env, chart.start)?,
            duration: Float64ArraySlice::copy_from(env, chart.duration)?,
        })
    }
}

/// See [`TreeColumns`].
#[napi(object, object_from_js = false)]
pub struct TreePart<'env> {
    #[napi(js_name = "fn")]
    pub function: Int32ArraySlice<'env>,
    pub parent: Int32ArraySlice<'env>,
    pub own: Float64ArraySlice<'env>,
    pub total: Float64ArraySlice<'env>,
    pub first_branch: Option<u32>,
}

impl<'env> TreePart<'env> {
    pub fn of(env: &'env Env, columns: TreeColumns) -> napi::Result<Self> {
        Ok(Self {
            function: Int32ArraySlice::copy_from(env, columns.function)?,
            parent: Int32ArraySlice::copy_from(env, columns.parent)?,
            own: Float64ArraySlice::copy_from(env, columns.own)?,
            total: Float64ArraySlice::copy_from(env, columns.total)?,
            first_branch: columns.first_branch,
        })
    }
}
