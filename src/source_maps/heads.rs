//! Reads a function's name from the original source, around the place that a map points to.
//!
//! Tools point at the keyword, the name, the parenthesis or the first parameter. Whatever is not plainly the head
//! of a function gives no name: a wrong one is worse than a minified one.

pub struct Head {
    /// Where V8 would place the function: at its parameters.
    pub offset: usize,
    pub name: Option<String>,
}

/// How many bytes are read on either side, so that a frame costs the same in any text.
const REACH: usize = 16 << 10;
const MODIFIERS: &str = "export default async static get set public private protected override readonly const let var";
const KEYWORDS: &str = "if for while switch catch with return yield await case else do typeof void new in of throw";

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

fn is_word_char(char: char) -> bool {
    char.is_alphanumeric() || matches!(char, '_' | '$' | '#')
}

/// The first word, and what follows it.
fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_at(text.find(|char| !is_word_char(char)).unwrap_or(text.len()));
    (word, rest.trim_start())
}

/// What precedes the last word, and that word.
fn last_word(text: &str) -> (&str, &str) {
    let text = text.trim_end();
    text.split_at(text.trim_end_matches(is_word_char).len())
}

fn without_modifiers(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches('*').trim_start();
        let (word, rest) = first_word(text);
        if !is_among(MODIFIERS, word) || !rest.starts_with(|char| is_word_char(char) || char == '*') {
            return text;
        }
        text = rest;
    }
}

/// What follows the group that `text` opens.
fn after_group(text: &str, open: char, close: char) -> Option<&str> {
    let mut depth = 1;
    let inner = text.strip_prefix(open)?;
    let end = inner.find(|char| {
        depth += i32::from(char == open) - i32::from(char == close);
        depth == 0
    })?;
    Some(inner[end + 1..].trim_start())
}

/// What precedes the innermost group that is open at the end of `text`.
fn before_group(text: &str, open: char, close: char) -> Option<&str> {
    let mut depth = 1;
    let start = text.rfind(|char| {
        depth += i32::from(char == close) - i32::from(char == open);
        depth == 0
    })?;
    Some(&text[..start])
}

pub fn head_at(source: &str, offset: usize) -> Option<Head> {
    let start = source.floor_char_boundary(offset.saturating_sub(REACH));
    let text = &source[start..source.floor_char_boundary(offset + REACH)];
    let before = |rest: &str| &text[..text.len() - rest.len()];
    let head = |rest: &str, name| Some(Head { offset: start + before(rest).len(), name });

    let here = without_modifiers(text[offset - start..].trim_start());
    let (word, rest) = first_word(here);
    let parameters = match word {
        "class" if !rest.starts_with('(') => return head(here, class_name(before(here), rest)),
        "function" => first_word(rest.trim_start_matches('*').trim_start()).1,
        "" => here,
        _ if rest.starts_with("=>") => return head(here, bound_name(before(here))),
        _ if rest.starts_with(['(', '<']) => rest,
        // A minifier drops the parentheses around an arrow's only parameter.
        _ => &text[before(here).trim_end().strip_suffix('(')?.len()..],
    };
    let parameters = after_group(parameters, '<', '>').unwrap_or(parameters);
    let after = after_group(parameters, '(', ')')?;
    let lead = before(parameters).trim_end();
    let lead = lead
        .strip_suffix('>')
        .filter(|lead| !lead.ends_with('='))
        .and_then(|lead| before_group(lead, '<', '>'))
        .unwrap_or(lead);
    let (earlier, name) = last_word(lead.trim_end_matches('*'));
    let name = match name {
        _ if after.starts_with("=>") => bound_name(lead),
        _ if !after.starts_with(['{', ':']) || is_among(KEYWORDS, name) => return None,
        // A call in a conditional, not a head with a return type.
        _ if after.starts_with(':') && (earlier.trim_end().ends_with('?') || earlier.ends_with('.')) => return None,
        "function" => bound_name(earlier),
        "" | "async" => bound_name(lead),
        "constructor" => enclosing_class(earlier),
        _ => Some(name.into()),
    };
    head(parameters, name)
}

