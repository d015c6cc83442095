//! The steps of the calling thread. `lib/steps/counter.js` is its one user.

use super::from_json;
use super::suite::NativeMeasuredFile;
use crate::formats::v8::write_unrepaired;
use crate::steps::{Counts, Owners};
use napi::Env;
use napi::bindgen_prelude::{BufferSlice, Utf16String};
use napi_derive::napi;

#[napi]
pub struct NativeSteps(Counts);

#[napi]
impl NativeSteps {
    /// `runner` is JSON: the name of the test runner, or null for a whole thread.
    #[napi(constructor, catch_unwind)]
    pub fn new(own_folder: String, runner: String) -> napi::Result<Self> {
        let runner: Option<_> = from_json(&runner)?;
        Ok(Self(Counts::new(Owners::new(&own_folder, runner), runner.is_some())))
    }

    #[napi(catch_unwind)]
    pub fn add(&mut self, account: u32, take: String) -> napi::Result<()> {
        Ok(self.0.add(account, from_json(&take)?)?)
    }

    /// Whether the code of a file that tests can reach is counted.
    #[napi(catch_unwind)]
    pub fn counts(&self, url: String) -> bool {
        self.0.owners.counts(&url, true)
    }

    #[napi(catch_unwind)]
    pub fn script_ids(&self) -> Vec<String> {
        self.0.script_ids()
    }

    #[napi(catch_unwind)]
    pub fn place(&mut self, script_id: String, text: Utf16String, link: Option<String>) {
        self.0.place(&script_id, &text, link.as_deref());
    }

    #[napi(catch_unwind)]
    pub fn early_file(&self) -> Option<String> {
        self.0.early_file.clone()
    }

    #[napi(catch_unwind)]
    pub fn measured_file(&self, ledger: String) -> napi::Result<NativeMeasuredFile> {
        Ok(NativeMeasuredFile(self.0.measured_file(from_json(&ledger)?)?))
    }

    #[napi(catch_unwind)]
    pub fn to_cpuprofile<'env>(&self, env: &'env Env, name: String, tid: u32) -> napi::Result<BufferSlice<'env>> {
        let profile = self.0.thread_profile(name, std::process::id().into(), tid.into())?;
        BufferSlice::copy_from(env, write_unrepaired(&profile)?)
    }
}
