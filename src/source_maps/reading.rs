//! Finds and decodes a script's map.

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

pub fn decode(json: impl Into<String>, base: &str) -> Outcome {
    Map::of(json.into(), base).map(Arc::new).ok_or(MapFault::Broken)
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
        let text = || self.host.read_text(path).ok_or(MapFault::Missing);
        slot.get_or_init(|| decode(text()?, &file_of_path(path))).clone()
    }

    pub fn follow(&self, script: &str, link: &Link) -> Outcome {
        match link {
            Link::File(path) => self.read(path),
            Link::Inline(data) => decode(embedded_map(data).ok_or(MapFault::Broken)?, script),
        }
    }
}

/// Where a script's map is.
pub enum Link<'a> {
    File(PathBuf),
    /// A `data:` URL without its scheme.
    Inline(&'a str),
}

impl<'a> Link<'a> {
    /// The map that `script` refers to as `url`, if the project has it.
    pub fn of(script: &str, url: &'a str, project: &Project) -> Option<Self> {
        url.strip_prefix("data:").map(Self::Inline).or_else(|| {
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

/// The URL of a script's map. Most scripts have none or have lost it, so only the end is read, unless the URL may
/// start before that. The whole text then comes with it.
pub fn reference_in(host: &dyn Host, script: &Path) -> Option<(String, Option<String>)> {
    const TAIL: u64 = 4096;
    let tail = host.read_end(script, TAIL)?;
    if let Some(url) = reference(&String::from_utf8_lossy(&tail)) {
        return Some((url.into(), None));
    }
    let is_within_url = tail.get(..1024).is_some_and(|start| !start.iter().any(u8::is_ascii_whitespace));
    let may_be_within_comment = tail.len() as u64 == TAIL && tail.trim_ascii_end().ends_with(b"*/");
    let text = (is_within_url || may_be_within_comment || memchr::memmem::find(&tail, MARKER.as_bytes()).is_some())
        .then(|| host.read_text(script))??;
    Some((reference(&text)?.into(), Some(text)))
}

/// The URL in the comments that end a script.
fn reference(script: &str) -> Option<&str> {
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
