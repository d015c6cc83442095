//! Where a tool's time lies under other packages that it calls, such as its rules, plugins and loaders.

use super::Analysis;
use crate::error::Result;
use crate::memory::TryGrow;
use crate::model::{Category, DEEPEST_WALK, FileId, FunctionId, NodeId, PackageId, Position};
use crate::symbols::runs_microtasks;
use foldhash::HashMap;
use serde::Serialize;

/// Of the busy time. A smaller step is not listed.
const NOTABLE_STEP: f64 = 0.05;
/// Of the busy time. Less work after an `await` changes no ranking.
const NOTABLE_RESUMED: f64 = 0.1;
/// Real stacks hold a few packages. The limit keeps the pass linear on made-up ones.
const MOST_PACKAGES: usize = 64;

/// The calls from a dependency into one file of another package.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PluginRow<'a> {
    pub file: &'a str,
    pub package: &'a str,
    pub called_by: &'a str,
    /// The time under those calls, without any call back into a package further out.
    pub total: f64,
    /// The part of that which is in the package's own code.
    #[serde(rename = "self")]
    pub own: f64,
}

/// A package on a stack, where it was entered, and the step before it.
struct Step {
    package: PackageId,
    file: FileId,
    /// It is `None` for a step from the app or from no package, and for the loading of a module.
    caller: Option<PackageId>,
    outer: Option<usize>,
    is_dependency: bool,
    own: f64,
    total: f64,
}

impl Analysis {
    /// Largest first. It is empty unless some of these have most of their time in other packages, which is when the
    /// tables of self time hide them.
    pub fn plugins(&self, top: usize) -> Result<Vec<PluginRow<'_>>> {
        let (profile, busy) = (&self.profile, self.timings()?.busy());
        let mut sums: HashMap<(FileId, PackageId), (PackageId, f64, f64)> = HashMap::default();
        for step in self.steps()? {
            if let Some(caller) = step.caller {
                let sum = sums.entry((step.file, caller)).or_insert((step.package, 0.0, 0.0));
                *sum = (sum.0, sum.1 + step.own, sum.2 + step.total);
            }
        }
        let (files, packages): (Vec<_>, Vec<_>) =
            (profile.functions.files().collect(), profile.functions.packages().collect());
        let notable = sums.into_iter().filter(|(_, sum)| sum.2 > 0.0 && sum.2 >= NOTABLE_STEP * busy);
        let mut rows: Vec<_> = notable
            .map(|((file, caller), (package, own, total))| PluginRow {
                file: files[file],
                package: packages[package],
                called_by: packages[caller],
                total: profile.value(total),
                own: profile.value(own),
            })
            .collect();
        rows.sort_by(|a, b| b.total.total_cmp(&a.total).then((a.file, a.called_by).cmp(&(b.file, b.called_by))));
        rows.truncate(if rows.iter().any(|row| row.own < row.total / 2.0) { top } else { 0 });
        Ok(rows)
    }

    /// A call back into a package returns to that package's step. So a library of hooks gets only its own time.
    fn steps(&self) -> Result<Vec<Step>> {
        let (profile, node_own) = (&self.profile, self.node_own()?);
        // In preorder, the last node of each depth is on the current stack. This has the step of each.
        let (mut steps, mut step_at) = (Vec::<Step>::new(), vec![None::<usize>]);
        for node in profile.tree.nodes() {
            let (function, depth) = (profile.function_at(node), profile.tree.depth[node] as usize);
            let outer = step_at[depth - 1];
            let mut current = outer;
            let is_dependency = function.category == Category::Dependency;
            let is_elsewhere = outer.is_none_or(|step| steps[step].package != function.package);
            let is_user = is_dependency || function.category == Category::App;
            if let Some(file) = function.file.filter(|_| is_user && is_elsewhere) {
                let on_stack = std::iter::successors(outer, |&step| steps[step].outer).take(MOST_PACKAGES);
                // The app's code that a dependency calls is a step of its own: a handler or a local rule.
                let stays = |&step: &usize| {
                    steps[step].package == function.package && (is_dependency || steps[step].caller.is_some())
                };
                current = on_stack.clone().find(stays);
                if current.is_none() {
                    let caller = outer
                        .map(|step| &steps[step])
                        .filter(|it| it.is_dependency && function.position != Position::TOP);
                    let (package, caller) = (function.package, caller.map(|step| step.package));
                    current = Some(steps.len());
                    steps.try_push(Step { package, file, caller, outer, is_dependency, own: 0.0, total: 0.0 })?;
                }
            }
            step_at.truncate(depth);
            step_at.try_push(current)?;
            if let Some(step) = current
                .filter(|_| node_own[node] > 0.0 && function.category != Category::Idle)
                .map(|step| &mut steps[step])
            {
                step.total += node_own[node];
                step.own += if function.package == step.package { node_own[node] } else { 0.0 };
            }
        }
        for index in (0..steps.len()).rev() {
            if let Some(outer) = steps[index].outer {
                steps[outer].total += steps[index].total;
            }
        }
        Ok(steps)
    }

    /// The time in stacks that V8 resumed after an `await` or a `then`, if it is enough to matter. Whatever started
    /// that work is no longer on the stack. For a function, only the work that resumes in its package counts.
    pub fn resumed_time(&self, near: Option<FunctionId>) -> Result<Option<f64>> {
        let (profile, timings) = (&self.profile, self.timings()?);
        let tree = &profile.tree;
        let is_from_node = profile.functions.files().any(|file| file.starts_with("node:"));
        let is_user = |node| matches!(profile.function_at(node).category, Category::App | Category::Dependency);
        let is_whole =
            |node: NodeId| tree.depth[node.index()..tree.end[node].index()].iter().all(|&depth| depth < DEEPEST_WALK);
        let (mut resumed, mut node) = (0.0, NodeId(1));
        while node.index() < tree.count() && is_from_node {
            if !is_user(node) {
                node.0 += 1;
                continue;
            }
            let is_bare = tree.depth[node] == 1 && is_whole(node);
            let is_resumed = is_bare || runs_microtasks(&profile.function_at(tree.parent[node]).name);
            let is_near = near.is_none_or(|id| profile.functions[id].package == profile.function_at(node).package);
            if is_resumed && is_near && profile.function_at(node).position != Position::TOP {
                resumed += timings.node_total[node];
            }
            node = tree.end[node];
        }
        Ok((resumed > 0.0
            && resumed >= NOTABLE_RESUMED * near.map_or(timings.busy(), |id| timings.functions[id].total))
        .then(|| profile.value(resumed)))
    }
}
