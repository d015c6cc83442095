//! Turns recorded frames into functions.

use super::jit::split_jit_symbol;
use super::names::shown_name;
use super::origin::{EVAL, category_without_file, origin_of_file};
use super::paths::file_of_url;
use crate::error::Result;
use crate::model::{Category, FileId, Function, FunctionId, Functions, PackageId, Position};
use foldhash::HashMap;

#[derive(Clone)]
pub struct SymbolTable {
    pub functions: Functions,
    scripts: HashMap<Box<str>, (FileId, Category, PackageId)>,
}

impl SymbolTable {
    pub fn new() -> Result<Self> {
        Ok(Self { functions: Functions::new()?, scripts: HashMap::default() })
    }

    /// `name` and `url` are as recorded, and either may be empty.
    pub fn add(&mut self, name: &str, url: &str, position: Position) -> Result<FunctionId> {
        // A real frame of this name would dissolve into the root.
        let name = if name == "(root)" && url.is_empty() { "(root frame)" } else { name };
        let (file, category, package) = if url.is_empty() {
            let category = category_without_file(name);
            (None, category, self.functions.add_package(category.package()))
        } else {
            let (file, category, package) = self.script(url);
            (Some(file), category, package)
        };
        let name = shown_name(name).into();
        self.functions.add(Function { name, file, position, package, category, deopt_reason: None })
    }

    /// For a frame that is in a script. One that has a line and no URL was compiled from a string.
    pub fn add_in_script(&mut self, name: &str, url: &str, position: Position) -> Result<FunctionId> {
        let is_engine_code = || {
            category_without_file(name) != Category::Native
                || ["(root)", "wasm-function[", "js-to-wasm", "wasm-to-js"].iter().any(|it| name.starts_with(it))
        };
        if !url.is_empty() || position.line == 0 || is_engine_code() {
            return self.add(name, url, position);
        }
        let (name, package) = (shown_name(name).into(), self.functions.add_package(EVAL));
        let category = Category::App;
        self.functions.add(Function { name, file: None, position, package, category, deopt_reason: None })
    }

    /// For a native profiler's symbol, which may be one that V8 gave to compiled JavaScript.
    pub fn add_symbol(&mut self, symbol: &str) -> Result<FunctionId> {
        match split_jit_symbol(symbol) {
            Some((name, url, position)) => self.add_in_script(&name, url, position),
            None => self.add(symbol, "", Position::default()),
        }
    }

    fn script(&mut self, url: &str) -> (FileId, Category, PackageId) {
        if let Some(&known) = self.scripts.get(url) {
            return known;
        }
        // Our recorders have left the code of such a URL out. In another tool's profile it is all that names the script.
        let file = if url.starts_with("data:") { url.into() } else { file_of_url(url) };
        let (category, package) = origin_of_file(&file);
        let script = (self.functions.add_file(&file), category, self.functions.add_package(&package));
        self.scripts.insert(url.into(), script);
        script
    }
}
