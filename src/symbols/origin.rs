//! Whose code a frame is: its category and package.

use super::names::{GARBAGE_COLLECTOR, IDLE, NO_SAMPLES, PROGRAM};
use super::paths::without_query;
use crate::model::Category;

const INSTALLED: &str = "node_modules/";

const RUNTIME_PREFIXES: [&str; 7] = ["node:", "ext:", "deno:", "bun:", "electron/", "internal/", "native "];

/// Before version 16, Node named its built-in scripts without a scheme.
const OLD_BUILT_INS: &str = "assert async_hooks bootstrap_node buffer child_process cluster console constants crypto \
    dgram diagnostics_channel dns domain events fs http http2 https inspector module net node os path perf_hooks \
    process punycode querystring readline repl stream string_decoder timers tls tty url util v8 vm worker_threads zlib";

/// What stands between the scheme and the package's name in a CDN's URLs.
const CDN_PREFIXES: [&str; 9] = [
    "unpkg.com/",
    "cdn.jsdelivr.net/npm/",
    "esm.sh/",
    "esm.run/",
    "cdn.skypack.dev/",
    "ga.jspm.io/npm:",
    "cdnjs.cloudflare.com/ajax/libs/",
    "ajax.googleapis.com/ajax/libs/",
    "deno.land/x/",
];

pub fn category_without_file(name: &str) -> Category {
    match name {
        IDLE | NO_SAMPLES => Category::Idle,
        PROGRAM => Category::Program,
        GARBAGE_COLLECTOR => Category::Gc,
        _ if name.starts_with("RegExp: ") => Category::Regexp,
        _ => Category::Native,
    }
}

pub fn origin_of_file(file: &str) -> (Category, &str) {
    let category = if file.starts_with("wasm://") {
        Category::Wasm
    } else if RUNTIME_PREFIXES.iter().any(|prefix| file.starts_with(prefix)) || is_old_built_in(file) {
        Category::Runtime
    } else if let Some(package) = installed_package(file).or_else(|| cdn_package(file)) {
        return (Category::Dependency, package);
    } else {
        Category::App
    };
    (category, category.package())
}

fn is_old_built_in(file: &str) -> bool {
    file.strip_suffix(".js").is_some_and(|name| {
        !name.contains('/')
            && (["_http_", "_stream_", "_tls_"].iter().any(|prefix| name.starts_with(prefix))
                || OLD_BUILT_INS.split(' ').any(|known| known == name))
    })
}

/// A file's path from its innermost `node_modules/` on.
pub fn installed_part(file: &str) -> Option<&str> {
    let is_folder = |&(at, _): &(usize, &str)| at == 0 || file[..at].ends_with(['/', ':']);
    file.rmatch_indices(INSTALLED).find(is_folder).map(|(at, _)| &file[at..])
}

fn installed_package(file: &str) -> Option<&str> {
    leading_package(&installed_part(file)?[INSTALLED.len()..])
}

fn cdn_package(url: &str) -> Option<&str> {
    let rest = url.strip_prefix("https://").or_else(|| url.strip_prefix("http://"))?;
    let path = CDN_PREFIXES.iter().find_map(|prefix| rest.strip_prefix(prefix))?;
    // Some put a build number, such as `v135/`, or a marker before the name.
    let is_build = |part: &str| {
        matches!(part, "-" | "stable") || part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok())
    };
    let path = path.split_once('/').filter(|(first, _)| is_build(first)).map_or(path, |(_, path)| path);
    let versioned = leading_package(without_query(path))?;
    Some(versioned.rfind('@').filter(|&at| at > 0).map_or(versioned, |at| &versioned[..at]))
}

/// `name` or `@scope/name` at the start of a path.
fn leading_package(path: &str) -> Option<&str> {
    let end = path.match_indices('/').nth(usize::from(path.starts_with('@'))).map_or(path.len(), |(at, _)| at);
    (end > 0).then(|| &path[..end])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_whose_code_a_file_is() {
        for (file, category, package) in [
            ("/p/node_modules/a/node_modules/@b/c/d.js", Category::Dependency, "@b/c"),
            ("node_modules/a/b.js", Category::Dependency, "a"),
            ("/p/not_node_modules/a/b.js", Category::App, "(app)"),
            ("https://unpkg.com/@a/b@1.2.3/c.js", Category::Dependency, "@a/b"),
            ("https://esm.sh/v135/preact@10/es2022/preact.mjs", Category::Dependency, "preact"),
            ("https://example.test/preact@10/a.js", Category::App, "(app)"),
            ("_http_server.js", Category::Runtime, "(runtime)"),
            ("events.js", Category::Runtime, "(runtime)"),
            ("/p/events.js", Category::App, "(app)"),
            ("main.js", Category::App, "(app)"),
            ("node:internal/deps/node_modules/a/b", Category::Runtime, "(runtime)"),
        ] {
            assert_eq!(origin_of_file(file), (category, package), "{file}");
        }
    }
}
