//! Which function's time grows most, from the profiles of `scaling`.
//!
//! Optimised code calls some built-ins, such as `includes`, as plain C. A sample in one lacks that code's frame, with
//! all functions inlined in it, and so ends on the line that called it. The rare samples that kept the frame, in any of
//! the profiles, tell which functions lie below that line, and their source tells which of them calls such a built-in.
//!
//! An inlined function has no frame either while it is the innermost, but the samples keep its lines.

use crate::analysis::bodies::Body;
use crate::analysis::{Analysis, FunctionRow};
use crate::error::{Error, Result};
use crate::load::{called_names, calls_built_in, has_loop, lines_to_hottest};
use crate::memory::filled;
use crate::model::{Category, FunctionId, NodeId, Position};
use crate::sources::source_text;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

/// The script that makes the calls, and its function that does.
const DRIVER: &str = "timed-calls.js";
const CALLER: &str = "repeat";
/// The source is read only for a stack with this share of the time.
const WORTH_A_LOOK: f64 = 0.1;
/// With this share of the time and no function to explain it, more samples are wanted.
const WORTH_MORE_SAMPLES: f64 = 0.5;
const FRAME_LOSERS: &str =
    ".includes( .indexOf( .shift( Math.sin Math.cos Math.tan Math.atan Math.pow Math.exp Math.log";

/// A function in any of the profiles.
type Key<'a> = (&'a str, Option<&'a str>, Position);

#[derive(Clone, Copy, PartialEq)]
enum Owner<'a> {
    /// Above the measured function: the driver's loop, or the event loop after an `await`.
    Top,
    /// The making of an input, and the driver's other work.
    Nobody,
    Function(Key<'a>),
}

struct Seen<'a> {
    analysis: &'a Analysis,
    id: FunctionId,
    time: f64,
    /// `None` is the top.
    callers: BTreeSet<Option<Key<'a>>>,
}

pub struct Blame {
    /// A [`FunctionRow`], whose name may come from the source.
    pub function: Option<Value>,
    /// Most of the time seems to be that of a function that no sample has shown yet.
    pub is_unsure: bool,
}

impl Blame {
    /// `from` and `to` are what one call takes at the two sizes.
    pub fn of<'a>(small: &[&'a Analysis], large: &'a Analysis, [from, to]: [f64; 2]) -> Result<Self> {
        let mut calls = Calls::default();
        for analysis in [large].iter().chain(small) {
            calls.add(analysis)?;
        }
        let ((before, _), (after, unexplained)) = (calls.shares(small[0])?, calls.shares(large)?);
        let growth = after.iter().map(|(key, share)| (key, share * to - before.get(key).unwrap_or(&0.0) * from));
        let most = growth.filter(|it| it.1 > 0.0).max_by(|a, b| a.1.total_cmp(&b.1));
        let function = most.map(|it| calls.row_of(*it.0)).transpose()?;
        Ok(Self { function, is_unsure: unexplained > WORTH_MORE_SAMPLES })
    }
}

/// Who has called whom.
#[derive(Default)]
struct Calls<'a>(BTreeMap<Key<'a>, Seen<'a>>);

impl<'a> Calls<'a> {
    fn add(&mut self, analysis: &'a Analysis) -> Result<()> {
        let (tree, owners, own) = (&analysis.profile.tree, owners(analysis)?, analysis.node_own()?);
        for node in tree.nodes().skip(1) {
            let Owner::Function(key) = owners[node] else { continue };
            let id = tree.function[node];
            let seen = self.0.entry(key).or_insert(Seen { analysis, id, time: 0.0, callers: BTreeSet::new() });
            seen.time += own[node];
            let caller = owners[tree.parent[node]];
            seen.callers.insert(if let Owner::Function(caller) = caller { Some(caller) } else { None });
        }
        Ok(())
    }

    /// Each function's share of the calls' time, and the share whose function is in doubt.
    fn shares(&self, analysis: &'a Analysis) -> Result<(BTreeMap<Key<'a>, f64>, f64)> {
        let (owners, own) = (owners(analysis)?, analysis.node_own()?);
        let nodes = || analysis.profile.tree.nodes().skip(1).filter(|&node| owners[node] != Owner::Nobody);
        let whole = nodes().map(|node| own[node]).sum::<f64>().max(f64::MIN_POSITIVE);
        let (mut shares, mut unexplained) = (BTreeMap::new(), 0.0);
        for node in nodes() {
            let share = own[node] / whole;
            let (heir, is_sure) = match owners[node] {
                Owner::Function(key) if share < WORTH_A_LOOK => (Some(key), true),
                Owner::Function(key) => {
                    let (heir, is_sure) = self.heir_of(key, analysis, node);
                    (heir.or(Some(key)), is_sure)
                }
                _ if share < WORTH_A_LOOK => continue,
                _ => self.likeliest(self.callees(None)).map_or((None, false), |it| (Some(it.0), it.1 != Loses::Not)),
            };
            heir.into_iter().for_each(|heir| *shares.entry(heir).or_default() += share);
            unexplained += if is_sure { 0.0 } else { share };
        }
        Ok((shares, unexplained))
    }

