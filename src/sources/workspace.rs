//! Gives app code the name in its nearest `package.json`, so that a workspace splits by package.

use super::project::{Project, local_path};
use crate::model::{Category, Functions, PackageId, Thread};
use foldhash::HashMap;
use serde::Deserialize;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

#[derive(Deserialize)]
struct Manifest {
    name: String,
}

pub fn name_app_packages(functions: &mut Arc<Functions>, project: &Project) {
    let mut folders = Folders { project, real: HashMap::default(), names: HashMap::default() };
    let mut of_folder: HashMap<PathBuf, Option<PackageId>> = HashMap::default();
    let mut of_file = vec![None; functions.files().len()];
    for id in functions.ids() {
        let Some(file) = functions[id].file.filter(|_| functions[id].category == Category::App) else { continue };
        let package = *of_file[file].get_or_insert_with(|| {
            *of_folder.entry(local_path(functions.file_of(id)?)?.parent()?.into()).or_insert_with_key(|folder| {
                let name = folders.nearest_name(folder)?;
                Some(Arc::make_mut(functions).add_package(&name))
            })
        });
        if let Some(package) = package {
            Arc::make_mut(functions).set_package(id, package);
        }
    }
}

pub fn name_imported_app_packages(threads: &mut [Thread], project: &Project) {
    let mut folders = Folders { project, real: HashMap::default(), names: HashMap::default() };
    for thread in threads.iter_mut().filter(|thread| !thread.imports.is_empty()) {
        for import in Arc::make_mut(&mut thread.imports).iter_mut().filter(|it| it.package == Category::App.package()) {
            let folder = local_path(&import.file).and_then(Path::parent);
            if let Some(name) = folder.and_then(|folder| folders.nearest_name(folder)) {
                import.package = name;
            }
        }
    }
}

/// Asks the host only about real folders and their direct entries, however long a path the profile makes up.
struct Folders<'a> {
    project: &'a Project<'a>,
    /// Where an entry of a real folder leads.
    real: HashMap<PathBuf, Option<PathBuf>>,
    /// The name in each real folder's manifest.
    names: HashMap<PathBuf, Option<String>>,
}

impl Folders<'_> {
    fn nearest_name(&mut self, folder: &Path) -> Option<String> {
        let (mut current, mut in_project) = (PathBuf::new(), Vec::new());
        for part in folder.components() {
            let follow = |path: &PathBuf| {
                // On a disk, `is_link` takes one system call, while `real_path` takes one for each part of the path.
                let is_within = matches!(part, Component::Normal(_)) && self.project.holds(&current);
                let is_real = is_within && !self.project.host.is_link(path)?;
                if is_real { Some(path.clone()) } else { self.project.host.real_path(path) }
            };
            let Some(real) = self.real.entry(current.join(part)).or_insert_with_key(follow) else { break };
            current.clone_from(real);
            in_project.extend(self.project.holds(real).then(|| real.clone()));
        }
        in_project.into_iter().rev().find_map(|folder| self.name_in(folder))
    }

    /// A manifest without a name, such as one that only sets the module type, is passed over.
    fn name_in(&mut self, folder: PathBuf) -> Option<String> {
        let read = |folder: &PathBuf| {
            let manifest: Manifest =
                serde_json::from_str(&self.project.read_text(&folder.join("package.json"))?).ok()?;
            Some(manifest.name).filter(|name| !name.is_empty())
        };
        self.names.entry(folder).or_insert_with_key(read).clone()
    }
}
