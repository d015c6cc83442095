//! The passes that make V8's samples read as they do in the flame chart of Chrome DevTools.

use super::sample_keys::{STACKLESS, SampleKeys};
use crate::error::Result;
use crate::formats::{GcPlacement, Options};
use crate::memory::{TryGrow, collected};
use crate::model::{Category, Draft, FunctionId, Functions, Warnings};
use crate::parallel::map_parts_mut;
use crate::symbols::UNKNOWN;
use crate::vectors::{prefetch, prefetch_item, set_bits};
use foldhash::HashMap;
use std::ops::Range;
use wide::bytemuck::cast;
use wide::{i8x16, i16x8, i32x4, u32x4};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Stack,
    Idle,
    Program,
    Gc,
    /// A sample of it has no stack at all.
    Root,
}

/// V8 has one root, one `(program)` and one collector.
const WATCHED: usize = 3;
const BLOCK: usize = 64;

/// Places among the samples, in order.
#[derive(Default)]
struct Findings {
    stackless: Vec<u32>,
    /// One collection is often several samples in a row.
    collections: Vec<Range<u32>>,
    /// Of `(program)` with a neighbour in another part.
    edges: Vec<u32>,
}

pub struct Repairs<'a> {
    draft: &'a mut Draft,
    keys: &'a mut SampleKeys,
    kind_of_function: Vec<Kind>,
    /// The frames after these are added here.
    recorded: u32,
    /// The keys that may need a repair, if they are few. Past the recorded ones, all do.
    watched: Option<[u32; WATCHED]>,
    repairs_program: bool,
    moves_collections: bool,
}

impl<'a> Repairs<'a> {
    /// Without `options`, only samples that have no stack are repaired.
    pub fn new(
        draft: &'a mut Draft,
        keys: &'a mut SampleKeys,
        functions: &Functions,
        options: Option<&Options>,
    ) -> Result<Self> {
        let mut kind_of_function = collected(functions.all().iter().map(|function| match function.category {
            Category::Idle => Kind::Idle,
            Category::Program => Kind::Program,
            Category::Gc => Kind::Gc,
            _ => Kind::Stack,
        }))?;
        kind_of_function[FunctionId::ROOT] = Kind::Root;
        Ok(Self {
            recorded: draft.parent.len() as u32,
            draft,
            keys,
            kind_of_function,
            watched: None,
            repairs_program: options.is_some_and(|options| options.repair_program),
            moves_collections: options.is_some_and(|options| options.gc == GcPlacement::Caller),
        })
    }

    /// `samples` are keys, in time order, and `ids` are those of the frames. Returns how many had no stack.
    pub fn apply(mut self, samples: &mut [u32], ids: &[u32], functions: &mut Functions) -> Result<usize> {
        if samples.len() > ids.len() {
            self.watched = self.unusual_keys(ids);
        }
        let mut parts = self.search(samples)?;
        let stackless_count = parts.iter().map(|part| part.stackless.len()).sum();
        if stackless_count > 0 {
            let unknown = self.draft.add(Draft::TOP, functions.add_synthetic(UNKNOWN, Category::Native)?)?;
            self.kind_of_function.try_push(Kind::Stack)?;
            self.keys.set_stackless_frame(unknown);
            parts.iter().flat_map(|part| &part.stackless).for_each(|&index| samples[index as usize] = STACKLESS);
            // Their neighbours are judged again, now that they have a stack.
            parts = self.search(samples)?;
        }
        let mut collectors = HashMap::default();
        parts.iter().try_for_each(|part| self.move_collections(samples, &part.collections, &mut collectors))?;
        Ok(stackless_count)
    }

    fn unusual_keys(&self, ids: &[u32]) -> Option<[u32; WATCHED]> {
        let is_unusual =
            |&frame: &usize| !matches!(self.kind_of_function[self.draft.function[frame]], Kind::Stack | Kind::Idle);
        let mut keys = (0..ids.len()).filter(is_unusual).map(|frame| self.keys.of_recorded(frame, ids[frame]));
        Some([(); WATCHED].map(|()| keys.next().unwrap_or(STACKLESS))).filter(|_| keys.next().is_none())
    }

    #[inline]
    fn kind(&self, key: u32) -> Kind {
        let frame = self.keys.frame(key);
        match self.draft.function.get(frame as usize).map_or(Kind::Root, |&function| self.kind_of_function[function]) {
            kind @ (Kind::Stack | Kind::Root) => kind,
            // V8 hangs its own frames from the root. A recorded one that lies deeper has its place already.
            kind if frame >= self.recorded || is_outermost(self.draft, frame) => kind,
            _ => Kind::Stack,
        }
    }

    /// Repairs the failed walks on its way, and lists what must wait for a new frame.
    fn search(&self, samples: &mut [u32]) -> Result<Vec<Findings>> {
        let parts = map_parts_mut(samples, |offset, part| {
            let (mut findings, mut outermost) = (Findings::default(), Outermost::default());
            for start in (0..part.len()).step_by(BLOCK) {
                prefetch(&part[start..]);
                for index in set_bits(self.candidates(&part[start..])).map(|bit| start + bit) {
                    let place = (offset + index) as u32;
                    match self.kind(part[index]) {
                        Kind::Root => findings.stackless.try_push(place)?,
                        Kind::Gc if self.moves_collections && place > 0 => match findings.collections.last_mut() {
                            Some(last) if last.end == place => last.end += 1,
                            _ => findings.collections.try_push(place..place + 1)?,
                        },
                        Kind::Program if index == 0 || index == part.len() - 1 => findings.edges.push(place),
                        Kind::Program => self.repair_failed_walk(part, index, &mut outermost)?,
                        _ => {}
                    }
                }
            }
            Ok(findings)
        });
        let (parts, mut outermost) = (parts.into_iter().collect::<Result<Vec<_>>>()?, Outermost::default());
        for &index in parts.iter().flat_map(|part| &part.edges) {
            self.repair_failed_walk(samples, index as usize, &mut outermost)?;
        }
        Ok(parts)
    }

