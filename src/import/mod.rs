//! Reading: bytes, files or packed objects in, a [`Profile`] out. The content decides the format.

pub mod builder;
mod detect;
mod doubts;
mod files;
mod folded;
mod gzip;
mod macos_sample;
mod options;
mod source;
mod speedscope;
mod tick_log;
mod trace;
pub mod v8;

pub use files::load_files;
pub use options::{GcPlacement, Limits, Options};

use crate::error::Result;
use crate::jsonxl;
use crate::model::{Profile, Unit};
use crate::symbols::{
    Project, SourceMaps, apply_source_maps, hide_changed_files, name_app_packages, warn_of_hidden_loops,
};
use crate::transform::{cut_long_samples, merge};
use detect::JsonFormat;
use source::Source;
use std::sync::Arc;

/// Far past any real time or total, and far from where sums would overflow.
const MOST_TICKS: f64 = 1e24;

pub fn load_bytes(bytes: &[u8], options: &Options) -> Result<Profile> {
    finish(read(Source::Bytes(bytes), options)?, options)
}

pub fn load_packed(packed: v8::Packed, options: &Options) -> Result<Profile> {
    finish(packed.unpack(&options.limits)?.into_profile(options)?, options)
}

/// Enough of a file to tell text from other data, and which data.
const START: usize = 4096;

fn read(source: Source, options: &Options) -> Result<Profile> {
    if source.view(0, START, &mut Vec::new())?.starts_with(gzip::MAGIC) {
        options.limits.check_bytes(source.size())?;
        let inflated = gzip::inflate(&source.whole(&options.limits)?, &options.limits)?;
        return read_plain(Source::Bytes(&inflated), source.size(), options);
    }
    read_plain(source, source.size(), options)
}

/// `stored_size` is that of the input as it was given.
fn read_plain(source: Source, stored_size: u64, options: &Options) -> Result<Profile> {
    let (limits, mut buffer) = (&options.limits, Vec::new());
    let start = source.view(0, START, &mut buffer)?;
    if start.starts_with(jsonxl::MAGIC) {
        let json = jsonxl::decode(&source.whole(limits)?, &|size| limits.check_expansion(stored_size, size))?;
        return read_plain(Source::Bytes(&json), stored_size, options);
    }
    if detect::is_binary(start) && !start.starts_with(b"{\"") {
        return Err(detect::refuse_binary(start));
    }
    limits.check_bytes(source.size())?;
    if let Some(raw) = v8::scan(&source, limits)? {
        return raw.into_profile(options);
    }
    let bytes = source.whole(limits)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    if text.len() != bytes.len()
        && let Some(raw) = v8::scan(&Source::Bytes(text.as_bytes()), limits)?
    {
        return raw.into_profile(options);
    }
    match detect::json_format(&text)? {
        Some(JsonFormat::V8 { wrappers }) => v8::read(text.as_bytes(), wrappers, options),
        Some(JsonFormat::Trace) => trace::read(&text, options),
        Some(JsonFormat::Speedscope) => speedscope::read(text.as_bytes(), options),
        None if tick_log::is_one(&text) => tick_log::read(&text, options),
        None if macos_sample::is_one(&text) => macos_sample::read(&text, options),
        None if folded::is_one(&text) => folded::read(&text, options),
        None => Err(detect::not_a_profile()),
    }
}

/// Merges the profiles of one input, whose limits hold for them together.
fn side_by_side(profiles: Vec<Result<Profile>>, limits: &Limits) -> Result<Profile> {
    let profiles = profiles.into_iter().collect::<Result<Vec<_>>>()?;
    if profiles.len() > 1 {
        limits.check_nodes(profiles.iter().map(|profile| profile.tree.count()).sum())?;
        limits.check_samples(
            profiles.iter().flat_map(|profile| &profile.threads).map(|thread| thread.samples.count()).sum(),
        )?;
    }
    merge(&profiles)
}

/// Applies the options that do not depend on the format.
pub fn finish(mut profile: Profile, options: &Options) -> Result<Profile> {
    if let Some(longest) = options.max_sample_duration.filter(|_| profile.unit == Unit::Milliseconds) {
        let ticks = profile.unit.ticks_of(longest);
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

/// Panics if the scanner, cutting `bytes` into pieces of this size, reads what serde_json would not.
#[cfg(any(test, fuzzing))]
pub fn assert_scanner_agrees(bytes: &[u8], piece_size: usize) {
    let options = Options::default();
    let Ok(Some(raw)) = v8::scan_in_pieces(&Source::Bytes(bytes), &options.limits, v8::PieceSize(piece_size)) else {
        return;
    };
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let Ok(Some(JsonFormat::V8 { wrappers })) = detect::json_format(&text) else { panic!("only the scanner takes it") };
    assert_eq!(raw.into_profile(&options), v8::read(text.as_bytes(), wrappers, &options));
}
