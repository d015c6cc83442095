//! Why a program is slow to start: a table of the packages that it loads, and a tree of its modules.

use super::findings::{Finding, Place};
use super::names::{printable, shortened};
use super::page::{Cell, Page};
use super::value::format_value;
use crate::analysis::{Analysis, ImportTree, ImportedPackage};
use crate::model::{Category, Unit};
use crate::symbols::{base_name, installed_part, origin_of_file};
use serde_json::json;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

const PACKAGES: usize = 8;
const MODULES: usize = 16;
/// Of the time that all imports took.
const SMALLEST_SHARE: f64 = 0.01;
const LONGEST_CHAIN: usize = 60;

/// The package that the program starts in holds everything, and the tree tells its modules apart.
fn pulled_in(analysis: &Analysis) -> Vec<ImportedPackage<'_>> {
    let mut packages = analysis.imported_packages();
    let all: f64 = packages.iter().map(|it| it.own).sum();
    packages.retain(|it| !it.chain.is_empty() && it.total >= SMALLEST_SHARE * all);
    packages
}

pub fn import_finding(analysis: &Analysis) -> Option<Finding> {
    let package = pulled_in(analysis).into_iter().next()?;
    let modules = format!("{} module{}", package.modules, if package.modules == 1 { "" } else { "s" });
    let detail = format!(": {} for {modules}, through {}", time(package.total), printable(&chain(&package.chain)));
    let finding = Finding::new(Place::Imports, "The slowest to load is", printable(package.name), detail);
    Some(finding.shown_by(json!({ "tab": "imported" })))
}

pub fn add_imports(page: &mut Page, place: u32, analysis: &Analysis) {
    let tree = analysis.import_tree();
    let children = tree.children();
    let count = children.len() - 1;
    if count == 0 {
        return;
    }
    let all: f64 = children[count].iter().map(|&root| tree.row(root).total).sum();
    let rows = pulled_in(analysis).into_iter().take(page.options.top.unwrap_or(PACKAGES)).map(|package| {
        let figures = [time(package.total), time(package.own), package.modules.to_string()].map(Cell::Figure);
        figures.into_iter().chain([Cell::Name(package.name.into()), Cell::Detail(chain(&package.chain))]).collect()
    });
    let rows: Vec<_> = rows.collect();
    page.add_table(place, 0.2, "Imported packages", &["total", "self", "modules", "package", "first through"], &rows);

    let lines: Vec<_> = largest(&tree, &children, SMALLEST_SHARE * all)
        .take(page.options.top.unwrap_or(MODULES))
        .map(|(path, index)| {
            let row = tree.row(index);
            let file = match installed_part(row.file) {
                Some(part) => shortened(part.trim_start_matches("node_modules/"), 70),
                None => page.location("", Some(row.file), None, None),
            };
            let line = line(&time(row.total), &time(row.own), path.len() - 1, &printable(&file));
            (path, line)
        })
        .collect();
    let title = format!("Imported modules ({count} in {})", time(all));
    page.add_block(place, 0.25, &title, |mut room| {
        let head = (Vec::new(), line("total", "self", 0, "module"));
        let fits = |(_, line): &(_, String)| room.checked_sub(line.len() + 1).map(|left| room = left).is_some();
        let mut shown: Vec<_> = [head].into_iter().chain(lines).take_while(fits).collect();
        shown.sort_unstable();
        if shown.len() > 1 { shown.into_iter().map(|(_, line)| line).collect() } else { Vec::new() }
    });
}

fn time(value: f64) -> String {
    format_value(value, Unit::Milliseconds)
}

fn line(total: &str, own: &str, depth: usize, file: &str) -> String {
    format!("  {total:>8}  {own:>8}  {}{file}", "  ".repeat(depth))
}

/// Modules by falling total, each after its parent, with its rank among its siblings on every level.
fn largest(tree: &ImportTree, children: &[Vec<usize>], least: f64) -> impl Iterator<Item = (Vec<usize>, usize)> {
    let below = move |parent: usize, path: &[usize]| {
        let mut siblings: Vec<_> = children[parent].iter().filter(|&&child| tree.row(child).total >= least).collect();
        siblings.sort_by(|&&a, &&b| tree.row(b).total.total_cmp(&tree.row(a).total));
        // Positive doubles order as their bits do.
        let claim = |(rank, &child)| (tree.row(child).total.to_bits(), Reverse([path, &[rank]].concat()), child);
        siblings.into_iter().enumerate().map(claim).collect::<BinaryHeap<_>>()
    };
    let mut candidates = below(children.len() - 1, &[]);
    std::iter::from_fn(move || {
        let (_, Reverse(path), index) = candidates.pop()?;
        candidates.extend(below(index, &path));
        Some((path, index))
    })
}

/// The app's files by name, and each package once. A long chain loses its middle.
fn chain(files: &[&str]) -> String {
    let name = |&file| match origin_of_file(file) {
        (Category::Dependency, package) => package,
        _ => base_name(file).into(),
    };
    let mut steps: Vec<_> = files.iter().map(name).collect();
    steps.dedup();
    while steps.len() > 3 && steps.join(" › ").chars().count() > LONGEST_CHAIN {
        steps.splice(1..3, ["…".into()]);
    }
    steps.join(" › ")
}
