//! Function names as they are shown.

use std::borrow::Cow;
use std::fmt::{self, Write};

pub const ANONYMOUS: &str = "(anonymous)";
pub const GARBAGE_COLLECTOR: &str = "(garbage collector)";
pub const IDLE: &str = "(idle)";
pub const MODULE_LOADER: &str = "(module loader)";
pub const NO_SAMPLES: &str = "(no samples)";
pub const PROFILER: &str = "(profiler)";
pub const PROGRAM: &str = "(program)";
pub const UNKNOWN: &str = "(unknown)";

const BOUND_SPACE: char = '\u{a0}';

pub fn shown_name(recorded: &str) -> Cow<'_, str> {
    match recorded {
        "" => ANONYMOUS.into(),
        _ => demangle(recorded).map_or(recorded.into(), Cow::Owned),
    }
}

/// Binds the number that ends a name such as `worker 1`. After a plain space, flame graph tools take it for a weight.
pub fn bind_number(name: &str) -> Cow<'_, str> {
    replace_last_space(name, ' ', BOUND_SPACE)
}

pub fn unbind_number(name: &str) -> Cow<'_, str> {
    replace_last_space(name, BOUND_SPACE, ' ')
}

fn replace_last_space(name: &str, from: char, to: char) -> Cow<'_, str> {
    split_last_number(name, &[from]).map_or(name.into(), |(words, number)| format!("{words}{to}{number}").into())
}

/// What stands before and after the last of `spaces`, if a number in digits follows it.
pub fn split_last_number<'a>(text: &'a str, spaces: &[char]) -> Option<(&'a str, &'a str)> {
    let is_number = |word: &str| word.contains(|c: char| c.is_ascii_digit()) && word.parse::<f64>().is_ok();
    text.rsplit_once(spaces).filter(|(_, last)| is_number(last))
}

fn demangle(symbol: &str) -> Option<String> {
    if !["_Z", "__Z", "_R", "__R"].iter().any(|prefix| symbol.starts_with(prefix)) {
        return None;
    }
    let mut text = Bounded(String::new());
    match rustc_demangle::try_demangle(symbol) {
        Ok(rust) => write!(text, "{rust:#}").ok()?,
        Err(_) => cpp_demangle::Symbol::new(symbol).ok()?.structured_demangle(&mut text, &Default::default()).ok()?,
    }
    Some(text.0)
}

/// Back-references let a short symbol expand exponentially.
struct Bounded(String);

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.0.len() + text.len() > 16 * 1024 { Err(fmt::Error) } else { self.0.write_str(text) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn demangles_what_is_mangled() {
        assert_eq!(shown_name("_ZN4Cart3addEi"), "Cart::add(int)");
        assert_eq!(shown_name("__ZN4Cart3addEi"), "Cart::add(int)");
        assert_eq!(shown_name("_ZN4core3fmt5write17h0123456789abcdefE"), "core::fmt::write");
        assert_eq!(shown_name("_RNvC4cart3add"), "cart::add");
        assert_eq!(shown_name("_Render"), "_Render");
    }
}
