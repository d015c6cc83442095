//! Steps: the calls and blocks that V8's precise coverage counts, by function. docs/steps.md says what they are good for.

mod owners;
mod places;
mod ranges;

pub use owners::Owners;

use crate::error::Result;
use crate::memory::{TryGrow, collected};
use crate::model::{Draft, FunctionId, Metric, Position, Profile, Samples, Scripts, Thread, Weights};
use crate::recording::{is_app_script, map_to_itself};
use crate::suite::{Ledger, MeasuredFile, Runner};
use crate::symbols::{SymbolTable, file_of_url, recorded_url};
use places::Places;
use ranges::{Range, steps_of};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::sync::Arc;

/// A script of `Profiler.takePreciseCoverage`, with what `Debugger.scriptParsed` said of it.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TakenScript {
    script_id: String,
    url: String,
    is_sandboxed: bool,
    start_line: i64,
    start_column: i64,
    length: u32,
    functions: Vec<TakenFunction>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TakenFunction {
    function_name: String,
    ranges: Vec<Range>,
    is_block_coverage: bool,
}

impl TakenScript {
    /// Whether this is the module's own code, or the function that a loader has wrapped around it.
    fn is_top(&self, name: &str, whole: Range) -> bool {
        let is_named_file = !self.url.is_empty() && name.is_empty();
        is_named_file && i64::from(whole.start) <= (-self.start_column).max(0) && whole.end + 1 >= self.length
    }
}

struct Function {
    name: String,
    position: Option<Position>,
}

struct Script {
    url: String,
    origin: (i64, i64),
    /// By their start and end.
    functions: BTreeMap<(u32, u32), usize>,
}

/// What ran during one test, one hook or one thread.
#[derive(Default)]
struct Account {
    /// The ranges of each take, by function.
    takes: BTreeMap<usize, Vec<Vec<Range>>>,
    has_loaded: bool,
}

pub struct Counts {
    pub owners: Owners,
    skips_loading: bool,
    scripts: BTreeMap<String, Script>,
    functions: Vec<Function>,
    accounts: BTreeMap<u32, Account>,
    maps: BTreeMap<String, String>,
    /// The first file of the app that was compiled before counting began, so that V8 counts only its calls.
    pub early_file: Option<String>,
}

impl Counts {
    pub fn new(owners: Owners, skips_loading: bool) -> Self {
        let (scripts, functions, accounts, maps) = Default::default();
        Self { owners, skips_loading, scripts, functions, accounts, maps, early_file: None }
    }

    pub fn add(&mut self, account: u32, mut take: Vec<TakenScript>) -> Result<()> {
        take.iter().for_each(|script| self.owners.notice(&script.url));
        take.retain(|script| self.owners.counts(&script.url, script.is_sandboxed));
        let account = self.accounts.entry(account).or_default();
        for mut taken in take {
            for TakenFunction { function_name: name, ranges, is_block_coverage } in std::mem::take(&mut taken.functions)
            {
                // Istanbul gives each file a function that holds its counters.
                if ranges.iter().all(|range| range.runs() == 0) || name.starts_with("cov_") {
                    continue;
                }
                let (whole, is_top) = (ranges[0], taken.is_top(&name, ranges[0]));
                if is_top && self.skips_loading {
                    account.has_loaded |= whole.runs() > 0;
                    continue;
                }
                // V8 never counts the blocks of what it writes itself, such as a class's default constructor.
                if !is_block_coverage
                    && !is_top
                    && !name.starts_with('<')
                    && whole.end > whole.start
                    && is_app_script(&taken.url)
                {
                    self.early_file.get_or_insert_with(|| file_of_url(&taken.url).into());
                }
                let script = self.scripts.entry(taken.script_id.clone()).or_insert_with(|| Script {
                    url: taken.url.clone(),
                    origin: (taken.start_line, taken.start_column),
                    functions: BTreeMap::new(),
                });
                let index = *script.functions.entry((whole.start, whole.end)).or_insert(self.functions.len());
                if index == self.functions.len() {
                    self.functions.try_push(Function { name, position: is_top.then_some(Position::TOP) })?;
                }
                account.takes.entry(index).or_default().try_push(ranges)?;
            }
        }
        Ok(())
    }

    /// The ids of the scripts whose text [`Self::place`] needs.
    pub fn script_ids(&self) -> Vec<String> {
        self.scripts.keys().cloned().collect()
    }

    /// `link` is the script's `sourceMappingURL`.
    pub fn place(&mut self, script_id: &str, text: &[u16], link: Option<&str>) {
        let Some(script) = self.scripts.get(script_id) else { return };
        let places = Places::new(text, script.origin);
        for (&(start, _), &index) in &script.functions {
            self.functions[index].position.get_or_insert_with(|| places.of_function(start as usize));
        }
        let map = link.filter(|_| is_app_script(&script.url)).and_then(|link| map_to_itself(&script.url, link));
        self.maps.extend(map.map(|map| (recorded_url(&script.url).into(), map)));
    }

    pub fn measured_file(&self, mut ledger: Ledger) -> Result<MeasuredFile> {
        // What an `import()` calls cannot be told from the test, and under Mocha another file may have been first.
        for test in ledger.tests.iter_mut().filter(|_| matches!(self.owners.runner, Some(Runner::Mocha))) {
            if self.accounts.get(&test.account).is_some_and(|account| account.has_loaded) {
                (test.varies, test.draws) = (true, None);
            }
        }
        let (profile, lengths) = self.profile(&ledger.accounts()?)?;
        MeasuredFile::of_steps(&profile, &lengths, &ledger)
    }

    /// A sample for each function of each account, in their order, and how many each account has.
    fn profile(&self, accounts: &[u32]) -> Result<(Profile, Vec<usize>)> {
        let (mut symbols, mut draft) = (SymbolTable::new()?, Draft::default());
        let mut entry_of = crate::memory::filled(self.functions.len(), 0)?;
        let root = draft.add(Draft::TOP, FunctionId::ROOT)?;
        for script in self.scripts.values() {
            for &index in script.functions.values() {
                let Function { name, position } = &self.functions[index];
                let id = symbols.add_in_script(name, &recorded_url(&script.url), position.unwrap_or_default())?;
                entry_of[index] = draft.add(root, id)? as usize;
            }
        }
        let (tree, node_of) = draft.build(symbols.functions.count())?;
        let (mut nodes, mut totals, mut lengths) = (Vec::new(), vec![0.0], Vec::new());
        for account in accounts.iter().map(|account| self.accounts.get(account)) {
            let before = nodes.len();
            for (&function, takes) in account.iter().flat_map(|account| &account.takes) {
                nodes.try_push(node_of[entry_of[function]])?;
                totals.try_push(totals[totals.len() - 1] + steps_of(takes) as f64)?;
            }
            lengths.try_push(nodes.len() - before)?;
        }
        let samples = Samples { time_axis: None, ..Samples::new(nodes, Weights::Listed(totals)) };
        Ok((Profile::new(Metric::steps(), symbols.functions, tree, vec![Thread::new(samples)]), lengths))
    }

    /// All that was counted, with the maps that only this thread has.
    pub fn thread_profile(&self, name: String, pid: i64, tid: i64) -> Result<Profile> {
        let (mut profile, _) = self.profile(&collected(self.accounts.keys().copied())?)?;
        let thread = &mut profile.threads[0];
        (thread.name, thread.pid, thread.tid) = (Some(name), Some(pid), Some(tid));
        thread.scripts = Arc::new(Scripts { maps: self.maps.clone(), ..Scripts::default() });
        Ok(profile)
    }
}
