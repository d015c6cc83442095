//! The scripts and source maps inside Edge's `.devtools` files and DevTools' enhanced traces.

use super::events::Event;
use super::json_stream::{JsonStream, Value, members};
use crate::error::{Error, Result};
use crate::formats::table::{Format, Reader, Signature};
use crate::formats::v8::RawProfile;
use crate::json::Cursor;
use crate::source_maps::{embedded_map, resolve_url};
use foldhash::{HashMap, HashSet};
use std::collections::BTreeMap;

pub const FORMAT: Format = Format {
    name: "enhanced-trace",
    title: "Enhanced trace",
    signatures: &[Signature::Member(|key, value| match key {
        "meta" => has_key(value, &["fileDocumentType"]),
        "metadata" => has_key(value, &["enhancedTraceVersion", "dataOrigin", "sourceMaps"]),
        "payload" => has_key(value, &["traceEvents"]),
        _ => false,
    })],
    reader: Reader::Stream(super::read),
    writer: None,
};

/// How far into a page an inline script may start, in lines and in columns.
const FURTHEST_START: usize = 1 << 20;

fn has_key(mut value: Cursor, keys: &[&str]) -> bool {
    let mut search = || {
        value.enter_object()?;
        while let Some(key) = value.next_key()? {
            if keys.contains(&&*key) {
                return Ok(true);
            }
            value.skip()?;
        }
        Ok::<_, Error>(false)
    };
    search().unwrap_or(false)
}

/// Edge's Memory tool saves the same kind of file.
pub fn check_kind(json: &mut JsonStream) -> Result<()> {
    if json.peek()? != Some(b'{') {
        return json.skip();
    }
    json.step(|cursor, text| match members(cursor, text, ["fileDocumentType", "type"])?.map(Value::plain) {
        ["", _] | [_, "" | "performance"] => Ok(()),
        [_, kind] => Err(Error::unknown_format(format_args!(
            "it is an Edge .devtools file of the type \"{kind:.40}\"; save one from the Performance tool"
        ))),
    })
}

#[derive(Default)]
struct Script {
    url: String,
    map_url: String,
    /// Where it starts in its page: a line and a column, from 0.
    start: (usize, usize),
    /// V8 splits a long text over several events.
    parts: BTreeMap<usize, String>,
    part_count: usize,
}

impl Script {
    /// Takes what an entry of `scripts`, or the data of an event, says of it.
    fn update(&mut self, [url, own_url, map_url, map_url_too, line, column, text, index, count]: [Value; 9]) {
        let given =
            |values: [Value; 2]| values.iter().filter_map(|it| it.string()).find(|it| !it.is_empty()).map(String::from);
        // Frames have the name from a script's `sourceURL` comment, if there is one.
        if let Some(url) = given([own_url, url]) {
            self.url = url;
            self.start = (line.number().unwrap_or(0), column.number().unwrap_or(0));
        }
        if let Some(url) = given([map_url, map_url_too]) {
            self.map_url = url;
        }
        if let Some(text) = text.string() {
            self.parts.insert(index.number().unwrap_or(0), text.into());
            self.part_count = count.number().unwrap_or(1);
        }
    }

    fn text(&self) -> Option<String> {
        (self.part_count > 0 && self.parts.len() == self.part_count)
            .then(|| self.parts.values().map(|it| &**it).collect())
    }
}

const SCRIPT_KEYS: [&str; 9] = [
    "url",
    "sourceUrl",
    "sourceMapUrl",
    "sourceMapURL",
    "startLine",
    "startColumn",
    "sourceText",
    "splitIndex",
    "splitCount",
];

#[derive(Default)]
pub struct Embedded {
    /// By process, isolate and script id.
    scripts: BTreeMap<[String; 3], Script>,
    /// These two hold the same maps, by the URL of the script and of the map.
    maps_by_script: HashMap<String, usize>,
    maps_by_url: HashMap<String, usize>,
    maps: Vec<String>,
    /// The texts of pages, by URL.
    resources: HashMap<String, String>,
}

