//! One name for each file, whichever checkout a run was recorded in.

use crate::error::Result;
use crate::memory::{TryGrow, collected};
use crate::model::Profile;
use crate::symbols::{base_name, file_of_path, installed_part, relative_to};
use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;

/// Bounds the work on a project with thousands of `index.js`.
const MOST_NAMESAKES: usize = 64;

#[derive(Default)]
pub struct FileKeys(IndexSet<String, RandomState>);

impl FileKeys {
    /// A number for each of the run's files, which is the same for the same file of an earlier run.
    pub fn add_run(&mut self, run: &Profile) -> Result<Vec<usize>> {
        let root = run.sources.root.as_deref().map(file_of_path);
        // What comes before `node_modules` depends on the installer, and under pnpm on the version.
        let own_part = |file| installed_part(file).or_else(|| relative_to(file, root.as_deref()?)).unwrap_or(file);
        let paths = collected(run.functions.files().map(own_part))?;
        let (from, to) = self.moved_folder(&paths)?;
        self.0.try_reserve(paths.len()).map_err(|_| crate::error::Error::limit("too many files to compare"))?;
        collected(paths.iter().map(|&path| {
            let moved = path.strip_prefix(&from).filter(|_| is_in_checkout(path)).map(|rest| format!("{to}{rest}"));
            let known = moved.as_deref().and_then(|moved| self.0.get_index_of(moved)).or(self.0.get_index_of(path));
            known.unwrap_or_else(|| self.0.insert_full(moved.unwrap_or_else(|| path.into())).0)
        }))
    }

    /// The change of leading folders that turns most of `paths` into known ones. No change wins a tie.
    fn moved_folder(&self, paths: &[&str]) -> Result<(String, String)> {
        let mut by_name: HashMap<&str, Vec<&str>> = HashMap::default();
        for known in self.0.iter().filter(|known| is_in_checkout(known)) {
            by_name.entry(base_name(known)).or_default().try_push(known)?;
        }
        let mut in_place = 0;
        let mut votes: HashMap<(&str, &str), (usize, usize)> = HashMap::default();
        for &path in paths.iter().filter(|path| is_in_checkout(path)) {
            in_place += usize::from(self.0.contains(path));
            let namesakes = by_name.get(base_name(path)).into_iter().flatten();
            for known in namesakes.filter(|&&known| known != path).take(MOST_NAMESAKES) {
                let same = path.rsplit('/').zip(known.rsplit('/')).take_while(|(a, b)| a == b);
                let shared = same.map(|(part, _)| part.len() + 1).sum::<usize>() - 1;
                let vote = votes.entry((&path[..path.len() - shared], &known[..known.len() - shared])).or_default();
                *vote = (vote.0 + 1, vote.1 + shared);
            }
        }
        let best = votes.into_iter().max_by_key(|&(folders, vote)| (vote, folders));
        let (from, to) = best.filter(|(_, vote)| vote.0 > in_place).map_or(("", ""), |(folders, _)| folders);
        Ok((from.into(), to.into()))
    }
}

fn is_in_checkout(path: &str) -> bool {
    !["node_modules/", "node:", "wasm:"].iter().any(|prefix| path.starts_with(prefix))
}
