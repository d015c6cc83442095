//! What a reader would call the anonymous functions. A file is read when one of them is first asked for, and only once.

use super::Analysis;
use crate::model::{Category, FileId, FunctionId, Position};
use crate::source_maps::outline_of;
use crate::sources::recorded_text;
use crate::symbols::ANONYMOUS;
use foldhash::HashMap;
use rayon::prelude::*;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

/// To read a larger file, which is mostly a bundle, would take longer than the rest of a summary.
const LARGEST_FILE: u64 = 256 << 10;

/// A summary asks for fewer files. Whoever asks for more is listing all functions, so the rest are read in parallel.
const FILES_READ_SINGLY: usize = 24;

type OfFile = HashMap<FunctionId, String>;

#[derive(Default)]
pub struct Aliases {
    of_file: OnceLock<Vec<OnceLock<OfFile>>>,
    files_read: AtomicUsize,
    /// Every function, in the order of the files. It is made once some file has been read.
    by_file: OnceLock<Vec<FunctionId>>,
}

impl Analysis {
    pub fn alias(&self, id: FunctionId) -> Option<&str> {
        let (file, found) = self.place_of_alias(id)?;
        if found.get().is_none() && self.aliases.files_read.fetch_add(1, Ordering::Relaxed) == FILES_READ_SINGLY {
            let wanted: HashMap<_, _> =
                self.profile.functions.ids().filter_map(|id| Some((self.place_of_alias(id)?.0, id))).collect();
            wanted.into_values().collect::<Vec<_>>().into_par_iter().for_each(|id| _ = self.alias(id));
        }
        let read = || aliases_in(self, file, self.profile.functions.file_of(id)?);
        found.get_or_init(|| read().unwrap_or_default()).get(&id).map(String::as_str)
    }

    fn place_of_alias(&self, id: FunctionId) -> Option<(FileId, &OnceLock<OfFile>)> {
        let functions = &self.profile.functions;
        let function = functions.all().get(id.index())?;
        let is_script = matches!(function.category, Category::App | Category::Dependency);
        let file = function.file.filter(|_| is_script && function.name == ANONYMOUS)?;
        let files = self.aliases.of_file.get_or_init(|| functions.files().map(|_| OnceLock::new()).collect());
        Some((file, &files[file.index()]))
    }
}

fn aliases_in(analysis: &Analysis, file: FileId, path: &str) -> Option<OfFile> {
    let profile = &analysis.profile;
    let outline = outline_of(path, recorded_text(profile, path, LARGEST_FILE)?)?;
    let (text, starts) = (&outline.text, outline.starts.as_ref()?);
    // A source map may point near a function, where V8 points right at it.
    let is_mapped = profile.threads.iter().any(|thread| thread.scripts.mapped.contains(path));
    let mut aliases = OfFile::default();
    let file_of = |id: &FunctionId| profile.functions[*id].file;
    let ids = analysis.aliases.by_file.get_or_init(|| {
        let mut ids: Vec<_> = profile.functions.ids().collect();
        ids.sort_unstable_by_key(file_of);
        ids
    });
    let first = ids.partition_point(|id| file_of(id) < Some(file));
    for &id in ids[first..].iter().take_while(|id| file_of(id) == Some(file)) {
        let function = &profile.functions[id];
        let Some((line, column)) = function.position.known_line().zip(function.position.known_column()) else {
            continue;
        };
        let offset = text.offset(line - 1, column - 1);
        // A module wrapper shifts the first line, and the initializers that V8 makes for a class have no head.
        let must_fit = !is_mapped && line > 1 && !function.name.starts_with('<');
        if must_fit && !starts.has(offset?) {
            return None;
        }
        if function.name == ANONYMOUS {
            let alias = match function.position {
                Position::TOP => Some("top level".into()),
                _ => offset.and_then(|offset| starts.alias_at(offset)),
            };
            aliases.extend(alias.map(|alias| (id, alias)));
        }
    }
    Some(aliases)
}
