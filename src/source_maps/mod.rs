//! Source maps: from the frames of generated scripts to the functions that someone wrote.

mod finder;
mod fit;
mod generated;
mod heads;
mod kept;
mod locations;
mod map;
mod mappings;
mod open_scripts;
mod outline;
mod pairing;
mod reading;
mod rebuild;
mod script;
mod starters;
mod text;
mod warnings;

pub use finder::SourceMaps;
pub use locations::resolve as resolve_url;
pub use open_scripts::recorded_scripts;
pub use outline::outline_of;
pub use reading::embedded_map;

use crate::error::Result;
use crate::host::Root;
use crate::model::{Category, MapFault, MapSearch, Profile, Thread};
use crate::sources::Project;
use crate::symbols::{file_of_path, file_of_url, origin_of_file};
use finder::Finder;
use foldhash::{HashMap, HashSet};
use kept::TrimsKept;
use open_scripts::{RecordedScript, open_scripts};
use pairing::pair;
use rayon::prelude::*;
use reading::MapFiles;
use rebuild::{Mapped, is_stale, rebuild};
use std::mem::take;
use std::path::Path;
use std::sync::Arc;

/// For a profile of one thread: applies the maps that were recorded with it. They are those of the text that ran.
pub fn apply_recorded_maps(profile: &mut Profile, option: &SourceMaps, root: &Root) -> Result<()> {
    if matches!(option, SourceMaps::Find(false)) || profile.threads[0].scripts.maps.is_empty() {
        return Ok(());
    }
    let maps = take(&mut Arc::make_mut(&mut profile.threads[0].scripts).maps);
    let given = SourceMaps::Given(maps.into_iter().map(|(url, map)| (file_of_url(&url).into(), map)).collect());
    map_scripts(profile, &given, &Project::new(root), false).map(drop)
}

/// Applies the maps that the caller supplies or the scripts link to, and warns of each script that is left wrong.
pub fn apply_source_maps(profile: &mut Profile, option: &SourceMaps, project: &Project) -> Result<()> {
    if matches!(option, SourceMaps::Later) {
        return Ok(());
    }
    let was_stored = profile.threads.iter().all(|thread| thread.scripts.search != MapSearch::Pending);
    let searches = !matches!(option, SourceMaps::Find(false));
    let outcome = if searches { map_scripts(profile, option, project, true)? } else { Outcome::NoScripts };
    fit::check_positions(profile, project)?;
    if outcome != Outcome::NoScripts {
        let pending = profile.threads.iter_mut().filter(|thread| thread.scripts.search == MapSearch::Pending);
        pending.for_each(|thread| Arc::make_mut(&mut thread.scripts).search = MapSearch::Done);
    }
    warnings::warn_of_faults(profile, &file_of_path(project.root_as_given));
    if was_stored && matches!(option, SourceMaps::Named(_)) && outcome != Outcome::Mapped {
        let message = "None of the given source maps is for a script that was left unmapped when it was stored.";
        profile.warnings.add("source-map-unused", message, 1);
    }
    Ok(())
}

/// Makes dependencies of the files in the maps' ignore lists, whether the maps were applied now or before it was stored.
pub fn apply_ignore_lists(profile: &mut Profile) {
    let files: HashSet<_> = profile.threads.iter().flat_map(|it| &it.scripts.ignored).map(String::as_str).collect();
    if files.is_empty() {
        return;
    }
    let functions = Arc::make_mut(&mut profile.functions);
    for id in functions.ids() {
        if functions[id].category == Category::App && functions.file_of(id).is_some_and(|file| files.contains(file)) {
            functions.set_category(id, Category::Dependency);
        }
    }
}

#[derive(PartialEq)]
enum Outcome {
    /// No script is in the project or has a supplied map, so another root or machine may still find maps.
    NoScripts,
    NoMaps,
    Mapped,
}

fn map_scripts(profile: &mut Profile, option: &SourceMaps, project: &Project, follows_links: bool) -> Result<Outcome> {
    let _trim = TrimsKept;
    let (recorded, files) = (starters::with_starters(profile)?, MapFiles::new(project.host));
    let mut scripts = open_scripts(&recorded, !matches!(option, SourceMaps::Find(_)))?;
    let pairings = match option {
        SourceMaps::Named(named) => {
            let file_member = |path: &Path| files.read(path).ok()?.file.clone();
            pair(project.host, &scripts.iter().map(|script| script.file).collect::<Vec<_>>(), named, file_member)?
        }
        _ => HashMap::default(),
    };
    let root = file_of_path(project.root_as_given);
    let finder = Finder { profile: &recorded, option, project, root, files, pairings };
    scripts.retain(|script| {
        finder.has_supplied_map(script.file) || (follows_links && finder.may_have_own_map(script.file))
    });
    let found: Vec<_> = match &scripts[..] {
        [] => return Ok(Outcome::NoScripts),
        [only] => vec![finder.find(only)],
        _ => scripts.par_iter().map(|script| finder.find(script)).collect(),
    };

    let mut mapped = HashMap::default();
    for (script, found) in scripts.iter().zip(found) {
        let Some(found) = found else { continue };
        let is_supplied = finder.has_supplied_map(script.file);
        let open =
            profile.threads.iter_mut().enumerate().filter(|(_, it)| it.scripts.is_open(script.file, is_supplied));
        let threads = open.filter_map(|(index, thread)| note_fault(thread, script, &found).then_some(index)).collect();
        if let Ok(own) = found {
            mapped.insert(script.id, Mapped { threads, ..own });
        }
    }
    drop(finder);
    if mapped.is_empty() {
        return Ok(Outcome::NoMaps);
    }
    profile.functions = recorded.functions.clone();
    rebuild(profile, &mut mapped)?;
    for script in &scripts {
        mapped.remove(&script.id).into_iter().for_each(|own| note_mapped(profile, script.file, own));
    }
    Ok(Outcome::Mapped)
}

/// Returns whether the map holds for this thread.
fn note_fault(thread: &mut Thread, script: &RecordedScript, found: &std::result::Result<Mapped, MapFault>) -> bool {
    let fault = match found {
        Ok(own) => is_stale(own.changed, thread).then_some(MapFault::Stale),
        Err(fault) => Some(*fault),
    };
    let faults = &mut Arc::make_mut(&mut thread.scripts).faults;
    match fault {
        Some(fault) => faults.insert(script.file.into(), fault),
        None => faults.remove(script.file),
    };
    fault.is_none()
}

fn note_mapped(profile: &mut Profile, script: &str, own: Mapped) {
    for &thread in &own.threads {
        let files = own.script.sources.values().map(|source| source.file.as_str()).chain([script]);
        let scripts = Arc::make_mut(&mut profile.threads[thread].scripts);
        scripts.mapped.extend(files.map(String::from));
        let ignored = own.script.sources.values().filter(|source| source.is_ignored).map(|source| &source.file);
        scripts.ignored.extend(ignored.filter(|file| origin_of_file(file).0 == Category::App).cloned());
    }
    for source in own.script.sources.into_values() {
        if let Some(text) = source.text.filter(|_| source.is_embedded) {
            Arc::make_mut(&mut profile.sources).embedded.insert(source.file, Some(text.text.clone()));
        }
    }
}
