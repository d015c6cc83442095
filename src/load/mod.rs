//! Loading: bytes or packed objects go in, and a profile with every load option applied comes out.

mod duplicates;
mod files;
mod hidden_loops;
mod metrics;
#[cfg(all(test, unix))]
mod tests;

pub use duplicates::without_duplicates;
pub use files::runs_in;
pub use files::{Files, load_files};
pub use metrics::of_one_metric;

use crate::error::Result;
use crate::formats::{self, Options, Source, v8};
use crate::model::{Profile, Unit};
use crate::source_maps::{SourceMaps, apply_ignore_lists, apply_source_maps};
use crate::sources::{Project, hide_changed_files, name_app_packages, name_imported_app_packages};
use crate::transform::{cut_long_samples, limit_label_values};
use hidden_loops::warn_of_hidden_loops;
pub use hidden_loops::{called_names, calls_built_in, has_loop, lines_to_hottest};
use std::sync::Arc;

pub fn load_bytes(bytes: &[u8], options: &Options) -> Result<Profile> {
    finish(formats::read(Source::Bytes(bytes), options)?, options)
}

pub fn load_packed(packed: v8::Packed, options: &Options) -> Result<Profile> {
    finish(packed.unpack(&options.limits)?.into_profile(options)?, options)
}

/// Applies the options that do not depend on the format.
pub fn finish(mut profile: Profile, options: &Options) -> Result<Profile> {
    profile = limit_label_values(profile)?;
    if let Some(longest) = options.max_sample_duration.filter(|_| profile.unit() == Unit::Milliseconds) {
        let ticks = profile.unit().ticks_of(longest);
        profile = cut_long_samples(profile, ticks, ticks)?.0;
    }
    profile = metrics::in_wanted_metric(profile, options)?;
    Arc::make_mut(&mut profile.sources).root.clone_from(&options.root);
    let project = options.root.as_ref().map(Project::new);
    if let Some(project) = &project {
        apply_source_maps(&mut profile, &options.source_maps, project)?;
    }
    apply_ignore_lists(&mut profile);
    if let Some(project) = &project {
        hide_changed_files(&mut profile, project);
        if !matches!(options.source_maps, SourceMaps::Later) {
            warn_of_hidden_loops(&mut profile);
        }
        name_app_packages(&mut profile.functions, project);
        name_imported_app_packages(&mut profile.threads, project);
    }
    let for_heaps = Options { metric: None, ..options.clone() };
    for heap in profile.threads.iter_mut().flat_map(|thread| &mut thread.heaps) {
        *heap = finish(heap.clone(), &for_heaps)?;
    }
    profile.name = options.name.clone().or(profile.name);
    Ok(profile)
}
