//! The comma-separated fields of one line of a log.

use crate::error::{Error, Result};
use std::borrow::Cow;

pub struct Fields<'a>(Option<&'a str>);

impl<'a> Iterator for Fields<'a> {
    type Item = &'a str;

    #[inline]
    fn next(&mut self) -> Option<&'a str> {
        let rest = self.0?;
        let end = rest.bytes().position(|byte| byte == b',');
        self.0 = end.map(|end| &rest[end + 1..]);
        Some(&rest[..end.unwrap_or(rest.len())])
    }
}

impl<'a> Fields<'a> {
    pub fn new(line: &'a str) -> Self {
        Self(Some(line))
    }

    pub fn text(&mut self) -> Result<&'a str> {
        self.next().ok_or_else(|| Error::malformed("it has too few fields"))
    }

    pub fn number(&mut self) -> Result<u64> {
        self.text()?.parse().map_err(|_| Error::malformed("a field is not a whole number"))
    }

    pub fn address(&mut self) -> Result<u64> {
        address_of(self.text()?).ok_or_else(|| Error::malformed("a field is not an address"))
    }

    pub fn rest(self) -> &'a str {
        self.0.unwrap_or("")
    }
}

#[inline]
pub fn address_of(field: &str) -> Option<u64> {
    u64::from_str_radix(field.strip_prefix("0x").unwrap_or(field), 16).ok()
}

/// The text between a field's quotes, in which a quote is doubled.
pub fn unquoted(field: &str) -> Option<String> {
    Some(field.strip_prefix('"')?.strip_suffix('"')?.replace("\"\"", "\""))
}

/// A field of text, whether old V8 quoted it or new V8 escaped it.
pub fn plain_text(field: &str) -> Cow<'_, str> {
    unquoted(field).map_or_else(|| unescape(field), Into::into)
}

/// V8 writes `\n`, `\\`, and UTF-16 units as `\x2C` or `\u6f22`. Any other backslash stands for itself.
pub fn unescape(field: &str) -> Cow<'_, str> {
    if !field.contains('\\') {
        return field.into();
    }
    let mut units = Vec::new();
    let mut rest = field;
    while let Some((plain, escape)) = rest.split_once('\\') {
        let coded = |end: usize| Some((u16::from_str_radix(escape.get(1..end)?, 16).ok()?, end));
        let (unit, length) = match escape.as_bytes().first() {
            Some(b'n') => Some((b'\n'.into(), 1)),
            Some(b'\\') => Some((b'\\'.into(), 1)),
            Some(b'x') => coded(3),
            Some(b'u') => coded(5),
            _ => None,
        }
        .unwrap_or((b'\\'.into(), 0));
        units.extend(plain.encode_utf16().chain([unit]));
        rest = &escape[length..];
    }
    units.extend(rest.encode_utf16());
    String::from_utf16_lossy(&units).into()
}
