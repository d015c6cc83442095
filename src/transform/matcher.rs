//! Picks functions by name, file, package or category.

use crate::model::{FunctionId, Functions};
use foldhash::HashSet;
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Test {
    Contains(String),
    Equals(Option<String>),
    /// The texts that a regular expression matched. JavaScript runs it, so that it means what it means there.
    Among(HashSet<String>),
}

impl Test {
    pub fn passes(&self, text: Option<&str>) -> bool {
        match self {
            Self::Contains(part) => text.is_some_and(|text| text.contains(part)),
            Self::Equals(whole) => text == whole.as_deref(),
            Self::Among(texts) => text.is_some_and(|text| texts.contains(text)),
        }
    }
}

/// A sample matches if its value of the key passes the test.
#[derive(Deserialize)]
pub struct LabelMatcher {
    pub key: String,
    /// As the caller wrote it, for a warning.
    pub shown: String,
    pub test: Test,
}

/// A function matches if it passes every test that is given.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Matcher {
    /// As the caller wrote it, for a warning.
    pub shown: String,
    name_or_file: Option<Test>,
    name: Option<Test>,
    file: Option<Test>,
    package: Option<Test>,
    category: Option<Test>,
}

impl Matcher {
    pub fn in_files(files: HashSet<String>) -> Self {
        Self { file: Some(Test::Among(files)), ..Self::default() }
    }

    pub fn matches(&self, functions: &Functions, id: FunctionId) -> bool {
        let (name, file) = (Some(&*functions[id].name), functions.file_of(id));
        let passes = |test: &Option<Test>, text| test.as_ref().is_none_or(|test| test.passes(text));
        (passes(&self.name_or_file, name) || passes(&self.name_or_file, file))
            && passes(&self.name, name)
            && passes(&self.file, file)
            && passes(&self.package, Some(functions.package_of(id)))
            && passes(&self.category, Some(functions[id].category.name()))
    }
}
