//! Splits JavaScript into tokens, only as far as it takes to tell code from text and to match brackets.

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Word,
    /// In single or double quotes, or a template without a substitution.
    String,
    /// A number, a regular expression, or the end of a template.
    Literal,
    Sign,
}

pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub offset: usize,
    /// The index of the bracket that it stands in. For a closing bracket, that is its own opening one.
    pub within: Option<usize>,
    /// For an opening bracket, the index of its closing one.
    pub end: Option<usize>,
}

/// Whether an expression or a statement's own parenthesis can follow the word, so that it is no operand.
pub fn is_keyword(word: &str) -> bool {
    matches!(word, "if" | "for" | "while" | "switch" | "catch" | "with" | "else" | "do" | "case" | "default")
        || matches!(word, "return" | "yield" | "await" | "throw" | "typeof" | "void" | "delete" | "new" | "in" | "of")
        || matches!(word, "instanceof" | "extends" | "function" | "async")
}

/// Gives `None` unless the brackets match, which shows that the text was misread or is no script.
pub fn tokens(text: &str) -> Option<Vec<Token<'_>>> {
    tokens_until(text, |_, _| false)
}

/// How many bytes the function that starts the text takes at most. `None` if no function starts there.
pub fn function_length(text: &str) -> Option<usize> {
    let is_over = |tokens: &[Token], rest: &str| {
        let follows_block = tokens.last().is_some_and(|last| last.text == "}");
        rest.starts_with([';', ')', ']', '}']) || (follows_block && rest.starts_with(char::is_alphabetic))
    };
    let tokens = tokens_until(text, is_over)?;
    let has_body = tokens.iter().any(|token| token.within.is_none() && matches!(token.text, "{" | "=>"));
    tokens.last().filter(|_| has_body).map(|last| last.offset + last.text.len())
}

/// Outside all brackets, `is_over` gets the tokens so far and the rest of the text.
fn tokens_until(text: &str, is_over: impl Fn(&[Token], &str) -> bool) -> Option<Vec<Token<'_>>> {
    let bytes = text.as_bytes();
    let (mut tokens, mut open) = (Vec::<Token>::new(), Vec::<usize>::new());
    let line_end = |from: usize| memchr::memchr2(b'\n', b'\r', &bytes[from..]).map_or(bytes.len(), |it| from + it);
    // Source code has a token in about every five bytes.
    tokens.try_reserve(text.len().min(MOST_RESERVED) / 5).ok()?;
    let mut at = if text.starts_with("#!") { line_end(0) } else { 0 };
    loop {
        at = run_end(text, at, &IS_SPACE, char::is_whitespace);
        let rest = &text[at..];
        if open.is_empty() && is_over(&tokens, rest) {
            return Some(tokens);
        }
        let mut within = open.last().copied();
        let word_end = || run_end(text, at, &IS_IN_WORD, |char| !char.is_whitespace());
        let (kind, end) = match rest.as_bytes() {
            [] => return open.is_empty().then_some(tokens),
            [b'/', b'/', ..] => {
                at = line_end(at);
                continue;
            }
            [b'/', b'*', inside @ ..] => {
                at += memchr::memchr_iter(b'/', inside).find(|&slash| inside[..slash].ends_with(b"*"))? + 3;
                continue;
            }
            [b'/', ..] if expects_operand(&tokens) => (Kind::Literal, quoted_end(bytes, at)?),
            // An apostrophe in the text of JSX has no partner.
            [b'"' | b'\'', ..] => quoted_end(bytes, at).map_or((Kind::Sign, at + 1), |end| (Kind::String, end)),
            [b'`', ..] => template_piece(bytes, at, Kind::String)?,
            [close @ (b')' | b']' | b'}'), ..] => {
                let index = tokens.len();
                let opener = &mut tokens[open.pop()?];
                opener.end = Some(index);
                match (opener.text, close) {
                    ("(", b')') | ("[", b']') | ("{", b'}') => (Kind::Sign, at + 1),
                    (piece, b'}') if piece.ends_with("${") => {
                        within = open.last().copied();
                        template_piece(bytes, at, Kind::Literal)?
                    }
                    _ => return None,
                }
            }
            [b'.', b'.', b'.', ..] => (Kind::Sign, at + 3),
            [b'=', b'>', ..] | [b'?', b'.', ..] | [b'+', b'+', ..] | [b'-', b'-', ..] => (Kind::Sign, at + 2),
            [b'0'..=b'9', ..] => (Kind::Literal, word_end()),
            [first, ..] if IS_IN_WORD[usize::from(*first)] || !first.is_ascii() => (Kind::Word, word_end()),
            _ => (Kind::Sign, at + 1),
        };
        let token = Token { kind, text: text.get(at..end)?, offset: at, within, end: None };
        if kind == Kind::Sign && matches!(bytes[end - 1], b'(' | b'[' | b'{') {
            open.push(tokens.len());
        }
        tokens.try_reserve(1).ok()?;
        tokens.push(token);
        at = end;
    }
}

