//! The top-down tree as text, down to a share of the busy time.

use super::check_length;
use super::paths::Paths;
use crate::analysis::Analysis;
use crate::error::Result;
use crate::model::NodeId;

const LONGEST_LABEL: usize = 160;

pub fn hot_paths(analysis: &Analysis, min_percent: f64) -> Result<String> {
    let paths = Paths::of(analysis.tabled()?.ranked, false, min_percent / 100.0)?;
    let shown_below = |node: NodeId, level: usize| {
        let shown =
            paths.callees(node).into_iter().filter(|&child| paths.total[child] * 100.0 >= min_percent * paths.busy());
        shown.rev().map(move |child| (child, level))
    };
    let only_callee = |&node: &NodeId| match paths.callees(node)[..] {
        [callee] if paths.own[node] == 0.0 => Some(callee),
        _ => None,
    };
    let mut text = String::new();
    let mut pending: Vec<_> = shown_below(NodeId::ROOT, 0).collect();
    while let Some((first, level)) = pending.pop() {
        let chain = paths.chain(first, only_callee);
        let (line, covered) = paths.line(&chain, level, LONGEST_LABEL);
        check_length(text.len() + line.len(), "raise minPercent")?;
        text.try_reserve(line.len() + 1)?;
        text.extend([&line, "\n"]);
        pending.extend(shown_below(chain[covered - 1], level + 1));
    }
    text.pop();
    Ok(text)
}
