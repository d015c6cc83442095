//! The symbols that V8 gives its compiled code for native profilers, such as `JS:*price /app/cart.js:12:15`.

use crate::model::Position;
use std::borrow::Cow;

const TAGS: [&str; 6] = ["JS:", "LazyCompile:", "Function:", "InterpretedFunction:", "Script:", "Eval:"];
/// Interpreted, Sparkplug, Maglev and TurboFan.
const TIERS: [char; 4] = ['~', '^', '+', '*'];
const WASM_TIERS: [&str; 2] = ["-liftoff", "-turbofan"];

/// The function's name, URL and position, the same for all its tiers. `None` for any other symbol.
pub fn split_jit_symbol(symbol: &str) -> Option<(Cow<'_, str>, &str, Position)> {
    if let Some(pattern) = regexp_pattern(symbol) {
        return Some((format!("RegExp: {pattern}").into(), "", Position::default()));
    }
    let untagged = TAGS.iter().find_map(|tag| symbol.strip_prefix(tag)).filter(|rest| !rest.starts_with(':'));
    let marked = untagged.unwrap_or(symbol);
    // Code that is entered in the middle of a loop has an `o` first, and code for one closure a `'` last.
    let unmarked = marked.strip_prefix('o').unwrap_or(marked).strip_prefix(TIERS);
    let unmarked = unmarked.map(|rest| rest.strip_prefix('\'').unwrap_or(rest));
    let text = unmarked.or(untagged)?;
    if let Some(name) = WASM_TIERS.iter().find_map(|tier| text.strip_suffix(tier)).filter(|_| untagged.is_some()) {
        let name = last_number(name, '-').map_or(name, |(name, _index)| name);
        return Some((name.into(), "wasm://wasm", Position::default()));
    }
    let (text, position) = split_position(text);
    // Without a place, `~Cart` is a destructor, and `Script: a` is a name from a tick log.
    let has_place = position.line > 0 && text.contains(' ');
    if !has_place && untagged.is_none_or(|rest| rest.starts_with(' ')) {
        return None;
    }
    let (name, url) = split_url(text, position.line > 0);
    Some((name.into(), url, position))
}

/// Up to Node 22 it is `RegExp:a+`. Later ones write `RegExp.> src: 'a+' flags: 'g'`, and differ in the mark.
fn regexp_pattern(symbol: &str) -> Option<&str> {
    if let Some(pattern) = symbol.strip_prefix("RegExp:") {
        return (!pattern.starts_with([' ', ':'])).then_some(pattern);
    }
    let quoted = symbol.strip_prefix("RegExp.")?.strip_prefix(['>', '<', '‹', '›'])?.strip_prefix(" src: '")?;
    // V8 cuts a long symbol short.
    Some(quoted.rsplit_once("' flags: '").map_or(quoted, |(pattern, _)| pattern))
}

fn last_number(text: &str, separator: char) -> Option<(&str, u32)> {
    let (rest, number) = text.rsplit_once(separator)?;
    Some((rest, number.parse().ok()?))
}

/// Old versions write no column.
fn split_position(text: &str) -> (&str, Position) {
    let Some((rest, last)) = last_number(text, ':') else { return (text, Position::default()) };
    match last_number(rest, ':') {
        Some((rest, line)) => (rest, Position { line, column: last }),
        None => (rest, Position { line: last, column: 0 }),
    }
}

/// A space parts the name from the URL, and both can hold more.
fn split_url(text: &str, has_position: bool) -> (&str, &str) {
    let is_absolute = |url: &str| {
        url.starts_with(['/', '\\']) || url.trim_start_matches(|c: char| c.is_ascii_alphabetic()).starts_with(':')
    };
    let mut splits = text.match_indices(' ').map(|(at, _)| (&text[..at], &text[at + 1..]));
    splits
        .find(|(name, url)| name.is_empty() || is_absolute(url) || url.starts_with("native "))
        .or_else(|| text.rsplit_once(' ').filter(|_| has_position))
        .unwrap_or(if has_position || text.starts_with('/') { ("", text) } else { (text.trim(), "") })
}
