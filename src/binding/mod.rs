//! What JavaScript calls: conversion, no logic.
//!
//! Small arguments and results cross as JSON, large ones as columns. Every export has `catch_unwind`,
//! since a panic that left the addon would abort the process.
//!
//! Arrays and buffers are copied into memory that V8 owns. Lent memory comes back only when the event loop turns.

mod builder;
mod columns;
mod comparison;
mod held;
mod latin1;
mod load;
mod pool;
mod profile;
mod recorder;
mod scaling;
mod steps;
mod suite;
mod walks;

use crate::edge;
use crate::error::Error;
use crate::export;
use crate::formats::{FORMATS, Reader};
use crate::memory::{Output, with_room};
use napi::Env;
use napi::bindgen_prelude::BufferSlice;
use napi_derive::napi;
use serde::{Deserialize, Serialize};
use std::io;

/// `lib/addon.js` splits the code from the message again.
impl From<Error> for napi::Error {
    fn from(error: Error) -> Self {
        Self::from_reason(format!("{}\n{}", error.code, error.message))
    }
}

/// Node unloads an addon with the last worker that loaded it, but rayon's threads live on and run its code.
#[napi(module_exports)]
pub fn stay_loaded() -> napi::Result<()> {
    napi::bindgen_prelude::retain_current_module_for_unload_safety();
    Ok(())
}

fn from_json<'a, T: Deserialize<'a>>(json: &'a str) -> napi::Result<T> {
    serde_json::from_str(json).map_err(|error| Error::invalid_argument(error).into())
}

fn to_json(value: &impl Serialize) -> napi::Result<String> {
    let mut text = BoundedText(Output(with_room(8 << 10)?));
    serde_json::to_writer(&mut text, value).map_err(Error::limit)?;
    Ok(String::from_utf8(text.0.0).map_err(Error::limit)?)
}

/// Stops at the limit. Rows repeat their names, so a result can be far larger than its profile.
struct BoundedText(Output);

impl io::Write for BoundedText {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        export::text::check_length(self.0.0.len() + bytes.len(), "ask for fewer rows, or narrow the profile")
            .map_err(|error| io::Error::other(error.message))?;
        self.0.write(bytes)
    }

    /// The default one loops, and is not inlined for the many pieces of a byte or two.
    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.write(bytes).map(drop)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[napi(catch_unwind)]
pub fn format_value(value: f64, unit: String) -> napi::Result<String> {
    Ok(export::text::format_value(value, from_json(&unit)?))
}

#[napi(catch_unwind)]
pub fn shell_word(word: String) -> String {
    export::text::shell_word(&word)
}

/// For tests: the name and title of each format, and whether it is read and written.
#[napi(catch_unwind)]
pub fn formats() -> napi::Result<String> {
    let rows =
        FORMATS.iter().map(|it| (it.name, it.title, !matches!(it.reader, Reader::Refused(_)), it.writer.is_some()));
    to_json(&rows.collect::<Vec<_>>())
}

#[napi(catch_unwind)]
pub fn encode_jsonxl<'env>(env: &'env Env, json: &[u8]) -> napi::Result<BufferSlice<'env>> {
    BufferSlice::copy_from(env, crate::jsonxl::encode(json)?)
}

#[napi(catch_unwind)]
pub fn report_page<'env>(
    env: &'env Env,
    viewer: String,
    title: String,
    payload: &[u8],
) -> napi::Result<BufferSlice<'env>> {
    BufferSlice::copy_from(env, export::report_page(&edge::read_viewer(viewer.as_ref())?, &title, payload)?)
}

#[napi(catch_unwind)]
pub fn page_of_metrics<'env>(
    env: &'env Env,
    viewer: String,
    metrics: Vec<&profile::NativeProfile>,
    options: String,
) -> napi::Result<BufferSlice<'env>> {
    let held = metrics.iter().map(|handle| handle.analysis()).collect::<napi::Result<Vec<_>>>()?;
    let (viewer, metrics) = (edge::read_viewer(viewer.as_ref())?, held.iter().map(|it| &**it).collect::<Vec<_>>());
    BufferSlice::copy_from(env, export::page_of_metrics(&viewer, &metrics, &from_json(&options)?)?)
}

/// See [`edge::Browsers::open`].
#[napi(catch_unwind)]
pub fn open_in_browser(browsers: String, path: String) -> napi::Result<Option<String>> {
    Ok(from_json::<edge::Browsers>(&browsers)?.open(path.as_ref()))
}
