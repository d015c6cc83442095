//! Ways past the frames of very deep stacks, so that a question about a few samples does not cost their depth.

use crate::error::Result;
use crate::memory::{TryGrow, filled};
use crate::model::{Category, FunctionId, NodeId, Profile, Tree};

/// Of the app's functions on a stack, and of the dependencies', this many of the outermost are stopped at.
const MOST_STOPS: u32 = 128;

pub struct Shortcuts {
    /// By node: the nearest caller to stop at, or the root.
    stop_above: Vec<NodeId>,
    /// The nodes that have no caller of the same function, in order.
    outermost: Vec<(FunctionId, NodeId)>,
}

impl Shortcuts {
    pub fn of(profile: &Profile) -> Result<Self> {
        let tree = &*profile.tree;
        let (mut stop_above, mut outermost) = (filled(tree.count(), NodeId::ROOT)?, Vec::new());
        // By function, where its last outermost call ends. By node, the stops so far of either kind.
        let mut open_until = filled(profile.functions.count(), NodeId::ROOT)?;
        let mut stops = filled(tree.count(), [0; 2])?;
        for node in tree.nodes() {
            let (id, parent) = (tree.function[node], tree.parent[node]);
            stop_above[node] = if stops[parent] == stops[tree.parent[parent]] { stop_above[parent] } else { parent };
            stops[node] = stops[parent];
            if node >= open_until[id] {
                open_until[id] = tree.end[node];
                outermost.try_push((id, node))?;
                let category = profile.functions[id].category;
                if let Some(kind) = [Category::App, Category::Dependency].iter().position(|&it| it == category) {
                    stops[node][kind] = MOST_STOPS.min(stops[node][kind] + 1);
                }
            }
        }
        outermost.sort_unstable();
        Ok(Self { stop_above, outermost })
    }

    pub fn stop_above(&self, node: NodeId) -> NodeId {
        self.stop_above[node]
    }

    pub fn is_on_stack(&self, tree: &Tree, function: FunctionId, node: NodeId) -> bool {
        let before = &self.outermost[..self.outermost.partition_point(|&it| it <= (function, node))];
        before.last().is_some_and(|&(id, call)| id == function && tree.contains(call, node))
    }
}
