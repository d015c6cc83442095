//! The files that `watch` keeps in its folder.

use crate::analysis::Analysis;
use crate::edge::{load_files, write_file};
use crate::error::Result;
use crate::formats::Options;
use foldhash::HashMap;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};

/// What a file holds. Its size tells when it has been written again.
#[derive(Clone)]
struct Stall {
    size: u64,
    cause: String,
    duration: f64,
}

pub struct StallFiles {
    folder: PathBuf,
    keep: usize,
    thread_id: i64,
    known: HashMap<PathBuf, Stall>,
}

impl StallFiles {
    pub fn new(folder: PathBuf, keep: usize, thread_id: i64) -> Self {
        Self { folder, keep, thread_id, known: HashMap::default() }
    }

    /// Names sort by age. The random part is for containers, which share pids.
    pub fn new_path(&self) -> PathBuf {
        let stamp =
            humantime::format_rfc3339_millis(std::time::SystemTime::now()).to_string().replace(['-', ':', '.'], "");
        let random = std::hash::RandomState::new().hash_one(&stamp) % (1 << 24);
        self.folder.join(format!("stall.{stamp}.{}.{}.{random:x}.cpuprofile", std::process::id(), self.thread_id))
    }

    /// Counts the files of earlier and of other processes too, so that a server that restarts does not fill the disk.
    pub fn write(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        write_file(path, bytes)?;
        let mut paths: Vec<_> =
            std::fs::read_dir(&self.folder)?.flatten().map(|it| it.path()).filter(|it| is_ours(it)).collect();
        if paths.len() <= self.keep {
            return Ok(());
        }
        paths.sort();
        let mut stalls: Vec<_> = paths.into_iter().map(|path| (self.stall_in(&path), path)).collect();
        while stalls.len() > self.keep {
            // Another process may have deleted it already.
            _ = std::fs::remove_file(stalls.remove(least_missed(&stalls)).1);
        }
        self.known = stalls.into_iter().map(|(stall, path)| (path, stall)).collect();
        Ok(())
    }

    fn stall_in(&self, path: &Path) -> Stall {
        let size = path.metadata().map_or(0, |it| it.len());
        let read = || {
            let analysis = Analysis::new(load_files(&[path.into()], &Options::default()).ok()?);
            let cause = analysis.stall_causes().ok()?.into_iter().next()?;
            let names = cause.path.iter().map(|row| format!("{} {:?}\n", row.name, row.file));
            Some(Stall { size, cause: names.collect(), duration: cause.longest })
        };
        let known = self.known.get(path).filter(|known| known.size == size).cloned();
        known.or_else(read).unwrap_or(Stall { size, cause: String::new(), duration: 0.0 })
    }
}

/// The oldest that is not the longest of its cause, or else the shortest. They come oldest first.
fn least_missed(stalls: &[(Stall, PathBuf)]) -> usize {
    let mut longest = HashMap::<&str, usize>::default();
    for (index, (stall, _)) in stalls.iter().enumerate() {
        let best = longest.entry(&stall.cause).or_insert(index);
        *best = if stall.duration >= stalls[*best].0.duration { index } else { *best };
    }
    let shortest = || (0..stalls.len()).min_by(|&a, &b| stalls[a].0.duration.total_cmp(&stalls[b].0.duration));
    (0..stalls.len()).find(|&index| longest[&*stalls[index].0.cause] != index).or_else(shortest).unwrap_or(0)
}

/// Only files with a name from `new_path` are ever deleted.
fn is_ours(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let ["stall", stamp, pid, thread, random, "cpuprofile"] = name.split('.').collect::<Vec<_>>()[..] else {
        return false;
    };
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit());
    let halves = stamp.strip_suffix('Z').and_then(|stamp| stamp.split_once('T')).filter(|_| stamp.len() == 19);
    halves.is_some_and(|(day, time)| [day, time, pid, thread].into_iter().all(is_number)) && !random.is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn stall(cause: &str, milliseconds: u32) -> Vec<u8> {
        let frame = json!({ "functionName": cause, "url": "file:///app/main.js", "lineNumber": 1, "columnNumber": 0 });
        let root = json!({ "id": 1, "callFrame": { "functionName": "(root)" }, "children": [2] });
        let (nodes, end) = (json!([root, { "id": 2, "callFrame": frame }]), milliseconds * 1000);
        let spans = json!([["(stall)", 0, end]]);
        let profile = json!({
            "nodes": nodes, "samples": [2, 2], "timeDeltas": [0, end / 2], "startTime": 0, "endTime": end,
            "x_cpuprof": { "version": 2, "spans": spans },
        });
        profile.to_string().into_bytes()
    }

    /// The places of those that stay in a folder of three. Each is written by a process of its own if `restarts`.
    fn kept(stalls: &[(&str, u32)], restarts: bool) -> Vec<usize> {
        let folder = tempfile::tempdir().unwrap();
        let open = || StallFiles::new(folder.path().into(), 3, 0);
        let path = |index| folder.path().join(format!("stall.20300101T00000000{index}Z.7.0.ab.cpuprofile"));
        let (mut files, other) = (open(), folder.path().join("stall.mine.cpuprofile"));
        std::fs::write(&other, "").unwrap();
        for (index, &(cause, milliseconds)) in stalls.iter().enumerate() {
            files = if restarts { open() } else { files };
            files.write(&path(index), &stall(cause, milliseconds)).unwrap();
        }
        assert!(other.exists() && is_ours(&files.new_path()));
        (0..stalls.len()).filter(|&index| path(index).exists()).collect()
    }

    #[test]
    fn a_frequent_stall_evicts_neither_a_rare_one_nor_its_own_longest() {
        let stalls = [("rare", 110), ("often", 900), ("often", 200), ("often", 300), ("often", 150)];
        assert_eq!([kept(&stalls, false), kept(&stalls, true)], [[0, 1, 4]; 2]);
    }

    #[test]
    fn with_more_causes_than_files_the_shortest_goes() {
        assert_eq!(kept(&[("a", 400), ("b", 200), ("c", 300), ("d", 500), ("e", 100)], false), [0, 2, 3]);
    }
}