impl Embedded {
    pub fn note(&mut self, event: &Event) -> Result<()> {
        let [data] = event.args.members(["data"]);
        let [isolate, id] = data.members(["isolate", "scriptId"]);
        let key = [event.pid, isolate, id].map(|value| value.plain().into());
        self.scripts.entry(key).or_default().update(data.members(SCRIPT_KEYS));
        Ok(())
    }

    pub fn read_scripts(&mut self, json: &mut JsonStream) -> Result<()> {
        json.each_object(SCRIPT_KEYS, |values| {
            let key = [String::new(), String::new(), self.scripts.len().to_string()];
            self.scripts.entry(key).or_default().update(values);
            Ok(())
        })
    }

    pub fn read_maps(&mut self, json: &mut JsonStream) -> Result<()> {
        json.each_object(["url", "sourceMapUrl", "sourceMap"], |[script, url, map]| {
            if map.json.starts_with('{') {
                self.maps_by_script.extend(script.string().map(|script| (script.into(), self.maps.len())));
                self.maps_by_url.extend(url.string().map(|url| (url.into(), self.maps.len())));
                self.maps.push(map.json.into());
            }
            Ok(())
        })
    }

    pub fn read_resources(&mut self, json: &mut JsonStream) -> Result<()> {
        json.each_object(["url", "content"], |[url, content]| {
            self.resources.extend(url.string().zip(content.string()).map(|(url, text)| (url.into(), text.into())));
            Ok(())
        })
    }

    /// Gives a thread the texts and maps of the scripts that it ran.
    pub fn add_to(&self, raw: &mut RawProfile) {
        if self.scripts.is_empty() && self.maps.is_empty() && self.resources.is_empty() {
            return;
        }
        let urls: HashSet<_> = (0..raw.frames.count() as u32).map(|index| raw.frames.get(index).url).collect();
        let mut by_url: HashMap<_, Vec<_>> = HashMap::default();
        self.scripts.values().for_each(|script| by_url.entry(&*script.url).or_default().push(script));
        let stored = &mut raw.members.stored;
        for url in urls.into_iter().filter(|url| !url.is_empty()) {
            let scripts = by_url.remove(url).unwrap_or_default();
            if let Some(map) = self.map_of(url, &scripts) {
                stored.scripts.maps.insert(url.into(), map);
            }
            if let Some(text) = self.resources.get(url).cloned().or_else(|| laid_out(&scripts)) {
                stored.sources.get_or_insert_default().insert(url.into(), text);
            }
        }
    }

    fn map_of(&self, url: &str, scripts: &[&Script]) -> Option<String> {
        // The frames of an inline script count from the start of its page, and its map does not.
        if scripts.iter().any(|script| script.start != (0, 0) || script.map_url != scripts[0].map_url) {
            return None;
        }
        let link = scripts.first().map_or("", |script| &script.map_url);
        let linked = || self.maps_by_url.get(&resolve_url(url, link)).filter(|_| !link.is_empty());
        let listed = self.maps_by_script.get(url).or_else(linked).map(|&index| self.maps[index].clone());
        listed.or_else(|| embedded_map(link.strip_prefix("data:")?))
    }
}

/// The scripts of one URL, each at its place. It is `None` if they differ in one place, as after a reload.
fn laid_out(scripts: &[&Script]) -> Option<String> {
    let mut texts: Vec<_> = scripts.iter().filter_map(|script| Some((script.start, script.text()?))).collect();
    texts.sort();
    texts.dedup();
    let (mut page, mut line, mut column) = (None::<String>, 0, 0);
    for (start, text) in texts {
        if start < (line, column) || start.0.max(start.1) > FURTHEST_START {
            return None;
        }
        let page = page.get_or_insert_default();
        let indent = if start.0 == line { start.1 - column } else { start.1 };
        // Padding is not in the input, so it must not outgrow what is.
        if page.len() + indent > 4 * FURTHEST_START + text.len() {
            return None;
        }
        page.extend(std::iter::repeat_n('\n', start.0 - line).chain(std::iter::repeat_n(' ', indent)));
        page.push_str(&text);
        let last_line = text.rsplit('\n').next().unwrap_or_default().encode_utf16().count();
        line = start.0 + text.matches('\n').count();
        column = if line == start.0 { start.1 + last_line } else { last_line };
    }
    page
}
