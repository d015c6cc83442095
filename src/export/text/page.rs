//! Lays out headings, tables and blocks as plain text or Markdown, within a budget of bytes.

use super::names::{printable, shortened};
use crate::analysis::RowSort;
use crate::symbols::{ANONYMOUS, place, relative_to};
use serde::Deserialize;
use unicode_width::UnicodeWidthStr;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TextOptions {
    pub markdown: bool,
    pub color: bool,
    pub max_bytes: usize,
    /// How many functions to list, if there is room.
    pub top: Option<usize>,
    #[serde(default)]
    pub sort: RowSort,
    /// The label to show a table of. Without it, the first few have one.
    pub by: Option<String>,
    /// The project's folder, with forward slashes.
    pub root: String,
    /// How the command that reads this profile again starts, quoted for a shell.
    pub command: String,
}

pub enum Cell {
    /// Our own words and numbers, set to the right.
    Figure(String),
    /// Text from a profile.
    Name(String),
    /// The same, of less weight.
    Detail(String),
}

/// Parts are added in the order of their importance, and stand in the order of their places.
pub struct Page<'a> {
    pub options: &'a TextOptions,
    parts: Vec<(u32, String)>,
    room: usize,
}

const LONGEST_CELL: usize = 70;

impl<'a> Page<'a> {
    pub fn new(options: &'a TextOptions) -> Self {
        Self { options, parts: Vec::new(), room: options.max_bytes }
    }

    pub fn finish(mut self) -> String {
        self.parts.sort_by_key(|part| part.0);
        let text: String = self.parts.into_iter().map(|part| part.1).collect();
        text.trim_matches('\n').into()
    }

    /// Adds `head`, as many `lines` as fit in `share` of the budget, and `tail`; or nothing, if no line fits.
    pub fn add(&mut self, place: u32, share: f64, head: &str, lines: impl IntoIterator<Item = String>, tail: &str) {
        let room = self.room.min((self.options.max_bytes as f64 * share) as usize);
        let mut part = format!("\n{head}");
        let empty = part.len();
        for line in lines {
            if part.len() + line.len() + 1 + tail.len() > room {
                break;
            }
            part.extend([&line, "\n"]);
        }
        if part.len() > empty {
            part += tail;
            self.room -= part.len();
            self.parts.push((place, part));
        }
    }

    pub fn add_table(&mut self, place: u32, share: f64, title: &str, columns: &[&str], rows: &[Vec<Cell>]) {
        let Some(first) = rows.first() else { return };
        if self.options.markdown {
            let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
            let rule = first.iter().map(|cell| if matches!(cell, Cell::Figure(_)) { "--:" } else { "---" }.into());
            let head = format!(
                "{}{}\n{}\n",
                self.heading(title),
                line(columns.iter().map(|&name| name.into()).collect()),
                line(rule.collect())
            );
            let cell = |cell: &Cell| match cell {
                Cell::Figure(text) => text.clone(),
                Cell::Name(text) | Cell::Detail(text) => escape_pipes(&self.name(&shortened(text, LONGEST_CELL))),
            };
            let lines: Vec<_> = rows.iter().map(|row| line(row.iter().map(cell).collect())).collect();
            return self.add(place, share, &head, lines, "");
        }
        let text = |cell: &Cell| match cell {
            Cell::Figure(text) => text.clone(),
            Cell::Name(text) | Cell::Detail(text) => printable(&shortened(text, LONGEST_CELL)),
        };
        let width = |column: usize| {
            let widest = rows.iter().map(|row| text(&row[column]).width()).fold(columns[column].len(), usize::max);
            if column + 1 == columns.len() && !matches!(first[column], Cell::Figure(_)) { 0 } else { widest }
        };
        let widths: Vec<_> = (0..columns.len()).map(width).collect();
        let pad = |column: usize, text: &str| {
            let spaces = " ".repeat(widths[column].saturating_sub(text.width()));
            if matches!(first[column], Cell::Figure(_)) {
                format!("  {spaces}{text}")
            } else {
                format!("  {text}{spaces}")
            }
        };
        let names: String = columns.iter().enumerate().map(|(column, name)| pad(column, name)).collect();
        let head = format!("{}{}\n", self.heading(title), self.painted(2, &names));
        let line = |row: &Vec<Cell>| {
            let cells = row.iter().enumerate().map(|(column, cell)| match cell {
                Cell::Detail(detail) if !detail.is_empty() => self.painted(2, &pad(column, &text(cell))),
                _ => pad(column, &text(cell)),
            });
            cells.collect::<String>().trim_end().into()
        };
        let lines: Vec<_> = rows.iter().map(line).collect();
        self.add(place, share, &head, lines, "");
    }

    /// Adds lines that keep their spacing. `lines` is told how many bytes they may take, and starts none with a backtick.
    pub fn add_block(&mut self, place: u32, share: f64, title: &str, lines: impl FnOnce(usize) -> Vec<String>) {
        let (open, close) = if self.options.markdown { ("```text\n", "```\n") } else { ("", "") };
        let head = self.heading(title) + open;
        let room = self.room.min((self.options.max_bytes as f64 * share) as usize);
        self.add(place, share, &head, lines(room.saturating_sub(head.len() + close.len() + 1)), close);
    }

    pub fn heading(&self, title: &str) -> String {
        if self.options.markdown { format!("### {title}\n\n") } else { self.painted(1, title) + "\n" }
    }

    pub fn strong(&self, text: &str) -> String {
        if self.options.markdown { format!("**{text}**") } else { self.painted(1, text) }
    }

    /// Text from a profile. In Markdown it stands in a code span, where nothing is markup.
    pub fn name(&self, text: &str) -> String {
        let text = printable(text);
        if !self.options.markdown || text.is_empty() {
            return text;
        }
        let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
        let (fence, space) = ("`".repeat(longest_run + 1), if longest_run > 0 { " " } else { "" });
        format!("{fence}{space}{text}{space}{fence}")
    }

    /// With the terminal's style of this number, if colour is on.
    pub fn painted(&self, style: u8, text: &str) -> String {
        if self.options.color && !self.options.markdown { format!("\x1b[{style}m{text}\x1b[0m") } else { text.into() }
    }

    /// `file:line`, relative to the project, with the column where no name tells functions apart. A long path keeps its end.
    pub fn location(&self, name: &str, file: Option<&str>, line: Option<u32>, column: Option<u32>) -> String {
        let Some(file) = file else { return String::new() };
        let location =
            place(relative_to(file, &self.options.root).unwrap_or(file), line, column.filter(|_| name == ANONYMOUS));
        match location.char_indices().nth_back(LONGEST_CELL - 2).filter(|_| location.chars().count() > LONGEST_CELL) {
            Some((start, _)) => format!("…{}", &location[start..]),
            None => location,
        }
    }
}

/// A pipe ends a table's cell even in a code span. Parsers agree that an odd number of backslashes escapes it.
fn escape_pipes(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if character == '|' {
            let before = escaped.len() - escaped.trim_end_matches('\\').len();
            escaped += if before.is_multiple_of(2) { "\\" } else { "\\\\" };
        }
        escaped.push(character);
    }
    escaped
}
