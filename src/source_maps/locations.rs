//! Where a map's sources lie.

use crate::sources::{Project, local_path};
use crate::symbols::{file_of_url, is_vite_bundle, without_query};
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

/// What to call a source that has a text and no name.
pub fn nameless_file(base: &str, id: u32) -> String {
    let script = without_query(base);
    format!("{} (source {})", script.strip_suffix(".map").unwrap_or(script), id + 1)
}

/// The file of a source. `base` is the file that the map counts as being in.
pub fn source_file(base: &str, source: &str, project: &Project, root: &str) -> String {
    let decoded = |path| percent_decode_str(path).decode_utf8_lossy();
    if let Some((_namespace, path)) = source.strip_prefix("webpack://").and_then(|rest| rest.split_once('/')) {
        // The namespace is a package's name, which may have a scope.
        let path = path.split_once('/').filter(|_| source.starts_with("webpack://@")).map_or(path, |(_, path)| path);
        return match without_query(path) {
            // Next.js makes such modules to join the app to the framework.
            "" => format!("node_modules/webpack/generated/{}", path.trim_start_matches('?')),
            path if path.starts_with("webpack/") => format!("node_modules/{path}"),
            path if path.starts_with("external ") => format!("node_modules/webpack/{}", path.replace('/', " ")),
            path => source_of_next(base, path, project).unwrap_or_else(|| in_build_folder(base, path, project, root)),
        };
    }
    let rooted = source.strip_prefix("turbopack://").map(|rest| decoded(rest.trim_start_matches('/')));
    if let Some((name, path)) = rooted.as_deref().and_then(|rest| rest.strip_prefix('[')?.split_once("]/")) {
        return match name {
            "project" => in_build_folder(base, path, project, root),
            "next" => format!("node_modules/next/{path}"),
            "turbopack" => format!("node_modules/turbopack/{path}"),
            _ => format!("node_modules/turbopack/{name}/{path}"),
        };
    }
    // Sources are URLs by the standard, but many tools write plain paths.
    let plain = resolve(base, source);
    let is_encoded = source.contains('%') && !source.contains("://") && !exists(&plain, project);
    if is_encoded { resolve(base, &decoded(source)) } else { plain }
}

fn exists(file: &str, project: &Project) -> bool {
    local_path(file).and_then(|path| project.admit(path)).is_some()
}

/// Next.js copies the sources of its own modules' maps into the app's, still relative to its `dist` folder.
fn source_of_next(base: &str, path: &str, project: &Project) -> Option<String> {
    let inner = path.trim_start_matches("../").strip_prefix("src/")?;
    let (stem, _) = inner.rsplit_once('.').filter(|_| path.matches("../").count() > inner.matches('/').count())?;
    let mut packages = base.rmatch_indices('/').map(|(slash, _)| format!("{}/node_modules/next", &base[..slash]));
    Some(format!("{}/src/{inner}", packages.find(|next| exists(&format!("{next}/dist/{stem}.js"), project))?))
}

/// `path` is relative to the folder that the bundler was run in, which the map does not name.
fn in_build_folder(base: &str, path: &str, project: &Project, root: &str) -> String {
    let folders = || base.rmatch_indices('/').map(|(slash, _)| &base[..=slash]);
    let manifest = |folder: &str| format!("{folder}package.json");
    let in_package = folders().filter(|folder| exists(&manifest(folder), project)).map(|folder| resolve(folder, path));
    // The output may repeat the layout of the sources, as `.next/server/app/page.js` does.
    let is_source = |file: &String| file != base && !exists(&format!("{file}.map"), project);
    let elsewhere = folders().map(|folder| resolve(folder, path)).filter(is_source);
    in_package.chain(elsewhere).find(|file| exists(file, project)).unwrap_or_else(|| {
        // An output folder may have a manifest that only sets the type of its modules.
        let is_package = |folder: &&str| {
            let text = local_path(&manifest(folder)).and_then(|path| project.read_text(path));
            let members = text.and_then(|text| serde_json::from_str::<serde_json::Map<_, _>>(&text).ok());
            members.is_some_and(|members| members.len() != 1 || !members.contains_key("type"))
        };
        resolve(folders().find(is_package).unwrap_or(&format!("{root}/")), path)
    })
}

/// Where a bundle that Vite made of dependencies lies on disk. A browser knows it by the development server's URL.
pub fn vite_bundle_file(file: &str, root: &str) -> Option<String> {
    if !is_vite_bundle(file) {
        return None;
    }
    let file = without_query(file);
    let Some((_, address)) = file.split_once("://") else { return Some(file.into()) };
    let path = percent_decode_str(&address[address.find('/')?..]).decode_utf8_lossy();
    Some(match path.split_once("/@fs/") {
        Some((_, absolute)) if absolute.get(1..3) == Some(":/") => absolute.into(),
        Some((_, absolute)) => format!("/{absolute}"),
        // The app may be served under a base path.
        None => resolve(&format!("{root}/"), &path[path.find("/node_modules/").unwrap_or(0) + 1..]),
    })
}
