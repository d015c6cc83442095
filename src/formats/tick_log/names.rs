//! From what a log says of some code to the function that it belongs to.

use super::fields::{address_of, unescape, unquoted};
use crate::error::Result;
use crate::formats::builder::Builder;
use crate::model::{FunctionId, Position, Tier};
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
    pub tier: Option<Tier>,
}

#[derive(Clone, Copy)]
pub struct Code<'a> {
    /// Such as `JS`, `Builtin` or `RegExp`.
    pub tag: &'a str,
    /// For a function, `name url:line:column,address,tier`. The name's own commas may be unescaped.
    pub description: &'a str,
    /// Up to Node 9, V8 put every name in quotes. Later ones belong to a regular expression.
    pub quotes_patterns: bool,
}

impl Code<'_> {
    pub fn frame(self, scripts: &HashSet<String>, builder: &mut Builder) -> Result<Frame> {
        let Some((text, _, mark)) = self.function_parts() else {
            let is_literal = self.tag == "RegExp" && !self.quotes_patterns;
            let name = unquoted(self.description).filter(|_| !is_literal).map(|name| name.replace("\\,", ","));
            return native_frame(self.tag, &unescape(name.as_deref().unwrap_or(self.description)), builder);
        };
        // A name in quotes has its backslashes as they are.
        let text = unquoted(text).map_or_else(|| unescape(text), Into::into);
        let could_be_wasm = matches!(self.tag, "JS" | "Function") && matches!(mark, "" | "*");
        match wasm_frame(&text, tier_of(mark), could_be_wasm, builder)? {
            Some(frame) => Ok(frame),
            None => script_frame(&text, tier_of(mark), scripts, builder),
        }
    }

    /// The address of V8's record of the function, which all of its code shares.
    pub fn shared_address(&self) -> Option<u64> {
        address_of(self.function_parts()?.1)
    }

    fn function_parts(&self) -> Option<(&str, &str, &str)> {
        let (rest, mark) = self.description.rsplit_once(',')?;
        let (text, address) = rest.rsplit_once(',')?;
        (self.tag != "RegExp" && address.starts_with("0x")).then_some((text, address, mark))
    }
}

/// An `o` marks code that is entered within a loop, and a `'` code for one closure. Bytecode that V8 will never
/// optimise has no mark.
fn tier_of(mark: &str) -> Option<Tier> {
    match mark.trim_start_matches('o').trim_end_matches('\'') {
        "" | "~" => Some(Tier::Interpreted),
        "^" => Some(Tier::Baseline),
        "+" => Some(Tier::Maglev),
        "*" => Some(Tier::Turbofan),
        _ => None,
    }
}

/// `text` is `name url:line:column`.
pub fn script_frame(text: &str, tier: Option<Tier>, scripts: &HashSet<String>, builder: &mut Builder) -> Result<Frame> {
    let (text, position) = split_position(text).unwrap_or((text, Position::default()));
    let (name, url) = split_url(text, scripts);
    Ok(Frame { function: builder.symbols.add_in_script(name, url, position)?, role: Role::Script, tier })
}

/// WebAssembly has no position, and is never interpreted: its code without a mark is the baseline compiler's.
pub fn wasm_frame(text: &str, tier: Option<Tier>, could_be_wasm: bool, builder: &mut Builder) -> Result<Option<Frame>> {
    if !could_be_wasm || split_position(text).is_some() {
        return Ok(None);
    }
    let tier = tier.map(|tier| if tier.is_optimised() { tier } else { Tier::Baseline });
    Ok(Some(Frame { function: builder.function(text, "wasm://wasm", Position::default())?, role: Role::Script, tier }))
}

pub fn native_frame(tag: &str, name: &str, builder: &mut Builder) -> Result<Frame> {
    let role = if tag == "BytecodeHandler" { Role::Interpreter } else { Role::Native };
    Ok(Frame { function: builder.function(&format!("{tag}: {name}"), "", Position::default())?, role, tier: None })
}

pub fn library_frame(path: &str, builder: &mut Builder) -> Result<Frame> {
    let path = path.trim_matches('"');
    // A Windows path is not escaped, so its backslashes all part folders.
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    Ok(Frame { function: builder.function(name, "", Position::default())?, role: Role::Library, tier: None })
}

pub fn split_position(text: &str) -> Option<(&str, Position)> {
    let (text, column) = text.rsplit_once(':')?;
    let (text, line) = text.rsplit_once(':')?;
    Some((text, Position { line: line.parse().ok()?, column: column.parse().ok()? }))
}

/// A space parts the name from the URL, and both can hold more. The scripts that the log lists settle it.
fn split_url<'a>(text: &'a str, scripts: &HashSet<String>) -> (&'a str, &'a str) {
    let splits = || text.match_indices(' ').take(MOST_SPACES).map(|(at, _)| (&text[..at], &text[at + 1..]));
    splits()
        .find(|(_, url)| scripts.contains(*url))
        .or_else(|| splits().find(|(name, url)| name.is_empty() || is_absolute(url)))
        .or_else(|| text.rsplit_once(' '))
        .unwrap_or((text, ""))
}

/// Starts with a slash, a drive or a scheme.
fn is_absolute(url: &str) -> bool {
    url.starts_with(['/', '\\']) || url.trim_start_matches(|letter: char| letter.is_ascii_alphabetic()).starts_with(':')
}
