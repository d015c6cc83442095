//! Finds and decodes a script's map.

use super::generated::Generated;
use super::kept::{Item, Key, kept};
use super::locations::resolve;
use super::map::Map;
use crate::host::Host;
use crate::model::MapFault;
use crate::sources::{Project, local_path};
use crate::symbols::{file_of_path, without_query};
use foldhash::HashMap;
use percent_encoding::percent_decode_str;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub type Outcome = Result<Arc<Map>, MapFault>;

pub fn decode(json: &str, base: &str) -> Outcome {
    kept_or_decoded(base, |earlier| earlier == json, || Some(json.into()))
}

fn kept_or_decoded(base: &str, is_same: impl FnOnce(&str) -> bool, json: impl FnOnce() -> Option<String>) -> Outcome {
    let key = Key::Map(base.into());
    let earlier = kept().get(&key);
    if let Some(Item::Map(map)) = earlier
        && is_same(&map.json)
    {
        return Ok(map);
    }
    let map = Arc::new(Map::of(json().ok_or(MapFault::Missing)?, base).ok_or(MapFault::Broken)?);
    kept().insert(key, Item::Map(map.clone()));
    Ok(map)
}

/// Reads each map file once, whichever thread asks.
pub struct MapFiles<'a> {
    host: &'a dyn Host,
    decoded: Mutex<HashMap<PathBuf, Arc<OnceLock<Outcome>>>>,
}

impl<'a> MapFiles<'a> {
    pub fn new(host: &'a dyn Host) -> Self {
        Self { host, decoded: Mutex::default() }
    }

    pub fn read(&self, path: &Path) -> Outcome {
        let slot = self.decoded.lock().unwrap_or_else(PoisonError::into_inner).entry(path.into()).or_default().clone();
        let (is_same, json) = (|earlier: &str| self.host.has_text(path, earlier), || self.host.read_text(path));
        slot.get_or_init(|| kept_or_decoded(&file_of_path(path), is_same, json)).clone()
    }
}

/// Where a script's map is.
pub enum Link {
    File(PathBuf),
    Inline,
}

impl Link {
    /// The map that `script` refers to as `url`, if the project has it.
    pub fn of(script: &str, url: &str, project: &Project) -> Option<Self> {
        url.starts_with("data:").then_some(Self::Inline).or_else(|| {
            let file = resolve(script, &percent_decode_str(without_query(url)).decode_utf8_lossy());
            local_path(&file).filter(|path| project.admit(path).is_some()).map(|path| Self::File(path.into()))
        })
    }
}

/// The text in a `data:` URL, which is given without its scheme.
pub fn embedded_map(url: &str) -> Option<String> {
    let (kind, data) = url.split_once(',')?;
    let bytes = if kind.ends_with(";base64") {
        base64_simd::forgiving_decode_to_vec(data.as_bytes()).ok()?
    } else {
        percent_decode_str(data).collect()
    };
    Some(String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into()))
}

const MARKER: &str = "sourceMappingURL=";

/// The URL of a script's map, as it was found.
pub enum Reference {
    InTail(String),
    InWhole(Arc<Generated>),
}

impl Reference {
    pub fn url(&self) -> Option<&str> {
        match self {
            Self::InTail(url) => Some(url),
            Self::InWhole(script) => script.url(),
        }
    }

    pub fn script(&self, host: &dyn Host, path: &Path) -> Option<Arc<Generated>> {
        if let Self::InWhole(script) = self { Some(script.clone()) } else { Generated::read(host, path) }
    }
}

/// Most scripts have no map or have lost it, so only the end is read, unless the URL may start before that.
pub fn reference_in(host: &dyn Host, script: &Path) -> Option<Reference> {
    const TAIL: u64 = 4096;
    let tail = host.read_end(script, TAIL)?;
    // This search is many times faster than the backward one.
    let has_marker = memchr::memmem::find(&tail, MARKER.as_bytes()).is_some();
    if has_marker && let Some(url) = reference(&String::from_utf8_lossy(&tail)) {
        return Some(Reference::InTail(url.into()));
    }
    let is_within_url = tail.get(..1024).is_some_and(|start| !start.iter().any(u8::is_ascii_whitespace));
    let may_be_within_comment = tail.len() as u64 == TAIL && tail.trim_ascii_end().ends_with(b"*/");
    (is_within_url || may_be_within_comment || has_marker)
        .then(|| Generated::read(host, script).map(Reference::InWhole))?
}

/// The URL in the comments that end a script.
pub fn reference(script: &str) -> Option<&str> {
    let (is_block, rest) = memchr::memmem::rfind_iter(script.as_bytes(), MARKER).find_map(|at| {
        let opening = ["//#", "//@", "/*#", "/*@"].into_iter().find(|it| script[..at].trim_end().ends_with(it))?;
        Some((opening.starts_with("/*"), &script[at + MARKER.len()..]))
    })?;
    let (url, after) = if is_block { rest.split_once("*/")? } else { rest.split_once('\n').unwrap_or((rest, "")) };
    // A line comment may stand inside a block comment, or have one after it.
    let url = url.split_once(" /*").map_or(url, |(url, _)| url).trim().trim_end_matches("*/").trim();
    (!url.is_empty() && !url.contains(['"', '\'', '`']) && is_only_comments(after)).then_some(url)
}

fn is_only_comments(mut text: &str) -> bool {
    loop {
        text = text.trim_start();
        text = match (text.strip_prefix("//"), text.strip_prefix("/*").and_then(|rest| rest.split_once("*/"))) {
            (Some(line), _) => line.split_once('\n').map_or("", |(_, rest)| rest),
            (_, Some((_, rest))) => rest,
            _ => return text.is_empty(),
        };
    }
}
