//! Cuts a thread's samples where its event loop turned or waited.
//!
//! Where the recorder noted the turns, the pieces are true blocks. Elsewhere only the stacks can tell, and a piece is a
//! busy stretch, which may hold many turns.

use crate::error::Result;
use crate::memory::filled;
use crate::model::{Category, DEEPEST_WALK, FunctionId, Profile, Samples, Thread, Turn};
use crate::symbols::{NO_SAMPLES, is_callback_wrapper, is_loop_callback, runs_immediates};
use std::ops::Range;

/// In microseconds. A shorter wait is unlikely to have a sample.
const SHORTEST_WAIT: f64 = 500.0;

/// What a sample says about the event loop.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// A filter dropped the sample, or the sampler stood still.
    Gap,
    Idle,
    Program,
    /// A timer or I/O callback of this function is at the bottom of the stack.
    Callback(FunctionId),
    /// A microtask, which continues the task.
    Continuation,
    /// A cut stack or a collection, which hides what is at the bottom.
    Unknown,
}

pub struct Blocks<'a> {
    profile: &'a Profile,
    /// By node.
    roles: Vec<Role>,
}

impl<'a> Blocks<'a> {
    pub fn of(profile: &'a Profile) -> Result<Self> {
        let (tree, functions) = (&profile.tree, &profile.functions);
        let mut roles = filled(tree.count(), Role::Gap)?;
        for node in tree.nodes() {
            let (id, parent) = (tree.function[node], tree.parent[node]);
            let function = &functions[id];
            let is_bottom = tree.depth[node] == 1
                || (tree.depth[node] == 2 && is_callback_wrapper(&profile.function_at(parent).name));
            roles[node] = match function.category {
                Category::Idle if function.name == NO_SAMPLES => Role::Gap,
                Category::Idle => Role::Idle,
                _ if tree.depth[node] >= DEEPEST_WALK => Role::Unknown,
                _ if !is_bottom => roles[parent],
                Category::Program => Role::Program,
                Category::Gc => Role::Unknown,
                Category::Runtime if is_callback_wrapper(&function.name) => Role::Unknown,
                Category::Runtime if is_loop_callback(&function.name, functions.file_of(id).unwrap_or_default()) => {
                    Role::Callback(id)
                }
                _ => Role::Continuation,
            };
        }
        Ok(Self { profile, roles })
    }

    /// Calls `found` with the samples and the ticks of each piece.
    pub fn each_in(&self, thread: &Thread, found: impl FnMut(Range<usize>, f64) -> Result<()>) -> Result<()> {
        let mut piece = Piece { found, samples: 0..0, ticks: 0.0, trailing: 0.0 };
        let samples = thread.samples.on_the_wall()?;
        match &thread.turns {
            Some(turns) => self.cut_at_turns(&samples, turns, &mut piece)?,
            None => self.cut_by_stacks(&samples, &mut piece)?,
        }
        piece.end()
    }

    /// A block is what `monitorEventLoopDelay` sees: all that runs from one timers phase to the next, without a wait.
    fn cut_at_turns<F: Found>(&self, samples: &Samples, turns: &[Turn], piece: &mut Piece<F>) -> Result<()> {
        let mut start = 0;
        for turn in turns.iter().chain([&Turn { time: f64::INFINITY, waited: f64::INFINITY }]) {
            let end = samples.first_from(turn.time);
            // The recorder's immediate is the first of its phase. The others still belong to the turn before.
            let past_immediates = self.end_of_immediates(samples, start..end);
            // Node also calls the time between two callbacks idle. The loop's one wait comes before those.
            let mut wait_left = if turn.waited >= SHORTEST_WAIT { turn.waited / 2.0 } else { 0.0 };
            let mut previous = Role::Gap;
            for (index, (node, duration)) in (start..).zip(samples.entries_in(start..end)) {
                let role = self.roles[node];
                if index == past_immediates {
                    piece.end()?;
                }
                match role {
                    Role::Gap => piece.end()?,
                    Role::Idle | Role::Program if wait_left > 0.0 && !self.is_lost_stack(samples, index) => {
                        wait_left -= duration;
                        piece.end()?;
                    }
                    // libuv counts only the part of a wait after its last sample, so a long one is noted as short.
                    Role::Idle if turn.waited > 0.0 && previous == Role::Idle => piece.end()?,
                    Role::Idle | Role::Program => piece.trailing += duration,
                    _ => piece.add(index, duration),
                }
                previous = role;
            }
            if end == past_immediates {
                piece.end()?;
            }
            start = end;
        }
        Ok(())
    }

