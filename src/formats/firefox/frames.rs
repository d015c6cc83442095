//! From the frames of either format to functions.

use super::tables::{Process, Table, Thread};
use crate::error::{Error, Result};
use crate::formats::builder::Builder;
use crate::formats::tracks::library_function;
use crate::json::Text;
use crate::model::{Category, Function, FunctionId, Position};

/// The bits of `funcTable.flags`, which took the place of `isJS` and of the nulls in other columns.
const IS_JS: usize = 1;
const HAS_RESOURCE: usize = 1 << 2;
const HAS_SOURCE: usize = 1 << 3;
const HAS_LINE: usize = 1 << 4;
const HAS_COLUMN: usize = 1 << 5;

/// Where the browser's own scripts are.
const BROWSER_SCRIPTS: [&str; 4] = ["self-hosted", "resource://", "chrome://", "moz-src://"];

pub struct Frames<'a> {
    pub process: &'a Process<'a>,
    /// The thread, or `shared`, that holds the tables.
    pub tables: &'a Thread<'a>,
}

pub fn missing(what: &str, index: Option<usize>) -> Error {
    let index = index.map_or("where one is needed".into(), |index| index.to_string());
    Error::malformed(format_args!("its tables have no {what} {index}"))
}

impl Frames<'_> {
    /// `(root)` stands for no function.
    pub fn function(&self, frame: usize, builder: &mut Builder) -> Result<Option<FunctionId>> {
        let frames = &self.tables.frame_table;
        let Some(functions) = &self.tables.func_table else {
            let location = self.string(frames.column("location").index(frame))?;
            return (location != "(root)").then(|| self.of_location(location, builder)).transpose();
        };
        let row = frames.column("func").index(frame).ok_or_else(|| missing("frame", Some(frame)))?;
        let name = self.string(functions.column("name").index(row))?;
        (name != "(root)").then(|| self.of_row(name, functions, row, frame, builder)).transpose()
    }

    /// Such a frame's function is its whole library.
    pub fn is_address(&self, frame: usize) -> bool {
        let frames = &self.tables.frame_table;
        let name = match &self.tables.func_table {
            Some(functions) => frames.column("func").index(frame).and_then(|row| functions.column("name").index(row)),
            None => frames.column("location").index(frame),
        };
        self.string(name).ok().and_then(address_of).is_some()
    }

    fn string(&self, index: Option<usize>) -> Result<&str> {
        let strings = self.tables.string_array.as_ref().or(self.process.shared.string_array.as_ref());
        strings.and_then(|strings| strings.get(index?)).map(|text| &**text).ok_or_else(|| missing("string", index))
    }

    fn of_row(&self, name: &str, table: &Table, row: usize, frame: usize, builder: &mut Builder) -> Result<FunctionId> {
        let flags = table.column("flags").index(row);
        let cell = |column, flag| table.column(column).index(row).filter(|_| flags.is_none_or(|it| it & flag != 0));
        let resource =
            cell("resource", HAS_RESOURCE).and_then(|at| self.tables.resource_table.column("name").index(at));
        if address_of(name).is_some() {
            let library = self.tables.frame_table.column("lib").index(frame).and_then(|at| self.process.libs.get(at));
            let path = self.string(resource).ok().or(library.and_then(|it| it.name.as_deref()));
            return library_function(path.unwrap_or_default(), builder);
        }
        let source = cell("source", HAS_SOURCE).and_then(|at| self.process.shared.sources.column("filename").index(at));
        let Some(file) = source.or(cell("fileName", HAS_SOURCE)) else { return self.of_location(name, builder) };
        let number = |column, flag| cell(column, flag).and_then(|it| it.try_into().ok()).unwrap_or(0);
        let position = Position { line: number("lineNumber", HAS_LINE), column: number("columnNumber", HAS_COLUMN) };
        if flags.or(table.column("isJS").index(row)).is_some_and(|it| it & IS_JS == 0) {
            return add_as(Category::Native, name, self.string(Some(file))?, position, builder);
        }
        add_script_function(name, self.string(Some(file))?, position, builder)
    }

    /// Gecko says all of a frame in one text: an address, `name (in library) + 12`, `name (url:3:9)`, or a label.
    fn of_location(&self, text: &str, builder: &mut Builder) -> Result<FunctionId> {
        if let Some(address) = address_of(text).map(|address| address as f64) {
            let mut libraries = self.process.libs.iter();
            let library = libraries.find(|it| it.start.is_some_and(|start| start <= address) && it.end > Some(address));
            return library_function(library.and_then(|it| it.name.as_ref()).map_or("", |it: &Text| it), builder);
        }
        if let Some((name, _)) = text.rsplit_once(" (in ").filter(|(_, rest)| rest.contains(')')) {
            return builder.function(name, "", Position::default());
        }
        match split_script_location(text) {
            Some((name, url, position)) => add_script_function(name, url, position, builder),
            None => builder.symbols.add_symbol(text),
        }
    }
}

fn address_of(name: &str) -> Option<u64> {
    u64::from_str_radix(name.strip_prefix("0x")?, 16).ok()
}

/// `name (url:3:9)` or `url:3:9`. The column may be absent, and the index of a source may follow in brackets.
fn split_script_location(text: &str) -> Option<(&str, &str, Position)> {
    let text = text.strip_suffix(']').and_then(|text| text.rsplit_once('[')).map_or(text, |(text, _)| text);
    let (name, place) = match text.strip_suffix(')') {
        Some(text) => text.split_once(" (")?,
        // A label may end in a URL too, but it has words before it.
        None if text.split(':').next()?.contains(' ') || text.starts_with("JS:") => return None,
        None => ("", text),
    };
    let (rest, last) = split_number(place)?;
    let (url, line, column) = split_number(rest).map_or((rest, last, 0), |(url, line)| (url, line, last));
    Some((name, url, Position { line, column }))
}

fn split_number(text: &str) -> Option<(&str, u32)> {
    let (rest, number) = text.rsplit_once(':')?;
    Some((rest, number.parse().ok()?))
}

fn add_script_function(name: &str, url: &str, position: Position, builder: &mut Builder) -> Result<FunctionId> {
    // A script that another one loaded is `loader -> script`.
    let url = url.rsplit(" -> ").next().unwrap_or(url);
    let name = if name == "<anonymous>" || name.starts_with("(root scope) ") { "" } else { name };
    if BROWSER_SCRIPTS.iter().any(|prefix| url.starts_with(prefix)) {
        return add_as(Category::Runtime, name, url, position, builder);
    }
    builder.function(name, url, position)
}

/// For code that has a file and still is not the user's script.
fn add_as(category: Category, name: &str, file: &str, position: Position, builder: &mut Builder) -> Result<FunctionId> {
    let functions = &mut builder.symbols.functions;
    let name = if name.is_empty() { crate::symbols::ANONYMOUS } else { name }.into();
    let file = (!file.is_empty()).then(|| functions.add_file(file));
    let package = functions.add_package(category.package());
    functions.add(Function { name, file, position, package, category, deopt_reason: None })
}
