//! Lists the scripts whose frames are still as they were recorded.

use super::starters::starter_ids;
use crate::error::Result;
use crate::memory::{TryGrow, filled};
use crate::model::{Category, FileId, FunctionId, MapSearch, NodeId, Profile, Scripts};

pub struct RecordedScript<'a> {
    pub file: &'a str,
    pub(super) id: FileId,
    pub(super) functions: Vec<FunctionId>,
}

/// The scripts that a caller can supply a map for.
pub fn recorded_scripts(profile: &Profile) -> Result<Vec<RecordedScript<'_>>> {
    open_scripts(profile, true)
}

pub(super) fn open_scripts(profile: &Profile, is_supplied: bool) -> Result<Vec<RecordedScript<'_>>> {
    let has_open_scripts = |scripts: &Scripts| match scripts.search {
        MapSearch::Pending => true,
        MapSearch::Done => is_supplied || !scripts.faults.is_empty(),
        MapSearch::Closed => false,
    };
    scripts_where(profile, has_open_scripts, |scripts, file| scripts.is_open(file, is_supplied))
}

/// The scripts of the app and its dependencies, each with the functions that it has in the threads where `is_open`.
/// That must hold for every script of an untouched thread.
pub(super) fn scripts_where(
    profile: &Profile,
    takes_thread: impl Fn(&Scripts) -> bool,
    is_open: impl Fn(&Scripts, &str) -> bool,
) -> Result<Vec<RecordedScript<'_>>> {
    let (functions, tree) = (&profile.functions, &profile.tree);
    if !profile.threads.iter().any(|thread| takes_thread(&thread.scripts)) {
        return Ok(Vec::new());
    }
    let takes_all = profile.threads.iter().all(|it| it.scripts.is_untouched() && takes_thread(&it.scripts));
    let mut is_taken = filled(functions.count(), takes_all)?;
    if !takes_all {
        // Each node notes the last thread that came by, so a thread costs its own stacks and not the whole tree.
        let mut visitor = filled(tree.count(), usize::MAX)?;
        for (index, thread) in profile.threads.iter().enumerate().filter(|(_, it)| takes_thread(&it.scripts)) {
            let deoptimised = thread.deopts.iter().flat_map(|deopt| [deopt.function, deopt.compiled]);
            for id in deoptimised.chain(starter_ids(functions, thread)) {
                is_taken[id] |= functions.file_of(id).is_some_and(|file| is_open(&thread.scripts, file));
            }
            for mut node in thread.samples.nodes.iter().copied() {
                while node != NodeId::ROOT && std::mem::replace(&mut visitor[node], index) != index {
                    let id = tree.function[node];
                    is_taken[id] =
                        is_taken[id] || functions.file_of(id).is_some_and(|file| is_open(&thread.scripts, file));
                    node = tree.parent[node];
                }
            }
        }
    }
    let mut scripts = Vec::new();
    let empty = |(index, file)| RecordedScript { file, id: FileId::at(index), functions: Vec::new() };
    scripts.try_extend(functions.files().enumerate().map(empty))?;
    for id in functions.ids().filter(|&id| is_taken[id]) {
        if let (Some(file), Category::App | Category::Dependency) = (functions[id].file, functions[id].category) {
            scripts[file.index()].functions.try_push(id)?;
        }
    }
    scripts.retain(|script| !script.functions.is_empty());
    Ok(scripts)
}
