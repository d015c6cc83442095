//! From pprof's locations to functions.

use super::fields::{Tables, missing};
use super::messages::{Function, Line};
use crate::error::Result;
use crate::formats::builder::Builder;
use crate::formats::tracks::library_function;
use crate::memory::with_room;
use crate::model::{Category, FunctionId, Position};
use crate::symbols::ANONYMOUS;
use foldhash::HashMap;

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
    for function in &tables.functions {
        if let Some(&seen) = seen.get(&function.id) {
            functions.insert(function.id, add_function(function, seen, tables, builder)?);
        }
    }
    let libraries: HashMap<_, _> = tables.mappings.iter().map(|mapping| (mapping.id, mapping.file)).collect();
    frames.try_reserve(tables.locations.len())?;
    for location in &tables.locations {
        let (mut own, mut position) = (with_room(location.lines.len().max(1))?, Position::default());
        for line in location.lines.iter().rev().filter(|line| line.function != 0) {
            let &function = functions.get(&line.function).ok_or_else(|| missing("function", line.function))?;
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

fn add_function(function: &Function, seen: Seen, tables: &Tables, builder: &mut Builder) -> Result<FunctionId> {
    let name = tables.string(if function.name == 0 { function.system_name } else { function.name })?;
    let file = tables.string(function.file)?;
    if (name, file) == ("Garbage Collection", "") {
        return builder.symbols.functions.add_synthetic(name, Category::Gc);
    }
    let start = match u32::try_from(function.start_line).unwrap_or(0) {
        // Node's profilers give no start, and put it in the location. Compiled code has the sampled line there.
        0 if !seen.has_address => seen.lowest,
        line if seen.lowest == seen.highest && seen.lowest.line == line && !seen.has_address => seen.lowest,
        line => Position { line, column: 0 },
    };
    match anonymous_at(name, file) {
        Some(position) => builder.function(ANONYMOUS, file, position),
        None => builder.function(name, file, start),
    }
}

/// We write `(anonymous FILE:12:5)`, and `@datadog/pprof` writes `(anonymous:L#12:C#5)`.
fn anonymous_at(name: &str, file: &str) -> Option<Position> {
    let rest = name.strip_prefix("(anonymous")?.strip_suffix(')')?;
    let mut parts = rest.strip_prefix(' ').map_or(Some(rest), |place| place.strip_prefix(file))?.split(':');
    parts.next().filter(|before| before.is_empty() && !rest.is_empty())?;
    let mut number = |mark| parts.next().map_or(Some(0), |part| part.trim_start_matches(mark).parse().ok());
    Some(Position { line: number("L#")?, column: number("C#")? })
}
