//! The `mappings` of a source map, decoded only where they are asked for.
//!
//! A bundle has millions of mappings and a profile touches a few thousand. Each is relative to the one before, so one
//! pass checks them all and notes the decoder's state at intervals. A query goes on from the nearest such checkpoint.

use crate::memory::{TryGrow, held_by};
use crate::model::Position;
use std::ops::Range;

/// How many mappings lie between two checkpoints.
const STRIDE: usize = 32;

/// Lines and columns count from 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Token {
    pub line: u32,
    pub column: u32,
    /// This is `None` for generated code that comes from no source.
    pub source: Option<u32>,
    pub source_line: u32,
    pub source_column: u32,
    pub name: Option<u32>,
}

impl Token {
    pub fn original_position(&self) -> Position {
        Position { line: self.source_line.saturating_add(1), column: self.source_column.saturating_add(1) }
    }
}

/// One map's part of an indexed map, or else the whole map.
pub struct Section {
    pub text: String,
    /// Where it begins in the generated file.
    pub line: u32,
    pub column: u32,
    /// Its sources and names among those of all sections.
    pub sources: Range<u32>,
    pub names: Range<u32>,
}

#[derive(Clone, Copy, Default)]
struct Decoder {
    section: u32,
    at: usize,
    line: u32,
    /// The generated column, the source, its line and column, and the name.
    fields: [i64; 5],
    has_gone_back: bool,
}

#[derive(Default)]
pub struct Mappings {
    sections: Vec<Section>,
    /// The place of a mapping, and the decoder just before it.
    checkpoints: Vec<((u32, u32), Decoder)>,
}

struct Damaged;

const ALPHABET: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// The value of each digit of Base64, and 255 for any other byte.
const DIGITS: [u8; 256] = {
    let (mut values, mut value) = ([u8::MAX; 256], 0);
    while value < 64 {
        values[ALPHABET[value] as usize] = value as u8;
        value += 1;
    }
    values
};

impl Mappings {
    /// Sections are added in the order of the generated file. It gives `None` for a damaged one.
    pub fn add(&mut self, mut section: Section) -> Option<()> {
        let earlier = self.checkpoints.len();
        if !self.note_checkpoints(&section)? {
            self.checkpoints.truncate(earlier);
            section.text = sorted(&section)?;
            self.note_checkpoints(&section)?;
        }
        self.sections.try_push(section).ok()
    }

    pub fn size(&self) -> usize {
        let texts: usize = self.sections.iter().map(|section| section.text.capacity()).sum();
        texts + held_by(&self.sections) + held_by(&self.checkpoints)
    }

    /// Returns whether the mappings of each line are in the order of their columns, as queries need them.
    fn note_checkpoints(&mut self, section: &Section) -> Option<bool> {
        let mut decoder = Decoder::at_start_of(section, self.sections.len() as u32);
        loop {
            let before = decoder;
            let Some(first) = decoder.next(section).ok()? else { return Some(!decoder.has_gone_back) };
            self.checkpoints.try_push(((first.line, first.column), before)).ok()?;
            for _ in 1..STRIDE {
                decoder.next(section).ok()?;
            }
        }
    }

    /// The mappings from somewhere before this place on, with at least a stride of them before it if there are so many.
    fn near(&self, place: (u32, u32)) -> impl Iterator<Item = Token> {
        let first = self.checkpoints.partition_point(|checkpoint| checkpoint.0 < place).saturating_sub(2);
        let mut decoder = self.checkpoints.get(first).map(|checkpoint| checkpoint.1);
        std::iter::from_fn(move || {
            let decoder = decoder.as_mut()?;
            loop {
                if let Some(token) = decoder.next(&self.sections[decoder.section as usize]).ok()? {
                    return Some(token);
                }
                *decoder = Decoder::at_start_of(self.sections.get(decoder.section as usize + 1)?, decoder.section + 1);
            }
        })
    }

    /// The mappings of a line, which counts from 1.
    pub fn on_line(&self, line: u32) -> impl Iterator<Item = Token> {
        let tokens = self.near((line.saturating_sub(1), 0)).take_while(move |token| token.line < line);
        tokens.filter(move |token| token.line + 1 == line)
    }

    /// The last three mappings of its line that start at or before a position, the nearest first.
    pub fn before(&self, at: Position) -> impl Iterator<Item = Token> {
        let (place, mut last) = ((at.line.saturating_sub(1), at.column), [None; 3]);
        for token in self.near(place).take_while(|token| (token.line, token.column) < place) {
            last = [Some(token), last[0], last[1]];
        }
        last.into_iter().flatten().filter(move |token| token.line + 1 == at.line)
    }
}

