//! Resolves the ids by which nodes and samples refer to nodes.

use super::raw::{Ids, RawNodes};
use crate::error::{Error, Result};
use crate::memory::{TryGrow, filled, with_room};
use crate::model::{Draft, Warnings};
use foldhash::HashMap;

/// From an id to its node's index. V8's ids are small, so most go through a table.
pub struct IdIndex {
    table: Vec<u32>,
    others: HashMap<u32, u32>,
}

pub const ABSENT: u32 = u32::MAX;

impl IdIndex {
    /// Also returns the ids that occur again. The first node keeps such an id.
    pub fn new(ids: &[u32]) -> Result<(Self, Vec<u32>)> {
        let mut index = Self { table: filled(ids.len() + ids.len() / 4 + 64, ABSENT)?, others: HashMap::default() };
        let (mut repeated, table) = (Vec::new(), &mut index.table[..]);
        for (node, &id) in (0..).zip(ids) {
            let slot = match table.get_mut(id as usize) {
                Some(slot) => slot,
                None => {
                    std::hint::cold_path();
                    if id == Ids::MISSING {
                        continue;
                    }
                    // Where one id is far out, as in a part of a larger profile, most are.
                    index.others.try_reserve(if index.others.is_empty() { ids.len().min(1 << 12) } else { 1 })?;
                    index.others.entry(id).or_insert(ABSENT)
                }
            };
            if *slot == ABSENT {
                *slot = node;
            } else {
                std::hint::cold_path();
                repeated.try_push(id)?;
            }
        }
        Ok((index, repeated))
    }

    #[inline]
    pub fn get(&self, id: u32) -> Option<u32> {
        let node = self.table.get(id as usize).or_else(|| self.others.get(&id));
        node.copied().filter(|&node| node != ABSENT)
    }

    /// The index of each id, if the ids are 1 to `count` as V8's are. Entry 0 is [`ABSENT`].
    pub fn dense(&self, count: usize) -> Option<&[u32]> {
        let table = &self.table[..=count];
        (table[0] == ABSENT && !table[1..].contains(&ABSENT)).then_some(table)
    }
}

/// Each node's parent, from the `children` and `parent` members.
pub fn listed_parents(nodes: &RawNodes, index: &IdIndex, ids: &Ids, warnings: &mut Warnings) -> Result<Vec<u32>> {
    let mut parents = room_for_parents(nodes.count())?;
    parents.extend((0..nodes.count() as u32).map(|node| node.wrapping_sub(1)));
    // That is right for the first node, whose parent is now `TOP`, and for each node that follows one of a chain.
    let last = parents.len();
    listing_nodes(nodes).filter(|&node| node + 1 < last).for_each(|node| parents[node + 1] = Draft::TOP);

    // The lowest are named, so that the message does not depend on whether the reader found chains.
    let mut shared: Option<(u32, u32)> = None;
    let mut link = |child: u32, parent: u32| {
        let earlier = parents[child as usize];
        parents[child as usize] = earlier.min(parent);
        if earlier != Draft::TOP && earlier != parent {
            shared = shared.into_iter().chain([(child, earlier.max(parent))]).min();
        }
    };
    let (mut child_ids, mut missing_children) = (nodes.child_ids.iter(), 0);
    for (parent, &count) in listing_nodes(nodes).zip(&nodes.child_count) {
        for &id in child_ids.by_ref().take(count as usize) {
            match index.get(id) {
                Some(child) => link(child, parent as u32),
                None => missing_children += 1,
            }
        }
    }
    for &(child, id) in &nodes.parent_ids {
        index.get(id).into_iter().for_each(|parent| link(child, parent));
    }
    if let Some((child, second)) = shared {
        let [child, first, second] =
            [child, parents[child as usize], second].map(|node| ids.recorded(nodes.id[node as usize]));
        return Err(Error::malformed(format_args!(
            "node {child} is a child of both node {first} and node {second}: a cycle or a shared subtree"
        )));
    }
    warnings.add("broken-tree", "Some children are listed but have no node. They are skipped.", missing_children);
    Ok(parents)
}

/// The indexes of the nodes that list their children, which are those outside chains.
fn listing_nodes(nodes: &RawNodes) -> impl Iterator<Item = usize> {
    let starts = [0].into_iter().chain(nodes.chains.iter().map(|chain| chain.end as usize));
    let ends = nodes.chains.iter().map(|chain| chain.start as usize).chain([nodes.count()]);
    starts.zip(ends).flat_map(|(start, end)| start..end)
}

/// Each node's parent, for nodes in preorder that know only how many children they have.
pub fn nested_parents(child_counts: &[u32]) -> Result<Vec<u32>> {
    let mut parents = room_for_parents(child_counts.len())?;
    parents.resize(child_counts.len(), Draft::TOP);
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

/// Also for the frames that repairs add.
fn room_for_parents(count: usize) -> Result<Vec<u32>> {
    with_room(count + count / 8)
}
