//! The two ends of a test reporter: beside the tests, and in the runner's main process.

use super::profile::NativeProfile;
use super::{from_json, to_json};
use crate::analysis::THRESHOLD;
use crate::edge;
use crate::error::Error;
use crate::export::{
    self,
    text::{growth_text, suite_text},
};
use crate::formats::Options;
use crate::load;
use crate::source_maps::recorded_scripts;
use crate::suite::{Growth, MeasuredFile, Origin, Outcome, Run, Suite, Verdict};
use napi::Env;
use napi::bindgen_prelude::BufferSlice;
use napi_derive::napi;
use serde::Deserialize;
use std::mem::take;

#[napi(catch_unwind)]
pub fn thread_cpu_time() -> f64 {
    edge::thread_cpu_time()
}

#[napi]
pub struct NativeMeasuredFile(pub(super) MeasuredFile);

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

#[napi(catch_unwind)]
pub fn is_test_results(bytes: &[u8]) -> bool {
    crate::formats::is_test_results(bytes)
}

/// One run's `results.json`, or those of its shards.
#[napi]
#[derive(Default)]
pub struct NativeRun(Run);

#[napi(object, object_from_js = false)]
pub struct RunComparison {
    pub is_regression: bool,
    pub text: String,
    pub json: String,
}

#[napi]
impl NativeRun {
    #[napi(constructor, catch_unwind)]
    pub fn new() -> Self {
        Self::default()
    }

    #[napi(catch_unwind)]
    pub fn add(&mut self, bytes: &[u8]) -> napi::Result<()> {
        Ok(self.0.add(bytes)?)
    }

    #[napi(catch_unwind)]
    pub fn against(&self, base: &NativeRun, threshold: Option<f64>, text: String) -> napi::Result<RunComparison> {
        let max_growth = 1.0 + threshold.unwrap_or(THRESHOLD);
        let growth = Growth::of(&base.0, &self.0, Some(max_growth)).map_err(Error::invalid_argument)?;
        let (text, json) = (growth_text(&growth, &from_json(&text)?), to_json(&growth)?);
        Ok(RunComparison { is_regression: growth.verdict == Verdict::Regression, text, json })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FinishedRun {
    outcomes: Vec<Outcome>,
    root: String,
    origin: Origin,
    max_growth: Option<f64>,
}

#[napi(object, object_from_js = false)]
pub struct SuiteVerdict {
    pub over_budget: u32,
    pub over_allocation_budget: u32,
    pub over_growth: bool,
    /// Why the baseline could not be compared.
    pub uncompared: Option<String>,
    pub text: String,
    pub markdown: String,
    pub results: String,
}

#[napi]
#[derive(Default)]
pub struct NativeSuite {
    files: Vec<MeasuredFile>,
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

    /// `text` and `markdown` are the options of each.
    #[napi(catch_unwind)]
    pub fn finish(
        &mut self,
        run: String,
        baseline: Option<&NativeRun>,
        text: String,
        markdown: String,
    ) -> napi::Result<SuiteVerdict> {
        let FinishedRun { outcomes, root, origin, max_growth } = from_json(&run)?;
        let suite = self.finished.insert(Suite::of(take(&mut self.files), outcomes, &edge::root_on_disk(&root))?);
        let results = suite.results()?;
        let head = suite.as_run(&results, origin)?;
        let stored = suite.results_json(&results, &head)?;
        let mut uncompared = None;
        if let Some(baseline) = baseline {
            match Growth::of(&baseline.0, &head, max_growth) {
                Ok(growth) => suite.growth = Some(growth),
                Err(reason) => uncompared = Some(reason.into()),
            }
        }
        let (results, hooks, growth) = (suite.results()?, suite.hook_results()?, suite.growth.as_ref());
        Ok(SuiteVerdict {
            over_budget: results.iter().filter(|test| test.is_over_time).count() as u32,
            over_allocation_budget: results.iter().filter(|test| test.passed_allocation_budget.is_some()).count()
                as u32,
            over_growth: growth.is_some_and(Growth::fails),
            uncompared,
            text: suite_text(&results, &hooks, growth, &from_json(&text)?),
            markdown: suite_text(&results, &hooks, growth, &from_json(&markdown)?),
            results: stored,
        })
    }

    #[napi(catch_unwind)]
    pub fn report_payload<'env>(&self, env: &'env Env, options: String) -> napi::Result<BufferSlice<'env>> {
        let suite = self.finished.as_ref().ok_or_else(|| Error::invalid_argument("the run has not finished"))?;
        BufferSlice::copy_from(env, export::suite_payload(suite, &suite.results()?, &from_json(&options)?)?)
    }
}
