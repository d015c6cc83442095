//! Keeps the source maps that a loader has put into scripts, as V8 compiles them.
//!
//! Jest and Vitest drop each script when its test file ends, and an ending can ask nobody, so they are taken at once.

use super::thread::{Thread, try_lock};
use super::v8::{Isolate, Script, ScriptWatcher};
use crate::recording::{Frame, is_app_script, is_compiled_script, map_to_itself};
use crate::symbols::file_of_url;
use foldhash::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

#[derive(Default)]
pub struct Scripts(Mutex<Known>);

#[derive(Default)]
struct Known {
    isolate: Option<Isolate>,
    /// By id, since a later text of the same file has another map.
    maps: HashMap<i32, Option<Arc<str>>>,
    /// The latest of each file, for the pool's starters, whose scripts have no known id.
    by_file: HashMap<String, Arc<str>>,
    /// A test runner loads the same file again and again.
    texts: HashSet<Arc<str>>,
}

impl Known {
    fn add(&mut self, id: i32, url: &str, link: Option<&str>) {
        let map = link.filter(|_| is_app_script(url)).and_then(|link| map_to_itself(url, link)).map(|map| {
            let shared = self.texts.get(&*map).cloned().unwrap_or_else(|| map.into());
            self.texts.insert(shared.clone());
            self.by_file.insert(file_of_url(url).into(), shared.clone());
            shared
        });
        self.maps.insert(id, map);
    }
}

impl ScriptWatcher for Scripts {
    fn on_script(script: impl for<'a> FnOnce(&'a Isolate) -> Script<'a>) {
        Thread::in_callback(|thread| {
            let Some(mut known) = try_lock(&thread.scripts.0) else { return };
            let Some(isolate) = known.isolate else { return };
            let script = script(&isolate);
            // Most scripts have no link. They get no entry, of which `eval` could make any number.
            if !known.maps.contains_key(&script.id())
                && let Some(link) = script.map_link()
            {
                known.add(script.id(), &script.url().unwrap_or_default(), Some(&link));
            }
        });
    }
}

impl Scripts {
    pub fn watch(&self, isolate: Isolate, with_earlier: bool) {
        let was_watching = try_lock(&self.0).and_then(|mut known| known.isolate.replace(isolate)).is_some();
        if with_earlier || !was_watching {
            isolate.watch_scripts::<Self>(with_earlier);
        }
    }

    pub fn stop(&self) {
        try_lock(&self.0).and_then(|mut known| std::mem::take(&mut *known).isolate).inspect(Isolate::unwatch_scripts);
    }

    /// For scripts that were not seen as they were compiled.
    pub fn add(&self, id: i32, url: &str, link: Option<&str>) {
        try_lock(&self.0).into_iter().for_each(|mut known| known.add(id, url, link));
    }

    /// The scripts that a loader may have compiled, and of which nothing is known.
    pub fn unknown<'a>(&self, frames: &'a [Frame], has_loader: bool) -> Vec<(i32, &'a str)> {
        let Some(known) = try_lock(&self.0) else { return Vec::new() };
        let scripts: HashMap<i32, &str> =
            frames.iter().filter_map(|it| Some((it.script_id.parse().ok()?, &*it.url))).collect();
        let is_unknown = |(id, url): &(i32, &str)| {
            !known.maps.contains_key(id) && is_app_script(url) && (has_loader || is_compiled_script(url))
        };
        scripts.into_iter().filter(is_unknown).collect()
    }

    pub fn map_of_file(&self, file: &str) -> Option<(String, Arc<str>)> {
        Some((file.into(), try_lock(&self.0)?.by_file.get(file)?.clone()))
    }

    pub fn maps_of<'a>(&self, frames: impl Iterator<Item = &'a Frame>) -> Vec<(&'a Frame, Arc<str>)> {
        let Some(known) = try_lock(&self.0).filter(|known| !known.texts.is_empty()) else { return Vec::new() };
        frames.filter_map(|frame| Some((frame, known.maps.get(&frame.script_id.parse().ok()?)?.clone()?))).collect()
    }
}
