//! The habits of the profilers for Node: `@datadog/pprof`, and the agents that share its code.
//!
//! They give no `start_line`, so each location is a function, and namesakes stay apart unless recorded with
//! `lineNumbers`.

use super::fields::Tables;
use super::messages::Sample;
use crate::error::Result;
use crate::model::Position;
use foldhash::{HashMap, HashSet};
use prost::Message;

/// Pyroscope renames a function to `file:name:line`, and keeps its name as the system name. This gives the file.
pub fn file_in_name<'a>(name: &'a str, system_name: &str) -> Option<&'a str> {
    let (rest, line) = name.rsplit_once(':')?;
    line.parse::<u64>().ok().filter(|_| !system_name.is_empty())?;
    rest.strip_suffix(system_name)?.strip_suffix(':')
}

/// We write `(anonymous FILE:12:5)`, and `@datadog/pprof` writes `(anonymous:L#12:C#5)`.
pub fn anonymous_at(name: &str, file: &str) -> Option<Position> {
    let rest = name.strip_prefix("(anonymous")?.strip_suffix(')')?;
    let mut parts = rest.strip_prefix(' ').map_or(Some(rest), |place| place.strip_prefix(file))?.split(':');
    parts.next().filter(|before| before.is_empty() && !rest.is_empty())?;
    let mut number = |mark| parts.next().map_or(Some(0), |part| part.trim_start_matches(mark).parse().ok());
    Some(Position { line: number("L#")?, column: number("C#")? })
}

/// Whether it was recorded with `lineNumbers`, so that a location is a line that ran and not a function's start.
///
/// The file does not say. But that option gives calls and ticks locations of their own, so none is both, and it
/// leaves traces that functions' starts hardly do.
pub fn has_sampled_lines(tables: &Tables) -> Result<bool> {
    let (mut places, mut counts) = (HashSet::default(), HashMap::<u64, usize>::default());
    let mut has_trace = false;
    for line in tables.locations.iter().flat_map(|location| &location.lines) {
        places.try_reserve(1)?;
        counts.try_reserve(1)?;
        has_trace |= !places.insert((line.function, line.line, line.column));
        *counts.entry(line.function).or_default() += 1;
    }
    has_trace |= counts.values().filter(|&&count| count > 1).count() > 2;
    // A tick has no column.
    has_trace |= tables.functions.iter().any(|function| {
        tables.string(function.system_name).is_ok_and(|name| name.starts_with("(anonymous:L#") && !name.contains("C#"))
    });
    if !has_trace {
        return Ok(false);
    }
    let (mut is_innermost, mut sample) = (HashMap::default(), Sample::default());
    for &bytes in &tables.samples {
        sample.clear();
        sample.locations.try_reserve(bytes.len())?;
        // The reader of the samples reports the damage.
        if sample.merge(bytes).is_err() {
            break;
        }
        is_innermost.try_reserve(sample.locations.len())?;
        for (depth, &id) in sample.locations.iter().enumerate() {
            if *is_innermost.entry(id).or_insert(depth == 0) != (depth == 0) {
                return Ok(false);
            }
        }
    }
    Ok(true)
}
