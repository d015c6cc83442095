//! Source maps: from the frames of generated scripts to the functions that someone wrote.

mod finder;
mod heads;
mod locations;
mod pairing;
mod reading;
mod rebuild;
mod script;
mod text;

pub use finder::SourceMaps;

use super::paths::{file_of_path, relative_to};
use super::project::Project;
use crate::error::Result;
use crate::memory::{TryGrow, filled};
use crate::model::{Category, FileId, Functions, Profile, Sources, Warnings};
use finder::{Finder, RecordedScript};
use foldhash::HashMap;
use pairing::pair;
use rayon::prelude::*;
use reading::{Fault, MapFiles};
use rebuild::{Mapped, is_stale, rebuild};
use std::path::Path;
use std::sync::Arc;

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

pub fn apply_source_maps(profile: &mut Profile, option: &SourceMaps, root: &Path) -> Result<()> {
    if matches!(option, SourceMaps::Find(false)) {
        return Ok(());
    }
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
