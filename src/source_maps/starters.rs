//! The functions that started jobs of the pool. They may have no sample, so they are kept by name and place.

use crate::error::Result;
use crate::model::{FunctionId, Functions, Position, Profile, Starter, Thread};
use crate::symbols::SymbolTable;
use std::sync::Arc;

/// Without its column, a starter could be taken for any function of its line.
fn starters(thread: &Thread) -> impl Iterator<Item = &Starter> {
    let jobs = thread.usage.iter().flat_map(|it| &it.pool.jobs);
    jobs.filter_map(|(_, starter, _)| starter.as_ref()).filter(|it| it.column > 0)
}

fn position_of(starter: &Starter) -> Position {
    Position { line: starter.line, column: starter.column }
}

fn find(functions: &Functions, starter: &Starter) -> Option<FunctionId> {
    functions.find(&starter.name, Some(&starter.file), position_of(starter))
}

/// A copy whose table of functions holds the starters too, so that their maps are found as those of frames are.
pub fn with_starters(profile: &Profile) -> Result<Profile> {
    let mut copy = profile.clone();
    let mut symbols = None;
    for starter in profile.threads.iter().flat_map(starters) {
        let symbols = match &mut symbols {
            Some(symbols) => symbols,
            None => symbols.insert(SymbolTable::new()?),
        };
        let id = symbols.add(&starter.name, &starter.file, position_of(starter))?;
        Arc::make_mut(&mut copy.functions).add_from(&symbols.functions, id)?;
    }
    Ok(copy)
}

pub fn starter_ids<'a>(functions: &'a Functions, thread: &'a Thread) -> impl Iterator<Item = FunctionId> {
    starters(thread).filter_map(|it| find(functions, it))
}

pub fn map_starters(thread: &mut Thread, functions: &Functions, original: impl Fn(FunctionId) -> Option<Starter>) {
    let jobs = Arc::make_mut(&mut thread.usage).iter_mut().flat_map(|it| &mut it.pool.jobs);
    for starter in jobs.filter_map(|(_, starter, _)| starter.as_mut()) {
        if let Some(original) = find(functions, starter).and_then(&original) {
            *starter = original;
        }
    }
}
