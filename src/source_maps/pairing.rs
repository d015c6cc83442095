//! Which of the caller's map files belongs to which script.

use crate::error::{Error, Result};
use crate::host::{Host, Kind};
use crate::memory::{TryGrow, filled};
use crate::symbols::{file_of_path, installed_part, without_query};
use foldhash::{HashMap, HashSet};
use percent_encoding::percent_decode_str;
use std::path::{Path, PathBuf};

/// The named files, and the `.map` files in and below the named folders.
fn map_files(host: &dyn Host, named: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let (mut files, mut folders) = (Vec::new(), Vec::new());
    for path in named {
        let metadata = host.metadata(path).map_err(|error| Error::from(error).within(path.display()))?;
        if metadata.kind == Kind::Folder { &mut folders } else { &mut files }.push(path.clone());
    }
    while let Some(folder) = folders.pop() {
        for (path, kind) in host.entries(&folder).map_err(|error| Error::from(error).within(folder.display()))? {
            if kind == Kind::Folder && !path.ends_with("node_modules") {
                folders.push(path);
            } else if kind == Kind::File && path.extension().is_some_and(|extension| extension == "map") {
                files.push(path);
            }
        }
    }
    files.sort();
    files.dedup();
    Ok(files)
}

#[derive(Clone)]
pub enum Pairing {
    One(PathBuf),
    Ambiguous,
}

/// Pairs a script and a map where each is the other's best match: their paths share the longest ending.
/// `file_member` gives the script that a map says it is for.
pub fn pair<'a>(
    host: &dyn Host,
    scripts: &[&'a str],
    named: &[PathBuf],
    file_member: impl Fn(&Path) -> Option<String>,
) -> Result<HashMap<&'a str, Pairing>> {
    let (files, named) = (map_files(host, named)?, named.iter().collect::<HashSet<_>>());
    let plain = |script: &str| percent_decode_str(without_query(script)).decode_utf8_lossy().into_owned();
    let paths: Vec<_> = scripts.iter().map(|script| plain(script)).collect();
    let endings = Endings::of(&paths)?;
    let mut claims: Vec<Option<Pairing>> = filled(endings.owners.len(), None)?;
    for file in &files {
        let path = file_of_path(file);
        let by_member = || endings.longest(&named.contains(file).then(|| file_member(file))??);
        if let Some(ending) = endings.longest(path.strip_suffix(".map").unwrap_or(&path)).or_else(by_member) {
            let is_clear = claims[ending].is_none() && endings.owners[ending] != Owners::Several;
            claims[ending] = Some(if is_clear { Pairing::One(file.clone()) } else { Pairing::Ambiguous });
        }
    }
    let pairing_of = |path: &str| {
        endings.along(path).skip(fewest_parts(path) - 1).filter_map(|ending| claims[ending].as_ref()).last().cloned()
    };
    Ok(scripts.iter().zip(&paths).filter_map(|(&script, path)| Some((script, pairing_of(path)?))).collect())
}

/// A name such as `index.js` says too little about an installed file: all of its path from the package on must match.
fn fewest_parts(path: &str) -> usize {
    installed_part(path).map_or(1, |installed| installed.matches('/').count())
}

/// The paths that an ending is enough to match.
#[derive(Clone, Copy, PartialEq)]
enum Owners<'a> {
    None,
    One(&'a str),
    Several,
}

/// Every ending of the scripts' paths, numbered, so that no map is compared with each script.
#[derive(Default)]
struct Endings<'a> {
    /// By the ending that is one part shorter, and the part before it.
    longer: HashMap<(Option<usize>, &'a str), usize>,
    owners: Vec<Owners<'a>>,
}

impl<'a> Endings<'a> {
    fn of(paths: &'a [String]) -> Result<Self> {
        let mut endings = Self::default();
        for path in paths {
            let (mut shorter, fewest) = (None, fewest_parts(path));
            for (count, part) in (1..).zip(path.rsplit('/')) {
                endings.longer.try_reserve(1)?;
                let ending = *endings.longer.entry((shorter, part)).or_insert(endings.owners.len());
                if ending == endings.owners.len() {
                    endings.owners.try_push(Owners::None)?;
                }
                let owners = &mut endings.owners[ending];
                if count >= fewest && *owners != Owners::One(path) {
                    *owners = if *owners == Owners::None { Owners::One(path) } else { Owners::Several };
                }
                shorter = Some(ending);
            }
        }
        Ok(endings)
    }

    /// The endings that `path` shares with any script, shortest first.
    fn along(&self, path: &'a str) -> impl Iterator<Item = usize> {
        path.rsplit('/').scan(None, |ending, part| {
            *ending = self.longer.get(&(*ending, part)).copied();
            *ending
        })
    }

    fn longest(&self, path: &'a str) -> Option<usize> {
        self.along(path).filter(|&ending| self.owners[ending] != Owners::None).last()
    }
}
