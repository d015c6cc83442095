//! The files that were dropped on the page, as a host. The browser reads each part when it is asked for.

use crate::error::Result;
use crate::formats::{Limits, OpenFile, Source};
use crate::host::{Host, Kind, Metadata};
use crate::load::Files;
use crate::memory::filled;
use crate::model::Profile;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

#[link(wasm_import_module = "page")]
unsafe extern "C" {
    /// Copies bytes of a file to `into`, and gives their number. It is negative if the file cannot be read.
    fn read(file: u32, into: *mut u8, length: usize, offset: f64) -> i32;
}

#[derive(Clone, Copy)]
struct File {
    index: u32,
    size: u64,
}

pub struct Dropped(BTreeMap<PathBuf, File>);

impl Dropped {
    /// Takes each file's path and size, in the page's order from `first` on.
    pub fn new(first: u32, files: Vec<(PathBuf, u64)>) -> Self {
        Self((first..).zip(files).map(|(index, (path, size))| (path, File { index, size })).collect())
    }

    fn below<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a Path> {
        self.0.range(folder.to_path_buf()..).map_while(move |(path, _)| path.strip_prefix(folder).ok())
    }

    fn file(&self, path: &Path) -> io::Result<File> {
        self.0.get(path).copied().ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}

impl File {
    fn read_from(&self, start: u64) -> Result<Vec<u8>> {
        let mut bytes = filled(usize::try_from(self.size - start).unwrap_or(usize::MAX), 0)?;
        let mut done = 0;
        while let count @ 1.. = self.read_at(&mut bytes[done..], start + done as u64)? {
            done += count;
        }
        bytes.truncate(done);
        Ok(bytes)
    }
}

impl OpenFile for File {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        // SAFETY: the page writes at most `length` bytes, to this buffer alone.
        let count = unsafe { read(self.index, buffer.as_mut_ptr(), buffer.len(), offset as f64) };
        usize::try_from(count)
            .map_err(|_| io::Error::other("the browser cannot read it; it may have changed since the drop"))
    }

    fn read_whole(&self, _: u64, limits: &Limits) -> Result<Vec<u8>> {
        limits.check_bytes(self.size)?;
        self.read_from(0)
    }
}

impl Files for Dropped {
    fn open(&self, path: &Path, _: &Limits, read: &dyn Fn(Source) -> Result<Profile>) -> Result<Profile> {
        let file = self.file(path)?;
        read(Source::File(&file, file.size))
    }
}

impl Host for Dropped {
    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        self.metadata(path).ok().map(|_| path.into())
    }

    fn is_link(&self, path: &Path) -> Option<bool> {
        self.metadata(path).ok().map(|_| false)
    }

    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        match self.file(path) {
            Err(_) if self.below(path).next().is_some() => Ok(Metadata { kind: Kind::Folder, size: 0, modified: None }),
            file => Ok(Metadata { kind: Kind::File, size: file?.size, modified: None }),
        }
    }

    fn read_end(&self, path: &Path, most: u64) -> Option<Vec<u8>> {
        let file = self.file(path).ok()?;
        file.read_from(file.size.saturating_sub(most)).ok()
    }

    fn entries(&self, folder: &Path) -> io::Result<Vec<(PathBuf, Kind)>> {
        let paths: BTreeSet<_> = self.below(folder).filter_map(|rest| Some(folder.join(rest.iter().next()?))).collect();
        paths.into_iter().map(|path| Ok((path.clone(), self.metadata(&path)?.kind))).collect()
    }
}
