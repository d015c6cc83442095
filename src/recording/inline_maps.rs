//! The source maps that exist only in a thread's memory, because a loader compiled the scripts as they were loaded.

use crate::source_maps::{embedded_map, resolve_url};
use crate::symbols::file_of_url;
use serde_json::value::{RawValue, to_raw_value};
use std::collections::BTreeMap;
use std::path::Path;

pub fn is_app_script(url: &str) -> bool {
    let file = file_of_url(url);
    Path::new(&*file).is_absolute() && !file.contains("/node_modules/")
}

/// Node cannot run these as they are, other than by stripping their types.
pub fn is_compiled_script(url: &str) -> bool {
    let file = file_of_url(url);
    Path::new(&*file).extension().is_some_and(|it| !["js", "cjs", "mjs"].iter().any(|plain| it == *plain))
}

/// The map that `link` holds, without its sources' text. One that leads to other files belongs to a build on disk, and
/// is read from there when it is needed.
pub fn map_to_itself(url: &str, link: &str) -> Option<String> {
    let (text, script) = (embedded_map(link.strip_prefix("data:")?)?, file_of_url(url));
    let mut map: BTreeMap<String, &RawValue> = serde_json::from_str(&text).ok()?;
    let mut sources: Vec<String> = serde_json::from_str(map.get("sources")?.get()).ok()?;
    let is_itself = |source: &String| resolve_url(&script, source) == script;
    if !sources.iter().any(is_itself) {
        return None;
    }
    sources.iter_mut().filter(|it| is_itself(it)).for_each(|source| *source = script.to_string());
    let sources = to_raw_value(&sources).ok()?;
    map.retain(|key, _| !matches!(&**key, "sourcesContent" | "sourceRoot"));
    map.insert("sources".into(), &sources);
    serde_json::to_string(&map).ok()
}
