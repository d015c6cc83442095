//! For the formats that spell out whole stacks, whose size can reach samples × depth.

use crate::error::{Error, Result};
use crate::memory::{TryGrow, filled};
use crate::model::{FunctionId, NodeId, Profile, Tree};

const MOST_BYTES: u64 = 1 << 30;

/// The bytes that `stacks` take together, found without spelling them. Refuses more than the limit.
pub fn checked_size(
    tree: &Tree,
    stacks: impl Iterator<Item = NodeId>,
    frame_size: impl Fn(FunctionId) -> usize,
) -> Result<usize> {
    let mut sizes = filled(tree.count(), 0u64)?;
    tree.nodes().for_each(|node| sizes[node] = sizes[tree.parent[node]] + frame_size(tree.function[node]) as u64);
    let size = stacks.map(|node| sizes[node]).fold(0, u64::saturating_add);
    if size > MOST_BYTES {
        return Err(Error::limit(format_args!(
            "this format spells out every stack, which takes {} MiB here, and the limit is {} MiB: \
             narrow the profile, or use cpuprofile",
            size.div_ceil(1 << 20),
            MOST_BYTES >> 20
        )));
    }
    Ok(size as usize)
}

/// The functions on any sample's stack, and for each function its place among them.
pub fn sampled_functions(profile: &Profile) -> Result<(Vec<FunctionId>, Vec<u32>)> {
    let (sampled, mut places) = (profile.functions_in(profile.threads.iter())?, filled(profile.functions.count(), 0)?);
    sampled.iter().enumerate().for_each(|(place, &function)| places[function] = place as u32);
    Ok((sampled, places))
}

/// Joins the labels of a stack, outermost first. It keeps what a stack shares with the one before.
pub struct StackJoiner<'a> {
    tree: &'a Tree,
    labels: &'a [String],
    separator: u8,
    text: Vec<u8>,
    /// The frames in `text`, each with where it begins.
    open: Vec<(NodeId, usize)>,
}

impl<'a> StackJoiner<'a> {
    pub fn new(tree: &'a Tree, labels: &'a [String], separator: u8) -> Self {
        Self { tree, labels, separator, text: Vec::new(), open: Vec::new() }
    }

    pub fn checked_size(&self, stacks: impl Iterator<Item = NodeId>) -> Result<usize> {
        checked_size(self.tree, stacks, |function| self.labels[function].len() + 1)
    }

    pub fn join(&mut self, node: NodeId) -> Result<&[u8]> {
        let tree = self.tree;
        while let Some((_, begin)) = self.open.pop_if(|(open, _)| !tree.contains(*open, node)) {
            self.text.truncate(begin);
        }
        let staying = self.open.len();
        for frame in tree.stack(node).take(tree.depth[node] as usize - staying) {
            self.open.try_push((frame, 0))?;
        }
        self.open[staying..].reverse();
        for (frame, begin) in &mut self.open[staying..] {
            *begin = self.text.len();
            self.text.try_push(self.separator)?;
            self.text.try_extend(self.labels[tree.function[*frame]].bytes())?;
        }
        Ok(self.text.get(1..).unwrap_or_default())
    }
}
