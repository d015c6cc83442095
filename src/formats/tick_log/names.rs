//! From what a log says of some code to the function that it belongs to.

use super::fields::unescape;
use crate::error::Result;
use crate::formats::builder::Builder;
use crate::model::{FunctionId, Position};
use foldhash::HashSet;

/// How many of a description's spaces are tried as the end of the name.
const MOST_SPACES: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// JavaScript or WebAssembly.
    Script,
    /// A bytecode handler, whose ticks count for the function that it runs.
    Interpreter,
    Native,
    Library,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Frame {
    pub function: FunctionId,
    pub role: Role,
}

#[derive(Clone, Copy)]
pub struct Code<'a> {
    /// Such as `JS`, `Builtin` or `RegExp`.
    pub tag: &'a str,
    /// For a function, `name url:line:column,address,tier`. The name's own commas may be unescaped.
    pub description: &'a str,
}

impl Code<'_> {
    pub fn frame(self, scripts: &HashSet<&str>, builder: &mut Builder) -> Result<Frame> {
        let Some((text, tier)) = self.function_and_tier() else {
            let name = format!("{}: {}", self.tag, unescape(self.description));
            let role = if self.tag == "BytecodeHandler" { Role::Interpreter } else { Role::Native };
            return Ok(Frame { function: builder.function(&name, "", Position::default())?, role });
        };
        let (name, url, position) = match split_position(text) {
            Some((text, position)) => {
                let (name, url) = split_url(text, scripts);
                (name, url, position)
            }
            // WebAssembly has no position, and is never interpreted.
            None if matches!(self.tag, "JS" | "Function") && matches!(tier, "" | "*") => {
                (text, "wasm://wasm", Position::default())
            }
            None => {
                let (name, url) = split_url(text, scripts);
                (name, url, Position::default())
            }
        };
        Ok(Frame { function: builder.function(&unescape(name), &unescape(url), position)?, role: Role::Script })
    }

    fn function_and_tier(&self) -> Option<(&str, &str)> {
        let (rest, tier) = self.description.rsplit_once(',')?;
        let (text, address) = rest.rsplit_once(',')?;
        (self.tag != "RegExp" && address.starts_with("0x")).then_some((text, tier))
    }
}

pub fn library_frame(path: &str, builder: &mut Builder) -> Result<Frame> {
    // A Windows path is not escaped, so its backslashes all part folders.
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    Ok(Frame { function: builder.function(name, "", Position::default())?, role: Role::Library })
}

fn split_position(text: &str) -> Option<(&str, Position)> {
    let (text, column) = text.rsplit_once(':')?;
    let (text, line) = text.rsplit_once(':')?;
    Some((text, Position { line: line.parse().ok()?, column: column.parse().ok()? }))
}

/// A space parts the name from the URL, and both can hold more. The scripts that the log lists settle it.
fn split_url<'a>(text: &'a str, scripts: &HashSet<&str>) -> (&'a str, &'a str) {
    let splits = || text.match_indices(' ').take(MOST_SPACES).map(|(at, _)| (&text[..at], &text[at + 1..]));
    splits()
        .find(|(_, url)| scripts.contains(url))
        .or_else(|| splits().find(|(name, url)| name.is_empty() || is_absolute(url)))
        .or_else(|| text.rsplit_once(' '))
        .unwrap_or((text, ""))
}

/// Starts with a slash, a drive or a scheme.
fn is_absolute(url: &str) -> bool {
    url.starts_with(['/', '\\']) || url.trim_start_matches(|letter: char| letter.is_ascii_alphabetic()).starts_with(':')
}
