//! The two ends of a test reporter: beside the tests, and in the runner's main process.

use super::from_json;
use super::profile::NativeProfile;
use crate::edge;
use crate::error::Error;
use crate::export::{self, text::suite_text};
use crate::formats::Options;
use crate::load;
use crate::source_maps::recorded_scripts;
use crate::suite::{Baseline, MeasuredFile, Suite};
use napi::Env;
use napi::bindgen_prelude::BufferSlice;
use napi_derive::napi;
use std::mem::take;

#[napi(catch_unwind)]
pub fn thread_cpu_time() -> f64 {
    edge::thread_cpu_time()
}

#[napi]
pub struct NativeMeasuredFile(MeasuredFile);

#[napi]
impl NativeMeasuredFile {
    #[napi(constructor, catch_unwind)]
    pub fn new(recording: &NativeProfile, timetable: String) -> napi::Result<Self> {
        Ok(Self(MeasuredFile::of(&recording.analysis()?.profile, &from_json(&timetable)?)?))
    }

    /// The files to ask the runner's source maps for.
    #[napi(catch_unwind)]
    pub fn scripts(&self) -> napi::Result<Vec<String>> {
        Ok(recorded_scripts(&self.0.profile)?.iter().map(|script| script.file.into()).collect())
    }

    #[napi(catch_unwind)]
    pub fn pack(&mut self, options: String) -> napi::Result<String> {
        self.0.profile = load::finish(self.0.profile.clone(), &from_json::<Options>(&options)?)?;
        Ok(self.0.pack()?)
    }
}

#[napi(object, object_from_js = false)]
pub struct SuiteVerdict {
    pub over_budget: u32,
    pub over_allocation_budget: u32,
    pub over_growth: u32,
    pub is_compared: bool,
    pub text: String,
    pub markdown: String,
    pub results: String,
}

#[napi]
#[derive(Default)]
pub struct NativeSuite {
    files: Vec<MeasuredFile>,
    baseline: Baseline,
    finished: Option<Suite>,
}

#[napi]
impl NativeSuite {
    #[napi(constructor, catch_unwind)]
    pub fn new() -> Self {
        Self::default()
    }

    #[napi(catch_unwind)]
    pub fn add_file(&mut self, packed: String) -> napi::Result<()> {
        self.files.push(MeasuredFile::unpack(&packed)?);
        Ok(())
    }

    #[napi(catch_unwind)]
    pub fn add_baseline(&mut self, bytes: &[u8]) -> napi::Result<()> {
        Ok(self.baseline.add(bytes)?)
    }

    /// `text` and `markdown` are the options of each.
    #[napi(catch_unwind)]
    pub fn finish(
        &mut self,
        outcomes: String,
        root: String,
        text: String,
        markdown: String,
    ) -> napi::Result<SuiteVerdict> {
        let (files, baseline) = (take(&mut self.files), take(&mut self.baseline));
        let suite =
            self.finished.insert(Suite::of(files, from_json(&outcomes)?, baseline, &edge::root_on_disk(&root))?);
        let (results, hooks) = (suite.results()?, suite.hook_results()?);
        Ok(SuiteVerdict {
            over_budget: results.iter().filter(|test| test.is_over_time).count() as u32,
            over_allocation_budget: results.iter().filter(|test| test.passed_allocation_budget.is_some()).count()
                as u32,
            over_growth: results.iter().filter(|test| test.reached_growth.is_some()).count() as u32,
            is_compared: suite.is_compared(),
            text: suite_text(&results, &hooks, suite.noise, &from_json(&text)?),
            markdown: suite_text(&results, &hooks, suite.noise, &from_json(&markdown)?),
            results: suite.results_json(&results)?,
        })
    }

    #[napi(catch_unwind)]
    pub fn report_payload<'env>(&self, env: &'env Env, options: String) -> napi::Result<BufferSlice<'env>> {
        let suite = self.finished.as_ref().ok_or_else(|| Error::invalid_argument("the run has not finished"))?;
        BufferSlice::copy_from(env, export::suite_payload(suite, &suite.results()?, &from_json(&options)?)?)
    }
}
