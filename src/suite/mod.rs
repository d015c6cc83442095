//! A test run: what each test cost, in which functions, and whether that is over its budget.
//!
//! Beside the tests, a recording becomes a [`MeasuredFile`], which is packed and sent on. The reporter gathers those
//! in a [`Suite`], as one profile with a thread for each test.

mod baseline;
mod clock;
mod frames;
mod measuring;
mod packing;
mod results;

pub use baseline::{Baseline, GROWTH_FLOOR, GROWTH_MARGIN};
pub use clock::thread_cpu_time;
pub use measuring::{Figures, MeasuredFile, Timetable};
pub use results::{Status, TestResult};

use crate::analysis::Analysis;
use crate::error::Result;
use crate::memory::{TryGrow, collected};
use crate::model::{Draft, Functions, Profile, Samples, Sources, Thread, Times, Unit};
use crate::symbols::{Project, file_of_path, name_app_packages};
use crate::transform::merge;
use serde::Deserialize;
use std::path::Path;
use std::sync::Arc;

/// A test as its runner reported it.
#[derive(Deserialize)]
pub struct Outcome {
    /// Relative to the project.
    pub file: String,
    pub project: Option<String>,
    pub name: String,
    pub status: Status,
    pub budget: Option<f64>,
    /// Its place among the tests of all measured files.
    pub measured: Option<usize>,
}

pub struct Suite {
    /// Thread `i` is test `i`.
    pub analysis: Analysis,
    tests: Vec<(Outcome, Figures)>,
    root: String,
}

impl Suite {
    pub fn of(files: Vec<MeasuredFile>, outcomes: Vec<Outcome>, root: &Path) -> Result<Self> {
        let (tree, _) = Draft::default().build(1)?;
        let mut profiles = vec![Profile::new(Unit::Milliseconds, Functions::new()?, tree, Vec::new())];
        let mut figures = Vec::new();
        for file in files {
            profiles.try_push(file.profile)?;
            figures.try_extend(file.figures.into_iter())?;
        }
        let mut profile = merge(&profiles)?;
        drop(profiles);
        let unmeasured = Thread::new(Samples::new(Vec::new(), Times::Listed(vec![0.0])));
        profile.threads = collected(outcomes.iter().map(|test| Thread {
            name: Some(test.name.clone()),
            ..test.measured.map_or(&unmeasured, |index| &profile.threads[index]).clone()
        }))?;
        profile.name = Some("Tests".into());
        profile.sources = Arc::new(Sources { root: Some(root.into()), ..Sources::default() });
        name_app_packages(&mut profile.functions, &Project::new(root));
        let with_figures = |test: Outcome| {
            let own = test.measured.map_or_else(Figures::default, |index| figures[index]);
            (test, own)
        };
        Ok(Self {
            analysis: Analysis::new(profile),
            tests: collected(outcomes.into_iter().map(with_figures))?,
            root: file_of_path(root),
        })
    }
}
