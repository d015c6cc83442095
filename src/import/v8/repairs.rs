//! The passes that make V8's samples read as they do in the flame chart of Chrome DevTools.

use crate::error::Result;
use crate::import::{GcPlacement, Options};
use crate::memory::{TryGrow, collected, filled};
use crate::model::{Category, Draft, FunctionId, Functions};
use foldhash::HashMap;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Stack,
    Idle,
    Program,
    Gc,
}

/// `samples` are frames of the draft, in time order.
pub fn repair(samples: &mut [u32], draft: &mut Draft, functions: &Functions, options: &Options) -> Result<()> {
    let kind_of_function = collected(functions.all().iter().map(|function| match function.category {
        Category::Idle => Kind::Idle,
        Category::Program => Kind::Program,
        Category::Gc => Kind::Gc,
        _ => Kind::Stack,
    }))?;
    // V8 hangs its own frames from the root. One that lies deeper has its place already.
    let kinds =
        collected(draft.function.iter().enumerate().map(|(frame, &function)| match kind_of_function[function] {
            kind if kind != Kind::Stack && is_outermost(draft, frame as u32) => kind,
            _ => Kind::Stack,
        }))?;
    let kind = |frame: u32| kinds.get(frame as usize).copied().unwrap_or(Kind::Gc);

    let mut outermost = Outermost::default();
    let mut collectors = HashMap::default();
    for index in 1..samples.len() {
        let current = kind(samples[index]);
        if matches!(current, Kind::Stack | Kind::Idle) {
            continue;
        }
        let before = samples[index - 1];
        if current == Kind::Program {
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
                (Kind::Idle | Kind::Program, _) => continue,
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

fn is_outermost(draft: &Draft, frame: u32) -> bool {
    let parent = draft.parent[frame as usize];
    parent == Draft::TOP || draft.function[parent as usize] == FunctionId::ROOT
}

/// The outermost function of a stack. It remembers, so that deep stacks are walked once.
#[derive(Default)]
struct Outermost {
    known: Vec<FunctionId>,
    path: Vec<u32>,
}

impl Outermost {
    fn of(&mut self, mut frame: u32, draft: &Draft) -> Result<FunctionId> {
        if self.known.is_empty() {
            self.known = filled(draft.parent.len(), FunctionId::ROOT)?;
        }
        // Each step leaves a mark, which ends the walk in a cycle too.
        while self.known[frame as usize] == FunctionId::ROOT {
            self.known[frame as usize] = draft.function[frame as usize];
            if is_outermost(draft, frame) {
                break;
            }
            self.path.try_push(frame)?;
            frame = draft.parent[frame as usize];
        }
        let function = self.known[frame as usize];
        self.path.drain(..).for_each(|frame| self.known[frame as usize] = function);
        Ok(function)
    }
}