/// The one function declaration that the bare name at `offset` refers to.
pub fn declared_head(source: &str, offset: usize) -> Option<Head> {
    const FAR: usize = 16 * REACH;
    let start = source.floor_char_boundary(offset.saturating_sub(FAR));
    let text = &source[start..source.floor_char_boundary(offset + FAR)];
    let (name, rest) = first_word(&text[offset - start..]);
    if name.is_empty() || rest.starts_with(['(', '.', '[', '`']) {
        return None;
    }
    let mut declarations = memchr::memmem::find_iter(text.as_bytes(), name).filter(|&at| {
        !text[..at].ends_with(is_word_char)
            && last_word(text[..at].trim_end().trim_end_matches('*')).1 == "function"
            && first_word(&text[at..]).0 == name
    });
    let only = declarations.next().filter(|_| declarations.next().is_none())?;
    head_at(source, start + only)
}

/// `before` and `after` surround the word `class`.
fn class_name(before: &str, after: &str) -> Option<String> {
    match first_word(after).0 {
        "" | "extends" | "implements" => bound_name(before),
        name => Some(name.into()),
    }
}

fn enclosing_class(before: &str) -> Option<String> {
    let header = before_group(before, '{', '}')?;
    let (before, after) = header.rsplit_once("class ")?;
    let is_plain = !before.ends_with(is_word_char) && !after.contains(['{', '}', ';', '/']);
    class_name(before, after.trim_start()).filter(|_| is_plain)
}

/// The variable or property that takes the nameless function which follows `before`.
fn bound_name(before: &str) -> Option<String> {
    let before = match last_word(before) {
        (earlier, "async") => earlier.trim_end(),
        _ => before.trim_end(),
    };
    if let Some(key) = before.strip_suffix(':') {
        let (earlier, key) = last_word(key);
        return (!key.is_empty() && earlier.trim_end().ends_with(['{', ','])).then(|| key.into());
    }
    let target = before.strip_suffix('=')?.trim_end();
    let (earlier, path) = target.split_at(target.trim_end_matches(|char| is_word_char(char) || char == '.').len());
    let is_type = earlier.trim_end().ends_with([':', '|', '&', '>']) || last_word(earlier).1 == "typeof";
    if path.is_empty() || is_type {
        return annotated_name(target);
    }
    let parts: Vec<_> = path.split('.').filter(|part| !matches!(*part, "" | "this" | "prototype")).collect();
    (!parts.is_empty()).then(|| parts.join("."))
}

/// The name in a line such as `const name: Type`.
fn annotated_name(target: &str) -> Option<String> {
    let (name, rest) = first_word(without_modifiers(target.rsplit('\n').next()?.trim_start()));
    let annotation = rest.strip_prefix(':')?.replace("=>", "");
    let is_closed = |(open, close): (char, char)| annotation.matches(open).count() == annotation.matches(close).count();
    let is_one_type = !annotation.contains(['=', ';']) && [('(', ')'), ('{', '}')].into_iter().all(is_closed);
    (!name.is_empty() && is_one_type).then(|| name.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_a_bare_name_to_its_only_declaration() {
        for (marked, name) in [
            ("function times(n) {} function timesTwo() {} export default ^times;", Some("times")),
            ("x = ^walk; async function* walk() {}", Some("walk")),
            ("function wrap() {} x = ^wrap();", None),
            ("function a() { function a() {} } x = ^a;", None),
            ("function ab() {} x = ^b;", None),
        ] {
            let head = declared_head(&marked.replace('^', ""), marked.find('^').unwrap());
            assert_eq!(head.and_then(|head| head.name).as_deref(), name, "{marked}");
        }
    }

    #[test]
    fn names_only_the_function_that_is_pointed_at() {
        for (marked, name) in [
            ("^export async function* load<T>(a: T) {", Some("load")),
            ("function load<T>^(a: T): T {", Some("load")),
            ("class A { x() {} ^get(key) {", Some("get")),
            ("class Cart extends B { x() {} constructor^(a) {", Some("Cart")),
            ("const add = (^a) => a", Some("add")),
            ("const add: Handler = async ^(a) => a", Some("add")),
            ("const add: (a: A) => B = ^a => a", Some("add")),
            ("A.prototype.add = ^function (a) {", Some("A.add")),
            ("x = { add: ^(a): B => a }", Some("add")),
            ("const all = list.map(^item => item)", None),
            ("const all = ^wrap((item) => item);", None),
            ("const pick = a ? b : ^(c) => c", None),
            ("const pick = a ? ^b(c) : d", None),
            ("const curried = (a) => ^(b) => a", None),
            ("^if (a) {", None),
        ] {
            let head = head_at(&marked.replace('^', ""), marked.find('^').unwrap());
            assert_eq!(head.and_then(|head| head.name).as_deref(), name, "{marked}");
        }
    }
}
