//! Finds whose time an optimised function holds. V8 gives an inlined function no frame while it is the innermost, but it
//! keeps that function's lines, and samples from before the inlining show what lies below the caller.

use super::bodies::Body;
use super::{Analysis, RowSort};
use crate::error::Result;
use crate::model::{FunctionId, NodeId};
use foldhash::HashMap;
use std::collections::BTreeMap;

/// Only this many of the hottest functions are looked at, since their source has to be read.
const HOSTS: usize = 20;
/// V8 seldom inlines more levels than this.
const DEEPEST: usize = 5;

impl Analysis {
    /// For a function, a node of each callee that was inlined into it, with that callee's share of its self time.
    pub fn inlined_shares(&self) -> Result<HashMap<FunctionId, Vec<(NodeId, f64)>>> {
        let (profile, hosts) = (&self.profile, self.ranked_functions(RowSort::Own, HOSTS)?);
        let lines = self.lines_of(|id| hosts.contains(&id))?;
        let bodies = Body::of_each(profile, lines.keys().copied());
        let mut strays = Vec::new();
        for (&host, body) in &bodies {
            let whole: f64 = lines[&host].iter().map(|row| row.own).sum();
            let shares = lines[&host].iter().filter_map(|row| Some((row.line?, row.own / whole)));
            let foreign: Vec<_> = shares.filter(|it| !body.has_line(it.0)).collect();
            if !foreign.is_empty() {
                let mut below = self.called_below(host);
                below.retain(|&id, _| foreign.iter().any(|it| Body::may_have(profile.functions[id].position, it.0)));
                strays.push((host, foreign, below));
            }
        }
        let bodies = Body::of_each(profile, strays.iter().flat_map(|it| it.2.keys().copied()));
        let shares_of = |(host, foreign, below): (FunctionId, Vec<(u32, f64)>, BTreeMap<FunctionId, NodeId>)| {
            let file = profile.functions[host].file;
            let mut shares = BTreeMap::new();
            for (line, share) in foreign {
                let holders = below.iter().filter(|it| bodies.get(it.0).is_some_and(|body| body.has_line(line)));
                // V8 does not say the line's file, so the host's own is tried first. Of nested functions, the inner has it.
                let rank = |id: FunctionId| (profile.functions[id].file == file, profile.functions[id].position.line);
                if let Some((_, &node)) = holders.max_by_key(|it| rank(*it.0)) {
                    *shares.entry(node).or_default() += share;
                }
            }
            (host, shares.into_iter().collect())
        };
        Ok(strays.into_iter().map(shares_of).collect())
    }

    /// Each with its first node.
    fn called_below(&self, host: FunctionId) -> BTreeMap<FunctionId, NodeId> {
        let (tree, mut below) = (&self.profile.tree, BTreeMap::new());
        for node in tree.nodes().filter(|&node| tree.function[node] != host) {
            if tree.stack(node).take(DEEPEST + 1).any(|above| tree.function[above] == host) {
                below.entry(tree.function[node]).or_insert(node);
            }
        }
        below
    }
}
