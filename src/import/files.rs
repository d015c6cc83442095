//! Profiles from files.

use super::source::{Source, read_all};
use super::{Options, finish, read};
use crate::error::Result;
use crate::model::Profile;
use crate::transform::merge;
use std::fs::File;
use std::path::{Path, PathBuf};

pub fn load_files(paths: &[PathBuf], options: &Options) -> Result<Profile> {
    let profiles = paths.iter().map(|path| read_file(path, options).map_err(|error| error.within(path.display())));
    finish(merge(&profiles.collect::<Result<Vec<_>>>()?)?, options)
}

fn read_file(path: &Path, options: &Options) -> Result<Profile> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    let mut profile = if metadata.is_file() {
        read(Source::File(&file, metadata.len()), options)?
    } else {
        read(Source::Bytes(&read_all(&file, 0, &options.limits)?), options)?
    };
    profile.name = profile.name.or_else(|| Some(path.file_name()?.to_string_lossy().into_owned()));
    Ok(profile)
}
