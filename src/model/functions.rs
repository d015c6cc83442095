//! The table of functions, with the files and packages that they belong to.

use super::{FileId, FunctionId, PackageId};
use crate::error::{Error, Result};
use compact_str::CompactString;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use std::cmp::Ordering;
use std::hash::BuildHasher;
use std::ops::Index;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Category {
    App,
    Dependency,
    Runtime,
    Native,
    Regexp,
    Wasm,
    Gc,
    Program,
    Idle,
}

impl Category {
    /// In the order of the variants.
    pub const NAMES: [&str; 9] = ["app", "dependency", "runtime", "native", "regexp", "wasm", "gc", "program", "idle"];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// The package of code that has no other.
    pub fn package(self) -> &'static str {
        ["(app)", "(dependency)", "(runtime)", "(native)", "(regexp)", "(wasm)", "(gc)", "(program)", "(idle)"]
            [self as usize]
    }
}

/// 1-based, with 0 for unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

impl Position {
    /// Where a script's own code starts, however its lines move.
    pub const TOP: Self = Self { line: 1, column: 1 };
    /// Of a sample in a hidden callee: it has no line in the function that now holds its time.
    pub const IN_CALLEE: Self = Self { line: 0, column: u32::MAX };

    pub fn known_line(self) -> Option<u32> {
        (self.line > 0).then_some(self.line)
    }

    pub fn known_column(self) -> Option<u32> {
        (self.column > 0 && self != Self::IN_CALLEE).then_some(self.column)
    }
}

/// Its name, file and position identify it.
#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    /// Most are short, and then cost no allocation.
    pub name: CompactString,
    pub file: Option<FileId>,
    pub position: Position,
    pub package: PackageId,
    pub category: Category,
    pub deopt_reason: Option<Box<str>>,
}

impl Function {
    /// Whether V8 compiles it while the program runs.
    pub fn has_tiers(&self) -> bool {
        self.file.is_some() || self.position.line > 0
    }

    fn identity(&self) -> (&str, Option<FileId>, Position) {
        (&self.name, self.file, self.position)
    }
}

type Names = IndexSet<Box<str>, RandomState>;

/// Function 0 is always `(root)`.
#[derive(Clone, Debug)]
pub struct Functions {
    list: Vec<Function>,
    by_identity: HashTable<FunctionId>,
    hasher: RandomState,
    files: Names,
    packages: Names,
}

impl Functions {
    pub fn new() -> Result<Self> {
        let mut functions = Self {
            list: Vec::new(),
            by_identity: HashTable::new(),
            hasher: RandomState::default(),
            files: Names::default(),
            packages: Names::default(),
        };
        functions.add_synthetic("(root)", Category::Native)?;
        Ok(functions)
    }

    pub fn reserve(&mut self, count: usize) -> Result<()> {
        let Self { list, by_identity, hasher, .. } = self;
        list.try_reserve(count)?;
        let rehash = |id: &FunctionId| hasher.hash_one(list[*id].identity());
        by_identity.try_reserve(count, rehash).map_err(|_| Error::limit("there is not enough memory for the functions"))
    }

    pub fn all(&self) -> &[Function] {
        &self.list
    }

    pub fn count(&self) -> usize {
        self.list.len()
    }

    pub fn ids(&self) -> impl ExactSizeIterator<Item = FunctionId> + use<> {
        (0..self.list.len()).map(FunctionId::at)
    }

    pub fn files(&self) -> impl ExactSizeIterator<Item = &str> {
        self.files.iter().map(|name| &**name)
    }

    pub fn packages(&self) -> impl ExactSizeIterator<Item = &str> {
        self.packages.iter().map(|name| &**name)
    }

    pub fn file_of(&self, id: FunctionId) -> Option<&str> {
        self[id].file.map(|file| &*self.files[file.index()])
    }

    pub fn package_of(&self, id: FunctionId) -> &str {
        &self.packages[self[id].package.index()]
    }

    pub fn add_file(&mut self, file: &str) -> FileId {
        FileId::at(add_name(&mut self.files, file))
    }

    pub fn add_package(&mut self, package: &str) -> PackageId {
        PackageId::at(add_name(&mut self.packages, package))
    }

    /// Returns the id of the function with this identity, new or not.
    pub fn add(&mut self, function: Function) -> Result<FunctionId> {
        self.reserve(1)?;
        let Self { list, by_identity, hasher, .. } = self;
        let hash = hasher.hash_one(function.identity());
        if let Some(&id) = by_identity.find(hash, |&id| list[id].identity() == function.identity()) {
            list[id].deopt_reason = list[id].deopt_reason.take().or(function.deopt_reason);
            return Ok(id);
        }
        let id = FunctionId::at(list.len());
        list.push(function);
        by_identity.insert_unique(hash, id, |id| hasher.hash_one(list[*id].identity()));
        Ok(id)
    }

    /// Adds a frame that stands for no code, such as `(idle)`.
    pub fn add_synthetic(&mut self, name: &str, category: Category) -> Result<FunctionId> {
        let package = self.add_package(category.package());
        let position = Position::default();
        self.add(Function { name: name.into(), file: None, position, package, category, deopt_reason: None })
    }

    pub fn add_from(&mut self, other: &Self, id: FunctionId) -> Result<FunctionId> {
        let file = other.file_of(id).map(|file| self.add_file(file));
        let package = self.add_package(other.package_of(id));
        self.add(Function { file, package, ..other[id].clone() })
    }

    pub fn set_package(&mut self, id: FunctionId, package: PackageId) {
        self.list[id].package = package;
    }

    pub fn set_category(&mut self, id: FunctionId, category: Category) {
        self.list[id].package = self.add_package(category.package());
        self.list[id].category = category;
    }

    /// For a function that has no file and no position.
    pub fn set_idle(&mut self, name: &str) {
        if let Some(id) = self.find(name, None, Position::default()).filter(|&id| id != FunctionId::ROOT) {
            self.set_category(id, Category::Idle);
        }
    }

    /// Keeps the first real reason. Old V8 versions write "no reason" on every node.
    pub fn note_deopt(&mut self, id: FunctionId, reason: &str) {
        if !matches!(reason, "" | "no reason") {
            self.list[id].deopt_reason.get_or_insert_with(|| reason.into());
        }
    }

    pub fn find(&self, name: &str, file: Option<&str>, position: Position) -> Option<FunctionId> {
        let file = match file {
            Some(file) => Some(FileId::at(self.files.get_index_of(file)?)),
            None => None,
        };
        let identity = (name, file, position);
        self.by_identity.find(self.hasher.hash_one(identity), |&id| self[id].identity() == identity).copied()
    }

    /// The order that breaks ties. It does not depend on how a file listed its nodes.
    pub fn order(&self, a: FunctionId, b: FunctionId) -> Ordering {
        let key = |id| (&self[id].name, self.file_of(id), self[id].position);
        key(a).cmp(&key(b))
    }
}

fn add_name(names: &mut Names, name: &str) -> usize {
    names.get_index_of(name).unwrap_or_else(|| names.insert_full(name.into()).0)
}

impl Index<FunctionId> for Functions {
    type Output = Function;

    #[inline]
    fn index(&self, id: FunctionId) -> &Function {
        &self.list[id]
    }
}

impl PartialEq for Functions {
    fn eq(&self, other: &Self) -> bool {
        self.list == other.list && self.files().eq(other.files()) && self.packages().eq(other.packages())
    }
}
