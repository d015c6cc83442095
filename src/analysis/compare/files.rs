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
/// An even sample of this many files tells as well as all of them where a checkout has moved.
const MOST_VOTERS: usize = 1000;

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
        let voters: Vec<_> = paths.iter().copied().filter(|path| is_in_checkout(path)).collect();
        let voters: Vec<_> = voters.iter().copied().step_by(voters.len().div_ceil(MOST_VOTERS).max(1)).collect();
        let in_place = voters.iter().filter(|&&path| self.0.contains(path)).count();
        if in_place == voters.len() {
            return Ok(Default::default());
        }
        let mut by_name: HashMap<&str, Vec<&str>> = voters.iter().map(|path| (base_name(path), Vec::new())).collect();
        for known in self.0.iter().filter(|known| is_in_checkout(known)) {
            by_name.get_mut(base_name(known)).map_or(Ok(()), |namesakes| namesakes.try_push(known))?;
        }
        // In this order, the paths that end most like a voter's stand next to it.
        let from_end = |a: &str, b: &str| a.bytes().rev().cmp(b.bytes().rev());
        by_name.values_mut().for_each(|namesakes| namesakes.sort_unstable_by(|a, b| from_end(a, b)));
        let mut votes: HashMap<(&str, &str), (usize, usize)> = HashMap::default();
        for path in voters {
            let namesakes = &by_name[base_name(path)];
            let place = namesakes.partition_point(|known| from_end(known, path).is_lt());
            let nearest = namesakes[place.saturating_sub(MOST_NAMESAKES / 2)..].iter().take(MOST_NAMESAKES);
            for known in nearest.filter(|&&known| known != path) {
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
