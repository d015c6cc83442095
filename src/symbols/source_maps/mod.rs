//! Source maps: from the frames of generated scripts to the functions that someone wrote.

mod heads;
mod locations;
mod pairing;
mod reading;
mod rebuild;
mod script;
mod text;

use super::origin::origin_of_file;
use super::paths::{file_of_path, relative_to};
use super::project::{Project, is_script, local_path, read_text};
use crate::error::Result;
use crate::memory::{TryGrow, filled};
use crate::model::{Category, FileId, FunctionId, Functions, Position, Profile, Sources, Warnings};
use foldhash::HashMap;
use pairing::{Pairing, pair};
use rayon::prelude::*;
use reading::{Fault, MapFiles, decode, reference_in};
use rebuild::{Mapped, is_stale, rebuild};
use script::{Original, Script};
use serde::Deserialize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;
use text::Text;

/// A script that the caller has no map for still has its own looked for.
#[derive(Clone, Debug, Deserialize)]
#[serde(untagged)]
pub enum SourceMaps {
    Find(bool),
    /// Map files and folders.
    Named(Vec<PathBuf>),
    /// The text of a map, by its script's file.
    Given(HashMap<String, String>),
}

pub struct RecordedScript<'a> {
    pub file: &'a str,
    id: FileId,
    functions: Vec<FunctionId>,
}

/// The scripts that have frames which are not yet mapped.
pub fn recorded_scripts(profile: &Profile) -> Result<Vec<RecordedScript<'_>>> {
    let functions = &profile.functions;
    let is_any_mapped = profile.threads.iter().any(|thread| thread.is_mapped);
    let mut is_recorded = filled(functions.count(), !is_any_mapped)?;
    if is_any_mapped && profile.threads.iter().any(|thread| !thread.is_mapped) {
        profile
            .functions_in(profile.threads.iter().filter(|thread| !thread.is_mapped))?
            .into_iter()
            .for_each(|id| is_recorded[id] = true);
    }
    let mut scripts = Vec::new();
    let empty = |(index, file)| RecordedScript { file, id: FileId::at(index), functions: Vec::new() };
    scripts.try_extend(functions.files().enumerate().map(empty))?;
    for id in functions.ids().filter(|&id| is_recorded[id]) {
        if let (Some(file), Category::App | Category::Dependency) = (functions[id].file, functions[id].category) {
            scripts[file.index()].functions.try_push(id)?;
        }
    }
    scripts.retain(|script| !script.functions.is_empty());
    Ok(scripts)
}

struct Finder<'a> {
    profile: &'a Profile,
    option: &'a SourceMaps,
    project: Project,
    root: String,
    files: MapFiles,
    pairings: HashMap<&'a str, Pairing>,
}

