//! Whose code a frame is: its category and package.

use super::names::{GARBAGE_COLLECTOR, IDLE, NO_SAMPLES, PROGRAM};
use super::packages::package_of_file;
use super::paths::without_query;
use crate::model::Category;
use std::borrow::Cow;

/// The package of code from `eval` and `new Function`.
pub const EVAL: &str = "(eval)";

const RUNTIME_PREFIXES: &[&str] = &[
    "node:",
    "internal/",
    "native ",
    "electron/",
    "extensions::",
    // Deno.
    "ext:",
    "deno:",
    // Bun.
    "bun:",
    "internal:",
    "builtin://",
    // workerd.
    "node-internal:",
    "cloudflare:",
    "cloudflare-internal:",
    "workerd:",
    "pyodide:",
    "pyodide-internal:",
];

/// Before version 16, Node named its built-in scripts without a scheme.
const OLD_BUILT_INS: &str = "assert async_hooks bootstrap_node buffer child_process cluster console constants crypto \
    dgram diagnostics_channel dns domain events fs http http2 https inspector module net node os path perf_hooks \
    process punycode querystring readline repl stream string_decoder timers tls tty url util v8 vm worker_threads zlib";

pub fn category_without_file(name: &str) -> Category {
    match name {
        IDLE | NO_SAMPLES => Category::Idle,
        PROGRAM => Category::Program,
        // The second is the name that Datadog and Pyroscope give it.
        GARBAGE_COLLECTOR | "Garbage Collection" => Category::Gc,
        _ if name.starts_with("RegExp: ") => Category::Regexp,
        _ => Category::Native,
    }
}

pub fn origin_of_file(file: &str) -> (Category, Cow<'_, str>) {
    let category = if file.starts_with("wasm://") || without_query(file).ends_with(".wasm") {
        Category::Wasm
    } else if RUNTIME_PREFIXES.iter().any(|prefix| file.starts_with(prefix)) || is_old_built_in(file) {
        Category::Runtime
    } else if let Some(package) = package_of_file(file) {
        return (Category::Dependency, package);
    } else {
        Category::App
    };
    (category, category.package().into())
}

fn is_old_built_in(file: &str) -> bool {
    file.strip_suffix(".js").is_some_and(|name| {
        !name.contains('/')
            && (["_http_", "_stream_", "_tls_"].iter().any(|prefix| name.starts_with(prefix))
                || OLD_BUILT_INS.split(' ').any(|known| known == name))
    })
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
            assert_eq!(origin_of_file(file), (category, package.into()), "{file}");
        }
    }
}
