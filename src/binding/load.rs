//! The ways in.

use super::from_json;
use super::profile::NativeProfile;
use crate::analysis::Analysis;
use crate::edge;
use crate::error::{Error, Result};
use crate::formats::Options;
use crate::formats::v8::Packed;
use crate::load;
use crate::memory::with_room;
use crate::model::Profile;
use crate::parallel::append_shared;
use crate::source_maps::recorded_scripts;
use napi::bindgen_prelude::{AsyncTask, Float64Array, Uint8Array, Uint32Array};
use napi::{Env, Task};
use napi_derive::napi;
use std::mem::take;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

/// See [`Packed`].
#[napi(object, object_to_js = false)]
pub struct PackedProfile {
    pub json: Uint8Array,
    pub is_nested: bool,
    pub frames: Float64Array,
    pub nodes: Uint32Array,
    pub child_ids: Uint32Array,
    pub parent_ids: Uint32Array,
    pub line_ticks: Uint32Array,
    pub fractional_deltas: Option<Float64Array>,
    pub timestamps: Option<Float64Array>,
}

impl PackedProfile {
    fn load(&self, numbers: NativeNumbers, options: &Options) -> Result<Profile> {
        let packed = Packed {
            json: &self.json,
            is_nested: self.is_nested,
            frames: &self.frames,
            nodes: &self.nodes,
            child_ids: &self.child_ids,
            parent_ids: &self.parent_ids,
            line_ticks: &self.line_ticks,
            samples: numbers.samples.into_iter().map(i32::cast_unsigned).collect(),
            whole_deltas: numbers.deltas,
            fractional_deltas: self.fractional_deltas.as_deref(),
            timestamps: self.timestamps.as_deref(),
        };
        load::load_packed(packed, options).map_err(|error| named(error, options))
    }
}

pub(super) fn load_named_bytes(bytes: &[u8], options: &Options) -> Result<Profile> {
    load::load_bytes(bytes, options).map_err(|error| named(error, options))
}

pub(super) fn named(error: Error, options: &Options) -> Error {
    error.within(options.name.as_deref().unwrap_or("the input"))
}

fn load_paths(paths: Vec<String>, options: &Options) -> Result<Profile> {
    edge::load_files(&paths.into_iter().map(PathBuf::from).collect::<Vec<_>>(), options)
}

/// The names of the folders that `cpuprof run` has left in this one, in their order.
#[napi(catch_unwind)]
pub fn runs_in(folder: String) -> Vec<String> {
    edge::runs_in(folder.as_ref()).iter().filter_map(|path| Some(path.file_name()?.to_str()?.into())).collect()
}

#[napi(catch_unwind)]
pub fn load_bytes(env: &Env, bytes: &[u8], options: String) -> napi::Result<NativeProfile> {
    Ok(NativeProfile::of(env, load_named_bytes(bytes, &from_json(&options)?)?))
}

#[napi(catch_unwind)]
pub fn load_files(env: &Env, paths: Vec<String>, options: String) -> napi::Result<NativeProfile> {
    Ok(NativeProfile::of(env, load_paths(paths, &from_json(&options)?)?))
}

#[napi(catch_unwind, ts_return_type = "Promise<NativeProfile>")]
pub fn load_files_async(paths: Vec<String>, options: String) -> napi::Result<AsyncTask<Loading>> {
    Loading::start(&options, move |options| load_paths(paths, options))
}

#[napi(catch_unwind, ts_return_type = "Promise<NativeProfile>")]
pub fn load_stdin_async(options: String) -> napi::Result<AsyncTask<Loading>> {
    Loading::start(&options, |options| edge::load_stdin(options).map_err(|error| named(error, options)))
}

/// The files to ask a caller's look-up about.
#[napi(catch_unwind)]
pub fn scripts_to_map(loaded: &NativeProfile) -> napi::Result<Vec<String>> {
    Ok(recorded_scripts(&loaded.analysis()?.profile)?.iter().map(|script| script.file.into()).collect())
}

#[napi(catch_unwind)]
pub fn load_mapped(env: &Env, loaded: &NativeProfile, options: String) -> napi::Result<NativeProfile> {
    Ok(NativeProfile::of(env, load::finish(loaded.analysis()?.profile.clone(), &from_json(&options)?)?))
}

