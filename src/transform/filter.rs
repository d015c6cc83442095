//! Keeps, drops and hides stacks and frames.

use super::matcher::Matcher;
use crate::error::Result;
use crate::memory::{TryGrow, collected, filled};
use crate::model::{Draft, FunctionId, LineTicks, NodeId, Position, Profile, Thread};
use foldhash::HashMap;
use serde::Deserialize;
use std::sync::Arc;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Filter {
    pub focus: Option<Vec<Matcher>>,
    pub ignore: Option<Vec<Matcher>>,
    pub hide: Option<Vec<Matcher>>,
    pub collapse_recursion: bool,
}

/// Dropped samples become gaps, so the time axis stays. `focus` and `ignore` see the frames that `hide` removes.
pub fn filter(profile: &Profile, filter: &Filter) -> Result<Profile> {
    let (whole, mut warnings) = (&profile.tree, profile.warnings.clone());
    let present = profile.functions_in(profile.threads.iter())?;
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

    let narrow = |thread: &Thread| {
        let mut thread = without_lines(thread, |node| hidden[whole.function[node]])?.with_nodes_mapped(&node_of)?;
        Arc::make_mut(&mut thread.line_ticks).retain(|ticks| ticks.node != NodeId::ROOT);
        Ok(thread)
    };
    let threads = profile.threads.iter().map(narrow).collect::<Result<_>>()?;
    Ok(Profile { tree: Arc::new(tree), threads, warnings, ..profile.clone() })
}

/// A hidden frame's time goes to its caller, but its lines are not the caller's.
fn without_lines(thread: &Thread, is_hidden: impl Fn(NodeId) -> bool) -> Result<Thread> {
    let mut thread = thread.clone();
    let samples = &mut thread.samples;
    let mut hidden = samples.nodes.iter().enumerate().filter(|&(_, &node)| is_hidden(node)).peekable();
    if hidden.peek().is_none() {
        return Ok(thread);
    }
    if let Some(positions) = &mut samples.positions {
        *positions = Arc::new(collected(positions.iter().copied())?);
        let positions = Arc::make_mut(positions);
        hidden.clone().for_each(|(index, _)| positions[index] = Position::IN_CALLEE);
    }
    if !thread.line_ticks.is_empty() {
        let mut counts: HashMap<NodeId, u32> = HashMap::default();
        hidden.for_each(|(_, &node)| *counts.entry(node).or_default() += 1);
        let mut all = collected(thread.line_ticks.iter().copied())?;
        all.retain(|ticks| !is_hidden(ticks.node));
        all.try_extend(counts.into_iter().map(|(node, ticks)| LineTicks { node, line: 0, ticks }))?;
        all.sort_by_key(|ticks| ticks.node);
        thread.line_ticks = Arc::new(all);
    }
    Ok(thread)
}
