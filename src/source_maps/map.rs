//! A source map. Most of its size is the text of its sources, which stays as JSON until one of them is asked for.

use super::mappings::{Mappings, Section};
use crate::json::Text;
use crate::memory::TryGrow;
use serde::Deserialize;
use serde_json::value::RawValue;
use std::ops::Range;

#[derive(Default)]
pub struct Map {
    json: String,
    /// The file that its sources are relative to.
    pub base: String,
    /// The script that it says it is for.
    pub file: Option<String>,
    pub mappings: Mappings,
    roots: Vec<String>,
    sources: Vec<Source>,
    /// Where each stands in `json`.
    names: Vec<Range<usize>>,
}

/// The ranges are in the map's JSON.
struct Source {
    name: Range<usize>,
    text: Option<Range<usize>>,
    root: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Written<'a> {
    version: u32,
    file: Option<String>,
    source_root: Option<String>,
    #[serde(borrow)]
    mappings: Option<Text<'a>>,
    sources: Option<Vec<&'a RawValue>>,
    sources_content: Option<Vec<&'a RawValue>>,
    names: Option<Vec<&'a RawValue>>,
    sections: Option<Vec<WrittenSection<'a>>>,
}

#[derive(Deserialize)]
struct WrittenSection<'a> {
    offset: Offset,
    #[serde(borrow)]
    map: Written<'a>,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq, PartialOrd)]
struct Offset {
    line: u32,
    column: u32,
}

/// serde_json would abort the process if memory ran out for its lists, whose items can take eight times their text.
const MOST_GROWTH: usize = 8;

impl Map {
    /// It gives `None` for a text that is no source map.
    pub fn of(json: String, base: &str) -> Option<Self> {
        // A server may put this line first, so that the map cannot be run as a script.
        let start = if json.starts_with(")]}'") { json.find('\n')? } else { 0 };
        crate::memory::with_room::<u8>(json.len().saturating_mul(MOST_GROWTH)).ok()?;
        let mut written: Written = serde_json::from_str(&json[start..]).ok()?;
        let mut map = Self { base: base.into(), file: written.file.take(), ..Self::default() };
        map.add(written, Offset::default(), &json)?;
        Some(Self { json, ..map })
    }

    /// serde_json limits how deep sections can nest.
    fn add(&mut self, written: Written, offset: Offset, json: &str) -> Option<()> {
        (written.version == 3).then_some(())?;
        if let Some(sections) = written.sections {
            (written.mappings.is_none() && sections.is_sorted_by(|a, b| a.offset <= b.offset)).then_some(())?;
            return sections.into_iter().try_for_each(|WrittenSection { offset: inner, map }| {
                let column = inner.column.checked_add(if inner.line == 0 { offset.column } else { 0 })?;
                self.add(map, Offset { line: offset.line.checked_add(inner.line)?, column }, json)
            });
        }
        let range_of = |value: &&RawValue| {
            let start = value.get().as_ptr().addr() - json.as_ptr().addr();
            start..start + value.get().len()
        };
        let (first_source, first_name, root) = (self.sources.len() as u32, self.names.len() as u32, self.roots.len());
        let texts = written.sources_content.unwrap_or_default();
        let source = |(index, name)| Source { name: range_of(name), text: texts.get(index).map(range_of), root };
        self.sources.try_extend(written.sources?.iter().enumerate().map(source)).ok()?;
        self.names.try_extend(written.names.unwrap_or_default().iter().map(range_of)).ok()?;
        self.roots.try_push(written.source_root.unwrap_or_default()).ok()?;
        self.mappings.add(Section {
            text: written.mappings?.into_string(),
            line: offset.line,
            column: offset.column,
            sources: first_source..self.sources.len() as u32,
            names: first_name..self.names.len() as u32,
        })
    }

    fn string_at(&self, range: &Range<usize>) -> Option<String> {
        let value = &self.json[range.clone()];
        value.starts_with('"').then(|| serde_json::from_str(value).ok().map(Text::into_string))?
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

    pub fn source_text(&self, id: u32) -> Option<String> {
        self.string_at(self.sources.get(id as usize)?.text.as_ref()?)
    }

    pub fn name(&self, id: u32) -> Option<String> {
        self.string_at(self.names.get(id as usize)?)
    }
}