impl Finder<'_> {
    fn given(&self, file: &str) -> Option<&String> {
        if let SourceMaps::Given(maps) = self.option { maps.get(file) } else { None }
    }

    fn has_supplied_map(&self, file: &str) -> bool {
        self.given(file).is_some() || self.pairings.contains_key(file)
    }

    /// `None` for a script that has no map and refers to none.
    fn find(&self, recorded: &RecordedScript) -> Option<std::result::Result<Mapped, Fault>> {
        let file = recorded.file;
        let supplied = self.given(file).map(|json| decode(json, file)).or_else(|| match self.pairings.get(file)? {
            Pairing::One(path) => Some(self.files.read(path)),
            Pairing::Ambiguous => None,
        });
        if let Some(map) = supplied {
            return Some(map.map(|map| self.map_functions(recorded, Script::new(map, None), None)));
        }
        self.find_linked(recorded).or_else(|| self.pairings.get(file).map(|_| Err(Fault::Ambiguous)))
    }

    fn find_linked(&self, recorded: &RecordedScript) -> Option<std::result::Result<Mapped, Fault>> {
        let path = self.project.admit(local_path(recorded.file)?).filter(|real| is_script(real))?;
        let ((url, text), changed) = (reference_in(&path)?, modified(&path));
        if self.profile.threads.iter().all(|thread| thread.is_mapped || is_stale(changed, thread)) {
            return Some(Err(Fault::Stale));
        }
        let map = self.files.follow(recorded.file, &url, &self.project);
        let generated = || Text::new(text.or_else(|| read_text(&path))?).ok();
        Some(map.map(|map| self.map_functions(recorded, Script::new(map, generated()), changed)))
    }

    fn map_functions(&self, recorded: &RecordedScript, mut script: Script, changed: Option<SystemTime>) -> Mapped {
        let mut original_of = |id: FunctionId| {
            let function = &self.profile.functions[id];
            let located = script.locate(&function.name, function.position);
            let is_located = located.is_some();
            let unplaced = |source| (Original { source, position: Position::default(), name: None }, None);
            let (mut original, token) = located.or_else(|| script.only_source().map(unplaced))?;
            let file = &script.open(original.source, &self.project, &self.profile.sources, &self.root)?.file;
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
        Mapped { script, originals, changed }
    }
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

pub fn apply_source_maps(profile: &mut Profile, option: &SourceMaps, root: &Path) -> Result<()> {
    if !matches!(option, SourceMaps::Find(false)) {
        map_frames(profile, option, root)?;
    }
    hide_changed_files(profile, root);
    Ok(())
}

fn map_frames(profile: &mut Profile, option: &SourceMaps, root: &Path) -> Result<()> {
    if matches!(option, SourceMaps::Named(_)) && profile.threads.iter().all(|thread| thread.is_mapped) {
        let message = "Its frames were mapped when it was stored, so the given source maps are not used.";
        profile.warnings.add("source-map-unused", message, 1);
    }
    let (mut scripts, files) = (recorded_scripts(profile)?, MapFiles::default());
    let pairings = match option {
        SourceMaps::Named(named) => {
            let file_member = |path: &Path| Some(files.read(path).ok()?.parts.file.as_deref()?.to_string());
            pair(&scripts.iter().map(|script| script.file).collect::<Vec<_>>(), named, file_member)?
        }
        _ => HashMap::default(),
    };
    let finder = Finder { profile, option, project: Project::new(root), root: file_of_path(root), files, pairings };
    scripts.retain(|script| finder.has_supplied_map(script.file) || finder.project.seems_to_hold(script.file));
    let found: Vec<_> = match &scripts[..] {
        [] => return Ok(()),
        [only] => vec![finder.find(only)],
        _ => scripts.par_iter().map(|script| finder.find(script)).collect(),
    };

    let (mut mapped, mut faults) = (HashMap::default(), Vec::new());
    for (script, found) in scripts.iter().zip(found) {
        match found {
            Some(Ok(own)) => {
                if profile.threads.iter().any(|thread| !thread.is_mapped && is_stale(own.changed, thread)) {
                    faults.push((script, Fault::Stale));
                }
                mapped.insert(script.id, own);
            }
            Some(Err(fault)) => faults.push((script, fault)),
            None => {}
        }
    }
    let warnings = warnings_of(&faults, &profile.functions, &finder.root);
    profile.warnings.add_all(&warnings);
    if !mapped.is_empty() {
        rebuild(profile, &mut mapped)?;
        embed(Arc::make_mut(&mut profile.sources), mapped);
    }
    profile.threads.iter_mut().for_each(|thread| thread.is_mapped = true);
    Ok(())
}

fn embed(sources: &mut Sources, mapped: HashMap<FileId, Mapped>) {
    let mut mapped: Vec<_> = mapped.into_iter().collect();
    mapped.sort_by_key(|(file, _)| file.index());
    for source in mapped.into_iter().flat_map(|(_, own)| own.script.sources.into_values()) {
        if let Some(text) = source.text.filter(|_| source.is_embedded) {
            sources.embedded.insert(source.file, Some(text.text.into()));
        }
    }
}

/// Their lines are no longer those that ran.
fn hide_changed_files(profile: &mut Profile, root: &Path) {
    let Some(written) = profile.threads.iter().filter_map(|thread| thread.written).min() else { return };
    let project = Project::new(root);
    for file in profile.functions.files().filter(|file| project.seems_to_hold(file)) {
        if modified(Path::new(file)).is_some_and(|changed| changed > written) {
            Arc::make_mut(&mut profile.sources).embedded.entry(file.into()).or_default();
        }
    }
}

/// Names the first few app scripts, and only counts the rest.
fn warnings_of(faults: &[(&RecordedScript, Fault)], functions: &Functions, root: &str) -> Warnings {
    const MOST_NAMED: usize = 5;
    let (mut warnings, mut named) = (Warnings::default(), 0);
    for (script, fault) in faults {
        let (code, problem) = match fault {
            Fault::Missing => ("source-map-missing", "the source map is missing, or outside the root"),
            Fault::Broken => ("source-map-broken", "the source map cannot be decoded"),
            Fault::Stale => ("source-map-stale", "changed after the profile was written"),
            Fault::Ambiguous => {
                ("source-map-ambiguous", "the names of the given source maps do not tell which is for it")
            }
        };
        let subject = if functions[script.functions[0]].category == Category::Dependency {
            "Scripts of dependencies"
        } else {
            named += 1;
            if named <= MOST_NAMED { relative_to(script.file, root).unwrap_or(script.file) } else { "Other scripts" }
        };
        warnings.add(code, format!("{subject}: {problem}. The frames stay as recorded."), 1);
    }
    warnings
}
