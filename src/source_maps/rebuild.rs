//! Builds a profile again over its original functions.

use super::script::{Original, Script};
use super::starters::map_starters;
use crate::error::Result;
use crate::memory::{collected, filled};
use crate::model::{Draft, FileId, FunctionId, Functions, LineTicks, NodeId, Position, Profile, Starter, Thread};
use crate::symbols::SymbolTable;
use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use std::sync::Arc;
use std::time::SystemTime;

pub struct Mapped {
    pub script: Script,
    pub originals: HashMap<FunctionId, Original>,
    /// `None` if the caller vouches for the map.
    pub changed: Option<SystemTime>,
    /// The indexes of the threads that the map holds for, in order.
    pub threads: Vec<usize>,
}

pub fn is_stale(changed: Option<SystemTime>, thread: &Thread) -> bool {
    changed.zip(thread.written).is_some_and(|(changed, written)| changed > written)
}

pub fn rebuild(profile: &mut Profile, mapped: &mut HashMap<FileId, Mapped>) -> Result<()> {
    let (old, functions) = (profile.tree.clone(), profile.functions.clone());
    // Threads share frames, but a map may hold for only some. Those with the same maps are rebuilt together.
    let maps_of = |thread| mapped.values().map(|own| applies(own, thread)).collect::<Vec<_>>();
    let mut groups: IndexSet<_, RandomState> = IndexSet::default();
    let group_of = collected((0..profile.threads.len()).map(|thread| groups.insert_full(maps_of(thread)).0))?;

    let (mut symbols, mut draft, mut frames_of_group) = (SymbolTable::new()?, Draft::default(), Vec::new());
    let top = draft.add(Draft::TOP, FunctionId::ROOT)?;
    for group in 0..groups.len() {
        let members = || (0..group_of.len()).filter(|&thread| group_of[thread] == group);
        let first = members().next().unwrap_or_default();
        let is_reached = old.reached(members().map(|thread| &profile.threads[thread]))?;
        let (mut new_ids, mut frames) = (filled(functions.count(), None)?, filled(old.count(), top)?);
        for node in old.nodes().filter(|&node| is_reached[node]) {
            let id = old.function[node];
            let add = || add_original(&mut symbols, &functions, id, mapped, first);
            let new_id = new_ids[id].map_or_else(add, Ok)?;
            new_ids[id] = Some(new_id);
            frames[node] = draft.add(frames[old.parent[node]], new_id)?;
        }
        frames_of_group.push(frames);
    }
    for (index, thread) in profile.threads.iter_mut().enumerate() {
        map_starters(thread, &functions, |id| original_starter(&functions, id, mapped, index));
        for deopt in Arc::make_mut(&mut thread.deopts) {
            deopt.position =
                original_place(&functions, deopt.function, deopt.position, mapped, index).unwrap_or(deopt.position);
            deopt.function = add_original(&mut symbols, &functions, deopt.function, mapped, index)?;
            deopt.compiled = add_original(&mut symbols, &functions, deopt.compiled, mapped, index)?;
        }
    }
    let (tree, node_of_frame) = draft.build(symbols.functions.count())?;
    let nodes_of = |frames: &Vec<u32>| collected(frames.iter().map(|&frame| node_of_frame[frame as usize]));
    let nodes_of_group = frames_of_group.iter().map(nodes_of).collect::<Result<Vec<_>>>()?;

    for (index, thread) in profile.threads.iter_mut().enumerate() {
        let mut place = |node: NodeId, at| original_place(&functions, old.function[node], at, mapped, index);
        let line_ticks = collected(thread.line_ticks.iter().map(|&ticks| {
            let at = Position { line: ticks.line, column: 0 };
            LineTicks { line: place(ticks.node, at).unwrap_or(at).line, ..ticks }
        }))?;
        let positions = thread.samples.positions.as_ref().map(|positions| {
            collected(
                thread.samples.nodes.iter().zip(positions.iter()).map(|(&node, &at)| place(node, at).unwrap_or(at)),
            )
        });
        thread.samples.positions = positions.transpose()?.map(Arc::new);
        thread.line_ticks = Arc::new(line_ticks);
        *thread = thread.with_nodes_mapped(&nodes_of_group[group_of[index]])?;
        Arc::make_mut(&mut thread.line_ticks).retain(|ticks| ticks.node != NodeId::ROOT);
    }
    (profile.tree, profile.functions) = (Arc::new(tree), Arc::new(symbols.functions));
    Ok(())
}

fn applies(mapped: &Mapped, thread: usize) -> bool {
    mapped.threads.binary_search(&thread).is_ok()
}

/// Adds the function that `id` was made from, or else itself.
fn add_original(
    symbols: &mut SymbolTable,
    functions: &Functions,
    id: FunctionId,
    mapped: &HashMap<FileId, Mapped>,
    thread: usize,
) -> Result<FunctionId> {
    let function = &functions[id];
    let own = function.file.and_then(|file| mapped.get(&file)).filter(|own| applies(own, thread));
    let Some((own, original)) = own.and_then(|own| Some((own, own.originals.get(&id)?))) else {
        return symbols.functions.add_from(functions, id);
    };
    let name = original.name.as_deref().unwrap_or(&function.name);
    let new_id = symbols.add(name, &own.script.sources[&original.source].file, original.position)?;
    symbols.functions.note_deopt(new_id, function.deopt_reason.as_deref().unwrap_or_default());
    Ok(new_id)
}

fn original_starter(
    functions: &Functions,
    id: FunctionId,
    mapped: &HashMap<FileId, Mapped>,
    thread: usize,
) -> Option<Starter> {
    let own = mapped.get(&functions[id].file?).filter(|own| applies(own, thread))?;
    let Original { source, position: Position { line, column }, name } = own.originals.get(&id)?;
    let name = name.as_deref().unwrap_or(&functions[id].name).into();
    Some(Starter { name, file: own.script.sources[source].file.clone(), line: *line, column: *column })
}

/// A place inside a function. This is `None` where the function is not mapped.
fn original_place(
    functions: &Functions,
    id: FunctionId,
    at: Position,
    mapped: &mut HashMap<FileId, Mapped>,
    thread: usize,
) -> Option<Position> {
    let own = mapped.get_mut(&functions[id].file?).filter(|own| at.line > 0 && applies(own, thread))?;
    Some(own.script.place_in(own.originals.get(&id)?.source, at))
}
