//! Loading: bytes, files or packed objects go in, and a profile with every load option applied comes out.

mod files;
mod metrics;

pub use files::load_files;

use crate::error::Result;
use crate::formats::{self, Options, Source, v8};
use crate::model::{Profile, Unit};
use crate::symbols::{
    Project, SourceMaps, apply_source_maps, hide_changed_files, name_app_packages, warn_of_hidden_loops,
};
use crate::transform::cut_long_samples;
use std::sync::Arc;

pub fn load_bytes(bytes: &[u8], options: &Options) -> Result<Profile> {
    finish(formats::read(Source::Bytes(bytes), options)?, options)
}

pub fn load_packed(packed: v8::Packed, options: &Options) -> Result<Profile> {
    finish(packed.unpack(&options.limits)?.into_profile(options)?, options)
}

/// Applies the options that do not depend on the format.
pub fn finish(mut profile: Profile, options: &Options) -> Result<Profile> {
    metrics::check_metric(&profile, options)?;
    if let Some(longest) = options.max_sample_duration.filter(|_| profile.unit() == Unit::Milliseconds) {
        let ticks = profile.unit().ticks_of(longest);
        profile = cut_long_samples(profile, ticks, ticks)?.0;
    }
    Arc::make_mut(&mut profile.sources).root.clone_from(&options.root);
    if let Some(root) = &options.root {
        apply_source_maps(&mut profile, &options.source_maps, root)?;
        hide_changed_files(&mut profile, root);
        if !matches!(options.source_maps, SourceMaps::Later) {
            warn_of_hidden_loops(&mut profile);
        }
        name_app_packages(&mut profile.functions, &Project::new(root));
    }
    profile.name = options.name.clone().or(profile.name);
    Ok(profile)
}
