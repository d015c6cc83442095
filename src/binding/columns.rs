//! Large results, as typed arrays.

use super::to_json;
use crate::analysis::{Analysis, Cost, FlameChart};
use crate::memory::collected;
use crate::model::{Category, Function};
use napi::bindgen_prelude::{Float64Array, Uint32Array};
use napi_derive::napi;

/// Every function, by id. JavaScript makes a row only for those that are asked for.
#[napi(object, object_from_js = false)]
pub struct FunctionColumns {
    /// JSON: `[names, deoptReasons, files, packages, categories]`.
    pub strings: String,
    /// 0 for none, or the index in `files` plus one.
    pub file: Uint32Array,
    pub line: Uint32Array,
    pub column: Uint32Array,
    pub package: Uint32Array,
    pub category: Uint32Array,
    pub own: Float64Array,
    pub total: Float64Array,
    pub samples: Float64Array,
}

impl FunctionColumns {
    pub fn of(analysis: &Analysis) -> napi::Result<Self> {
        let (profile, timings) = (&analysis.profile, analysis.timings()?);
        let functions = profile.functions.all();
        let whole = |field: fn(&Function) -> u32| collected(functions.iter().map(field)).map(Uint32Array::new);
        let real = |field: &dyn Fn(&Cost) -> f64| collected(timings.functions.iter().map(field)).map(Float64Array::new);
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
pub struct FlameColumns {
    #[napi(js_name = "fn")]
    pub function: Uint32Array,
    pub thread: Uint32Array,
    pub depth: Uint32Array,
    pub start: Float64Array,
    pub duration: Float64Array,
}

impl From<FlameChart> for FlameColumns {
    fn from(chart: FlameChart) -> Self {
        let FlameChart { function, thread, depth, start, duration } = chart;
        Self {
            function: function.into(),
            thread: thread.into(),
            depth: depth.into(),
            start: start.into(),
            duration: duration.into(),
        }
    }
}
