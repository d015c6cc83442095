//! How the core asks for files. It does no I/O of its own, so the disk, a live process or texts in memory can all serve.

use std::fmt;
use std::io;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

/// A host only answers. Which files a profile may have read is decided by `sources::Project`.
pub trait Host: Send + Sync {
    /// The path with every link followed, or `None` if nothing is there.
    fn real_path(&self, path: &Path) -> Option<PathBuf>;

    /// Whether the last part of a path is a link, or `None` if nothing is there.
    fn is_link(&self, path: &Path) -> Option<bool>;

    /// Describes what the path leads to, after any links.
    fn metadata(&self, path: &Path) -> io::Result<Metadata>;

    /// The last `most` bytes of a regular file, or all of a smaller one.
    fn read_end(&self, path: &Path, most: u64) -> Option<Vec<u8>>;

    /// Whether a regular file holds just these bytes.
    fn has_bytes(&self, path: &Path, bytes: &[u8]) -> bool {
        self.read_end(path, bytes.len() as u64 + 1).is_some_and(|found| found == bytes)
    }

    /// The entries of a folder, in any order. A link is of the kind [`Kind::Other`].
    fn entries(&self, folder: &Path) -> io::Result<Vec<(PathBuf, Kind)>>;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    File,
    Folder,
    Other,
}

pub struct Metadata {
    pub kind: Kind,
    pub size: u64,
    /// `None` where the host has no times. Such a file never counts as changed since the recording.
    pub modified: Option<SystemTime>,
}

/// No real script, map or manifest is larger, since V8 could not hold its text.
const LARGEST_TEXT: u64 = 512 << 20;

impl dyn Host + '_ {
    pub fn modified(&self, path: &Path) -> Option<SystemTime> {
        self.metadata(path).ok()?.modified
    }

    /// Whether [`Self::read_text`] would give this text.
    pub fn has_text(&self, path: &Path, text: &str) -> bool {
        let Some(file) = self.metadata(path).ok().filter(|file| file.kind == Kind::File) else { return false };
        // A file with a byte order mark, or in UTF-16, is not the bytes of its text.
        let is_plain = file.size == text.len() as u64 && !text.starts_with('\u{feff}');
        if is_plain { self.has_bytes(path, text.as_bytes()) } else { self.read_text(path).is_some_and(|it| it == text) }
    }

    /// Reads only regular files, since opening a pipe would wait for a writer.
    pub fn read_text(&self, path: &Path) -> Option<String> {
        self.metadata(path).ok().filter(|file| file.kind == Kind::File && file.size <= LARGEST_TEXT)?;
        let bytes = self.read_end(path, LARGEST_TEXT)?;
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        // Text that needed no decoding keeps its buffer, since a copy of a large map costs more than its reading.
        if std::ptr::eq(text.as_bytes(), &bytes[..]) { String::from_utf8(bytes).ok() } else { Some(text.into_owned()) }
    }
}

/// A project's folder, and the host that has its files.
#[derive(Clone)]
pub struct Root {
    pub path: PathBuf,
    pub host: Arc<dyn Host>,
}

impl Deref for Root {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.path
    }
}

impl PartialEq for Root {
    fn eq(&self, other: &Self) -> bool {
        self.path == other.path && Arc::ptr_eq(&self.host, &other.host)
    }
}

impl fmt::Debug for Root {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.path.fmt(out)
    }
}
