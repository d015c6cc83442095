//! From pprof's locations to functions.

use super::fields::{Tables, missing};
use super::messages::{Function, Line};
use super::node_agents::{anonymous_at, file_in_name, has_sampled_lines};
use crate::error::Result;
use crate::formats::builder::Builder;
use crate::formats::tracks::library_function;
use crate::memory::with_room;
use crate::model::{FunctionId, Position};
use crate::sources::is_script;
use crate::symbols::{ANONYMOUS, without_query};
use foldhash::HashMap;
use std::path::Path;

pub struct Frames {
    /// Outermost first.
    pub functions: Vec<FunctionId>,
    /// Where in the innermost function the location is, if that says more than where the function starts.
    pub position: Position,
}

/// What the locations say of a function.
#[derive(Clone, Copy)]
struct Seen {
    lowest: Position,
    highest: Position,
    has_address: bool,
}

/// What an entry in the table of functions stands for.
enum Entry<'a> {
    One(FunctionId),
    Namesakes { name: &'a str, file: &'a str },
}

fn position_of(line: &Line) -> Position {
    // `@datadog/pprof` can pack the column into the upper half of the line.
    let (packed, column) = (line.line.max(0), u32::try_from(line.column).unwrap_or(0));
    let line = packed as u32;
    Position { line, column: if line == 0 { 0 } else { column.max((packed >> 32) as u32) } }
}

/// By the id of each location.
pub fn frames_of(tables: &Tables, builder: &mut Builder) -> Result<HashMap<u64, Frames>> {
    let (mut seen, mut functions, mut frames) = (HashMap::default(), HashMap::default(), HashMap::default());
    for location in &tables.locations {
        seen.try_reserve(location.lines.len())?;
        for line in &location.lines {
            let (at, has_address) = (position_of(line), location.address != 0);
            let it = seen.entry(line.function).or_insert(Seen { lowest: at, highest: at, has_address });
            (it.lowest, it.highest) = (it.lowest.min(at), it.highest.max(at));
        }
    }
    functions.try_reserve(tables.functions.len())?;
    let mut has_lines = None;
    for function in &tables.functions {
        let Some(&seen) = seen.get(&function.id) else { continue };
        let (name, file) = name_and_file(function, tables)?;
        // Node's profilers write one function for all of one name in a script, and a location for the start of each.
        let may_be_several = function.start_line == 0
            && !seen.has_address
            && seen.lowest != seen.highest
            && (file.starts_with("node:") || is_script(Path::new(without_query(file))));
        if may_be_several && has_lines.is_none() {
            has_lines = Some(has_sampled_lines(tables)?);
        }
        let entry = if may_be_several && has_lines == Some(false) {
            Entry::Namesakes { name, file }
        } else {
            Entry::One(add_function(name, file, start_of(function, seen), builder)?)
        };
        functions.insert(function.id, entry);
    }
    let libraries: HashMap<_, _> = tables.mappings.iter().map(|mapping| (mapping.id, mapping.file)).collect();
    frames.try_reserve(tables.locations.len())?;
    for location in &tables.locations {
        let (mut own, mut position) = (with_room(location.lines.len().max(1))?, Position::default());
        for line in location.lines.iter().rev().filter(|line| line.function != 0) {
            let function = match *functions.get(&line.function).ok_or_else(|| missing("function", line.function))? {
                Entry::One(function) => function,
                Entry::Namesakes { name, file } => {
                    own.push(add_function(name, file, position_of(line), builder)?);
                    position = Position::default();
                    continue;
                }
            };
            let Seen { lowest, highest, .. } = seen[&line.function];
            let is_start = lowest == highest && lowest.line == builder.symbols.functions[function].position.line;
            position = if is_start { Position::default() } else { position_of(line) };
            own.push(function);
        }
        if own.is_empty() {
            let path = tables.string(libraries.get(&location.mapping).copied().unwrap_or(0))?;
            own.push(library_function(path, builder)?);
        }
        frames.insert(location.id, Frames { functions: own, position });
    }
    Ok(frames)
}

fn name_and_file<'a>(function: &Function, tables: &'a Tables) -> Result<(&'a str, &'a str)> {
    let name = tables.string(if function.name == 0 { function.system_name } else { function.name })?;
    let (system_name, file) = (tables.string(function.system_name).unwrap_or_default(), tables.string(function.file)?);
    Ok(match file_in_name(name, system_name) {
        Some(named) => (system_name, if file.is_empty() { named } else { file }),
        None => (name, file),
    })
}

fn start_of(function: &Function, seen: Seen) -> Position {
    match u32::try_from(function.start_line).unwrap_or(0) {
        // Node's profilers give no start, and put it in the location. Compiled code has the sampled line there.
        0 if !seen.has_address => seen.lowest,
        line if seen.lowest == seen.highest && seen.lowest.line == line && !seen.has_address => seen.lowest,
        line => Position { line, column: 0 },
    }
}

fn add_function(name: &str, file: &str, start: Position, builder: &mut Builder) -> Result<FunctionId> {
    match anonymous_at(name, file) {
        Some(position) => builder.function(ANONYMOUS, file, position),
        None => builder.function(name, file, start),
    }
}
