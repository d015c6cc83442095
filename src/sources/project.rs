//! Decides which files a profile can make us read. A profile may come from a stranger, and reports get shared.

use crate::host::{Host, Kind, Root};
use foldhash::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

pub struct Project<'a> {
    pub host: &'a dyn Host,
    /// The real path, or `None` if there is no such folder.
    root: Option<PathBuf>,
    pub root_as_given: &'a Path,
    /// The real path of each folder asked about. A project lasts for one load at most, so these do not go stale.
    folders: Mutex<HashMap<PathBuf, Option<PathBuf>>>,
}

impl<'a> Project<'a> {
    pub fn new(root: &'a Root) -> Self {
        Self { host: &*root.host, root: root.host.real_path(root), root_as_given: root, folders: Mutex::default() }
    }

    /// Whether a frame's file is spelt as one under the root. This only saves asking the host: a file must
    /// still pass [`Self::admit`] before it is read.
    pub fn seems_to_hold(&self, file: &str) -> bool {
        local_path(file).is_some_and(|path| {
            self.root.as_deref().into_iter().chain([self.root_as_given]).any(|root| path.starts_with(root))
        })
    }

    pub fn holds(&self, real: &Path) -> bool {
        self.root.as_ref().is_some_and(|root| real.starts_with(root))
    }

    /// The real path of a regular file, if it lies under the root.
    pub fn admit(&self, path: &Path) -> Option<PathBuf> {
        let root = self.root.as_ref()?;
        let is_file = |real: &Path| self.host.metadata(real).is_ok_and(|found| found.kind == Kind::File);
        self.real_path(path).filter(|real| real.starts_with(root) && is_file(real))
    }

    /// On Unix, a real path takes a system call for each of its parts, and most scripts share their folder.
    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        let parts = path.parent().zip(path.file_name()).filter(|_| cfg!(unix) && path.is_absolute());
        let Some((folder, name)) = parts else { return self.host.real_path(path) };
        let mut folders = self.folders.lock().unwrap_or_else(PoisonError::into_inner);
        let real = folders.entry(folder.into()).or_insert_with(|| self.host.real_path(folder)).as_ref()?.join(name);
        drop(folders);
        if self.host.is_link(&real)? { self.host.real_path(&real) } else { Some(real) }
    }

    /// A link with a script's name could lead to any file, so the real path is what must look like one.
    pub fn admit_script(&self, file: &str) -> Option<PathBuf> {
        self.admit(local_path(file)?).filter(|real| is_script(real))
    }

    pub fn read_text(&self, path: &Path) -> Option<String> {
        self.host.read_text(&self.admit(path)?)
    }
}

/// A frame's file as a path on this machine. On Windows, even to look at `//host/share` would use the network.
pub fn local_path(file: &str) -> Option<&Path> {
    let is_remote = matches!(file.as_bytes(), [b'/' | b'\\', b'/' | b'\\', ..]);
    Some(Path::new(file)).filter(|path| path.is_absolute() && !is_remote && file.len() < 4096)
}

pub fn is_script(path: &Path) -> bool {
    let extensions = ["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "vue", "svelte", "coffee"];
    path.extension().is_some_and(|extension| extensions.iter().any(|known| extension == *known))
}
