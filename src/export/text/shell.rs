//! Words of the commands that are printed for the user to paste into a shell.

use super::names::{is_unprintable, printable};

pub fn shell_word(word: &str) -> String {
    if !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_@+=:,./-".contains(&byte)) {
        word.into()
    } else if cfg!(windows) {
        format!("\"{}\"", printable(word).replace('"', "\"\""))
    } else if word.contains(is_unprintable) {
        format!("$'{}'", word.chars().map(escaped).collect::<String>())
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// A character between `$'` and `'`, where the shell reads escapes.
fn escaped(character: char) -> String {
    match character {
        '\'' | '\\' => format!("\\{character}"),
        _ if is_unprintable(character) => character.to_string().bytes().map(|byte| format!("\\x{byte:02x}")).collect(),
        _ => character.into(),
    }
}
