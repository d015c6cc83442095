//! Keeps, drops and hides stacks and frames.

use super::labels::keep_labelled;
use super::matcher::{LabelMatcher, Matcher};
use super::optimisation::{Matched, narrow_optimisation};
use crate::error::Result;
use crate::memory::{TryGrow, collected, filled};
use crate::model::{Draft, FunctionId, LineTicks, NodeId, Position, Profile, Thread};
use foldhash::HashSet;
use serde::Deserialize;
use std::sync::Arc;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Filter {
    pub focus: Option<Vec<Matcher>>,
    pub ignore: Option<Vec<Matcher>>,
    pub hide: Option<Vec<Matcher>>,
    pub labels: Vec<LabelMatcher>,
    pub collapse_recursion: bool,
}

/// Dropped samples become gaps, so the time axis stays. `focus` and `ignore` see the frames that `hide` removes.
pub fn filter(profile: &Profile, filter: &Filter) -> Result<Profile> {
    let (whole, mut warnings) = (&profile.tree, profile.warnings.clone());
    let mut present = profile.functions_in(profile.threads.iter())?;
    for deopt in profile.threads.iter().flat_map(|thread| thread.deopts.iter()) {
        present.try_extend([deopt.function, deopt.compiled].into_iter())?;
    }
    let mut matches = |option: &str, matchers: &Option<Vec<Matcher>>| {
        let mut matched = filled(profile.functions.count(), false)?;
        let mut note = |shown: &str| warnings.add("no-match", format!("{option} {shown} matches no function."), 1);
        if matchers.as_ref().is_some_and(Vec::is_empty) {
            note("[]");
        }
        for matcher in matchers.iter().flatten() {
            let mut found = present.iter().filter(|&&id| matcher.matches(&profile.functions, id)).peekable();
            if found.peek().is_none() {
                note(&matcher.shown);
            }
            found.for_each(|&id| matched[id] = true);
        }
        Result::Ok(matched)
    };
    let (focused, ignored, hidden) =
        (matches("focus", &filter.focus)?, matches("ignore", &filter.ignore)?, matches("hide", &filter.hide)?);

    let mut in_focus = filled(whole.count(), filter.focus.is_none())?;
    let mut is_ignored = filled(whole.count(), false)?;
    let mut innermost_shown = filled(whole.count(), FunctionId::ROOT)?;
    let draft = Draft::of(whole, |node| {
        let (parent, function) = (whole.parent[node], whole.function[node]);
        in_focus[node] = in_focus[parent] || focused[function];
        is_ignored[node] = is_ignored[parent] || ignored[function];
        innermost_shown[node] = if hidden[function] { innermost_shown[parent] } else { function };
        let dissolves = hidden[function] || (filter.collapse_recursion && function == innermost_shown[parent]);
        if dissolves || is_ignored[node] { FunctionId::ROOT } else { function }
    })?;
    let (tree, mut node_of) = draft.build(profile.functions.count())?;
    whole.nodes().filter(|&node| is_ignored[node] || !in_focus[node]).for_each(|node| node_of[node] = NodeId::ROOT);

    let matched = Matched { focused: filter.focus.as_ref().map(|_| &focused[..]), ignored: &ignored, hidden: &hidden };
    let narrow = |thread: &Thread| {
        let mut thread = without_lines(thread, |node| hidden[whole.function[node]])?;
        narrow_optimisation(&mut thread, profile, &matched, |node| in_focus[node] && !is_ignored[node])?;
        let mut thread = thread.with_nodes_mapped(&node_of)?;
        Arc::make_mut(&mut thread.line_ticks).retain(|ticks| ticks.node != NodeId::ROOT);
        Ok(thread)
    };
    let threads = profile.threads.iter().map(narrow).collect::<Result<_>>()?;
    keep_labelled(Profile { tree: Arc::new(tree), threads, warnings, ..profile.clone() }, &filter.labels)
}

/// Removes the frames of these files. Their time goes to their callers.
pub fn hide_files(profile: Profile, is_hidden: impl Fn(&str) -> bool) -> Result<Profile> {
    let files: HashSet<_> = profile.functions.files().filter(|file| is_hidden(file)).map(String::from).collect();
    if files.is_empty() {
        return Ok(profile);
    }
    let hidden = filter(&profile, &Filter { hide: Some(vec![Matcher::in_files(files)]), ..Filter::default() })?;
    Ok(Profile { warnings: profile.warnings, ..hidden })
}

/// A hidden frame's time goes to its caller, but its lines are not the caller's.
fn without_lines(thread: &Thread, is_hidden: impl Fn(NodeId) -> bool) -> Result<Thread> {
    let mut thread = Thread { heaps: Vec::new(), usage: Default::default(), ..thread.clone() };
    let (samples, nodes) = (&thread.samples, thread.samples.nodes.clone());
    let has_lines = samples.positions.is_some() || !thread.line_ticks.is_empty();
    if !has_lines || !nodes.iter().any(|&node| is_hidden(node)) {
        return Ok(thread);
    }
    let mut ticks = collected(thread.line_ticks.iter().copied())?;
    ticks.retain(|ticks| !is_hidden(ticks.node));
    if thread.has_timeline() {
        // Ticks count the whole recording, so only a mark on each sample stays true in a slice.
        let position = |index| if is_hidden(nodes[index]) { Position::IN_CALLEE } else { samples.position(index) };
        thread.samples.positions = Some(Arc::new(collected((0..nodes.len()).map(position))?));
    } else {
        // It cannot be sliced, and its export has no samples to carry a mark.
        for (index, &node) in nodes.iter().enumerate().filter(|&(_, &node)| is_hidden(node)) {
            ticks.try_push(LineTicks { node, line: 0, ticks: samples.repeat(index) })?;
        }
    }
    thread.line_ticks = Arc::new(ticks);
    Ok(thread)
}
