//! Gives app code the name in its nearest `package.json`, so that a workspace splits by package.

use super::project::{Project, local_path};
use crate::model::{Category, Functions};
use foldhash::HashMap;
use serde::Deserialize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Deserialize)]
struct Manifest {
    name: String,
}

pub fn name_app_packages(functions: &mut Arc<Functions>, project: &Project) {
    let mut of_folder: HashMap<PathBuf, Option<String>> = HashMap::default();
    // A manifest without a name, such as one that only sets the module type, is passed over.
    let mut name_in = |folder: &Path| {
        let read = || serde_json::from_str::<Manifest>(&project.read_text(&folder.join("package.json"))?).ok();
        of_folder
            .entry(folder.into())
            .or_insert_with(|| read().map(|manifest| manifest.name).filter(|name| !name.is_empty()))
            .clone()
    };
    let mut of_file = vec![None; functions.files().len()];
    for id in functions.ids() {
        let Some(file) = functions[id].file.filter(|_| functions[id].category == Category::App) else { continue };
        let package = *of_file[file].get_or_insert_with(|| {
            let name = local_path(functions.file_of(id)?)?.ancestors().skip(1).find_map(&mut name_in)?;
            Some(Arc::make_mut(functions).add_package(&name))
        });
        if let Some(package) = package {
            Arc::make_mut(functions).set_package(id, package);
        }
    }
}
