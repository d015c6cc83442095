//! The handle behind a `ProfileBuilder`.

use super::from_json;
use super::held::Held;
use super::profile::NativeProfile;
use crate::error::{Code, Error, Result};
use crate::formats::Options;
use crate::formats::builder::{Builder, GivenUnit, Stack};
use crate::load;
use crate::model::{FunctionId, Position};
use napi::Env;
use napi::bindgen_prelude::This;
use napi_derive::napi;

#[napi]
pub struct NativeBuilder {
    builder: Held<Builder>,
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
    pub fn new(env: &Env, this: This, unit: String, options: String) -> napi::Result<Self> {
        let options: Options = from_json(&options)?;
        Ok(Self { builder: Held::by(env, this, Builder::new(&options.limits)?, 0)?, unit: from_json(&unit)?, options })
    }

    #[napi(catch_unwind)]
    pub fn function_id(&self, name: String, file: String, line: u32, column: u32) -> napi::Result<u32> {
        Ok(self.builder.get_mut()?.function(&name, &file, Position { line, column })?.0)
    }

    #[napi(catch_unwind)]
    pub fn append(&self, functions: Vec<u32>, weight: f64) -> napi::Result<()> {
        let mut builder = self.builder.get_mut()?;
        let stack = functions.into_iter().try_fold(Stack::EMPTY, |stack, id| builder.call(stack, FunctionId(id)))?;
        blame_caller(builder.add_sample(stack, self.unit.ticks(weight)))
    }

    #[napi(catch_unwind)]
    pub fn enter(&self, id: u32, at: f64) -> napi::Result<()> {
        blame_caller(self.builder.get_mut()?.enter(FunctionId(id), self.unit.ticks(at)))
    }

    #[napi(catch_unwind)]
    pub fn leave(&self, id: u32, at: f64) -> napi::Result<()> {
        blame_caller(self.builder.get_mut()?.leave(FunctionId(id), self.unit.ticks(at)))
    }

    #[napi(catch_unwind)]
    pub fn build(&self, env: &Env) -> napi::Result<NativeProfile> {
        let profile = blame_caller(self.builder.get()?.clone().finish(self.unit.unit()))?;
        self.builder.set_size(profile.size());
        Ok(NativeProfile::of(env, load::finish(profile, &self.options)?))
    }
}
