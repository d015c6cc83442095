//! Text from a profile, made fit to print.

use crate::model::{FunctionId, Functions};
use crate::symbols::{ANONYMOUS, base_name};

pub fn is_unprintable(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Escapes whatever a terminal would act on or reorder.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if is_unprintable(character) {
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
pub fn function_label(functions: &Functions, id: FunctionId, alias: Option<&str>) -> String {
    let function = &functions[id];
    let Some(file) = functions.file_of(id).filter(|_| &*function.name == ANONYMOUS) else {
        return printable(&shortened(&function.name, 1000));
    };
    let file = printable(&shortened(base_name(file), 60));
    match (alias.map(printable), function.position.known_line()) {
        (Some(alias), Some(line)) => format!("{alias} ({file}:{line})"),
        (_, Some(line)) => format!("(anonymous {file}:{line})"),
        (_, None) => format!("(anonymous {file})"),
    }
}
