//! Where a map's sources lie, and which of the caller's map files belongs to which script.

use crate::error::{Error, Result};
use crate::symbols::paths::file_of_url;
use crate::symbols::project::{Project, local_path};
use foldhash::HashMap;
use percent_encoding::percent_decode_str;
use std::fs;
use std::path::{Path, PathBuf};

pub fn file_of_path(path: &Path) -> String {
    file_of_url(&path.to_string_lossy()).into_owned()
}

pub fn without_query(url: &str) -> &str {
    url.split(['?', '#']).next().unwrap_or(url)
}

/// `reference` as seen from the file `base`. Either may be a path or a URL.
pub fn resolve(base: &str, reference: &str) -> String {
    let reference = file_of_url(reference);
    if reference.contains("://") || reference.starts_with("//") {
        return reference.into();
    }
    let host_end = base.find("://").map(|at| base[at + 3..].find('/').map_or(base.len(), |slash| at + 3 + slash));
    let (host, base) = base.split_at(host_end.unwrap_or(0));
    let base = if host.is_empty() { base } else { without_query(base) };
    let is_absolute = reference.starts_with('/') || reference.get(1..3) == Some(":/");
    let folder = base.rfind('/').filter(|_| !is_absolute).map_or("", |slash| &base[..=slash]);
    let path = format!("{folder}{reference}");
    let mut parts = Vec::new();
    for part in path.split('/') {
        match (part, parts.last()) {
            (".", _) | ("", Some(_)) | ("..", Some(&"")) => {}
            ("..", Some(&last)) if last != ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    format!("{host}{}", parts.join("/"))
}

/// The file of a source. `base` is the file that the map counts as being in.
pub fn source_file(base: &str, source: &str, project: &Project, root: &str) -> String {
    let exists = |file: &String| local_path(file).and_then(|path| project.admit(path)).is_some();
    let Some((_namespace, path)) = source.strip_prefix("webpack://").and_then(|rest| rest.split_once('/')) else {
        // Sources are URLs by the standard, but many tools write plain paths.
        let plain = resolve(base, source);
        let is_encoded = source.contains('%') && !source.contains("://") && !exists(&plain);
        return if is_encoded { resolve(base, &percent_decode_str(source).decode_utf8_lossy()) } else { plain };
    };
    // The namespace is a package's name, which may have a scope.
    let path = path.split_once('/').filter(|_| source.starts_with("webpack://@")).map_or(path, |(_, path)| path);
    let path = without_query(path);
    if path.starts_with("webpack/") {
        return format!("node_modules/{path}");
    }
    // These are relative to the folder that webpack was run in, which the map does not name.
    let folders = || base.rmatch_indices('/').map(|(slash, _)| &base[..=slash]);
    let package = || folders().find(|folder| exists(&format!("{folder}package.json")));
    let found = folders().map(|folder| resolve(folder, path)).find(exists);
    found.unwrap_or_else(|| resolve(package().unwrap_or(&format!("{root}/")), path))
}

/// The named files, and the `.map` files in and below the named folders.
fn map_files(named: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let (mut files, mut folders) = (Vec::new(), Vec::new());
    for path in named {
        let metadata = fs::metadata(path).map_err(|error| Error::from(error).within(path.display()))?;
        if metadata.is_dir() { &mut folders } else { &mut files }.push(path.clone());
    }
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(&folder).map_err(|error| Error::from(error).within(folder.display()))? {
            let entry = entry?;
            let (path, kind) = (entry.path(), entry.file_type()?);
            if kind.is_dir() && entry.file_name() != "node_modules" {
                folders.push(path);
            } else if kind.is_file() && path.extension().is_some_and(|extension| extension == "map") {
                files.push(path);
            }
        }
    }
    files.sort();
    files.dedup();
    Ok(files)
}

pub enum Pairing {
    One(PathBuf),
    Ambiguous,
}

/// Pairs a script and a map where each is the other's best match: their paths share the longest ending.
/// `file_member` gives the script that a map says it is for.
pub fn pair<'a>(
    scripts: &[&'a str],
    named: &[PathBuf],
    file_member: impl Fn(&Path) -> Option<String>,
) -> Result<HashMap<&'a str, Pairing>> {
    let files = map_files(named)?;
    let plain = |script: &str| percent_decode_str(without_query(script)).decode_utf8_lossy().into_owned();
    let paths: Vec<_> = scripts.iter().map(|script| plain(script)).collect();
    let matches_of = |target: &str| -> Vec<(usize, usize)> {
        let shared = |path: &String| path.rsplit('/').zip(target.rsplit('/')).take_while(|(a, b)| a == b).count();
        // A name such as `index.js` says too little about an installed file.
        let is_enough = |&(script, score): &(usize, usize)| {
            let installed = paths[script].rsplit_once("/node_modules/");
            score >= installed.map_or(1, |(_, inside)| inside.split('/').count())
        };
        paths.iter().map(shared).enumerate().filter(is_enough).collect()
    };
    let mut best: HashMap<&str, (usize, Pairing)> = HashMap::default();
    for file in &files {
        let path = file_of_path(file);
        let mut matches = matches_of(path.strip_suffix(".map").unwrap_or(&path));
        if matches.is_empty() && named.contains(file) {
            matches = file_member(file).map_or(matches, |target| matches_of(&target));
        }
        let top = matches.iter().map(|&(_, score)| score).max().unwrap_or(0);
        matches.retain(|&(_, score)| score == top);
        let is_shared = matches.iter().any(|&(script, _)| paths[script] != paths[matches[0].0]);
        for &(script, _) in &matches {
            let known = best.get(scripts[script]).map_or(0, |known| known.0);
            if top >= known {
                let pairing = if is_shared || top == known { Pairing::Ambiguous } else { Pairing::One(file.clone()) };
                best.insert(scripts[script], (top, pairing));
            }
        }
    }
    Ok(best.into_iter().map(|(script, (_, pairing))| (script, pairing)).collect())
}
