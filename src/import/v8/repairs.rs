//! The passes that make V8's samples read as they do in the flame chart of Chrome DevTools.

use crate::error::Result;
use crate::import::{GcPlacement, Options};
use crate::memory::{TryGrow, collected};
use crate::model::{Category, Draft, FunctionId, Functions, Profile};
use crate::transform::cut_long_samples;
use foldhash::HashMap;

/// Those from `Program` on need a second look.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Kind {
    Stack,
    Idle,
    Program,
    Gc,
    /// A sample of it has no stack at all.
    Root,
}

/// The kind of each frame of the draft.
pub fn kinds_of(draft: &Draft, functions: &Functions) -> Result<Vec<Kind>> {
    let mut kind_of_function = collected(functions.all().iter().map(|function| match function.category {
        Category::Idle => Kind::Idle,
        Category::Program => Kind::Program,
        Category::Gc => Kind::Gc,
        _ => Kind::Stack,
    }))?;
    kind_of_function[FunctionId::ROOT] = Kind::Root;
    // V8 hangs its own frames from the root. One that lies deeper has its place already.
    collected(draft.function.iter().enumerate().map(|(frame, &function)| match kind_of_function[function] {
        kind if matches!(kind, Kind::Stack | Kind::Root) || is_outermost(draft, frame as u32) => kind,
        _ => Kind::Stack,
    }))
}

/// `samples` are frames of the draft, in time order. `suspects` are the places of `(program)` and GC among them.
pub fn repair(
    samples: &mut [u32],
    suspects: impl Iterator<Item = usize>,
    kinds: &[Kind],
    draft: &mut Draft,
    options: &Options,
) -> Result<()> {
    // The frames past the list are the collectors added here.
    let kind = |frame: u32| kinds.get(frame as usize).copied().unwrap_or(Kind::Gc);
    let mut outermost = Outermost::default();
    let mut collectors = HashMap::default();
    for index in suspects.filter(|&index| index > 0) {
        let before = samples[index - 1];
        if kind(samples[index]) == Kind::Program {
            let is_failed_walk = options.repair_program
                && kind(before) == Kind::Stack
                && match samples.get(index + 1) {
                    Some(&after) if kind(after) == Kind::Stack => {
                        outermost.of(before, draft)? == outermost.of(after, draft)?
                    }
                    _ => false,
                };
            if is_failed_walk {
                samples[index] = before;
            }
        } else if options.gc == GcPlacement::Caller {
            samples[index] = match (kind(before), collectors.get(&before)) {
                (Kind::Gc, _) => before,
                (Kind::Idle | Kind::Program | Kind::Root, _) => continue,
                (Kind::Stack, Some(&collector)) => collector,
                (Kind::Stack, None) => {
                    let collector = draft.add(before, draft.function[samples[index] as usize])?;
                    collectors.insert(before, collector);
                    collector
                }
            };
        }
    }
    Ok(())
}

/// Bun takes no samples while it waits, so the sample before a wait would be charged for all of it.
pub fn fill_idle_gaps(profile: Profile) -> Result<Profile> {
    let samples = &profile.threads[0].samples;
    let knows_idle =
        profile.functions.all().iter().any(|function| matches!(function.category, Category::Idle | Category::Program));
    if knows_idle || samples.count() < 2 {
        return Ok(profile);
    }
    let mut gaps = collected(samples.entries_in(0..samples.count() - 1).map(|(_, duration)| duration))?;
    let middle = gaps.len() >> 1;
    let median = *gaps.select_nth_unstable_by(middle, f64::total_cmp).1;
    let (mut profile, count) =
        if median > 0.0 { cut_long_samples(profile, 10.0 * median, median)? } else { (profile, 0) };
    profile.warnings.add(
        "idle-gaps",
        "The recorder takes no samples while idle. Long gaps count as (no samples).",
        count,
    );
    Ok(profile)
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
    fn of(&mut self, mut frame: u32, draft: &Draft) -> Result<FunctionId> {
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