#[napi(catch_unwind, ts_return_type = "Promise<NativeProfile>")]
pub fn load_mapped_async(loaded: &NativeProfile, options: String) -> napi::Result<AsyncTask<Loading>> {
    let profile = loaded.analysis()?.profile.clone();
    Loading::start(&options, move |options| load::finish(profile, options))
}

/// The long columns of a profile object, which come a part at a time.
#[napi]
#[derive(Default)]
pub struct NativeNumbers {
    samples: Vec<i32>,
    deltas: Option<Vec<i32>>,
}

#[napi]
impl NativeNumbers {
    #[napi(constructor, catch_unwind)]
    pub fn new(sample_count: u32) -> Self {
        Self { samples: with_room(sample_count as usize).unwrap_or_default(), deltas: None }
    }

    #[napi(catch_unwind)]
    pub fn add_samples(&mut self, part: &[i32]) -> napi::Result<()> {
        Ok(append_shared(&mut self.samples, part)?)
    }

    #[napi(catch_unwind)]
    pub fn add_deltas(&mut self, part: &[i32]) -> napi::Result<()> {
        let room = || with_room(self.samples.len()).unwrap_or_default();
        Ok(append_shared(self.deltas.get_or_insert_with(room), part)?)
    }

    #[napi(catch_unwind)]
    pub fn load(&mut self, env: &Env, rest: PackedProfile, options: String) -> napi::Result<NativeProfile> {
        Ok(NativeProfile::of(env, rest.load(take(self), &from_json(&options)?)?))
    }

    /// The arrays are the packer's own, so no other code can change them meanwhile.
    #[napi(catch_unwind, ts_return_type = "Promise<NativeProfile>")]
    pub fn load_async(&mut self, rest: PackedProfile, options: String) -> napi::Result<AsyncTask<Loading>> {
        let numbers = take(self);
        Loading::start(&options, move |options| rest.load(numbers, options))
    }
}

/// A copy of a caller's bytes, made a part at a time. Another thread must not read the caller's own:
/// JavaScript could transfer them away meanwhile, and their memory would be freed.
#[napi]
pub struct ByteCopy(Vec<u8>);

#[napi]
impl ByteCopy {
    #[napi(constructor, catch_unwind)]
    pub fn new(size: i64, options: String) -> napi::Result<Self> {
        let options: Options = from_json(&options)?;
        options.limits.check_bytes(size as u64).map_err(|error| named(error, &options))?;
        Ok(Self(with_room(size as usize)?))
    }

    #[napi(catch_unwind)]
    pub fn append(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    #[napi(catch_unwind, ts_return_type = "Promise<NativeProfile>")]
    pub fn load_async(&mut self, options: String) -> napi::Result<AsyncTask<Loading>> {
        let bytes = take(&mut self.0);
        Loading::start(&options, move |options| load_named_bytes(&bytes, options))
    }
}

type Work = Box<dyn FnOnce() -> Result<Profile> + Send>;

pub struct Loading(Option<Work>);

impl Loading {
    pub(super) fn start(
        options: &str,
        work: impl FnOnce(&Options) -> Result<Profile> + Send + 'static,
    ) -> napi::Result<AsyncTask<Self>> {
        let options = from_json(options)?;
        Ok(AsyncTask::new(Self(Some(Box::new(move || work(&options))))))
    }
}

impl Task for Loading {
    type Output = Analysis;
    type JsValue = NativeProfile;

    fn compute(&mut self) -> napi::Result<Analysis> {
        let work = self.0.take().ok_or_else(|| napi::Error::from_reason("the task ran twice"))?;
        let analyse = || {
            let analysis = Analysis::new(work()?);
            analysis.timings()?;
            Ok(analysis)
        };
        catch_unwind(AssertUnwindSafe(analyse)).map_err(napi::bindgen_prelude::panic_to_error)?
    }

    fn resolve(&mut self, env: Env, analysis: Analysis) -> napi::Result<NativeProfile> {
        Ok(NativeProfile::holding(&env, analysis))
    }
}
