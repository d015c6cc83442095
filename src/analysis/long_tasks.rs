//! Busy stretches in which the event loop did not turn, as far as samples show.

use super::weigher::{Weigher, Weight};
use super::{Analysis, FunctionRow};
use crate::error::{Error, Result};
use crate::memory::{TryGrow, filled};
use crate::model::{Category, DEEPEST_WALK, FunctionId, Profile, Samples, Unit};
use crate::symbols::{ANONYMOUS, is_callback_wrapper, is_loop_callback};
use serde::Serialize;
use std::ops::Range;

/// In milliseconds: where a pause becomes noticeable.
pub const LONG_TASK: f64 = 50.0;
const FUNCTIONS_PER_TASK: usize = 10;
/// Each task is weighed along its whole stacks, which takes tasks × depth.
const MOST_STEPS: usize = 100_000_000;

/// The rows have the times of this task alone.
#[derive(Serialize)]
pub struct LongTask<'a> {
    pub thread: usize,
    pub start: f64,
    pub duration: f64,
    pub entry: Option<FunctionRow<'a>>,
    pub functions: Vec<FunctionRow<'a>>,
    /// What to call it. The entry is often a wrapper, so these are the named functions that hold most of it, from
    /// the outside in: the app's, or else a dependency's.
    #[serde(skip)]
    pub path: Vec<FunctionId>,
}

/// What a sample says about the event loop.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// The loop is idle, or the sample was dropped.
    Pause,
    Program,
    /// A timer or I/O callback of this function is at the bottom of the stack.
    Callback(FunctionId),
    /// A microtask, which continues the task.
    Continuation,
    /// A cut stack or a collection, which hides what is at the bottom.
    Unknown,
}

impl Analysis {
    /// The longest `top` of those that last `threshold` or more, longest first.
    pub fn long_tasks(&self, threshold: f64, top: usize) -> Result<Vec<LongTask<'_>>> {
        let profile = &self.profile;
        let roles = roles(profile)?;
        let mut stretches = Vec::new();
        for (index, thread) in profile.threads.iter().enumerate() {
            if thread.has_timeline && profile.unit == Unit::Milliseconds {
                each_task(&thread.samples, &roles, |range, ticks| {
                    if profile.value(ticks) >= threshold { stretches.try_push((ticks, index, range)) } else { Ok(()) }
                })?;
            }
        }
        stretches.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut weigher = Weigher::new(profile)?;
        // A summary or a report asks for a few, and must not fail for their sake.
        let is_unbounded = top == usize::MAX;
        let tasks = stretches.into_iter().take(top).map(|(_, thread, range)| {
            if is_unbounded && weigher.steps > MOST_STEPS {
                return Err(Error::limit(format_args!(
                    "the tasks hold more than {MOST_STEPS} frames; raise threshold, or take a slice"
                )));
            }
            self.task(thread, range, &mut weigher)
        });
        tasks.collect()
    }

    fn task(&self, thread: usize, range: Range<usize>, weigher: &mut Weigher) -> Result<LongTask<'_>> {
        let profile = &self.profile;
        let (samples, offset) = (&profile.threads[thread].samples, profile.threads[thread].offset);
        let (start, end) = (samples.times.at(range.start), samples.times.at(range.end));
        let costs = weigher.costs(profile, samples, range)?;
        let holders = |category| {
            let mut held: Vec<_> = costs.iter().filter(|(id, _)| profile.functions[*id].category == category).collect();
            let largest = held.iter().map(|(_, weight)| weight.cost.total).fold(0.0, f64::max);
            // Where none holds more than half, the one that holds the most.
            held.retain(|(_, weight)| weight.cost.total > (end - start) / 2.0 || weight.cost.total == largest);
            held.sort_by(|(_, a), (_, b)| a.depth.cmp(&b.depth).then(b.cost.total.total_cmp(&a.cost.total)));
            held
        };
        let app = holders(Category::App);
        let naming = if app.is_empty() { holders(Category::Dependency) } else { app.clone() };
        let mut path: Vec<_> =
            naming.iter().map(|(id, _)| *id).filter(|&id| &*profile.functions[id].name != ANONYMOUS).collect();
        if path.is_empty() {
            path.extend(naming.first().copied().or(costs.first()).map(|(id, _)| *id));
        }
        let row = |(id, weight): &(FunctionId, Weight)| self.row_with(*id, weight.cost);
        Ok(LongTask {
            thread,
            start: profile.value(offset + start),
            duration: profile.value(end - start),
            entry: app.first().map(|&entry| row(entry)),
            functions: costs.iter().take(FUNCTIONS_PER_TASK).map(row).collect(),
            path,
        })
    }
}

fn roles(profile: &Profile) -> Result<Vec<Role>> {
    let (tree, functions) = (&profile.tree, &profile.functions);
    let mut roles = filled(tree.count(), Role::Pause)?;
    for node in tree.nodes() {
        let (id, parent) = (tree.function[node], tree.parent[node]);
        let function = &functions[id];
        let is_bottom =
            tree.depth[node] == 1 || (tree.depth[node] == 2 && is_callback_wrapper(&profile.function_at(parent).name));
        roles[node] = match function.category {
            Category::Idle => Role::Pause,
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
    Ok(roles)
}

/// Calls `found` with the samples and the ticks of each task.
fn each_task(samples: &Samples, roles: &[Role], mut found: impl FnMut(Range<usize>, f64) -> Result<()>) -> Result<()> {
    let (mut task, mut ticks, mut trailing) = (0..0, 0.0, 0.0);
    let (mut previous, mut bottom) = (Role::Pause, Role::Unknown);
    for (index, (node, duration)) in samples.entries().enumerate() {
        let role = roles[node];
        let ends_task = match role {
            Role::Pause => true,
            Role::Program => previous == Role::Program,
            Role::Callback(_) => bottom != role && bottom != Role::Unknown,
            Role::Continuation | Role::Unknown => false,
        };
        if ends_task && !task.is_empty() {
            found(std::mem::take(&mut task), ticks)?;
            bottom = Role::Unknown;
        }
        match role {
            // A lone `(program)` belongs to a task only if the task goes on after it.
            Role::Pause | Role::Program => trailing = duration,
            _ if task.is_empty() => (task, ticks, trailing) = (index..index + 1, duration, 0.0),
            _ => (task.end, ticks, trailing) = (index + 1, ticks + trailing + duration, 0.0),
        }
        if matches!(role, Role::Callback(_) | Role::Continuation) {
            bottom = role;
        }
        previous = role;
    }
    if task.is_empty() { Ok(()) } else { found(task, ticks) }
}
