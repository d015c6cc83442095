//! Which functions of different runs are the same one: by name and file, with positions to tell namesakes apart.

use super::files::FileKeys;
use crate::analysis::Analysis;
use crate::error::Result;
use crate::memory::{TryGrow, collected, filled};
use crate::model::{Category, FunctionId, Position};
use crate::parallel::sort;
use foldhash::HashMap;
use std::cmp::Reverse;

/// Past this many possible pairs of namesakes, only equal positions match.
const MOST_PAIRS: usize = 1 << 20;

pub struct Matching {
    /// By run and function id: the index of the matched function. Idle time and `(root)` have none.
    pub index_of: Vec<Vec<Option<u32>>>,
    /// By matched function: the last run that has it, and its id there.
    pub latest: Vec<(usize, FunctionId)>,
}

struct Seen {
    /// The file and the name are numbered, since numbers sort far faster than text.
    file: Option<u32>,
    name: u32,
    is_head: bool,
    position: Position,
    run: usize,
    id: FunctionId,
    own: f64,
}

/// One function of one side, in each run that has it.
type Sightings<'a> = &'a [Seen];

impl Matching {
    pub fn of(runs: &[Analysis], base_count: usize) -> Result<Self> {
        let mut matching = Self { index_of: Vec::new(), latest: Vec::new() };
        let (mut keys, mut seen) = (FileKeys::default(), Vec::new());
        let mut names: HashMap<&str, u32> = HashMap::default();
        for (run, analysis) in runs.iter().enumerate() {
            let (functions, costs) = (&analysis.profile.functions, &analysis.timings()?.functions);
            let files = keys.add_run(&analysis.profile)?;
            matching.index_of.try_push(filled(functions.count(), None)?)?;
            names.try_reserve(functions.count().saturating_sub(names.len()))?;
            for id in functions.ids().skip(1).filter(|&id| functions[id].category != Category::Idle) {
                let function = &functions[id];
                let (file, position) = (function.file.map(|file| files[file.index()] as u32), function.position);
                let (is_head, own) = (run >= base_count, costs[id].own);
                let unused = names.len() as u32;
                let name = *names.entry(&function.name).or_insert(unused);
                seen.try_push(Seen { file, name, is_head, position, run, id, own })?;
            }
        }
        let key = |it: &Seen| (it.file, it.name, it.is_head, it.position, it.run, it.id.0);
        sort(&mut seen, |a, b| key(a).cmp(&key(b)));

        for file in seen.chunk_by(|a, b| a.file == b.file) {
            let mut names = Vec::new();
            for namesakes in file.chunk_by(|a, b| a.name == b.name) {
                let (base, head) = namesakes.split_at(namesakes.partition_point(|it| !it.is_head));
                names.try_push((by_position(base)?, by_position(head)?))?;
            }
            let shift = usual_shift(&names);
            for (base, head) in &names {
                // Most names stand once in their file.
                if let ([base], [head]) = (&base[..], &head[..]) {
                    matching.add(base, head)?;
                    continue;
                }
                let mut is_paired = filled(head.len(), false)?;
                for (&function, partner) in base.iter().zip(partners(base, head, shift)?) {
                    matching.add(function, partner.map_or(&[], |at| head[at]))?;
                    partner.into_iter().for_each(|at| is_paired[at] = true);
                }
                for (&function, _) in head.iter().zip(is_paired).filter(|(_, is_paired)| !is_paired) {
                    matching.add(&[], function)?;
                }
            }
        }
        Ok(matching)
    }

    fn add(&mut self, base: Sightings, head: Sightings) -> Result<()> {
        for it in base.iter().chain(head) {
            self.index_of[it.run][it.id] = Some(self.latest.len() as u32);
        }
        self.latest.try_extend(head.last().or(base.last()).map(|it| (it.run, it.id)).into_iter())
    }
}

fn by_position(side: &[Seen]) -> Result<Vec<Sightings<'_>>> {
    let mut functions = Vec::new();
    side.chunk_by(|a, b| a.position == b.position).try_for_each(|function| functions.try_push(function))?;
    Ok(functions)
}

fn lines_moved(from: Position, to: Position) -> i64 {
    i64::from(to.line) - i64::from(from.line)
}

/// By how many lines most of a file's functions moved.
fn usual_shift(names: &[(Vec<Sightings>, Vec<Sightings>)]) -> i64 {
    let mut votes: HashMap<i64, usize> = HashMap::default();
    for (base, head) in names.iter().filter(|(base, head)| base.len().saturating_mul(head.len()) <= MOST_PAIRS) {
        for from in base.iter().map(|it| it[0].position).filter(|&from| from != Position::TOP) {
            for to in head.iter().map(|it| it[0].position).filter(|&to| to != Position::TOP && to.column == from.column)
            {
                *votes.entry(lines_moved(from, to)).or_default() += 1;
            }
        }
    }
    votes.into_iter().max_by_key(|&(shift, count)| (count, Reverse(shift.abs()), shift)).map_or(0, |(shift, _)| shift)
}

/// Pairs namesakes in their order in the file, as a diff pairs lines. Samples miss small functions, so either side
/// may lack some, and the large ones count for more.
fn partners(base: &[Sightings], head: &[Sightings], shift: i64) -> Result<Vec<Option<usize>>> {
    if base.len().saturating_mul(head.len()) > MOST_PAIRS {
        return collected(base.iter().map(|it| head.binary_search_by_key(&it[0].position, |it| it[0].position).ok()));
    }
    let size = |function: &Sightings| function.iter().map(|it| it.own).sum::<f64>().sqrt() + 1.0;
    let (base_sizes, head_sizes) = (collected(base.iter().map(size))?, collected(head.iter().map(size))?);
    let likeness = |b: usize, h: usize| {
        let (from, to) = (base[b][0].position, head[h][0].position);
        let off = if from == Position::TOP && to == Position::TOP { 0 } else { (lines_moved(from, to) - shift).abs() };
        let place = 1.0 + f64::from(from.column == to.column) + 4.0 / (1 + off) as f64;
        place * base_sizes[b].min(head_sizes[h])
    };
    let width = head.len() + 1;
    let mut best = filled((base.len() + 1) * width, 0f64)?;
    for b in (0..base.len()).rev() {
        for h in (0..head.len()).rev() {
            let at = b * width + h;
            best[at] = (best[at + width + 1] + likeness(b, h)).max(best[at + 1]).max(best[at + width]);
        }
    }
    let (mut partners, mut b, mut h) = (filled(base.len(), None)?, 0, 0);
    while b < base.len() && h < head.len() {
        let at = b * width + h;
        if best[at] == best[at + 1] {
            h += 1;
        } else if best[at] == best[at + width] {
            b += 1;
        } else {
            partners[b] = Some(h);
            (b, h) = (b + 1, h + 1);
        }
    }
    Ok(partners)
}
