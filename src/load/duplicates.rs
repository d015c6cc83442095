//! Finds the threads of a folder that are one recording in several forms, such as a profile, its gzip and an export.
//!
//! Threads are one recording if their samples agree, and their metric, start, pid and tid do too where both have them.
//! Mere counts can come out the same in two runs, so files with neither a timeline nor a clock must also share a name.

use crate::error::Result;
use crate::memory::filled;
use crate::model::{NodeId, Profile, Samples, Thread};
use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};
use std::cell::OnceCell;
use std::hash::BuildHasher;

/// In ticks. Formats round differently.
const TOLERANCE: f64 = 0.01;
/// Two runs never share a timeline that has this many different durations.
const IRREGULAR: usize = 16;
const EXTENSIONS: &str = "gz json jsonxl cpuprofile heapprofile speedscope pprof pb folded collapsed txt log";

/// Keeps each recording once, in the form that says most about it. Each profile comes with the name of its file.
pub fn without_duplicates(mut files: Vec<(String, Profile)>) -> Result<Vec<Profile>> {
    let mut forms: Vec<_> = files.iter().enumerate().flat_map(|(file, (name, it))| Form::all(file, name, it)).collect();
    forms.sort_by_key(Form::losses);
    let (mut kept, mut copies, mut dropped) = (Vec::<&Form>::new(), Vec::new(), HashSet::default());
    'forms: for form in &forms {
        for original in &kept {
            if original.is_same_recording(form)? {
                copies.push(original.place);
                dropped.insert(form.place);
                continue 'forms;
            }
        }
        kept.push(form);
    }
    for (file, thread) in copies {
        let message = "The folder holds a recording in several forms. It counts once.";
        files[file].1.threads[thread].warnings.add("duplicate-thread", message, 1);
    }
    let remains = |(file, (_, mut profile)): (usize, (String, Profile))| {
        let mut places = (0..).map(|thread| (file, thread));
        profile.threads.retain(|_| places.next().is_some_and(|place| !dropped.contains(&place)));
        (!profile.threads.is_empty()).then_some(profile)
    };
    Ok(files.into_iter().enumerate().filter_map(remains).collect())
}

/// One thread of one file.
struct Form<'a> {
    /// The indexes of the file and of the thread.
    place: (usize, usize),
    /// The file's name without the extensions of formats.
    stem: &'a str,
    profile: &'a Profile,
    thread: &'a Thread,
    /// When its first sample was taken, on the recorder's clock.
    start: Option<f64>,
    /// The weight of all its samples, once another form may be the same.
    total: OnceCell<f64>,
}

impl<'a> Form<'a> {
    fn all(file: usize, name: &'a str, profile: &'a Profile) -> impl Iterator<Item = Self> {
        let mut stem = name;
        while let Some((rest, _)) = stem.rsplit_once('.').filter(|it| EXTENSIONS.split(' ').any(|end| end == it.1)) {
            stem = rest;
        }
        profile.threads.iter().enumerate().filter_map(move |(index, thread)| {
            let (first, _) = thread.extent()?;
            let start = profile.clock.map(|clock| clock + first);
            Some(Self { place: (file, index), stem, profile, thread, start, total: OnceCell::new() })
        })
    }

    fn losses(&self) -> [bool; 3] {
        [!self.thread.has_timeline(), self.start.is_none(), !self.thread.scripts.has_v8_positions]
    }

    fn samples(&self) -> &Samples {
        &self.thread.samples
    }

    fn entries(&self) -> impl Iterator<Item = (NodeId, f64)> {
        self.samples().entries().filter(|&(node, _)| node != NodeId::ROOT)
    }

    fn total(&self) -> f64 {
        *self.total.get_or_init(|| self.entries().map(|(_, weight)| weight).sum())
    }

    fn sample_count(&self) -> u64 {
        self.samples().kept().map(|index| u64::from(self.samples().repeat(index))).sum()
    }

    /// `other` has lost at least as much as this form.
    fn is_same_recording(&self, other: &Self) -> Result<bool> {
        let differ = |a: Option<i64>, b: Option<i64>| a.zip(b).is_some_and(|(a, b)| a != b);
        let start_together = self.start.zip(other.start).map(|(a, b)| (a - b).abs() <= 1.0);
        // Counts without an order can come out the same twice, so it takes a clock or a name to call them one run.
        let could_be_chance = !self.thread.has_timeline() && start_together.is_none() && self.stem != other.stem;
        if start_together == Some(false)
            || self.place.0 == other.place.0
            || self.profile.metric != other.profile.metric
            || differ(self.thread.pid, other.thread.pid)
            || differ(self.thread.tid, other.thread.tid)
            || could_be_chance
            || (self.total() - other.total()).abs() > TOLERANCE + 1e-9 * self.total()
        {
            return Ok(false);
        }
        // An export may have been through source maps, so names are compared only where times are not proof enough.
        let is_irregular = self.thread.has_timeline() && self.is_irregular();
        if other.thread.has_timeline() {
            let (mine, theirs) = (self.entries().map(|it| it.1), other.entries().map(|it| it.1));
            if self.entries().count() != other.entries().count() || !mine.zip(theirs).all(|(a, b)| is_near(a, b)) {
                return Ok(false);
            }
            if is_irregular {
                return Ok(true);
            }
            // Steady intervals can repeat too.
            if self.start.is_none() && self.stem != other.stem {
                return Ok(false);
            }
            let (mine, theirs) = (self.stack_hashes()?, other.stack_hashes()?);
            return Ok(self.entries().zip(other.entries()).all(|(a, b)| mine[a.0] == theirs[b.0]));
        }
        if is_irregular && self.sample_count() == other.sample_count() {
            return Ok(true);
        }
        let (mine, theirs) = (self.weights_by_stack()?, other.weights_by_stack()?);
        let agrees = |(stack, &weight): (&u64, &f64)| theirs.get(stack).is_some_and(|&it| is_near(it, weight));
        Ok(mine.len() == theirs.len() && mine.iter().all(agrees))
    }

    fn is_irregular(&self) -> bool {
        let mut seen = HashSet::default();
        self.entries().any(|(_, weight)| seen.insert(weight.round() as u64) && seen.len() >= IRREGULAR)
    }

    /// For each node, a hash of the names on its stack.
    fn stack_hashes(&self) -> Result<Vec<u64>> {
        let tree = &self.profile.tree;
        let mut hashes = filled(tree.count(), 0u64)?;
        for node in tree.nodes() {
            let frame = (hashes[tree.parent[node]], &self.profile.function_at(node).name);
            hashes[node] = FixedState::default().hash_one(frame);
        }
        Ok(hashes)
    }

    fn weights_by_stack(&self) -> Result<HashMap<u64, f64>> {
        let (hashes, mut weights) = (self.stack_hashes()?, HashMap::default());
        weights.try_reserve(hashes.len())?;
        for (node, weight) in self.entries().filter(|&(_, weight)| weight > 0.0) {
            *weights.entry(hashes[node]).or_default() += weight;
        }
        Ok(weights)
    }
}

fn is_near(a: f64, b: f64) -> bool {
    (a - b).abs() <= TOLERANCE
}
