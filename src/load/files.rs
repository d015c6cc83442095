//! Reads profiles from files and folders, and lays their threads side by side.

use super::{finish, of_one_metric, without_duplicates};
use crate::error::{Code, Error, Result};
use crate::formats::{Limits, Options, Source, read, side_by_side};
use crate::host::{Host, Kind};
use crate::model::{Profile, Unit};
use crate::transform::as_runs;
use rayon::prelude::*;
use std::path::{Path, PathBuf};

/// A host whose files can be read as profiles.
pub trait Files: Host {
    /// `limits` bounds what is read of a pipe, which has no size.
    fn open(&self, path: &Path, limits: &Limits, read: &dyn Fn(Source) -> Result<Profile>) -> Result<Profile>;

    fn is(&self, kind: Kind, path: &Path) -> bool {
        self.metadata(path).is_ok_and(|found| found.kind == kind)
    }
}

pub fn load_files(files: &dyn Files, paths: &[PathBuf], options: &Options) -> Result<Profile> {
    let profiles = in_parallel(paths, |path| {
        if files.is(Kind::Folder, path) { read_folder(files, path, options) } else { read_file(files, path, options) }
    });
    let profiles = profiles.into_iter().collect::<Result<Vec<_>>>()?;
    // Every path was named, so none is left out unless the caller has chosen a metric.
    let profiles = if options.metric.is_some() { of_one_metric(profiles, options)? } else { profiles };
    let are_runs = paths.len() > 1 && paths.iter().all(|path| is_run_folder(files, path));
    let profiles = if are_runs { as_runs(&profiles)? } else { profiles };
    finish(side_by_side(&profiles, &options.limits)?, options)
}

/// One file needs no thread pool.
fn in_parallel<R: Send>(paths: &[PathBuf], read: impl Fn(&Path) -> R + Sync) -> Vec<R> {
    if let [path] = paths { vec![read(path)] } else { paths.par_iter().map(|path| read(path)).collect() }
}

fn read_file(files: &dyn Files, path: &Path, options: &Options) -> Result<Profile> {
    let profile = files
        .open(path, &options.limits, &|source| read(source, options))
        .map_err(|error| error.within(path.display()))?;
    Ok(Profile { name: profile.name.or_else(|| name_of(path)), ..profile })
}

/// Reads the folder's own files, in the order of their names, and passes over those that are no profiles.
fn read_folder(files: &dyn Files, folder: &Path, options: &Options) -> Result<Profile> {
    let mut paths = listed(files, folder)?;
    // A hidden file may be one that is still being written.
    paths.retain(|path| name_of(path).is_some_and(|name| !name.starts_with('.')) && files.is(Kind::File, path));

    let profiles = in_parallel(&paths, |path| match read_file(files, path, options) {
        Err(error) if is_other_file(path, &error) => None,
        result => Some(result.map(|profile| (name_of(path).unwrap_or_default(), profile))),
    });
    let mut profiles = without_duplicates(profiles.into_iter().flatten().collect::<Result<_>>()?)?;
    // Any text whose lines end in numbers reads as folded stacks, so such files count only if there are no others.
    let is_bare_count = |profile: &Profile| profile.metric == Unit::None.into();
    if !profiles.iter().all(is_bare_count) {
        profiles.retain(|profile| !is_bare_count(profile));
    }
    let runs = if profiles.is_empty() { runs_in(files, folder) } else { Vec::new() };
    if !runs.is_empty() {
        return read_runs(files, folder, &runs, options);
    }
    if profiles.is_empty() {
        let extension = folder.extension().unwrap_or_default().to_string_lossy();
        let advice = match &*extension {
            "trace" => "If it is a recording of Instruments, open it in speedscope, export it, and pass that file",
            _ if extension.starts_with("clinic-") || extension == "0x" => {
                "It is the data of Clinic or 0x. Record with `cpuprof run`, or pass the isolate-*-v8.log of the run"
            }
            _ => "Record some with `cpuprof run` or `node --cpu-prof`",
        };
        return Err(Error::new(
            Code::NoProfile,
            format_args!("{}: the folder holds no CPU profile. {advice}", folder.display()),
        ));
    }
    let mut profile = side_by_side(&of_one_metric(profiles, options)?, &options.limits)?;
    for thread in &mut profile.threads {
        thread.name = thread.name.take().or_else(|| profile.name.clone());
    }
    Ok(Profile { name: name_of(folder), ..profile })
}

fn listed(files: &dyn Files, folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = files.entries(folder).map_err(|error| Error::from(error).within(folder.display()))?;
    let mut paths: Vec<_> = entries.into_iter().map(|entry| entry.0).collect();
    paths.sort_by_cached_key(|path| numbers_padded(&path.to_string_lossy()));
    Ok(paths)
}

/// The folders that `cpuprof run` has left in this one.
pub fn runs_in(files: &dyn Files, folder: &Path) -> Vec<PathBuf> {
    listed(files, folder).into_iter().flatten().filter(|path| is_run_folder(files, path)).collect()
}

/// A folder that holds no profile of its own stands for the runs that `cpuprof run` has left in it.
fn read_runs(files: &dyn Files, folder: &Path, runs: &[PathBuf], options: &Options) -> Result<Profile> {
    let mut runs = in_parallel(runs, |run| read_folder(files, run, options)).into_iter().collect::<Result<Vec<_>>>()?;
    let mut name = name_of(folder);
    if runs.len() > 1 {
        name = name.map(|name| format!("{name} (sum of {} runs)", runs.len()));
        runs = as_runs(&runs)?;
    }
    Ok(Profile { name, ..side_by_side(&runs, &options.limits)? })
}

/// A link is not followed further down, since it could lead back up.
fn is_run_folder(files: &dyn Files, path: &Path) -> bool {
    let is_run = |path: &Path| name_of(path).and_then(|name| name.strip_prefix("run-")?.parse::<u32>().ok()).is_some();
    is_run(path)
        && files.is(Kind::Folder, path)
        && !(files.is_link(path) == Some(true) && path.parent().is_some_and(is_run))
}

fn is_other_file(path: &Path, error: &Error) -> bool {
    let claims_to_be_ours =
        path.extension().is_some_and(|extension| extension == "cpuprofile" || extension == "jsonxl");
    matches!(error.code, Code::UnknownFormat | Code::NoProfile) && !claims_to_be_ours
}

fn name_of(path: &Path) -> Option<String> {
    Some(path.file_name()?.to_string_lossy().into_owned())
}

/// Pads the numbers in a name with zeros, so that `thread-2` sorts before `thread-10`.
fn numbers_padded(name: &str) -> Vec<u8> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let padding = |run: &[u8]| if run[0].is_ascii_digit() { 20usize.saturating_sub(run.len()) } else { 0 };
    runs.flat_map(|run| std::iter::repeat_n(b'0', padding(run)).chain(run.iter().copied())).collect()
}
