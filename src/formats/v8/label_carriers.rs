//! Hides the frames that carry labels in a file of an earlier release, whose recorder left them in the program's stacks.

use crate::error::Result;
use crate::model::Profile;
use crate::transform::hide_files;

const FOLDER: &str = "/lib/record/";
const CARRIERS: [&str; 6] = ["labels.js", "label-log.js", "requests.js", "routes.js", "hono.js", "clock.js"];
/// Whatever runs under a label has one of these above it.
const ENTRANCES: [(&str, &str); 4] = [
    ("labels.js", "runLabelled"),
    ("labels.js", "runIn"),
    ("requests.js", "emitForServer"),
    ("requests.js", "emitForRequest"),
];

/// A program can have files of these names too, so our folder is known by its package or its functions.
pub fn without_label_carriers(profile: Profile) -> Result<Profile> {
    let functions = profile.functions.clone();
    let own_package = |id| {
        let (package, file) = functions.file_of(id)?.rsplit_once(FOLDER)?;
        (package.ends_with("/cpuprof-native") || ENTRANCES.contains(&(file, &functions[id].name))).then_some(package)
    };
    let own: Vec<_> = functions.ids().filter_map(own_package).collect();
    hide_files(profile, |file| {
        file.rsplit_once(FOLDER).is_some_and(|(package, file)| own.contains(&package) && CARRIERS.contains(&file))
    })
}
