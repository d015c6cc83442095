//! `v8.startCpuProfile()` on Node 24 and 26 escapes neither names nor URLs, so its text is often not JSON.

use crate::error::Result;
use crate::memory::TryGrow;
use memchr::memmem::Finder;

const NAME_START: &[u8] = br#""callFrame":{"functionName":""#;
const NAME_END: &[u8] = br#"","lineNumber":"#;
const URL_START: &[u8] = br#","url":""#;
const URL_END: &[u8] = br#""}"#;

/// The text with every name and URL taken raw and escaped, and how many needed it. `None` for another key order.
/// The two readings cannot be mixed: the `\n` in `\node_modules` is a valid escape.
pub fn escape_raw_strings(text: &[u8]) -> Result<Option<(Vec<u8>, usize)>> {
    if memchr::memmem::find(&text[..text.len().min(200)], br#""functionName":"(root)","lineNumber":"#).is_none() {
        return Ok(None);
    }
    let strings =
        [(NAME_START, NAME_END), (URL_START, URL_END)].map(|(start, end)| (Finder::new(start), Finder::new(end)));
    let (mut escaped, mut changed, mut rest) = (Vec::new(), 0, text);
    for (start, end) in strings.iter().cycle() {
        let Some(at) = start.find(rest) else { break };
        let (before, string) = rest.split_at(at + start.needle().len());
        let Some(length) = end.find(string) else { break };
        let quoted = serde_json::Value::from(String::from_utf8_lossy(&string[..length])).to_string();
        let inside = &quoted.as_bytes()[1..quoted.len() - 1];
        changed += usize::from(inside.len() != length);
        escaped.try_extend(before.iter().copied())?;
        escaped.try_extend(inside.iter().copied())?;
        rest = &string[length..];
    }
    escaped.try_extend(rest.iter().copied())?;
    Ok(Some((escaped, changed)))
}
