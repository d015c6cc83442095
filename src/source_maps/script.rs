//! Takes places in one script back to the original source.

use super::heads::{declared_head, head_at};
use super::locations::{nameless_file, source_file};
use super::map::Map;
use super::mappings::Token;
use super::text::Text;
use crate::model::{Position, Sources};
use crate::sources::{Project, source_text};
use crate::symbols::ANONYMOUS;
use foldhash::HashMap;
use std::sync::Arc;

pub struct Original {
    pub source: u32,
    pub position: Position,
    /// `None` keeps the recorded name.
    pub name: Option<String>,
}

pub struct Source {
    pub file: String,
    pub text: Option<Arc<Text>>,
    pub is_embedded: bool,
    pub is_ignored: bool,
}

pub struct Script {
    map: Arc<Map>,
    /// The script's own text. It is not read if the caller supplied the map.
    generated: Option<Arc<Text>>,
    pub sources: HashMap<u32, Source>,
    whole_lines: HashMap<u32, Option<(u32, u32)>>,
}

/// The longest that can stand before a function's name.
const LONGEST_KEYWORDS: usize = "async function* ".len();

impl Script {
    pub fn new(map: Arc<Map>, generated: Option<Arc<Text>>) -> Self {
        Self { map, generated, sources: HashMap::default(), whole_lines: HashMap::default() }
    }

    /// The source and line that a generated line comes from, if there is only one.
    fn whole_line(&mut self, line: u32) -> Option<(u32, u32)> {
        if let Some(&known) = self.whole_lines.get(&line) {
            return known;
        }
        let place = |token: Token| Some((token.source?, token.original_position().line));
        let map = self.map.clone();
        let mut places = map.mappings.on_line(line).filter_map(place);
        let only = places.next().filter(|&first| places.all(|other| other == first));
        self.whole_lines.insert(line, only);
        only
    }

    /// A place inside a function of `source`. It is unknown if it lies in another file.
    pub fn place_in(&mut self, source: u32, at: Position) -> Position {
        let nearest = self.map.mappings.before(at).next();
        let found = match nearest {
            Some(token) => token.source.map(|source| (source, token.original_position())),
            None => self.whole_line(at.line).map(|(source, line)| (source, Position { line, column: 0 })),
        };
        found.filter(|found| found.0 == source).map_or_else(Position::default, |found| found.1)
    }

    pub fn only_source(&self) -> Option<u32> {
        (self.map.source_count() == 1).then_some(0)
    }

    /// Finds a source's file and text, the first time.
    pub fn open(&mut self, id: u32, project: &Project, sources: &Sources, root: &str) -> Option<&Source> {
        if !self.sources.contains_key(&id) {
            let (base, embedded) = (&self.map.base, self.map.opened_source(id));
            let file = match self.map.source_name(id) {
                Some(name) => source_file(base, &name, project, root),
                None => embedded.as_ref().map(|_| nameless_file(base, id))?,
            };
            let is_embedded = embedded.is_some();
            let text = embedded.or_else(|| Text::new(source_text(sources, &file)?).ok().map(Arc::new));
            self.sources.insert(id, Source { file, text, is_embedded, is_ignored: self.map.is_ignored(id) });
        }
        self.sources.get(&id)
    }

    /// Where a function comes from, as far as the mappings alone tell, and the mapping that is its own.
    pub fn locate(&mut self, name: &str, at: Position) -> Option<(Original, Option<Token>)> {
        let nameless = |source, position| Original { source, position, name: None };
        // Top-level code belongs to no function, and in a bundle to no one file.
        if name == ANONYMOUS && at.line <= 1 && at.column <= 1 {
            return Some((nameless(self.only_source()?, at), None));
        }
        let nearest = self.map.mappings.before(at).next();
        match nearest.filter(|token| self.is_within_head(token, name, at)) {
            Some(token) => {
                let original = nameless(token.source?, token.original_position());
                Some((Original { name: self.listed_name(name, at), ..original }, Some(token)))
            }
            None => {
                self.whole_line(at.line).map(|(source, line)| (nameless(source, Position { line, column: 0 }), None))
            }
        }
    }

    /// Code that a bundler adds has no mapping, so the nearest one before it is a neighbour's.
    fn is_within_head(&self, token: &Token, name: &str, at: Position) -> bool {
        let gap = (at.column - 1 - token.column) as usize;
        let Some(generated) = &self.generated else {
            return gap == 0
                || (gap <= name.len() + LONGEST_KEYWORDS && self.map.mappings.on_line(at.line).nth(1).is_some());
        };
        let offset = |column| generated.offset(at.line - 1, column);
        let between = offset(token.column).zip(offset(at.column - 1)).map(|(from, to)| &generated.text[from..to]);
        between.is_some_and(|text| gap < 1024 && !text.contains(['(', ')', '{', '}', ';', ',', '=']))
    }

    /// The map's name for the word that ends at the parenthesis, or one character before it, as in `f=(`.
    fn listed_name(&self, recorded: &str, at: Position) -> Option<String> {
        let token = self.map.mappings.before(at).find(|token| {
            let gap = (at.column - 1 - token.column) as usize;
            (recorded.len()..=recorded.len() + 1).contains(&gap)
        })?;
        let name = self.map.name(token.name?)?;
        (recorded != ANONYMOUS && name != "constructor").then_some(name)
    }

    /// Whether the mapping starts at the keyword of a nameless `function`.
    fn is_at_keyword(&self, token: &Token, at: Position) -> bool {
        let gap = (at.column - 1 - token.column) as usize;
        let written = self
            .generated
            .as_ref()
            .and_then(|generated| Some(&generated.text[generated.offset(at.line - 1, token.column)?..]));
        ["function", "function*", "async function", "async function*"]
            .iter()
            .any(|keyword| keyword.len() == gap && written.is_none_or(|text| text.starts_with(keyword)))
    }

    /// Takes the name and the exact place from the original text, where that is at hand.
    pub fn refine(&self, original: &mut Original, token: &Token, recorded: &str, at: Position) -> Option<()> {
        let text = self.sources.get(&original.source)?.text.as_ref()?;
        let offset = text.offset(token.source_line, token.source_column)?;
        // A minifier moves a function to its only use, and maps its keyword to the name that stood there.
        let moved = || self.is_at_keyword(token, at).then(|| declared_head(&text.text, offset))?;
        let head = head_at(&text.text, offset).or_else(moved)?;
        // The function that a bundler wraps around a module is mapped to the module's start.
        let is_wrapper = offset == 0 && head.offset > 0 && token.column + 1 == at.column;
        if is_wrapper && recorded == ANONYMOUS {
            return None;
        }
        let accessor = ["get ", "set "].into_iter().find(|prefix| recorded.starts_with(prefix)).unwrap_or_default();
        original.position = text.position(head.offset);
        // V8 names a class's initializers itself, as in `<static_initializer>`.
        original.name = head.name.filter(|_| !recorded.starts_with('<')).map(|name| format!("{accessor}{name}"));
        Some(())
    }
}
