//! A file whose tests were counted in steps, in the shape that timing gives.

use super::hooks::Charge;
use super::measuring::{Figures, MeasuredFile, profile_of_tests};
use super::varying::Draws;
use crate::error::Result;
use crate::memory::{TryGrow, collected};
use crate::model::{Functions, Metric, Profile, Tree};
use serde::Deserialize;

#[derive(Deserialize)]
pub struct CountedTest {
    pub account: u32,
    overlapping: bool,
    pub varies: bool,
    pub draws: Option<Draws>,
}

/// The calls of one hook for one test.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CountedHook {
    account: u32,
    name: String,
    #[serde(default)]
    is_shared: bool,
    test: usize,
}

/// Which account holds the steps of each test and hook.
#[derive(Deserialize)]
pub struct Ledger {
    pub tests: Vec<CountedTest>,
    hooks: Vec<CountedHook>,
}

impl Ledger {
    pub fn accounts(&self) -> Result<Vec<u32>> {
        let mut accounts = collected(self.tests.iter().map(|it| it.account))?;
        accounts.try_extend(self.hooks.iter().map(|it| it.account))?;
        Ok(accounts)
    }
}

impl MeasuredFile {
    /// `counted` has the samples of the ledger's accounts in turn, and `lengths` says how many each has.
    pub fn of_steps(counted: &Profile, lengths: &[usize], ledger: &Ledger) -> Result<Self> {
        let mut samples = counted.threads[0].samples.entries().map(|(node, steps)| (node, steps, 1));
        let stacks = collected(lengths.iter().map(|&length| Vec::from_iter(samples.by_ref().take(length))))?;
        let steps = |index: usize| stacks[index].iter().fold(0.0, |sum, stack| sum + stack.1);
        let counted_at = |index| Figures { steps: Some(steps(index)), hook_steps: Some(0.0), ..Figures::default() };
        let mut figures = collected(ledger.tests.iter().enumerate().map(|(index, test)| Figures {
            overlapping: test.overlapping,
            varies: test.varies || test.overlapping,
            draws: test.draws.filter(|_| test.varies),
            ..counted_at(index)
        }))?;
        let mut charges = Vec::new();
        for (index, CountedHook { name, is_shared, test, .. }) in (figures.len()..).zip(&ledger.hooks) {
            *figures[*test].hook_steps.get_or_insert_default() += steps(index);
            let figures = counted_at(index);
            charges.try_push(Charge { name: name.clone(), is_shared: *is_shared, test: *test, figures })?;
        }
        let (functions, tree) = (Functions::clone(&counted.functions), Tree::clone(&counted.tree));
        let profile = profile_of_tests(Metric::steps(), functions, tree, &stacks, &charges, Vec::new())?;
        Ok(Self { profile, figures, charges })
    }
}
