//! The package that a file belongs to, from the way that each package manager, bundler and CDN lays out its files.

use super::paths::without_query;
use crate::model::Category;
use std::borrow::Cow;

const INSTALLED: &str = "node_modules/";

/// What stands between the scheme and the package's name in a CDN's URLs.
const CDN_PREFIXES: &[&str] = &[
    "unpkg.com/",
    "cdn.jsdelivr.net/npm/",
    "esm.sh/jsr/",
    "esm.sh/",
    "esm.run/",
    "cdn.skypack.dev/",
    "ga.jspm.io/npm:",
    "cdnjs.cloudflare.com/ajax/libs/",
    "ajax.googleapis.com/ajax/libs/",
    "deno.land/x/",
    "deno.land/",
    "jsr.io/",
];

/// `None` for a file that is no dependency's.
pub fn package_of_file(file: &str) -> Option<Cow<'_, str>> {
    if let Some(extension) = browser_extension(file) {
        return Some(extension.into());
    }
    let installed = installed_part(file).map(|path| &path[INSTALLED.len()..]);
    if let Some(bundle) = vite_bundle(file, installed) {
        return Some(vite_package(bundle).map_or(Category::Dependency.package().into(), Cow::Owned));
    }
    match installed {
        Some(path) => path.strip_prefix(".store/").map_or_else(|| leading_package(path), yarn_package),
        None => cdn_package(file).or_else(|| deno_package(file)).or_else(|| bun_package(file)),
    }
    .map(Cow::Borrowed)
}

/// A file's path from its innermost `node_modules/` on.
pub fn installed_part(file: &str) -> Option<&str> {
    let is_folder = |&(at, _): &(usize, &str)| at == 0 || file[..at].ends_with(['/', ':']);
    file.rmatch_indices(INSTALLED).find(is_folder).map(|(at, _)| &file[at..])
}

/// The scheme and the id, as in `chrome-extension://abc`.
fn browser_extension(url: &str) -> Option<&str> {
    let (scheme, rest) = url.split_once("-extension://")?;
    let path = rest.find('/').map_or(0, |at| rest.len() - at);
    (!scheme.contains([':', '/'])).then(|| &url[..url.len() - path])
}

/// Yarn names a folder `name-protocol-hash`, with the version after `npm`. It writes a scope's slash as a dash.
/// Scopes hold dashes too, so the slash cannot be put back.
fn yarn_package(path: &str) -> Option<&str> {
    let folder = path.split('/').next()?;
    let is_versioned = |&(at, mark): &(usize, &str)| starts_with_digit(&folder[at + mark.len()..]);
    match folder.rmatch_indices("-npm-").find(is_versioned) {
        Some((at, _)) => Some(&folder[..at]),
        None => folder.rsplitn(3, '-').last(),
    }
    .filter(|name| !name.is_empty())
}

pub fn is_vite_bundle(file: &str) -> bool {
    vite_bundle(file, installed_part(file).map(|path| &path[INSTALLED.len()..])).is_some()
}

/// The name of a file that Vite has bundled from dependencies. Frameworks move its cache to folders of their own.
fn vite_bundle<'a>(file: &'a str, installed: Option<&str>) -> Option<&'a str> {
    let (folder, name) = without_query(file).rsplit_once('/')?;
    let (cache, last) = folder.rsplit_once('/')?;
    let is_cache = || match installed {
        Some(path) => path.starts_with(".vite/") || (path.starts_with(".cache/") && path.contains("vite/")),
        None => cache.ends_with("/.vite") || (cache.ends_with("/vite") && cache.contains("/.angular/cache/")),
    };
    ((last == "deps" || last.starts_with("deps_")) && is_cache()).then_some(name)
}

/// Vite names a bundle after its import, with `_` for a slash, `__` for a dot, and `___` or `_n_` before a nested
/// dependency. A chunk that several share is named by a hash, and is no one package's.
fn vite_package(bundle: &str) -> Option<String> {
    let import = bundle.rsplit_once('.')?.0.rsplit("___").next()?.rsplit("_n_").next()?;
    let path = import.replace("__", ".").replace('_', "/");
    let is_chunk = |name: &str| name.starts_with("chunk-") || name.contains(|c: char| c.is_ascii_uppercase());
    leading_package(&path).filter(|name| !is_chunk(name)).map(String::from)
}

/// Deno keeps a package in `npm/<registry>/<name>/<version>/`, below a folder that the user can choose.
fn deno_package(file: &str) -> Option<&str> {
    if let Some(specifier) = file.strip_prefix("npm:").or_else(|| file.strip_prefix("jsr:")) {
        return leading_package(specifier.trim_start_matches('/')).map(without_version);
    }
    let (cache, rest) = file.rsplit_once("/.deno_compile_node_modules/").or_else(|| file.split_once("/npm/"))?;
    let (registry, path) = rest.split_once('/')?;
    let name = leading_package(path)?;
    let (version, _) = path[name.len()..].strip_prefix('/')?.split_once('/')?;
    let is_registry = registry.contains('.') || registry.starts_with("localhost") || cache.ends_with("/deno");
    (is_registry && starts_with_digit(version) && version.contains('.')).then_some(name)
}

/// Bun keeps a package in `<name>@<version>@@@1/`. Early versions leave out the end.
fn bun_package(file: &str) -> Option<&str> {
    let path = file.split_once(".bun/install/cache/").map(|(_, path)| path).or_else(|| {
        let (parent, _) = file.split_once("@@@")?.0.rsplit_once('/')?;
        let scope = parent.rfind('/').filter(|&at| parent[at + 1..].starts_with('@'));
        Some(&file[scope.unwrap_or(parent.len()) + 1..])
    })?;
    leading_package(path).map(without_version)
}

fn cdn_package(url: &str) -> Option<&str> {
    // Deno's `vendor` folder has a folder for each host.
    let vendored = || Some(url.split_once("/vendor/")?.1);
    let rest = url.strip_prefix("https://").or_else(|| url.strip_prefix("http://")).or_else(vendored)?;
    let path = CDN_PREFIXES.iter().find_map(|prefix| rest.strip_prefix(prefix))?;
    // Some put a build number, such as `v135/`, or a marker before the name.
    let is_build = |part: &str| {
        matches!(part, "-" | "stable") || part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok())
    };
    let path = path.split_once('/').filter(|(first, _)| is_build(first)).map_or(path, |(_, path)| path);
    leading_package(without_query(path)).map(without_version)
}

/// `name` or `@scope/name` at the start of a path.
fn leading_package(path: &str) -> Option<&str> {
    let end = path.match_indices('/').nth(usize::from(path.starts_with('@'))).map_or(path.len(), |(at, _)| at);
    (end > 0).then(|| &path[..end])
}

fn without_version(package: &str) -> &str {
    package.match_indices('@').find(|&(at, _)| at > 0).map_or(package, |(at, _)| &package[..at])
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}
