//! The only files that a profile can make us read. It may come from a stranger, and reports get shared.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// No real script, map or manifest is larger: V8 could not hold its text.
const LARGEST_FILE: u64 = 512 << 20;

pub struct Project {
    /// The real path, or `None` if there is no such folder.
    root: Option<PathBuf>,
    root_as_given: PathBuf,
}

impl Project {
    pub fn new(root: &Path) -> Self {
        Self { root: fs::canonicalize(root).ok(), root_as_given: root.into() }
    }

    /// Whether a frame's file is spelt as one under the root. It spares the disk, and admits nothing.
    pub fn seems_to_hold(&self, file: &str) -> bool {
        local_path(file)
            .is_some_and(|path| self.root.iter().chain([&self.root_as_given]).any(|root| path.starts_with(root)))
    }

    pub fn holds(&self, real: &Path) -> bool {
        self.root.as_ref().is_some_and(|root| real.starts_with(root))
    }

    /// The real path of a regular file, if it lies under the root.
    pub fn admit(&self, path: &Path) -> Option<PathBuf> {
        let root = self.root.as_ref()?;
        fs::canonicalize(path).ok().filter(|real| real.starts_with(root) && real.is_file())
    }

    /// A link with a script's name could lead to any file, so the real path is what must look like one.
    pub fn admit_script(&self, file: &str) -> Option<PathBuf> {
        self.admit(local_path(file)?).filter(|real| is_script(real))
    }

    pub fn read_text(&self, path: &Path) -> Option<String> {
        read_text(&self.admit(path)?)
    }
}

/// A frame's file as a path on this machine. On Windows, even to look at `//host/share` would use the network.
pub fn local_path(file: &str) -> Option<&Path> {
    let is_remote = matches!(file.as_bytes(), [b'/' | b'\\', b'/' | b'\\', ..]);
    Some(Path::new(file)).filter(|path| path.is_absolute() && !is_remote && file.len() < 4096)
}

fn is_script(path: &Path) -> bool {
    let extensions = ["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "vue", "svelte", "coffee"];
    path.extension().is_some_and(|extension| extensions.iter().any(|known| extension == *known))
}

pub fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

pub fn read_text(path: &Path) -> Option<String> {
    let file = File::open(path).ok()?;
    let size = file.metadata().ok().filter(|metadata| metadata.is_file() && metadata.len() <= LARGEST_FILE)?.len();
    let mut bytes = crate::memory::with_room(size as usize).ok()?;
    file.take(LARGEST_FILE).read_to_end(&mut bytes).ok()?;
    Some(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
