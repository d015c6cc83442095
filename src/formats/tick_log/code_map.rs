//! Which code lies at an address, as the log makes, moves and drops it.

use super::deopts::inlined_indexes;
use super::fields::{address_of, unescape};
use super::names::{Code, Frame, Role, library_frame};
use crate::error::Result;
use crate::formats::builder::Builder;
use crate::memory::TryGrow;
use crate::model::FunctionId;
use foldhash::{HashMap, HashSet};
use std::collections::BTreeMap;

struct Range<T> {
    size: u64,
    content: T,
    /// Made when a tick first lands here, since most code never gets one.
    frame: Option<Frame>,
}

#[derive(Clone, Copy, Default)]
struct Answer {
    address: u64,
    version: u64,
    frame: Option<Frame>,
}

const ANSWER_BITS: u32 = 12;

pub struct CodeMap<'a> {
    /// By start. No two overlap.
    code: BTreeMap<u64, Range<Code<'a>>>,
    libraries: BTreeMap<u64, Range<&'a str>>,
    scripts: HashSet<String>,
    /// The latest code of each function, by the address of V8's record of the function.
    functions: HashMap<u64, Code<'a>>,
    /// By the start of optimised code: the function of each of its inlinings, where the log names it.
    inlinings: HashMap<u64, Vec<Option<Code<'a>>>>,
    /// Return addresses recur from tick to tick. An answer holds until `version` changes.
    answers: Vec<Answer>,
    version: u64,
}

impl<'a> CodeMap<'a> {
    pub fn new() -> Self {
        Self {
            code: BTreeMap::new(),
            libraries: BTreeMap::new(),
            scripts: HashSet::default(),
            functions: HashMap::default(),
            inlinings: HashMap::default(),
            answers: vec![Answer::default(); 1 << ANSWER_BITS],
            version: 1,
        }
    }

    pub fn add(&mut self, start: u64, size: u64, content: Code<'a>) -> Result<()> {
        if let Some(address) = content.shared_address() {
            self.functions.try_reserve(1)?;
            self.functions.insert(address, content);
            self.inlinings.remove(&start);
        }
        self.place(start, Range { size, content, frame: None });
        Ok(())
    }

    /// Code keeps the name that it was made with, wherever its function's record goes.
    pub fn relocate_function(&mut self, from: u64, to: u64) {
        if let Some(code) = self.functions.remove(&from) {
            self.functions.insert(to, code);
        }
    }

    /// `functions` is a list such as `S0x1f48S0x1f90`.
    pub fn add_inlinings(&mut self, start: u64, inlinings: &str, functions: &str) -> Result<()> {
        let (mut named, mut found) = (Vec::new(), Vec::new());
        for address in functions.split('S').skip(1) {
            named.try_push(address_of(address).and_then(|address| self.functions.get(&address).copied()))?;
        }
        let itself = self.code.get(&start).map(|range| range.content);
        for index in inlined_indexes(inlinings) {
            found.try_push(index.map_or(itself, |index| named.get(index).copied().flatten()))?;
        }
        self.inlinings.try_reserve(1)?;
        self.inlinings.insert(start, found);
        Ok(())
    }

    pub fn inlined(&self, start: u64, inlining: usize, builder: &mut Builder) -> Result<Option<FunctionId>> {
        let code = self.inlinings.get(&start).and_then(|inlinings| *inlinings.get(inlining)?);
        code.map(|code| Ok(code.frame(&self.scripts, builder)?.function)).transpose()
    }

    pub fn relocate(&mut self, from: u64, to: u64) {
        if let Some(range) = self.code.remove(&from) {
            self.place(to, range);
        }
        if let Some(inlinings) = self.inlinings.remove(&from) {
            self.inlinings.insert(to, inlinings);
        }
    }

    pub fn remove(&mut self, start: u64) {
        self.version += 1;
        self.code.remove(&start);
    }

    pub fn add_library(&mut self, start: u64, end: u64, path: &'a str) {
        self.version += 1;
        self.libraries.insert(start, Range { size: end.saturating_sub(start), content: path, frame: None });
    }

    pub fn add_script(&mut self, url: &'a str) -> Result<()> {
        self.scripts.try_reserve(1)?;
        self.scripts.insert(unescape(url).into());
        Ok(())
    }

    /// V8 does not log the death of code: it shows when other code takes its place.
    fn place(&mut self, start: u64, range: Range<Code<'a>>) {
        self.version += 1;
        let end = start.saturating_add(range.size);
        while let Some((&other, old)) = self.code.range(..end).next_back() {
            if other < start && start - other >= old.size {
                break;
            }
            self.code.remove(&other);
        }
        self.code.insert(start, range);
    }

    #[inline]
    pub fn find(&mut self, address: u64, builder: &mut Builder) -> Result<Option<Frame>> {
        let slot = (address.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - ANSWER_BITS)) as usize;
        if self.answers[slot].address != address || self.answers[slot].version != self.version {
            self.answers[slot] = Answer { address, version: self.version, frame: self.search(address, builder)? };
        }
        Ok(self.answers[slot].frame)
    }

    fn search(&mut self, address: u64, builder: &mut Builder) -> Result<Option<Frame>> {
        let library = range_at(&mut self.libraries, address);
        if let Some(range) = range_at(&mut self.code, address) {
            let frame = range.frame.map_or_else(|| range.content.frame(&self.scripts, builder), Ok)?;
            range.frame = Some(frame);
            // V8's tick processor takes a handler inside the executable for C++, which keeps its own ticks.
            let keeps_ticks = frame.role == Role::Interpreter && library.is_some();
            return Ok(Some(if keeps_ticks { Frame { role: Role::Native, ..frame } } else { frame }));
        }
        let Some(library) = library else { return Ok(None) };
        library.frame = Some(library.frame.map_or_else(|| library_frame(library.content, builder), Ok)?);
        Ok(library.frame)
    }
}

fn range_at<T>(ranges: &mut BTreeMap<u64, Range<T>>, address: u64) -> Option<&mut Range<T>> {
    let (start, range) = ranges.range_mut(..=address).next_back()?;
    (address - start < range.size).then_some(range)
}
