//! A test run: what each test cost, in which functions, and whether that is over its budget.
//!
//! Beside the tests, a recording becomes a [`MeasuredFile`], which is packed and sent on. The reporter gathers those
//! in a [`Suite`], as one profile in which each test is a label.

mod blame;
mod costs;
mod counted;
mod frames;
mod growth;
mod hooks;
mod machine;
mod measuring;
mod noise;
mod outcome;
mod packing;
mod results;
mod run;
mod samples;
#[cfg(test)]
mod tests;
mod varying;

pub use blame::FunctionChange;
pub use counted::Ledger;
pub use frames::Runner;
pub use growth::{Growth, TestChange, Verdict};
pub use hooks::HookResult;
pub use measuring::{Figures, MeasuredFile};
pub use noise::NOISE_FLOOR;
pub use outcome::{Outcome, Status};
pub use results::TestResult;
pub use run::{Origin, Run};

use crate::analysis::{Analysis, Cost};
use crate::error::Result;
use crate::host::Root;
use crate::memory::{TryGrow, collected};
use crate::model::{Draft, FunctionId, Functions, Profile, Samples, Sources, TEST_LABEL, Thread, Unit, Weights};
use crate::sources::{Project, name_app_packages};
use crate::symbols::file_of_path;
use crate::transform::{merge, split_by_label};
use foldhash::HashMap;
use std::sync::Arc;

struct Test {
    outcome: Outcome,
    figures: Figures,
    hottest: Vec<(FunctionId, Cost)>,
}

pub struct Suite {
    /// The label of a test is its place among the tests of all measured files.
    pub analysis: Analysis,
    /// Once it has been held against a baseline.
    pub growth: Option<Growth>,
    tests: Vec<Test>,
    hooks: hooks::Hooks,
    root: String,
}

impl Suite {
    pub fn of(mut files: Vec<MeasuredFile>, outcomes: Vec<Outcome>, root: &Root) -> Result<Self> {
        let (tree, _) = Draft::default().build(1)?;
        let metric = files.first().map_or(Unit::Milliseconds.into(), |file| file.profile.metric.clone());
        let mut profiles = vec![Profile::new(metric, Functions::new()?, tree, Vec::new())];
        let mut figures = Vec::new();
        let mut hooks = hooks::Hooks::of(&mut files, &outcomes)?;
        for file in files {
            profiles.try_push(file.profile)?;
            figures.try_extend(file.figures.into_iter())?;
        }
        let mut profile = merge(&profiles)?;
        drop(profiles);
        profile.name = Some("Tests".into());
        profile.sources = Arc::new(Sources { root: Some(root.clone()), ..Sources::default() });
        name_app_packages(&mut profile.functions, &Project::new(root));
        let analysis = Analysis::new(profile);
        hooks.blame(&analysis)?;
        let costs = analysis.costs_by_label(TEST_LABEL)?;
        let tests = collected(outcomes.into_iter().map(|outcome| {
            let label = outcome.measured.map(|index| index.to_string());
            // The samples without this label are those of hooks.
            let hottest = costs
                .get(&label.as_deref())
                .filter(|_| label.is_some())
                .map_or_else(Vec::new, |costs| costs.hottest.clone());
            let figures = outcome.measured.map_or_else(Figures::default, |index| figures[index]);
            Test { outcome, figures, hottest }
        }))?;
        Ok(Self { analysis, growth: None, tests, hooks, root: file_of_path(root) })
    }

    /// The report's page draws each test as it draws a thread. This has one for each test, in their order.
    pub fn as_lanes(&self) -> Result<Profile> {
        let profile = &self.analysis.profile;
        let mut samples_of = HashMap::default();
        for thread in &profile.threads {
            samples_of.extend(split_by_label(profile, &thread.samples, TEST_LABEL)?);
        }
        let none = Samples { time_axis: None, ..Samples::new(Vec::new(), Weights::Listed(vec![0.0])) };
        let lane = |Test { outcome, .. }: &Test| {
            let samples = outcome.measured.and_then(|index| samples_of.get(index.to_string().as_str()));
            Thread { name: Some(outcome.name.clone()), ..Thread::new(samples.unwrap_or(&none).clone()) }
        };
        Ok(Profile { threads: collected(self.tests.iter().map(lane))?, ..profile.clone() })
    }
}