/// The text of a section with each line's mappings in order. The standard allows any order, though few tools use that.
fn sorted(section: &Section) -> Option<String> {
    let (mut decoder, mut tokens) = (Decoder::at_start_of(section, 0), Vec::new());
    while let Some(token) = decoder.next(section).ok()? {
        tokens.try_push(token).ok()?;
    }
    tokens.sort_by_key(|token| (token.line, token.column));
    let (Decoder { mut line, mut fields, .. }, mut text) = (Decoder::at_start_of(section, 0), Vec::new());
    for token in tokens {
        if token.line > line {
            text.try_extend(std::iter::repeat_n(b';', (token.line - line) as usize)).ok()?;
            (line, fields[0]) = (token.line, 0);
        }
        let place = token.source.map(|it| [it - section.sources.start, token.source_line, token.source_column]);
        let name = token.name.map(|name| name - section.names.start);
        let values = [token.column].into_iter().chain(place.into_iter().flatten()).chain(name).map(i64::from);
        for (field, value) in fields.iter_mut().zip(values) {
            let change = value - std::mem::replace(field, value);
            let mut rest = (change.unsigned_abs() << 1) | u64::from(change < 0);
            while rest >= 32 {
                text.try_push(ALPHABET[(rest & 31) as usize + 32]).ok()?;
                rest >>= 5;
            }
            text.try_push(ALPHABET[rest as usize]).ok()?;
        }
        text.try_push(b',').ok()?;
    }
    String::from_utf8(text).ok()
}

impl Decoder {
    fn at_start_of(section: &Section, index: u32) -> Self {
        Self { section: index, line: section.line, fields: [section.column.into(), 0, 0, 0, 0], ..Self::default() }
    }

    #[inline(always)]
    fn next(&mut self, section: &Section) -> Result<Option<Token>, Damaged> {
        let bytes = section.text.as_bytes();
        loop {
            match bytes.get(self.at) {
                None => return Ok(None),
                Some(b',') => {}
                Some(b';') => (self.line, self.fields[0]) = (self.line.checked_add(1).ok_or(Damaged)?, 0),
                Some(_) => break,
            }
            self.at += 1;
        }
        let (mut count, column) = (0, self.fields[0]);
        while !matches!(bytes.get(self.at), None | Some(b',' | b';')) {
            let change = self.number(bytes)?;
            *self.fields.get_mut(count).ok_or(Damaged)? += change;
            count += 1;
        }
        self.has_gone_back |= self.fields[0] < column;
        let index = |field: usize, among: &Range<u32>| {
            let index = self.fields[field] as u32;
            if (index as usize) < among.len() { Ok(among.start + index) } else { Err(Damaged) }
        };
        // A negative field has the high bits set too.
        if matches!(count, 2 | 3)
            || self.line == u32::MAX
            || self.fields.iter().fold(0, |all, field| all | field) >> 32 != 0
        {
            return Err(Damaged);
        }
        Ok(Some(Token {
            line: self.line,
            column: self.fields[0] as u32,
            source: (count > 1).then(|| index(1, &section.sources)).transpose()?,
            source_line: self.fields[2] as u32,
            source_column: self.fields[3] as u32,
            name: (count > 4).then(|| index(4, &section.names)).transpose()?,
        }))
    }

    /// A digit holds five bits and says whether another follows. The lowest bit of the number is its sign.
    #[inline(always)]
    fn number(&mut self, bytes: &[u8]) -> Result<i64, Damaged> {
        let (mut value, mut shift) = (0, 0);
        loop {
            let digit = DIGITS[usize::from(*bytes.get(self.at).ok_or(Damaged)?)];
            self.at += 1;
            value |= i64::from(digit & 31) << shift;
            if digit < 32 {
                return Ok(if value & 1 == 0 { value >> 1 } else { -(value >> 1) });
            }
            shift += 5;
            if digit == u8::MAX || shift > 35 {
                return Err(Damaged);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(40) })]

        #[test]
        fn answers_as_a_whole_decoding_by_another_library_does(
            segments in prop::collection::vec(prop::sample::select(&["E,", "CACE,", "gBAgBAC,", "CCAA,CDAA,", "CAAA;", ";;", "oBACA,TAAEC,"][..]), 0..300),
        ) {
            let text = segments.concat().replace(",;", ";").trim_end_matches(',').to_string();
            let json = serde_json::json!({ "version": 3, "sources": ["a", "b"], "names": vec!["n"; 301], "mappings": text }).to_string();
            let whole = oxc_sourcemap::SourceMap::from_json_string(&json).unwrap();
            let mut mappings = Mappings::default();
            mappings.add(Section { text, line: 0, column: 0, sources: 0..2, names: 0..301 }).unwrap();
            let ours = |it: Token| (it.column, it.source.map(|source| (source, it.source_line, it.source_column)), it.name);
            for line in 1..60 {
                let theirs = whole.get_tokens().filter(|it| it.get_dst_line() + 1 == line).map(|it| {
                    (it.get_dst_col(), it.get_source_id().map(|id| (id, it.get_src_line(), it.get_src_col())), it.get_name_id())
                });
                let mut theirs: Vec<_> = theirs.collect();
                theirs.sort_by_key(|it| it.0);
                prop_assert_eq!(&mappings.on_line(line).map(ours).collect::<Vec<_>>(), &theirs);
                for column in [0, 1, 3, 20, 70] {
                    let before: Vec<_> = theirs.iter().copied().filter(|it| it.0 < column).rev().take(3).collect();
                    prop_assert_eq!(mappings.before(Position { line, column }).map(ours).collect::<Vec<_>>(), before);
                }
            }
        }
    }
}
