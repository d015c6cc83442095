//! The handle behind a `ProfileBuilder`.

use super::from_json;
use super::profile::NativeProfile;
use crate::error::{Code, Error, Result};
use crate::import::builder::{Builder, GivenUnit, Stack};
use crate::import::{self, Options};
use crate::model::{FunctionId, Position};
use napi::Env;
use napi_derive::napi;

#[napi]
pub struct NativeBuilder {
    builder: Builder,
    unit: GivenUnit,
    options: Options,
}

/// What would be a broken file is here a wrong argument.
fn blame_caller<T>(result: Result<T>) -> napi::Result<T> {
    Ok(result
        .map_err(|error| if error.code == Code::Malformed { Error::invalid_argument(error.message) } else { error })?)
}

#[napi]
impl NativeBuilder {
    #[napi(constructor, catch_unwind)]
    pub fn new(unit: String, options: String) -> napi::Result<Self> {
        let options: Options = from_json(&options)?;
        Ok(Self { builder: Builder::new(&options.limits)?, unit: from_json(&unit)?, options })
    }

    #[napi(catch_unwind)]
    pub fn function_id(&mut self, name: String, file: String, line: u32, column: u32) -> napi::Result<u32> {
        Ok(self.builder.function(&name, &file, Position { line, column })?.0)
    }

    #[napi(catch_unwind)]
    pub fn append(&mut self, functions: Vec<u32>, weight: f64) -> napi::Result<()> {
        let stack =
            functions.into_iter().try_fold(Stack::EMPTY, |stack, id| self.builder.call(stack, FunctionId(id)))?;
        blame_caller(self.builder.add_sample(stack, self.unit.ticks(weight)))
    }

    #[napi(catch_unwind)]
    pub fn enter(&mut self, id: u32, at: f64) -> napi::Result<()> {
        blame_caller(self.builder.enter(FunctionId(id), self.unit.ticks(at)))
    }

    #[napi(catch_unwind)]
    pub fn leave(&mut self, id: u32, at: f64) -> napi::Result<()> {
        blame_caller(self.builder.leave(FunctionId(id), self.unit.ticks(at)))
    }

    #[napi(catch_unwind)]
    pub fn build(&self, env: &Env) -> napi::Result<NativeProfile> {
        let profile = blame_caller(self.builder.clone().finish(self.unit.unit()))?;
        NativeProfile::of(env, import::finish(profile, &self.options)?)
    }
}
