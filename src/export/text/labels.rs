//! Text from a profile, made fit to print.

use crate::model::{FunctionId, Functions};
use crate::symbols::{ANONYMOUS, base_name};

/// Escapes whatever a terminal would act on or reorder.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// At most `most` characters, the last of them `…` if any were cut.
pub fn shortened(text: &str, most: usize) -> String {
    if text.chars().nth(most).is_none() {
        return text.into();
    }
    text.chars().take(most.saturating_sub(1)).chain(['…']).collect()
}

/// A function's name. An anonymous one is told from the others by where it is.
pub fn function_label(functions: &Functions, id: FunctionId) -> String {
    let function = &functions[id];
    let Some(file) = functions.file_of(id).filter(|_| &*function.name == ANONYMOUS) else {
        return printable(&shortened(&function.name, 1000));
    };
    let file = printable(&shortened(base_name(file), 60));
    match function.position.known_line() {
        Some(line) => format!("(anonymous {file}:{line})"),
        None => format!("(anonymous {file})"),
    }
}

/// One word for a POSIX shell.
pub fn shell_word(text: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_./:@+-".contains(&byte);
    if !text.is_empty() && text.bytes().all(is_plain) {
        text.into()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

/// `file:line:column`, as far as they are known.
pub fn place(file: &str, line: Option<u32>, column: Option<u32>) -> String {
    [line, column].into_iter().map_while(|at| at).fold(file.into(), |place, at| format!("{place}:{at}"))
}
