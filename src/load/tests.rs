//! Loads profiles whose project exists only in memory.

use super::load_bytes;
use crate::formats::Options;
use crate::host::{Host, Kind, Metadata, Root};
use crate::model::Profile;
use crate::source_maps::SourceMaps;
use crate::sources::source_text;
use serde_json::json;
use std::cell::RefCell;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Paths and their texts. A text such as `-> /a/b` makes its path a link.
struct Memory(&'static [(&'static str, &'static str)]);

thread_local! {
    static READS: RefCell<Vec<PathBuf>> = RefCell::default();
}

impl Memory {
    fn text(&self, path: &Path) -> Option<&'static str> {
        self.0.iter().find(|(name, _)| path == Path::new(name)).map(|(_, text)| *text)
    }
}

impl Host for Memory {
    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        let real = self.text(path).and_then(|text| text.strip_prefix("-> ")).map_or(path, Path::new);
        self.0.iter().any(|(name, _)| Path::new(name).starts_with(real)).then(|| real.into())
    }

    fn is_link(&self, path: &Path) -> Option<bool> {
        Some(self.real_path(path)? != path)
    }

    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        let text = self.text(&self.real_path(path).ok_or(io::ErrorKind::NotFound)?);
        let (kind, size) = text.map_or((Kind::Folder, 0), |text| (Kind::File, text.len() as u64));
        Ok(Metadata { kind, size, modified: None })
    }

    fn read_end(&self, path: &Path, most: u64) -> Option<Vec<u8>> {
        READS.with_borrow_mut(|reads| reads.push(path.into()));
        let bytes = self.text(&self.real_path(path)?)?.as_bytes();
        Some(bytes[bytes.len().saturating_sub(most as usize)..].into())
    }

    fn entries(&self, folder: &Path) -> io::Result<Vec<(PathBuf, Kind)>> {
        let paths = self.0.iter().map(|(name, _)| PathBuf::from(name));
        Ok(paths.filter(|path| path.parent() == Some(folder)).map(|path| (path, Kind::File)).collect())
    }
}

const MAP: &str = r#"{"version":3,"sources":["/shop/cart.ts"],"names":[],"mappings":";AAEA"}"#;

const FILES: Memory = Memory(&[
    ("/shop/package.json", r#"{"name":"shop"}"#),
    ("/shop/cart.ts", "\n\nfunction price() {}"),
    ("/shop/linked.js", "\nfunction p() {}\n//# sourceMappingURL=linked.js.map"),
    ("/shop/linked.js.map", MAP),
    ("/shop/escaping.js", "\nfunction p() {}\n//# sourceMappingURL=../maps/plain.js.map"),
    ("/shop/node_modules/tax/lost.js", "\nfunction p() {}\n//# sourceMappingURL=lost.js.map"),
    ("/shop/plain.js", "\nfunction p() {}"),
    ("/shop/link.js", "-> /other/private.js"),
    ("/shop/notes.txt", "notes"),
    ("/maps/plain.js.map", MAP),
    ("/other/private.js", "private"),
]);

/// A profile of one function, `p`, on the second line of `script`.
fn load(script: &str, source_maps: SourceMaps) -> Profile {
    let frame = |name, url| json!({ "functionName": name, "url": url, "lineNumber": 1, "columnNumber": 10 });
    let nodes = json!([
        { "id": 1, "callFrame": frame("(root)", ""), "children": [2] },
        { "id": 2, "callFrame": frame("p", script) },
    ]);
    let text = json!({ "nodes": nodes, "startTime": 0, "endTime": 2000, "samples": [2, 2], "timeDeltas": [0, 1000] });
    let root = Some(Root { path: "/shop".into(), host: Arc::new(FILES) });
    load_bytes(text.to_string().as_bytes(), &Options { root, source_maps, ..Options::default() }).unwrap()
}

/// The name, file and package of the sampled function.
fn sampled(profile: &Profile) -> (&str, &str, &str) {
    let (functions, id) = (&profile.functions, profile.tree.function[profile.threads[0].samples.nodes[0]]);
    (&functions[id].name, functions.file_of(id).unwrap(), functions.package_of(id))
}

#[test]
fn takes_maps_sources_and_manifests_from_the_host() {
    assert_eq!(sampled(&load("/shop/linked.js", SourceMaps::Find(true))), ("price", "/shop/cart.ts", "shop"));
}

#[test]
fn finds_a_map_in_a_named_folder_of_the_host() {
    assert_eq!(sampled(&load("/shop/plain.js", SourceMaps::Named(vec!["/maps".into()]))).1, "/shop/cart.ts");
}

#[test]
fn follows_no_map_out_of_the_root() {
    let profile = load("/shop/escaping.js", SourceMaps::Find(true));
    assert_eq!(sampled(&profile), ("p", "/shop/escaping.js", "shop"));
    assert!(profile.warnings.iter().any(|warning| warning.message.contains("outside the root")));
}

#[test]
fn reads_only_the_end_of_a_script_whose_map_is_missing() {
    let script = "/shop/node_modules/tax/lost.js";
    assert_eq!(load(script, SourceMaps::Find(true)).threads[0].scripts.faults[script], crate::model::MapFault::Missing);
    assert_eq!(READS.take().iter().filter(|path| *path == Path::new(script)).count(), 1);
}

#[test]
fn shows_only_scripts_under_the_root_and_embedded_texts() {
    let mut sources = Arc::unwrap_or_clone(load("/shop/plain.js", SourceMaps::Find(true)).sources);
    assert_eq!(source_text(&sources, "/shop/plain.js").as_deref(), Some("\nfunction p() {}"));
    for refused in ["/other/private.js", "/shop/link.js", "/shop/notes.txt", "/shop"] {
        assert_eq!(source_text(&sources, refused), None, "{refused}");
    }
    sources.embedded.insert("https://example.test/a.js".into(), Some("embedded".into()));
    assert_eq!(source_text(&sources, "https://example.test/a.js").as_deref(), Some("embedded"));
}
