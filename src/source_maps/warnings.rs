//! Warns of the scripts whose frames could not be taken back to their source.

use crate::model::{Category, MapFault, Profile};
use crate::symbols::{origin_of_file, relative_to};
use foldhash::HashMap;
use std::sync::Arc;

/// This many of the app's scripts are named in warnings. The rest are only counted.
const MOST_NAMED: usize = 5;

/// Also hides the source of a script whose lines are those of another text.
pub fn warn_of_faults(profile: &mut Profile, root: &str) {
    let faults: HashMap<_, _> = profile
        .threads
        .iter()
        .flat_map(|thread| &thread.scripts.faults)
        .map(|(file, &fault)| (file.as_str(), fault))
        .collect();
    if faults.is_empty() {
        return;
    }
    let mut named = 0;
    for file in profile.functions.files() {
        let Some(&fault) = faults.get(file) else { continue };
        let subject = if origin_of_file(file).0 == Category::Dependency {
            // Many packages leave out the maps that they link to, and their users can do nothing about it.
            if fault == MapFault::Missing {
                continue;
            }
            "Scripts of dependencies"
        } else {
            named += 1;
            if named <= MOST_NAMED { relative_to(file, root).unwrap_or(file) } else { "Other scripts" }
        };
        profile.warnings.add(fault.code(), format!("{subject}: {}", explanation(fault)), 1);
        if fault == MapFault::OtherText {
            Arc::make_mut(&mut profile.sources).embedded.insert(file.into(), None);
        }
    }
}

fn explanation(fault: MapFault) -> &'static str {
    match fault {
        MapFault::Missing => "the source map is missing, or outside the root. The frames stay as recorded.",
        MapFault::Broken => "the source map cannot be decoded. The frames stay as recorded.",
        MapFault::Stale => "changed after the profile was written. The frames stay as recorded.",
        MapFault::Ambiguous => {
            "the names of the given source maps do not tell which is for it. The frames stay as recorded."
        }
        MapFault::OtherText => {
            "the recorded lines are not those of this file, so its source is not shown. It was edited, or a loader \
             such as tsx compiled it in memory; `cpuprof run` records a loader's source maps."
        }
        MapFault::OtherLines => "the lines inside its functions are those of the compiled text, so they are left out.",
    }
}