/// A caller may give a whole bundle and want only its first function.
const MOST_RESERVED: usize = 64 << 10;
const IS_SPACE: [bool; 256] = one_of(b" \t\n\r\x0b\x0c");
const IS_IN_WORD: [bool; 256] = one_of(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$#\\");

const fn one_of(mut bytes: &[u8]) -> [bool; 256] {
    let mut table = [false; 256];
    while let [byte, rest @ ..] = bytes {
        (table[*byte as usize], bytes) = (true, rest);
    }
    table
}

/// Where a run of characters ends, given those of ASCII that belong to it and a test for the others.
#[inline(always)]
fn run_end(text: &str, mut at: usize, ascii: &[bool; 256], belongs: impl Fn(char) -> bool) -> usize {
    loop {
        match text.as_bytes().get(at) {
            Some(&byte) if ascii[usize::from(byte)] => at += 1,
            Some(0x80..) if let Some(char) = text[at..].chars().next().filter(|&it| belongs(it)) => {
                at += char.len_utf8()
            }
            _ => return at,
        }
    }
}

/// Whether a slash after these tokens starts a regular expression.
fn expects_operand(tokens: &[Token]) -> bool {
    let is_keyword_at = |at: usize| is_keyword(tokens[at].text) && (at == 0 || !tokens[at - 1].text.ends_with('.'));
    let Some(last) = tokens.last() else { return true };
    match (last.kind, last.text) {
        (Kind::Word, _) => is_keyword_at(tokens.len() - 1),
        (Kind::Sign, ")") => last.within.and_then(|open| open.checked_sub(1)).is_some_and(is_keyword_at),
        // After `<` and `}`, it belongs to a tag of JSX.
        (Kind::Sign, sign) => !matches!(sign, "]" | "}" | "<" | "++" | "--"),
        _ => false,
    }
}

/// The end of the string or regular expression that starts at `start`.
fn quoted_end(bytes: &[u8], start: usize) -> Option<usize> {
    let (quote, mut at, mut in_class) = (bytes[start], start + 1, false);
    loop {
        match *bytes.get(at)? {
            b'\\' => at += if bytes[at + 1..].starts_with(b"\r\n") { 2 } else { 1 },
            b'\n' => return None,
            byte @ (b'[' | b']') if quote == b'/' => in_class = byte == b'[',
            byte if byte == quote && !in_class => return Some(at + 1),
            _ => {}
        }
        at += 1;
    }
}

/// A template up to its end, which is a token of the kind `ended`, or up to its next substitution.
fn template_piece(bytes: &[u8], start: usize, ended: Kind) -> Option<(Kind, usize)> {
    let mut at = start + 1;
    loop {
        match bytes.get(at..)? {
            [] => return None,
            [b'`', ..] => return Some((ended, at + 1)),
            [b'$', b'{', ..] => return Some((Kind::Sign, at + 2)),
            [byte, ..] => at += if *byte == b'\\' { 2 } else { 1 },
        }
    }
}
