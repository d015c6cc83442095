//! Resolves the ids by which nodes and samples refer to nodes.

use super::raw::{Ids, RawNodes};
use crate::error::{Error, Result};
use crate::memory::{TryGrow, filled};
use crate::model::{Draft, Warnings};
use foldhash::HashMap;

/// From an id to its node's index. V8's ids are small, so most go through a table.
pub struct IdIndex {
    table: Vec<u32>,
    others: HashMap<u32, u32>,
}

const ABSENT: u32 = u32::MAX;

impl IdIndex {
    /// Also returns the ids that occur again. The first node keeps such an id.
    pub fn new(ids: &[u32]) -> Result<(Self, Vec<u32>)> {
        let mut index = Self { table: filled(ids.len() + ids.len() / 4 + 64, ABSENT)?, others: HashMap::default() };
        let mut repeated = Vec::new();
        for (node, &id) in ids.iter().enumerate() {
            let slot = match index.table.get_mut(id as usize) {
                Some(slot) => slot,
                None if id == Ids::MISSING => continue,
                None => {
                    index.others.try_reserve(1)?;
                    index.others.entry(id).or_insert(ABSENT)
                }
            };
            if *slot == ABSENT {
                *slot = node as u32;
            } else {
                repeated.try_push(id)?;
            }
        }
        Ok((index, repeated))
    }

    #[inline]
    pub fn get(&self, id: u32) -> Option<u32> {
        self.table.get(id as usize).or_else(|| self.others.get(&id)).copied().filter(|&node| node != ABSENT)
    }
}

/// Each node's parent, from the `children` and `parent` members.
pub fn listed_parents(nodes: &RawNodes, index: &IdIndex, ids: &Ids, warnings: &mut Warnings) -> Result<Vec<u32>> {
    let mut parents = filled(nodes.count(), Draft::TOP)?;
    let mut link = |child: u32, parent: u32| {
        let earlier = std::mem::replace(&mut parents[child as usize], parent);
        if earlier == Draft::TOP || earlier == parent {
            return Ok(());
        }
        let [child, earlier, parent] = [child, earlier, parent].map(|node| ids.recorded(nodes.id[node as usize]));
        Err(Error::malformed(format_args!(
            "node {child} is a child of both node {earlier} and node {parent}: a cycle or a shared subtree"
        )))
    };
    let mut missing_children = 0;
    let mut child_ids = nodes.child_ids.iter();
    for (parent, &count) in nodes.child_count.iter().enumerate() {
        for &id in child_ids.by_ref().take(count as usize) {
            match index.get(id) {
                Some(child) => link(child, parent as u32)?,
                None => missing_children += 1,
            }
        }
    }
    for &(child, id) in &nodes.parent_ids {
        index.get(id).map_or(Ok(()), |parent| link(child, parent))?;
    }
    warnings.add("broken-tree", "Some children are listed but have no node. They are skipped.", missing_children);
    Ok(parents)
}

/// Each node's parent, for nodes in preorder that know only how many children they have.
pub fn nested_parents(child_counts: &[u32]) -> Result<Vec<u32>> {
    let mut parents = filled(child_counts.len(), Draft::TOP)?;
    let mut awaiting_children: Vec<(u32, u32)> = Vec::new();
    for (node, &count) in child_counts.iter().enumerate() {
        if let Some((parent, left)) = awaiting_children.pop() {
            parents[node] = parent;
            awaiting_children.extend((left > 1).then(|| (parent, left - 1)));
        }
        if count > 0 {
            awaiting_children.try_push((node as u32, count))?;
        }
    }
    Ok(parents)
}
