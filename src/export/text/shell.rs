//! Words of the commands that are printed for the user to paste into a shell.

use super::names::{is_unprintable, printable};
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Shell {
    Posix,
    Cmd,
    Pwsh,
}

static SHELL: LazyLock<Shell> =
    LazyLock::new(|| if cfg!(windows) { Shell::on_windows(|name| std::env::var(name).ok()) } else { Shell::Posix });

pub fn shell_word(word: &str) -> String {
    SHELL.quote(word)
}

impl Shell {
    /// The parent process does not tell, since npx and npm's shims put a cmd.exe in between. Git Bash sets MSYSTEM, and
    /// PowerShell adds a folder in the user's home to PSModulePath.
    fn on_windows(variable: impl Fn(&str) -> Option<String>) -> Self {
        let modules = variable("PSModulePath").unwrap_or_default();
        if variable("MSYSTEM").is_some() {
            Self::Posix
        } else if variable("USERPROFILE").is_some_and(|home| modules.split(';').any(|path| path.starts_with(&home))) {
            Self::Pwsh
        } else {
            Self::Cmd
        }
    }

    fn quote(self, word: &str) -> String {
        let plain: &[u8] = if self == Self::Posix { b"_@+=:,./-" } else { br"_+=:./-\" };
        if !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || plain.contains(&byte)) {
            return word.into();
        }
        match self {
            Self::Posix if word.contains(is_unprintable) => {
                format!("$'{}'", word.chars().map(escaped).collect::<String>())
            }
            Self::Posix => format!("'{}'", word.replace('\'', r"'\''")),
            Self::Cmd => for_cmd(&printable(word)),
            Self::Pwsh => for_powershell(&printable(word)),
        }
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

/// cmd.exe expands `%NAME%` even between quotes, so a percent sign is escaped outside them.
fn for_cmd(word: &str) -> String {
    // The program halves the backslashes that come before a quote.
    let before_quote = |text: &str| format!("{text}{}\"", &text[text.trim_end_matches('\\').len()..]);
    let quoted = |part: &str| part.split('"').map(|text| format!("\"{}", before_quote(text))).collect::<String>();
    word.split('%')
        .map(|part| if part.is_empty() && !word.is_empty() { String::new() } else { quoted(part) })
        .collect::<Vec<_>>()
        .join("^%")
}

/// Single quotes would be shorter, but would leave an `&` bare if the shell is cmd.exe after all.
fn for_powershell(word: &str) -> String {
    let mut quoted = String::from('"');
    for character in word.chars() {
        match character {
            '$' | '`' => quoted.push('`'),
            // PowerShell takes curly quotes for straight ones.
            '"' | '“' | '”' | '„' => quoted.push(character),
            _ => {}
        }
        quoted.push(character);
    }
    quoted + "\""
}

#[cfg(test)]
mod tests {
    use super::Shell;

    #[test]
    fn quotes_for_each_shell() {
        for (word, posix, cmd, powershell) in [
            ("a.js:3", "a.js:3", "a.js:3", "a.js:3"),
            ("", "''", r#""""#, r#""""#),
            (r"C:\a", r"'C:\a'", r"C:\a", r"C:\a"),
            (r"a b\", r"'a b\'", r#""a b\\""#, r#""a b\""#),
            ("@a/b,c", "@a/b,c", r#""@a/b,c""#, r#""@a/b,c""#),
            ("$(a)`", "'$(a)`'", r#""$(a)`""#, r#""`$(a)``""#),
            ("%PATH%", "'%PATH%'", r#"^%"PATH"^%"#, r#""%PATH%""#),
            (r#"a\"&b"#, r#"'a\"&b'"#, r#""a\\""&b""#, r#""a\""&b""#),
            ("a”;b", "'a”;b'", "\"a”;b\"", "\"a””;b\""),
        ] {
            assert_eq!([Shell::Posix, Shell::Cmd, Shell::Pwsh].map(|it| it.quote(word)), [posix, cmd, powershell]);
        }
    }

    #[test]
    fn tells_the_shells_of_windows_apart() {
        let shell = |modules: &str, msystem: Option<&str>| {
            Shell::on_windows(|name| match name {
                "PSModulePath" => Some(format!(r"{modules}C:\Program Files\WindowsPowerShell\Modules")),
                "USERPROFILE" => Some(r"C:\Users\a".into()),
                _ => msystem.map(Into::into),
            })
        };
        assert_eq!(shell("", None), Shell::Cmd);
        assert_eq!(shell(r"C:\Users\a\Documents\PowerShell\Modules;", None), Shell::Pwsh);
        assert_eq!(shell("", Some("MINGW64")), Shell::Posix);
    }
}
