//! Reading: bytes, files or packed objects in, a [`Profile`] out. The content decides the format.

pub mod builder;
mod detect;
mod doubts;
mod files;
mod options;
mod source;
pub mod v8;

pub use files::load_files;
pub use options::{GcPlacement, Limits, Options};

use crate::error::Result;
use crate::jsonxl;
use crate::model::Profile;
use crate::symbols::{Project, name_app_packages};
use crate::transform::cut_long_samples;
use detect::Format;
use source::Source;

pub fn load_bytes(bytes: &[u8], options: &Options) -> Result<Profile> {
    finish(read(Source::Bytes(bytes), options)?, options)
}

pub fn load_packed(packed: &v8::Packed, options: &Options) -> Result<Profile> {
    finish(packed.unpack(&options.limits)?.into_profile(options)?, options)
}

fn read(source: Source, options: &Options) -> Result<Profile> {
    options.limits.check_bytes(source.size())?;
    if let Some(raw) = v8::scan(&source, &options.limits)? {
        return raw.into_profile(options);
    }
    let bytes = source.whole(&options.limits)?;
    if bytes.starts_with(jsonxl::MAGIC) {
        let json = jsonxl::decode(&bytes, &|size| options.limits.check_expansion(bytes.len(), size))?;
        return read(Source::Bytes(&json), options);
    }
    match detect::format_of(&bytes)? {
        Format::V8 { wrappers } => v8::read(&bytes, wrappers, options),
    }
}

/// Applies the options that do not depend on the format.
fn finish(mut profile: Profile, options: &Options) -> Result<Profile> {
    if let Some(longest) = options.max_sample_duration {
        let ticks = longest * profile.unit.ticks();
        profile = cut_long_samples(profile, ticks, ticks)?.0;
    }
    if let Some(root) = &options.root {
        name_app_packages(&mut profile.functions, &Project::new(root));
    }
    profile.name = options.name.clone().or(profile.name);
    Ok(profile)
}
