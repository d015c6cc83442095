//! Decides what each module cost, from the recorder's notes and the samples.
//!
//! The notes time every synchronous step of the loaders. Samples settle what they cannot: which module of a graph is
//! running, and whether the thread was free while a module waited for its file.

use crate::error::{Error, Result};
use crate::memory::filled;
use crate::model::{Category, Import, Position, Profile};
use crate::store::ImportNotes;
use crate::symbols::{ANONYMOUS, PROFILER, file_of_url, origin_of_file};
use foldhash::HashMap;

/// What a stack says about the loading of modules.
#[derive(Clone, Copy, Default)]
struct Stack {
    /// The innermost module whose top level is running.
    top_level: Option<usize>,
    runs_program: bool,
    is_profiler: bool,
}

enum Event {
    Step { module: Option<usize>, runs_graph: bool },
    WaitStarts(usize),
    WaitEnds(usize),
}

/// `start` is where `startTime` lies on the axis of the samples. Source maps must not have been applied.
pub fn imports_of(profile: &Profile, notes: &ImportNotes, start: f64) -> Result<Vec<Import>> {
    let import = |(file, parent): &(String, Option<String>)| {
        let file = file_of_url(file).into_owned();
        let parent = parent.as_ref().map(|parent| file_of_url(parent).into_owned());
        Import { package: origin_of_file(&file).1.into(), file, parent, own: 0.0 }
    };
    let mut imports: Vec<_> = notes.modules.iter().map(import).collect();
    let (stacks, samples) = (stacks_of(profile, &imports)?, &profile.threads[0].samples);
    let mut events = events_of(notes)?.into_iter().peekable();
    let (mut module, mut runs_graph) = (None, false);
    // The modules that wait share the free time evenly. `share` is what one that had always waited would have got.
    let (mut waiting, mut share) = (0.0, 0.0);
    for (index, &node) in samples.nodes.iter().enumerate() {
        let (stack, mut time, end) = (stacks[node], samples.time(index), samples.time(index + 1));
        loop {
            let next = events.next_if(|event| start + event.0 < end);
            let until = next.as_ref().map_or(end, |event| time.max(start + event.0));
            match if runs_graph { stack.top_level.or(module) } else { module.or(stack.top_level) } {
                _ if stack.is_profiler => {}
                Some(owner) => imports[owner].own += until - time,
                None if waiting > 0.0 && !stack.runs_program => share += (until - time) / waiting,
                None => {}
            }
            time = until;
            match next {
                None => break,
                Some((_, Event::Step { module: owner, runs_graph: flag })) => (module, runs_graph) = (owner, flag),
                Some((_, Event::WaitStarts(owner))) => {
                    (waiting, imports[owner].own) = (waiting + 1.0, imports[owner].own - share)
                }
                Some((_, Event::WaitEnds(owner))) => {
                    (waiting, imports[owner].own) = (waiting - 1.0, imports[owner].own + share)
                }
            }
        }
    }
    for (_, event) in events {
        match event {
            Event::WaitStarts(owner) => imports[owner].own -= share,
            Event::WaitEnds(owner) => imports[owner].own += share,
            Event::Step { .. } => {}
        }
    }
    // Whole microseconds add up exactly in any order.
    imports.iter_mut().for_each(|import| import.own = import.own.round().abs());
    Ok(imports)
}

fn events_of(notes: &ImportNotes) -> Result<Vec<(f64, Event)>> {
    let mut modules = notes.steps.iter().filter_map(|step| step.1).chain(notes.waits.iter().map(|wait| wait.0));
    if modules.any(|module| module >= notes.modules.len()) {
        return Err(Error::malformed("its notes on imports name a module that they do not list"));
    }
    let steps = notes.steps.iter().map(|&(time, module, runs_graph)| (time, Event::Step { module, runs_graph }));
    let waits = notes.waits.iter().flat_map(|&(module, start, end)| {
        [(start, Event::WaitStarts(module)), (end.max(start), Event::WaitEnds(module))]
    });
    let mut events: Vec<_> = steps.chain(waits).collect();
    events.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(events)
}

fn stacks_of(Profile { functions, tree, .. }: &Profile, imports: &[Import]) -> Result<Vec<Stack>> {
    let by_file: HashMap<_, _> = imports.iter().enumerate().map(|(index, import)| (&*import.file, index)).collect();
    let mut stacks = filled(tree.count(), Stack::default())?;
    for node in tree.nodes() {
        let (id, mut stack) = (tree.function[node], stacks[tree.parent[node]]);
        let (function, file) = (&functions[id], functions.file_of(id));
        let is_program = matches!(function.category, Category::App | Category::Dependency);
        // V8 gives an ES module's top level no position in some versions.
        if is_program && function.name == ANONYMOUS && function.position <= Position::TOP {
            stack.top_level = file.and_then(|file| by_file.get(file).copied()).or(stack.top_level);
        } else if file.is_none() && function.name == "evaluateSync" {
            // `require` runs a graph of its own here, so the modules further out are not the ones at work.
            stack.top_level = None;
        }
        stack.runs_program |= is_program;
        stack.is_profiler |= file.is_none() && function.name == PROFILER;
        stacks[node] = stack;
    }
    Ok(stacks)
}
