//! Takes apart the names that V8 gives to its code in a perf map, such as `JS:*price /app/cart.js:12:15`.

use crate::error::Result;
use crate::formats::builder::Builder;
use crate::model::{FunctionId, Position};

const SCRIPT_TAGS: [&str; 6] = ["JS", "LazyCompile", "Function", "InterpretedFunction", "Script", "Eval"];
const WASM_TIERS: [&str; 2] = ["-liftoff", "-turbofan"];

/// Any other symbol is native code. All the tiers of a function are one function.
pub fn add_symbol(symbol: &str, builder: &mut Builder) -> Result<FunctionId> {
    match symbol.split_once(':').filter(|(_, rest)| !rest.starts_with(':')) {
        Some((tag, rest)) if SCRIPT_TAGS.contains(&tag) => {
            let (name, file, position) = split_script(without_tier(rest));
            builder.function(name, file, position)
        }
        Some(("RegExp", pattern)) => {
            builder.function(&format!("RegExp: {}", pattern.trim_start()), "", Position::default())
        }
        _ => builder.function(symbol, "", Position::default()),
    }
}

/// An `o` before the mark is code that was entered in a loop, and a `'` after it is code for one closure.
fn without_tier(text: &str) -> &str {
    let marked = text.strip_prefix('o').unwrap_or(text).strip_prefix(['~', '^', '+', '*']);
    marked.map_or(text, |rest| rest.strip_prefix('\'').unwrap_or(rest))
}

fn split_script(text: &str) -> (&str, &str, Position) {
    if let Some(name) = WASM_TIERS.iter().find_map(|tier| text.strip_suffix(tier)) {
        return (split_number(name, '-').map_or(name, |(name, _)| name), "wasm://wasm", Position::default());
    }
    let Some((rest, last)) = split_number(text, ':') else { return (text.trim(), "", Position::default()) };
    let (rest, line, column) = split_number(rest, ':').map_or((rest, last, 0), |(rest, line)| (rest, line, last));
    // Both the name and the path can hold spaces, so the path starts where one plainly does.
    let is_path = |path: &str| {
        path.starts_with(['/', '\\']) || path.trim_start_matches(|it: char| it.is_ascii_alphabetic()).starts_with(':')
    };
    let mut splits = rest.match_indices(' ').map(|(at, _)| (&rest[..at], &rest[at + 1..]));
    let split = splits.find(|(name, path)| name.is_empty() || is_path(path)).or(rest.rsplit_once(' '));
    let (name, file) = split.unwrap_or(("", rest));
    (name, file, Position { line, column })
}

fn split_number(text: &str, separator: char) -> Option<(&str, u32)> {
    let (rest, number) = text.rsplit_once(separator)?;
    Some((rest, number.parse().ok()?))
}
