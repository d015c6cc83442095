//! Chooses each script's map, and finds its functions' originals there.

use super::fit::fits_text;
use super::generated::Generated;
use super::locations::vite_bundle_file;
use super::open_scripts::RecordedScript;
use super::pairing::Pairing;
use super::reading::{Link, MapFiles, decode, reference_in};
use super::rebuild::{Mapped, is_stale};
use super::script::{Original, Script};
use crate::model::{Category, FunctionId, MapFault, Position, Profile};
use crate::parallel::both;
use crate::sources::{Project, local_path};
use crate::symbols::origin_of_file;
use foldhash::HashMap;
use serde::Deserialize;
use std::path::PathBuf;
use std::time::SystemTime;

/// Reading this much of a script takes about as long as a pass spends on one node.
const BYTES_FOR_A_NODE: usize = 16;

/// Where maps come from. If the caller supplies none for a script, the map that the script links to is used.
#[derive(Clone, Debug, Deserialize)]
#[serde(untagged)]
pub enum SourceMaps {
    /// The caller will supply maps in a second step, once it knows the scripts.
    Later,
    Find(bool),
    /// Map files and folders.
    Named(Vec<PathBuf>),
    /// The text of a map, by its script's file.
    Given(HashMap<String, String>),
}

pub struct Finder<'a> {
    pub profile: &'a Profile,
    pub option: &'a SourceMaps,
    pub project: &'a Project<'a>,
    pub root: String,
    pub files: MapFiles<'a>,
    pub pairings: HashMap<&'a str, Pairing>,
}

impl Finder<'_> {
    fn given(&self, file: &str) -> Option<&String> {
        if let SourceMaps::Given(maps) = self.option { maps.get(file) } else { None }
    }

    pub fn has_supplied_map(&self, file: &str) -> bool {
        self.given(file).is_some() || self.pairings.contains_key(file)
    }

    /// Whether it is worth asking the host for the script's own map.
    pub fn may_have_own_map(&self, file: &str) -> bool {
        self.project.seems_to_hold(file) || self.vite_map(file).is_some()
    }

    /// `None` for a script that has no map and refers to none.
    pub fn find(&self, recorded: &RecordedScript) -> Option<Result<Mapped, MapFault>> {
        let file = recorded.file;
        let supplied = self.given(file).map(|json| decode(json, file)).or_else(|| match self.pairings.get(file)? {
            Pairing::One(path) => Some(self.files.read(path)),
            Pairing::Ambiguous => None,
        });
        if let Some(map) = supplied {
            return Some(map.map(|map| self.map_functions(recorded, Script::new(map, None), None)));
        }
        let own = self.find_for_vite(recorded).or_else(|| self.find_linked(recorded));
        own.or_else(|| self.pairings.get(file).map(|_| Err(MapFault::Ambiguous)))
    }

    fn vite_map(&self, file: &str) -> Option<PathBuf> {
        let map = PathBuf::from(vite_bundle_file(file, &self.root)? + ".map");
        self.project.admit(local_path(map.to_str()?)?).map(|_| map)
    }

    /// Vite keeps a map beside each bundle of dependencies, and may link to it only as it serves the bundle.
    fn find_for_vite(&self, recorded: &RecordedScript) -> Option<Result<Mapped, MapFault>> {
        let path = self.vite_map(recorded.file)?;
        self.profile.threads.iter().find(|thread| thread.scripts.is_open(recorded.file, false))?;
        let bundle = self.project.admit(&path.with_extension(""));
        let generated = bundle.and_then(|bundle| Some(Generated::read(self.project.host, &bundle)?.text.clone()));
        // A URL does not say whose server it was, so the bundle may be of another version.
        if generated.as_ref().is_some_and(|text| !fits_text(self.profile, recorded, text, true)) {
            return Some(Err(MapFault::Stale));
        }
        let changed = self.project.host.modified(&path);
        Some(self.files.read(&path).map(|map| self.map_functions(recorded, Script::new(map, generated), changed)))
    }

    fn find_linked(&self, recorded: &RecordedScript) -> Option<Result<Mapped, MapFault>> {
        let open = || self.profile.threads.iter().filter(|thread| thread.scripts.is_open(recorded.file, false));
        let path = open().next().and_then(|_| self.project.admit_script(recorded.file))?;
        let host = self.project.host;
        let reference = reference_in(host, &path)?;
        let (url, changed) = (reference.url()?, host.modified(&path));
        if open().all(|thread| is_stale(changed, thread)) {
            return Some(Err(MapFault::Stale));
        }
        // Many packages ship without the map that they name. Their scripts need not be read.
        let Some(link) = Link::of(recorded.file, url, self.project) else { return Some(Err(MapFault::Missing)) };
        let size = host.metadata(&path).map_or(0, |script| script.size as usize);
        let read_script = || reference.script(host, &path);
        let (map, script) = match link {
            Link::File(map) => both(size / BYTES_FOR_A_NODE, || self.files.read(&map), read_script),
            Link::Inline => {
                let script = read_script();
                (script.as_ref().and_then(|it| it.inline_map(recorded.file)).ok_or(MapFault::Broken), script)
            }
        };
        let generated = script.map(|script| script.text.clone());
        Some(map.map(|map| self.map_functions(recorded, Script::new(map, generated), changed)))
    }

    fn map_functions(&self, recorded: &RecordedScript, mut script: Script, changed: Option<SystemTime>) -> Mapped {
        let mut original_of = |id: FunctionId| {
            let function = &self.profile.functions[id];
            let located = script.locate(&function.name, function.position);
            let is_located = located.is_some();
            let unplaced = |source| (Original { source, position: Position::default(), name: None }, None);
            let (mut original, token) = located.or_else(|| script.only_source().map(unplaced))?;
            let file = &script.open(original.source, self.project, &self.profile.sources, &self.root)?.file;
            // Where a file was transformed as it was loaded, the recorded position would pass for an original one.
            if !is_located && file != recorded.file {
                return None;
            }
            // A package's map may point into the folder that it was built in.
            if function.category == Category::Dependency && origin_of_file(file).0 != Category::Dependency {
                return None;
            }
            token.and_then(|token| script.refine(&mut original, &token, &function.name, function.position));
            Some((id, original))
        };
        let originals = recorded.functions.iter().filter_map(|&id| original_of(id)).collect();
        Mapped { script, originals, changed, threads: Vec::new() }
    }
}