    /// Where the immediates at the start of a turn end. A collection after one of their samples is theirs.
    ///
    /// No other callback runs between two immediates. What looks like one is a stack that V8 cut short, as it can under a
    /// getter. Only a turn's last sample may be out of order, since a late tick is put where it was due.
    fn end_of_immediates(&self, samples: &Samples, turn: Range<usize>) -> usize {
        let (mut end, mut other_callbacks) = (turn.start, 0);
        for (index, (node, _)) in (turn.start..).zip(samples.entries_in(turn.clone())) {
            match self.roles[node] {
                Role::Callback(id) if !runs_immediates(&self.profile.functions[id].name) => other_callbacks += 1,
                Role::Callback(_) if other_callbacks > 1 && index + 1 == turn.end => {}
                Role::Callback(_) => (end, other_callbacks) = (index + 1, 0),
                Role::Unknown if index == end && index > turn.start => end += 1,
                Role::Unknown | Role::Continuation | Role::Program => {}
                Role::Gap | Role::Idle => break,
            }
        }
        end
    }

    /// V8 sometimes fails to walk a stack. One `(program)` in the middle of a callback is that, and no wait.
    fn is_lost_stack(&self, samples: &Samples, index: usize) -> bool {
        let around = index.saturating_sub(1)..samples.count().min(index + 2);
        let mut roles = samples.entries_in(around).map(|(node, _)| self.roles[node]);
        let (Some(before), Some(Role::Program), Some(after)) = (roles.next(), roles.next(), roles.next()) else {
            return false;
        };
        let runs = |role| matches!(role, Role::Callback(_) | Role::Continuation | Role::Unknown);
        runs(before) && runs(after) && (before == after || [before, after].contains(&Role::Unknown))
    }

    /// JavaScript has returned to the loop where a sample is idle, two have no stack, or another callback has begun.
    fn cut_by_stacks<F: Found>(&self, samples: &Samples, piece: &mut Piece<F>) -> Result<()> {
        let (mut previous, mut bottom) = (Role::Gap, Role::Unknown);
        for (index, (node, duration)) in samples.entries().enumerate() {
            let role = self.roles[node];
            let has_returned = match role {
                Role::Gap | Role::Idle => true,
                Role::Program => previous == Role::Program,
                Role::Callback(_) => bottom != role && bottom != Role::Unknown,
                Role::Continuation | Role::Unknown => false,
            };
            if has_returned {
                piece.end()?;
                bottom = Role::Unknown;
            }
            match role {
                Role::Gap | Role::Idle | Role::Program => piece.trailing = duration,
                _ => piece.add(index, duration),
            }
            if matches!(role, Role::Callback(_) | Role::Continuation) {
                bottom = role;
            }
            previous = role;
        }
        Ok(())
    }
}

trait Found: FnMut(Range<usize>, f64) -> Result<()> {}
impl<F: FnMut(Range<usize>, f64) -> Result<()>> Found for F {}

/// The piece that is being gathered.
struct Piece<F> {
    found: F,
    samples: Range<usize>,
    ticks: f64,
    /// Time without a stack since its last sample, which belongs to it only if it goes on.
    trailing: f64,
}

impl<F: Found> Piece<F> {
    fn add(&mut self, index: usize, duration: f64) {
        if self.samples.is_empty() {
            (self.samples.start, self.ticks, self.trailing) = (index, 0.0, 0.0);
        }
        (self.samples.end, self.ticks, self.trailing) = (index + 1, self.ticks + self.trailing + duration, 0.0);
    }

    fn end(&mut self) -> Result<()> {
        if self.samples.is_empty() { Ok(()) } else { (self.found)(std::mem::take(&mut self.samples), self.ticks) }
    }
}
