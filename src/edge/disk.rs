//! This machine's file system, as the core sees it.

use crate::error::Result;
use crate::formats::{Limits, OpenFile, Options, Source, read_all};
use crate::host::{Host, Kind, Metadata, Root};
use crate::load::{self, Files};
use crate::memory::with_room;
use crate::model::Profile;
use serde::{Deserialize, Deserializer};
use std::fs::{self, File, FileType};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

struct Disk;

pub fn root_on_disk(path: impl Into<PathBuf>) -> Root {
    static DISK: LazyLock<Arc<dyn Host>> = LazyLock::new(|| Arc::new(Disk));
    Root { path: path.into(), host: DISK.clone() }
}

/// A root that a caller names in the options is a folder of this machine.
impl<'de> Deserialize<'de> for Root {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        PathBuf::deserialize(deserializer).map(root_on_disk)
    }
}

pub fn load_files(paths: &[PathBuf], options: &Options) -> Result<Profile> {
    load::load_files(&Disk, paths, options)
}

pub fn runs_in(folder: &Path) -> Vec<PathBuf> {
    load::runs_in(&Disk, folder)
}

impl Files for Disk {
    fn open(&self, path: &Path, limits: &Limits, read: &dyn Fn(Source) -> Result<Profile>) -> Result<Profile> {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return read(Source::Bytes(&read_all(&file, 0, limits)?));
        }
        let mut profile = read(Source::File(&file, metadata.len()))?;
        profile.threads.iter_mut().for_each(|thread| thread.written = metadata.modified().ok());
        Ok(profile)
    }
}

impl Host for Disk {
    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        fs::canonicalize(path).ok()
    }

    fn is_link(&self, path: &Path) -> Option<bool> {
        Some(path.symlink_metadata().ok()?.is_symlink())
    }

    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        let found = fs::metadata(path)?;
        Ok(Metadata { kind: kind_of(found.file_type()), size: found.len(), modified: found.modified().ok() })
    }

    fn read_end(&self, path: &Path, most: u64) -> Option<Vec<u8>> {
        let mut file = File::open(path).ok()?;
        let size = file.metadata().ok().filter(fs::Metadata::is_file)?.len();
        if size > most {
            file.seek(SeekFrom::Start(size - most)).ok()?;
        }
        let mut bytes = with_room(size.min(most) as usize).ok()?;
        file.take(most).read_to_end(&mut bytes).ok()?;
        Some(bytes)
    }

    /// A small buffer stays in the processor's cache, while a whole copy would have to fault its pages in.
    fn has_bytes(&self, path: &Path, bytes: &[u8]) -> bool {
        const STEP: usize = 128 << 10;
        let Ok(mut file) = File::open(path) else { return false };
        let mut buffer = vec![0; STEP.min(bytes.len())];
        let is_next = |part: &[u8]| file.read_exact(&mut buffer[..part.len()]).is_ok() && buffer[..part.len()] == *part;
        bytes.chunks(STEP).all(is_next) && matches!(file.read(&mut [0]), Ok(0))
    }

    fn entries(&self, folder: &Path) -> io::Result<Vec<(PathBuf, Kind)>> {
        fs::read_dir(folder)?.map(|entry| entry.and_then(|it| Ok((it.path(), kind_of(it.file_type()?))))).collect()
    }
}

fn kind_of(file_type: FileType) -> Kind {
    match (file_type.is_file(), file_type.is_dir()) {
        (true, _) => Kind::File,
        (_, true) => Kind::Folder,
        _ => Kind::Other,
    }
}

/// Files are read and never mapped, because a mapped file that shrinks kills the process.
impl OpenFile for File {
    #[cfg(unix)]
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        std::os::unix::fs::FileExt::read_at(self, buffer, offset)
    }

    #[cfg(windows)]
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        std::os::windows::fs::FileExt::seek_read(self, buffer, offset)
    }

    fn read_whole(&self, expected_size: u64, limits: &Limits) -> Result<Vec<u8>> {
        let mut file = self;
        file.rewind()?;
        read_all(file, expected_size, limits)
    }
}
