//! Where a map's sources lie.

use crate::sources::{Project, local_path};
use crate::symbols::{file_of_url, without_query};
use percent_encoding::percent_decode_str;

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
