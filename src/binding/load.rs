//! The ways in.

use super::from_json;
use super::profile::NativeProfile;
use crate::analysis::Analysis;
use crate::error::{Error, Result};
use crate::import::v8::{Packed, PackedTimes};
use crate::import::{self, Options};
use crate::model::Profile;
use crate::symbols::recorded_scripts;
use napi::bindgen_prelude::{AsyncTask, Either, Float64Array, Int32Array, Uint8Array, Uint32Array};
use napi::{Env, Task};
use napi_derive::napi;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

/// See [`Packed`].
#[napi(object, object_to_js = false)]
pub struct PackedProfile {
    pub json: Uint8Array,
    pub is_nested: bool,
    pub nodes: Uint32Array,
    pub child_ids: Uint32Array,
    pub parent_ids: Uint32Array,
    pub line_ticks: Uint32Array,
    pub samples: Uint32Array,
    pub time_deltas: Option<Either<Int32Array, Float64Array>>,
    pub timestamps: Option<Float64Array>,
}

impl PackedProfile {
    fn load(&self, options: &Options) -> Result<Profile> {
        let packed = Packed {
            json: &self.json,
            is_nested: self.is_nested,
            nodes: &self.nodes,
            child_ids: &self.child_ids,
            parent_ids: &self.parent_ids,
            line_ticks: &self.line_ticks,
            samples: &self.samples,
            time_deltas: self.time_deltas.as_ref().map(|column| match column {
                Either::A(whole) => PackedTimes::Whole(whole),
                Either::B(fractional) => PackedTimes::Fractional(fractional),
            }),
            timestamps: self.timestamps.as_deref(),
        };
        import::load_packed(&packed, options).map_err(|error| named(error, options))
    }
}

fn load_named_bytes(bytes: &[u8], options: &Options) -> Result<Profile> {
    import::load_bytes(bytes, options).map_err(|error| named(error, options))
}

fn named(error: Error, options: &Options) -> Error {
    error.within(options.name.as_deref().unwrap_or("the input"))
}

fn load_paths(paths: Vec<String>, options: &Options) -> Result<Profile> {
    import::load_files(&paths.into_iter().map(PathBuf::from).collect::<Vec<_>>(), options)
}

#[napi(catch_unwind)]
pub fn load_bytes(env: &Env, bytes: &[u8], options: String) -> napi::Result<NativeProfile> {
    NativeProfile::of(env, load_named_bytes(bytes, &from_json(&options)?)?)
}

#[napi(catch_unwind)]
pub fn load_packed(env: &Env, packed: PackedProfile, options: String) -> napi::Result<NativeProfile> {
    NativeProfile::of(env, packed.load(&from_json(&options)?)?)
}

#[napi(catch_unwind)]
pub fn load_files(env: &Env, paths: Vec<String>, options: String) -> napi::Result<NativeProfile> {
    NativeProfile::of(env, load_paths(paths, &from_json(&options)?)?)
}

/// The arrays are the packer's own, so no other code can change them meanwhile.
#[napi(catch_unwind, ts_return_type = "Promise<NativeProfile>")]
pub fn load_packed_async(packed: PackedProfile, options: String) -> napi::Result<AsyncTask<Loading>> {
    Loading::start(&options, move |options| packed.load(options))
}

#[napi(catch_unwind, ts_return_type = "Promise<NativeProfile>")]
pub fn load_files_async(paths: Vec<String>, options: String) -> napi::Result<AsyncTask<Loading>> {
    Loading::start(&options, move |options| load_paths(paths, options))
}

/// The files to ask a caller's look-up about.
#[napi(catch_unwind)]
pub fn scripts_to_map(loaded: &NativeProfile) -> napi::Result<Vec<String>> {
    Ok(recorded_scripts(&loaded.analysis()?.profile)?.iter().map(|script| script.file.into()).collect())
}

#[napi(catch_unwind)]
pub fn load_mapped(env: &Env, loaded: &NativeProfile, options: String) -> napi::Result<NativeProfile> {
    NativeProfile::of(env, import::finish(loaded.analysis()?.profile.clone(), &from_json(&options)?)?)
}

#[napi(catch_unwind, ts_return_type = "Promise<NativeProfile>")]
pub fn load_mapped_async(loaded: &NativeProfile, options: String) -> napi::Result<AsyncTask<Loading>> {
    let profile = loaded.analysis()?.profile.clone();
    Loading::start(&options, move |options| import::finish(profile, options))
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
        Ok(Self(crate::memory::with_room(size as usize)?))
    }

    #[napi(catch_unwind)]
    pub fn append(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    #[napi(catch_unwind, ts_return_type = "Promise<NativeProfile>")]
    pub fn load_async(&mut self, options: String) -> napi::Result<AsyncTask<Loading>> {
        let bytes = std::mem::take(&mut self.0);
        Loading::start(&options, move |options| load_named_bytes(&bytes, options))
    }
}

type Work = Box<dyn FnOnce() -> Result<Profile> + Send>;

pub struct Loading(Option<Work>);

impl Loading {
    fn start(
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
        NativeProfile::holding(&env, analysis)
    }
}