    /// The function below the node that its own time belongs to, if any, and whether the source bears that out.
    fn heir_of(&self, key: Key<'a>, analysis: &Analysis, node: NodeId) -> (Option<Key<'a>>, bool) {
        if self.0[&key].inlined_line().is_some() {
            return (None, true);
        }
        let profile = &analysis.profile;
        let lines = profile.threads.iter().find_map(|thread| lines_to_hottest(profile, thread, node));
        let Some((lines, line)) = lines.as_ref().and_then(|lines| Some((lines, lines.last()?))) else {
            return (None, true);
        };
        let names: Vec<_> = called_names(line, key.0).collect();
        if names.is_empty() || calls_frame_loser(line) {
            return (None, true);
        }
        let only_passes_on = !lines.iter().any(|line| has_loop(line)) && !calls_built_in(line);
        let mut callees = self.callees(Some(key));
        // An import or a parameter gives a function another name.
        if !only_passes_on || callees.iter().any(|callee| names.contains(&callee.0)) {
            callees.retain(|callee| names.contains(&callee.0));
        }
        match self.likeliest(callees) {
            Some((heir, Loses::InLoop)) => (Some(heir), true),
            Some((heir, loses)) if only_passes_on => (Some(heir), loses != Loses::Not),
            _ => (None, false),
        }
    }

    /// That of the function itself, or of the inlined one whose line has its time.
    fn row_of(&self, key: Key<'a>) -> Result<Value> {
        let seen = &self.0[&key];
        let (row, line) = (seen.analysis.function_row(seen.id)?, seen.inlined_line());
        let value = |row: FunctionRow| serde_json::to_value(row).map_err(Error::limit);
        let Some(line) = line else { return value(row) };
        let below = self.below(self.callees(Some(key))).into_iter().map(|key| &self.0[&key]);
        let with_line = below.filter(|it| it.body().is_some_and(|body| body.has_line(line)));
        if let Some(inlined) = with_line.max_by(|a, b| a.time.total_cmp(&b.time)) {
            return value(inlined.analysis.function_row(inlined.id)?);
        }
        // It was inlined before the recording began, so only the source has it.
        let file = key.1.and_then(|file| source_text(&seen.analysis.profile.sources, file));
        let Some((name, at)) = file.and_then(|file| seen.body()?.callee_with_line(&file, line)) else {
            return value(row);
        };
        value(FunctionRow { name: &name, alias: None, line: Some(at.line), column: Some(at.column), ..row })
    }

    fn callees(&self, caller: Option<Key<'a>>) -> Vec<Key<'a>> {
        let called = self.0.iter().filter(|(key, seen)| Some(**key) != caller && seen.callers.contains(&caller));
        called.map(|it| *it.0).collect()
    }

    /// These functions, and all that they call.
    fn below(&self, mut next: Vec<Key<'a>>) -> BTreeSet<Key<'a>> {
        let mut below = BTreeSet::new();
        while let Some(key) = next.pop() {
            if below.insert(key) {
                next.extend(self.callees(Some(key)));
            }
        }
        below
    }

    fn likeliest(&self, callees: Vec<Key<'a>>) -> Option<(Key<'a>, Loses)> {
        let rated = self.below(callees).into_iter().map(|key| (key, self.0[&key].loses()));
        rated.max_by(|a, b| a.1.cmp(&b.1).then(self.0[&a.0].time.total_cmp(&self.0[&b.0].time)))
    }
}

/// Whether a function calls a built-in in which its frame can be lost.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Loses {
    Not,
    Once,
    InLoop,
}

impl Seen<'_> {
    fn body(&self) -> Option<Body> {
        Body::of(&self.analysis.profile, self.id)
    }

    /// The line with most of its own time, if that is none of its own.
    fn inlined_line(&self) -> Option<u32> {
        let profile = &self.analysis.profile;
        let ticks = profile.threads.iter().flat_map(|thread| thread.line_ticks.iter());
        let own = ticks.filter(|it| profile.tree.function[it.node] == self.id && it.line > 0);
        let line = own.max_by_key(|it| it.ticks)?.line;
        (!self.body()?.has_line(line)).then_some(line)
    }

    fn loses(&self) -> Loses {
        match self.body().map(|body| body.text).filter(|source| calls_frame_loser(source)) {
            None => Loses::Not,
            Some(source) if has_loop(&source) => Loses::InLoop,
            Some(_) => Loses::Once,
        }
    }
}

fn calls_frame_loser(source: &str) -> bool {
    FRAME_LOSERS.split(' ').any(|call| source.contains(call))
}

/// By node. A built-in counts for the app's or dependency's function that called it.
fn owners(analysis: &Analysis) -> Result<Vec<Owner<'_>>> {
    let (tree, functions) = (&analysis.profile.tree, &analysis.profile.functions);
    let is_driver = |node: NodeId| functions.file_of(tree.function[node]).is_some_and(|file| file.ends_with(DRIVER));
    // The test and its runner are no part of the measured function.
    let mut is_above = filled(tree.count(), false)?;
    for mut node in tree.nodes().skip(1).filter(|&node| is_driver(node)) {
        while node != NodeId::ROOT && !std::mem::replace(&mut is_above[node], true) {
            node = tree.parent[node];
        }
    }
    let mut owners = filled(tree.count(), Owner::Top)?;
    for node in tree.nodes().skip(1) {
        let (id, above) = (tree.function[node], owners[tree.parent[node]]);
        let function = &functions[id];
        owners[node] = match function.category {
            _ if is_driver(node) && function.name == CALLER => Owner::Top,
            _ if is_driver(node) || above == Owner::Nobody => Owner::Nobody,
            Category::App | Category::Dependency if !is_above[node] => {
                Owner::Function((&function.name, functions.file_of(id), function.position))
            }
            Category::Gc | Category::Idle if above == Owner::Top => Owner::Nobody,
            _ => above,
        };
    }
    Ok(owners)
}
