//! The only code that knows Node: conversion, no logic.
//!
//! Small arguments and results cross as JSON, large ones as columns. Every export has `catch_unwind`,
//! since a panic that left the addon would abort the process.

mod builder;
mod columns;
mod comparison;
mod load;
mod profile;
mod suite;
mod walks;

use crate::error::Error;
use crate::export;
use napi::bindgen_prelude::Buffer;
use napi_derive::napi;
use serde::{Deserialize, Serialize};

/// `lib/addon.js` splits the code from the message again.
impl From<Error> for napi::Error {
    fn from(error: Error) -> Self {
        Self::from_reason(format!("{}\n{}", error.code, error.message))
    }
}

fn from_json<'a, T: Deserialize<'a>>(json: &'a str) -> napi::Result<T> {
    serde_json::from_str(json).map_err(|error| Error::invalid_argument(error).into())
}

fn to_json(value: &impl Serialize) -> napi::Result<String> {
    serde_json::to_string(value).map_err(|error| Error::limit(error).into())
}

#[napi(catch_unwind)]
pub fn format_value(value: f64, unit: String) -> napi::Result<String> {
    Ok(export::text::format_value(value, from_json(&unit)?))
}

#[napi(catch_unwind)]
pub fn encode_jsonxl(json: &[u8]) -> napi::Result<Buffer> {
    Ok(crate::jsonxl::encode(json)?.into())
}