    /// A bit for each sample of the next block that may need a repair. That cannot be predicted, so there is no branch.
    #[inline]
    fn candidates(&self, samples: &[u32]) -> u64 {
        let (Some(watched), Some(block)) = (self.watched, samples.first_chunk::<BLOCK>()) else {
            return u64::MAX >> BLOCK.saturating_sub(samples.len());
        };
        let [first, second, third] = watched.map(u32x4::splat);
        let marked = |keys: u32x4| -> i32x4 {
            let is_stackless = (keys - u32x4::splat(1)).simd_ge(u32x4::splat(self.recorded));
            cast(is_stackless | keys.simd_eq(first) | keys.simd_eq(second) | keys.simd_eq(third))
        };
        let narrowed = |eight: [u32x4; 2]| i16x8::from_i32x8_saturate(cast(eight.map(marked)));
        block.as_chunks::<16>().0.iter().rev().fold(0, |bits, &sixteen| {
            let marks = i8x16::from_i16x16_saturate(cast(cast::<_, [[u32x4; 2]; 2]>(sixteen).map(narrowed)));
            bits << 16 | u64::from(marks.to_bitmask())
        })
    }

    /// For a sample of `(program)`. No such repair changes the answer for another.
    #[inline(always)]
    fn repair_failed_walk(&self, samples: &mut [u32], index: usize, outermost: &mut Outermost) -> Result<()> {
        let mut outermost_of = |key| outermost.of(self.keys.frame(key), self.draft);
        if let Some(&[before, _, after]) = samples.get(index.wrapping_sub(1)..).and_then(<[u32]>::first_chunk)
            && self.repairs_program
            && self.kind(before) == Kind::Stack
            && self.kind(after) == Kind::Stack
            && outermost_of(before)? == outermost_of(after)?
        {
            samples[index] = before;
        }
        Ok(())
    }

    /// `collectors` holds, by a caller's key, that of the collector below it.
    fn move_collections(
        &mut self,
        samples: &mut [u32],
        collections: &[Range<u32>],
        collectors: &mut HashMap<u32, u32>,
    ) -> Result<()> {
        for (turn, places) in collections.iter().enumerate() {
            if let Some(later) = collections.get(turn + 16) {
                prefetch_item(&samples[later.start as usize - 1]);
            }
            let (index, end) = (places.start as usize, places.end as usize);
            let before = samples[index - 1];
            let key = match self.kind(before) {
                Kind::Gc => before,
                Kind::Idle | Kind::Program | Kind::Root => samples[index],
                Kind::Stack if let Some(&collector) = collectors.get(&before) => collector,
                Kind::Stack => {
                    let function = self.draft.function[self.keys.frame(samples[index]) as usize];
                    let collector = SampleKeys::of_added(self.draft.add(self.keys.frame(before), function)?);
                    collectors.try_reserve(1)?;
                    collectors.insert(before, collector);
                    collector
                }
            };
            samples[index..end].fill(key);
        }
        Ok(())
    }
}

/// For a file that was written with its repairs made: takes back those that the options do not want, if it can.
pub fn undo_repairs(draft: &mut Draft, functions: &Functions, options: &Options, warnings: &mut Warnings) {
    if options.gc == GcPlacement::Root {
        let frames = draft.parent.iter_mut().zip(&draft.function);
        frames.filter(|(_, id)| functions[**id].category == Category::Gc).for_each(|(parent, _)| *parent = Draft::TOP);
    }
    let message = "Its failed stack walks were repaired before it was written, so repairProgram: false has no effect.";
    warnings.add("option-unused", message, usize::from(!options.repair_program));
}

fn is_outermost(draft: &Draft, frame: u32) -> bool {
    let parent = draft.parent[frame as usize];
    parent == Draft::TOP || draft.function[parent as usize] == FunctionId::ROOT
}

/// The outermost function of a stack. It remembers, so that deep stacks are walked once.
#[derive(Default)]
struct Outermost {
    known: HashMap<u32, FunctionId>,
    path: Vec<u32>,
}

impl Outermost {
    #[inline]
    fn of(&mut self, frame: u32, draft: &Draft) -> Result<FunctionId> {
        match self.known.get(&frame) {
            Some(&function) => Ok(function),
            None => self.walk(frame, draft),
        }
    }

    fn walk(&mut self, mut frame: u32, draft: &Draft) -> Result<FunctionId> {
        // Each step leaves a mark, which ends the walk in a cycle too.
        let function = loop {
            if let Some(&function) = self.known.get(&frame) {
                break function;
            }
            self.known.try_reserve(1)?;
            self.known.insert(frame, draft.function[frame as usize]);
            if !is_outermost(draft, frame) {
                self.path.try_push(frame)?;
                frame = draft.parent[frame as usize];
            }
        };
        self.known.extend(self.path.drain(..).map(|frame| (frame, function)));
        Ok(function)
    }
}
