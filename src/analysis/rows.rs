//! The tables of functions, files, packages and categories.

use super::{Analysis, Cost};
use crate::error::Result;
use crate::memory::collected;
use crate::model::{Category, Function, FunctionId};
use serde::{Deserialize, Serialize};
use std::cmp::Ordering;

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RowSort {
    #[default]
    #[serde(rename = "self")]
    Own,
    Total,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Grouping {
    Files,
    Packages,
    Categories,
}

#[derive(Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FunctionRow<'a> {
    pub id: FunctionId,
    pub name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alias: Option<&'a str>,
    pub file: Option<&'a str>,
    pub line: Option<u32>,
    pub column: Option<u32>,
    pub package: &'a str,
    pub category: Category,
    #[serde(rename = "self")]
    pub own: f64,
    pub total: f64,
    pub samples: u64,
    pub deopt_reason: Option<&'a str>,
}

impl<'a> FunctionRow<'a> {
    /// The name to show.
    pub fn title(&self) -> &'a str {
        self.alias.unwrap_or(self.name)
    }
}

#[derive(Debug, PartialEq, Serialize)]
pub struct GroupRow<'a> {
    pub name: &'a str,
    #[serde(rename = "self")]
    pub own: f64,
    pub total: f64,
    pub samples: u64,
}

impl Analysis {
    /// The functions that samples reach, largest first.
    pub fn ranked_functions(&self, sort: RowSort, top: usize) -> Result<Vec<FunctionId>> {
        let by_name = |a, b| self.profile.functions.order(FunctionId::at(a), FunctionId::at(b));
        collected(ranked(&self.timings()?.functions, sort, top, by_name)?.into_iter().map(FunctionId::at))
    }

    pub fn function_rows(&self, sort: RowSort, top: usize) -> Result<Vec<FunctionRow<'_>>> {
        self.ranked_functions(sort, top)?.into_iter().map(|id| self.function_row(id)).collect()
    }

    pub fn function_row(&self, id: FunctionId) -> Result<FunctionRow<'_>> {
        Ok(self.row_with(id, self.timings()?.functions[id]))
    }

    pub fn row_with(&self, id: FunctionId, times: Cost) -> FunctionRow<'_> {
        FunctionRow { alias: self.alias(id), ..self.row_without_alias(id, times) }
    }

    /// Reads no source.
    pub fn row_without_alias(&self, id: FunctionId, times: Cost) -> FunctionRow<'_> {
        let profile = &self.profile;
        let function = &profile.functions[id];
        FunctionRow {
            id,
            name: &function.name,
            alias: None,
            file: profile.functions.file_of(id),
            line: function.position.known_line(),
            column: function.position.known_column(),
            package: profile.functions.package_of(id),
            category: function.category,
            own: profile.value(times.own),
            total: profile.value(times.total),
            samples: times.samples,
            deopt_reason: function.deopt_reason.as_deref(),
        }
    }

    pub fn group_rows(&self, grouping: Grouping, sort: RowSort, top: usize) -> Result<Vec<GroupRow<'_>>> {
        let profile = &self.profile;
        let functions = &profile.functions;
        let file_count = functions.files().len() as u32;
        let names: Vec<&str> = match grouping {
            // Frames without a file go under their package, such as `(native)`, so that the rows add up.
            Grouping::Files => functions.files().chain(functions.packages()).collect(),
            Grouping::Packages => functions.packages().collect(),
            Grouping::Categories => Category::NAMES.into(),
        };
        let group_of = |function: &Function| match grouping {
            Grouping::Files => function.file.map_or(file_count + function.package.0, |file| file.0),
            Grouping::Packages => function.package.0,
            Grouping::Categories => function.category as u32,
        };
        let groups =
            self.timings()?.grouped(&profile.tree, names.len(), &collected(functions.all().iter().map(group_of))?)?;
        collected(ranked(&groups, sort, top, |a, b| names[a].cmp(names[b]))?.into_iter().map(|index| {
            let Cost { own, total, samples } = groups[index];
            GroupRow { name: names[index], own: profile.value(own), total: profile.value(total), samples }
        }))
    }
}

fn ranked(
    times: &[Cost],
    sort: RowSort,
    top: usize,
    break_tie: impl Fn(usize, usize) -> Ordering,
) -> Result<Vec<usize>> {
    let mut indexes = collected(0..times.len())?;
    indexes.retain(|&index| times[index].total > 0.0 || times[index].samples > 0);
    let key = |index: usize| match sort {
        RowSort::Own => (times[index].own, times[index].total),
        RowSort::Total => (times[index].total, times[index].own),
    };
    let largest_first = |&a: &usize, &b: &usize| {
        let (x, y) = (key(a), key(b));
        y.0.total_cmp(&x.0).then(y.1.total_cmp(&x.1)).then_with(|| break_tie(a, b))
    };
    if top < indexes.len() {
        indexes.select_nth_unstable_by(top, largest_first);
        indexes.truncate(top);
    }
    indexes.sort_unstable_by(largest_first);
    Ok(indexes)
}
