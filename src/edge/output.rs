//! Writes files and opens reports, for the endings at which no JavaScript runs.

use crate::error::{Error, Result};
use crate::export::Viewer;
use serde::Deserialize;
use std::hash::BuildHasher;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{fs, io};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// The file is written beside its target and then renamed, so a failure leaves an older one whole.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        let existing = path.metadata().ok();
        // A rename would replace a device or a pipe.
        if existing.as_ref().is_some_and(|it| !it.is_file()) {
            return fs::write(path, bytes);
        }
        let links =
            std::iter::successors(Some(path.to_owned()), |link| Some(link.parent()?.join(link.read_link().ok()?)));
        let target = links.take(MOST_LINKS).last().unwrap_or_default();
        target.parent().map_or(Ok(()), fs::create_dir_all)?;
        let draft = target.with_file_name(format!(".cpuprof.{:x}.tmp", std::hash::RandomState::new().hash_one(path)));
        let written = fs::File::create_new(&draft).and_then(|mut file| {
            // Some file systems have no modes.
            existing.map(|it| file.set_permissions(it.permissions()));
            io::Write::write_all(&mut file, bytes)
        });
        written.and_then(|()| fs::rename(&draft, &target)).inspect_err(|_| _ = fs::remove_file(&draft))
    };
    write().map_err(|error| Error::from(error).within(format_args!("cannot write {}", path.display())))
}

pub fn read_viewer(path: &Path) -> Result<Viewer> {
    let read = || serde_json::from_slice(&fs::read(path)?).map_err(Error::malformed);
    read().map_err(|error: Error| error.within(path.display()))
}

/// The commands that may show one file, best first.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Browsers {
    commands: Vec<Vec<String>>,
    /// Without one, the system's opener may start and show nothing.
    has_screen: bool,
}

impl Browsers {
    /// It does not wait. Gives what to tell the user, if no browser is likely to show the file.
    pub fn open(&self, path: &Path) -> Option<String> {
        let launch = |words: &Vec<String>| {
            let mut command = Command::new(words.first()?);
            // An opener that runs on Node would inherit the preload, record itself and open another report.
            command.args(&words[1..]).env_remove("NODE_OPTIONS");
            #[cfg(unix)]
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
            let mut child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()?;
            Some(std::thread::Builder::new().spawn(move || child.wait()))
        };
        let is_shown = self.commands.iter().find_map(launch).is_some() && self.has_screen;
        (!is_shown).then(|| format!("no browser found; the report is at {}", path.display()))
    }
}
