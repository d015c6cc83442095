//! Resolves the ids by which nodes and samples refer to nodes.

use super::raw::{Ids, RawNodes};
use crate::error::{Error, Result};
use crate::memory::{TryGrow, filled, with_room};
use crate::model::{Draft, Warnings};
use foldhash::HashMap;

/// From an id to its node's index. V8's ids are small, so most go through a table.
pub struct IdIndex {
    /// The last entry stays absent.
    table: Vec<u32>,
    others: HashMap<u32, u32>,
}

pub const ABSENT: u32 = u32::MAX;

impl IdIndex {
    /// Also returns the ids that occur again. The first node keeps such an id.
    pub fn new(ids: &[u32]) -> Result<(Self, Vec<u32>)> {
        let mut index = Self { table: filled(ids.len() + ids.len() / 4 + 64, ABSENT)?, others: HashMap::default() };
        let (mut repeated, last) = (Vec::new(), index.table.len() - 1);
        for (node, &id) in ids.iter().enumerate() {
            let slot = match index.table[..last].get_mut(id as usize) {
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
        Some(self.quick_look_up()(id)).filter(|&node| node != ABSENT).or_else(|| self.others.get(&id).copied())
    }

    /// Without a branch. Where it gives [`ABSENT`], ask [`IdIndex::get`].
    #[inline]
    pub fn quick_look_up(&self) -> impl Fn(u32) -> u32 + Copy + Sync {
        let (table, last) = (&self.table[..], self.table.len() - 1);
        move |id| table[last.min(id as usize)]
    }

    /// Takes an id out of the quick look-up.
    pub fn set_apart(&mut self, id: u32) -> Result<()> {
        if let Some(node) = self.table.get_mut(id as usize).filter(|node| **node != ABSENT) {
            self.others.try_reserve(1)?;
            self.others.insert(id, std::mem::replace(node, ABSENT));
        }
        Ok(())
    }
}

/// Each node's parent, from the `children` and `parent` members.
pub fn listed_parents(nodes: &RawNodes, index: &IdIndex, ids: &Ids, warnings: &mut Warnings) -> Result<Vec<u32>> {
    let mut parents = unlinked(nodes.count())?;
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
    let mut parents = unlinked(child_counts.len())?;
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

/// With room for the frames that repairs add.
fn unlinked(count: usize) -> Result<Vec<u32>> {
    let mut parents = with_room(count + count / 8)?;
    parents.resize(count, Draft::TOP);
    Ok(parents)
}
