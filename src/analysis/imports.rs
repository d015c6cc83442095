//! What loading each module and each package cost, with all that it was the first to load.

use super::Analysis;
use crate::model::Import;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use serde::Serialize;

#[derive(Debug, PartialEq, Serialize)]
pub struct ImportRow<'a> {
    pub file: &'a str,
    pub package: &'a str,
    pub parent: Option<&'a str>,
    #[serde(rename = "self")]
    pub own: f64,
    pub total: f64,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct ImportedPackage<'a> {
    pub name: &'a str,
    pub modules: usize,
    #[serde(rename = "self")]
    pub own: f64,
    pub total: f64,
    /// The files that led to its first module, outermost first. Of a longer chain, these are the last.
    pub chain: Vec<&'a str>,
}

const LONGEST_CHAIN: usize = 100;

/// Modules in the order of loading, so that a parent comes before its children.
#[derive(Default)]
pub struct ImportTree<'a>(IndexMap<&'a str, ImportRow<'a>, RandomState>);

impl<'a> ImportTree<'a> {
    /// In ticks.
    fn of_thread(imports: &'a [Import]) -> Self {
        let mut tree = Self::default();
        for Import { file, package, parent, own } in imports {
            tree.add(ImportRow { file, package, parent: parent.as_deref(), own: *own, total: *own });
        }
        for index in (0..tree.0.len()).rev() {
            if let Some(parent) = tree.parent(index) {
                tree.0[parent].total += tree.0[index].total;
            }
        }
        tree
    }

    fn add(&mut self, row: ImportRow<'a>) {
        let sum = self.0.entry(row.file).or_insert(ImportRow { own: 0.0, total: 0.0, ..row });
        sum.own += row.own;
        sum.total += row.total;
    }

    pub fn row(&self, index: usize) -> &ImportRow<'a> {
        &self.0[index]
    }

    pub fn rows(&self) -> impl Iterator<Item = &ImportRow<'a>> {
        self.0.values()
    }

    pub fn parent(&self, index: usize) -> Option<usize> {
        self.0.get_index_of(self.0[index].parent?).filter(|&parent| parent < index)
    }

    /// The children of each module, and then the roots.
    pub fn children(&self) -> Vec<Vec<usize>> {
        let mut children = vec![Vec::new(); self.0.len() + 1];
        (0..self.0.len()).for_each(|index| children[self.parent(index).unwrap_or(self.0.len())].push(index));
        children
    }

    fn chain(&self, index: usize) -> Vec<&'a str> {
        let modules = std::iter::successors(Some(index), |&index| self.parent(index));
        let mut chain: Vec<_> = modules.filter_map(|index| self.0[index].parent).take(LONGEST_CHAIN).collect();
        chain.reverse();
        chain
    }
}

impl Analysis {
    /// A module that several threads load has their sum, and the parent that it has in the first.
    pub fn import_tree(&self) -> ImportTree<'_> {
        let mut tree = ImportTree::default();
        for thread in &self.profile.threads {
            ImportTree::of_thread(&thread.imports).0.into_values().for_each(|row| tree.add(row));
        }
        for row in tree.0.values_mut() {
            (row.own, row.total) = (self.profile.value(row.own), self.profile.value(row.total));
        }
        tree
    }

    /// Largest total first.
    pub fn imports(&self) -> Vec<ImportRow<'_>> {
        let mut rows: Vec<_> = self.import_tree().0.into_values().collect();
        rows.sort_by(|a, b| b.total.total_cmp(&a.total));
        rows
    }

    /// Largest total first. A module counts once in a total, however often its chain enters the package.
    pub fn imported_packages(&self) -> Vec<ImportedPackage<'_>> {
        let all = self.import_tree();
        let mut packages = IndexMap::<_, _, RandomState>::default();
        for (index, &ImportRow { package: name, .. }) in all.0.values().enumerate() {
            let new = || ImportedPackage { name, modules: 0, own: 0.0, total: 0.0, chain: all.chain(index) };
            packages.entry(name).or_insert_with(new).modules += 1;
        }
        let mut depths = vec![0; packages.len()];
        for thread in &self.profile.threads {
            let tree = ImportTree::of_thread(&thread.imports);
            let children = tree.children();
            let mut visits: Vec<_> = children[tree.0.len()].iter().map(|&root| (root, true)).collect();
            while let Some((index, enters)) = visits.pop() {
                let row = tree.row(index);
                let Some((id, _, package)) = packages.get_full_mut(all.0[row.file].package) else { continue };
                if enters {
                    package.own += row.own;
                    package.total += if depths[id] == 0 { row.total } else { 0.0 };
                    visits.push((index, false));
                    visits.extend(children[index].iter().map(|&child| (child, true)));
                }
                depths[id] += if enters { 1 } else { -1 };
            }
        }
        let value = |ticks| self.profile.value(ticks);
        let mut rows: Vec<_> = packages.into_values().collect();
        for row in &mut rows {
            (row.own, row.total) = (value(row.own), value(row.total));
        }
        rows.sort_by(|a, b| b.total.total_cmp(&a.total));
        rows
    }
}
