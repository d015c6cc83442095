//! Keeps tiers and deoptimisations true under a filter.

use crate::error::Result;
use crate::memory::{collected, filled};
use crate::model::{Deopt, NodeId, Profile, Thread};
use std::sync::Arc;

/// What a filter matches, by function.
pub struct Matched<'a> {
    /// This is `None` without a focus.
    pub focused: Option<&'a [bool]>,
    pub ignored: &'a [bool],
    pub hidden: &'a [bool],
}

/// `thread` is still over the tree of `profile`, and the filter keeps the samples of the nodes that pass `is_kept`.
pub fn narrow_optimisation(
    thread: &mut Thread,
    profile: &Profile,
    matched: &Matched,
    is_kept: impl Fn(NodeId) -> bool,
) -> Result<()> {
    let (tree, Matched { focused, ignored, hidden }) = (&profile.tree, matched);
    if let Some(tiers) = &thread.samples.tiers {
        // A hidden function's time goes to its caller, but its tier is not the caller's.
        let mut is_hidden = filled(tree.count(), false)?;
        for node in tree.nodes() {
            let has_tiers = profile.function_at(node).has_tiers();
            is_hidden[node] = if has_tiers { hidden[tree.function[node]] } else { is_hidden[tree.parent[node]] };
        }
        let tiers =
            tiers.iter().zip(thread.samples.nodes.iter()).map(|(tier, &node)| tier.filter(|_| !is_hidden[node]));
        thread.samples.tiers = Some(Arc::new(collected(tiers)?));
    }
    if thread.deopts.is_empty() {
        return Ok(());
    }
    // The log has no stack for a deoptimisation, so it stays for as long as its function does.
    let mut kept = collected(thread.samples.nodes.iter().copied())?;
    kept.retain(|&node| is_kept(node));
    let kept = Thread::new(thread.samples.with_nodes(kept));
    let (before, after) = (profile.functions_in([&*thread].into_iter())?, profile.functions_in([&kept].into_iter())?);
    let stays = |deopt: &Deopt| {
        let both = [deopt.function, deopt.compiled];
        let is_among = |ids: &[_]| both.iter().any(|id| ids.binary_search(id).is_ok());
        let stays_unsampled = || focused.is_none_or(|focused| both.iter().any(|&id| focused[id]));
        let is_dropped = hidden[deopt.function] || both.iter().any(|&id| ignored[id]);
        let is_named = focused.is_some_and(|focused| focused[deopt.function]);
        !is_dropped && (is_named || is_among(&after) || (!is_among(&before) && stays_unsampled()))
    };
    Arc::make_mut(&mut thread.deopts).retain(stays);
    Ok(())
}
