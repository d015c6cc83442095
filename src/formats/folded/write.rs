//! Folded stacks: a line for each path of names, with its weight summed over the threads.

use crate::error::Result;
use crate::formats::stacks::StackJoiner;
use crate::memory::{Output, collected, filled, with_room};
use crate::model::{Draft, Profile, Unit};
use crate::symbols::{ANONYMOUS, bind_number};
use foldhash::HashMap;
use std::io::Write;

pub fn write(profile: &Profile) -> Result<Vec<u8>> {
    let labels = collected(profile.functions.all().iter().map(|function| label(&function.name)))?;
    // Functions of one name are one frame here.
    let mut namesakes = HashMap::default();
    namesakes.try_reserve(labels.len())?;
    let draft = Draft::of(&profile.tree, |node| {
        let function = profile.tree.function[node];
        *namesakes.entry(&labels[function]).or_insert(function)
    })?;
    let (tree, node_of) = draft.build(labels.len())?;
    let mut weights = filled(tree.count(), 0.0)?;
    for (node, ticks) in profile.threads.iter().flat_map(|thread| thread.samples.entries()) {
        weights[node_of[node]] += ticks;
    }
    if profile.unit() == Unit::Milliseconds {
        // Whole microseconds: inferno drops fractions.
        weights.iter_mut().for_each(|ticks| *ticks = ticks.round());
    }

    let stacks = || tree.nodes().filter(|&node| weights[node] > 0.0);
    let mut joiner = StackJoiner::new(&tree, &labels, b';');
    let mut out = Output(with_room(joiner.checked_size(stacks())?)?);
    for node in stacks() {
        let stack = joiner.join(node)?;
        // A private method such as `#price` would make the line a comment.
        if stack.starts_with(b"#") {
            out.write_all(b" ")?;
        }
        out.write_all(stack)?;
        writeln!(out, " {}", weights[node])?;
    }
    Ok(out.0)
}

/// The format has no escapes.
fn label(name: &str) -> String {
    let name = name.replace(';', ":").replace(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'), " ");
    if name.trim().is_empty() { ANONYMOUS.into() } else { bind_number(name.trim()).into() }
}
