//! A source map. Most of its size is the text of its sources, which stays as JSON until one of them is asked for.

use super::mappings::{Mappings, Section};
use super::text::Text as SourceText;
use crate::error::{Error, Result};
use crate::json::{Cursor, Text};
use crate::memory::{TryGrow, held_by};
use serde::Deserialize;
use serde_json::value::RawValue;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

#[derive(Default)]
pub struct Map {
    pub json: String,
    /// The file that its sources are relative to.
    pub base: String,
    /// The script that it says it is for.
    pub file: Option<String>,
    pub mappings: Mappings,
    roots: Vec<String>,
    sources: Vec<Source>,
    /// Where each stands in `json`.
    names: Vec<Range<usize>>,
    /// The bytes that it holds, with the sources opened so far.
    size: AtomicUsize,
}

/// The ranges are in the map's JSON.
struct Source {
    name: Range<usize>,
    text: Option<Range<usize>>,
    opened: OnceLock<Arc<SourceText>>,
    root: usize,
    is_ignored: bool,
}

/// A map's members. The ranges are in its JSON.
#[derive(Default)]
struct Written<'a> {
    version: u32,
    file: Option<String>,
    source_root: Option<String>,
    mappings: Option<Text<'a>>,
    sources: Option<Vec<Range<usize>>>,
    sources_content: Option<Vec<Range<usize>>>,
    names: Option<Vec<Range<usize>>>,
    ignore_list: Option<Vec<usize>>,
    sections: Option<Vec<(Offset, Written<'a>)>>,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq, PartialOrd)]
struct Offset {
    line: u32,
    column: u32,
}

/// Real maps have one level of sections, or none.
const DEEPEST_SECTION: usize = 32;

impl<'a> Written<'a> {
    fn read(cursor: &mut Cursor<'a>, depth: usize) -> Result<Self> {
        let mut written = Self::default();
        cursor.enter_object()?;
        while let Some(key) = cursor.next_key()? {
            match &*key {
                "version" => written.version = cursor.value()?,
                "file" => written.file = cursor.value()?,
                "sourceRoot" => written.source_root = cursor.value()?,
                "mappings" => written.mappings = cursor.value()?,
                "sources" => written.sources = list(cursor, Cursor::raw_value)?,
                "sourcesContent" => written.sources_content = list(cursor, Cursor::unchecked_value)?,
                "names" => written.names = list(cursor, Cursor::raw_value)?,
                // The second is its name from before the standard. A list that is damaged is no reason to lose the map.
                "ignoreList" | "x_google_ignoreList" => {
                    let list = serde_json::from_str(cursor.value::<&RawValue>()?.get()).ok();
                    if key.starts_with('i') || written.ignore_list.is_none() {
                        written.ignore_list = list;
                    }
                }
                "sections" => written.sections = list(cursor, |cursor| Self::read_section(cursor, depth + 1))?,
                _ => cursor.skip()?,
            }
        }
        Ok(written)
    }

    fn read_section(cursor: &mut Cursor<'a>, depth: usize) -> Result<(Offset, Self)> {
        let (mut offset, mut map) = (None, None);
        cursor.enter_object()?;
        while let Some(key) = cursor.next_key()? {
            match &*key {
                "offset" => offset = cursor.value()?,
                "map" if depth <= DEEPEST_SECTION => map = Some(Self::read(cursor, depth)?),
                _ => cursor.skip()?,
            }
        }
        offset.zip(map).ok_or_else(|| Error::malformed("a section lacks its offset or its map"))
    }
}

/// It gives `None` for `null`.
fn list<'a, T>(cursor: &mut Cursor<'a>, read: impl Fn(&mut Cursor<'a>) -> Result<T>) -> Result<Option<Vec<T>>> {
    let (is_null, mut items) = (cursor.peek() == Some(b'n'), Vec::new());
    cursor.each_item(|cursor| items.try_push(read(cursor)?))?;
    Ok((!is_null).then_some(items))
}

impl Map {
    /// It gives `None` for a text that is no source map.
    pub fn of(json: String, base: &str) -> Option<Self> {
        // A server may put this line first, so that the map cannot be run as a script.
        let start = if json.starts_with(")]}'") { json.find('\n')? } else { 0 };
        let mut cursor = Cursor::at(json.as_bytes(), start);
        let mut written = Written::read(&mut cursor, 0).ok().filter(|_| cursor.finish().is_ok())?;
        let mut map = Self { base: base.into(), file: written.file.take(), ..Self::default() };
        map.add(written, Offset::default())?;
        let map = Self { json, ..map };
        let texts = [&map.json, &map.base].into_iter().chain(&map.file).chain(&map.roots).map(String::capacity);
        let lists = held_by(&map.roots) + held_by(&map.sources) + held_by(&map.names);
        map.size.store(texts.sum::<usize>() + lists + map.mappings.size(), Relaxed);
        let is_known =
            |it: &Source| map.is_string(&it.name) || it.text.as_ref().is_some_and(|text| map.is_string(text));
        (map.sources.is_empty() || map.sources.iter().any(is_known)).then_some(map)
    }

    fn add(&mut self, written: Written, offset: Offset) -> Option<()> {
        (written.version == 3).then_some(())?;
        if let Some(sections) = written.sections {
            (written.mappings.is_none() && sections.is_sorted_by(|a, b| a.0 <= b.0)).then_some(())?;
            return sections.into_iter().try_for_each(|(inner, map)| {
                let column = inner.column.checked_add(if inner.line == 0 { offset.column } else { 0 })?;
                self.add(map, Offset { line: offset.line.checked_add(inner.line)?, column })
            });
        }
        let (first_source, first_name, root) = (self.sources.len() as u32, self.names.len() as u32, self.roots.len());
        let texts = written.sources_content.unwrap_or_default();
        let source = |(index, name): (usize, _)| Source {
            name,
            text: texts.get(index).cloned(),
            opened: OnceLock::new(),
            root,
            is_ignored: false,
        };
        self.sources.try_extend(written.sources?.into_iter().enumerate().map(source)).ok()?;
        for index in written.ignore_list.into_iter().flatten() {
            if let Some(source) = self.sources[first_source as usize..].get_mut(index) {
                source.is_ignored = true;
            }
        }
        self.names.try_extend(written.names.unwrap_or_default().into_iter()).ok()?;
        self.roots.try_push(written.source_root.unwrap_or_default()).ok()?;
        self.mappings.add(Section {
            text: written.mappings?.into_string(),
            line: offset.line,
            column: offset.column,
            sources: first_source..self.sources.len() as u32,
            names: first_name..self.names.len() as u32,
        })
    }

    fn is_string(&self, range: &Range<usize>) -> bool {
        self.json[range.clone()].starts_with('"')
    }

    fn string_at(&self, range: &Range<usize>) -> Option<String> {
        self.is_string(range).then(|| serde_json::from_str(&self.json[range.clone()]).ok().map(Text::into_string))?
    }

    /// Whether the map says that a source is a third party's.
    pub fn is_ignored(&self, id: u32) -> bool {
        self.sources.get(id as usize).is_some_and(|source| source.is_ignored)
    }

    pub fn source_count(&self) -> usize {
        self.sources.len()
    }

    /// With its `sourceRoot`.
    pub fn source_name(&self, id: u32) -> Option<String> {
        let source = self.sources.get(id as usize).filter(|source| source.name.len() < 4096)?;
        let (name, root) = (self.string_at(&source.name)?, &self.roots[source.root]);
        let has_root = !root.is_empty() && !name.contains("://");
        Some(if has_root { format!("{}/{name}", root.strip_suffix('/').unwrap_or(root)) } else { name })
    }

    pub fn size(&self) -> usize {
        self.size.load(Relaxed)
    }

    /// The text that the map holds of a source. It is decoded once.
    pub fn opened_source(&self, id: u32) -> Option<Arc<SourceText>> {
        let opened = &self.sources.get(id as usize)?.opened;
        if opened.get().is_none() {
            let text = SourceText::new(self.source_text(id)?).ok()?;
            opened.get_or_init(|| {
                self.size.fetch_add(text.size(), Relaxed);
                Arc::new(text)
            });
        }
        opened.get().cloned()
    }

    fn source_text(&self, id: u32) -> Option<String> {
        self.string_at(self.sources.get(id as usize)?.text.as_ref()?)
    }

    pub fn name(&self, id: u32) -> Option<String> {
        self.string_at(self.names.get(id as usize)?)
    }
}

#[test]
fn a_source_ends_at_the_first_quote_that_is_not_escaped() {
    let texts = [r#"say("a")"#, r"ends in \", r#"\\"\"#, "", "\n\u{e9}"];
    let sources = ["a", "b", "c", "d", "e", "f"];
    let contents: Vec<_> = texts.iter().map(Some).chain([None]).collect();
    let json = serde_json::json!({ "version": 3, "sources": sources, "sourcesContent": contents, "mappings": "AAAA" });
    let map = Map::of(json.to_string(), "").unwrap();
    assert_eq!((0..6).filter_map(|id| map.source_text(id)).collect::<Vec<_>>(), texts);
    assert!(Map::of(r#"{"version":3,"sourcesContent":["cut\""#.into(), "").is_none());
}
