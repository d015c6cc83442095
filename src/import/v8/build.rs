//! Gives a raw V8 profile its meaning: functions, a tree, a timeline, and warnings.

use super::links::{IdIndex, listed_parents, nested_parents};
use super::raw::RawProfile;
use super::repairs::repair;
use super::timeline::{Bounds, Timeline, deltas_of};
use crate::error::{Error, Result};
use crate::import::Options;
use crate::import::doubts::{note_long_gaps, note_truncated_stacks};
use crate::memory::{filled, with_room};
use crate::model::{
    Category, Draft, FunctionId, Functions, Mark, NodeId, Position, Profile, Samples, Thread, Unit, Warnings,
};
use crate::symbols::{SymbolTable, UNKNOWN};
use std::mem::take;
use std::sync::Arc;

impl RawProfile {
    pub fn into_profile(mut self, options: &Options) -> Result<Profile> {
        let mut warnings = Warnings::default();
        let (index, parent) = self.link(&mut warnings)?;
        let (mut functions, function) = self.identify(&parent)?;
        let mut draft = Draft { parent, function };
        self.note_orphans(&draft, &mut warnings);

        let (mut timeline, repeats) = self.timeline(options, &mut warnings)?;
        let has_timeline = repeats.is_none();
        let node_of = |id: u32| if has_timeline { index.get(id) } else { Some(id) };
        resolve_samples(&mut timeline.nodes, node_of, &mut draft, &mut functions, &mut warnings)?;
        drop(index);
        if has_timeline {
            repair(&mut timeline.nodes, &mut draft, &functions, options)?;
        }

        let (tree, node_of) = draft.build(functions.count())?;
        if let Some(node) = node_of.iter().position(|&node| node == Draft::UNREACHED) {
            let id = self.ids.recorded(self.nodes.id[node]);
            return Err(Error::malformed(format_args!("node {id} is in a cycle, or below one")));
        }
        self.nodes.line_ticks.iter_mut().for_each(|ticks| ticks.node = node_of[ticks.node]);
        let nodes: Vec<NodeId> = timeline.nodes.into_iter().map(|frame| node_of[frame as usize]).collect();
        let thread = Thread {
            name: self.members.thread_name,
            pid: self.members.pid,
            tid: self.members.tid,
            has_timeline,
            line_ticks: Arc::new(self.nodes.line_ticks),
            ..Thread::new(Samples {
                positions: (!timeline.positions.is_empty()).then(|| Arc::new(timeline.positions)),
                repeats: repeats.map(Arc::new),
                ..Samples::new(nodes, timeline.times)
            })
        };
        let has_clock = thread.samples.count() > 0 && self.members.start_time.is_some();
        let marks =
            self.members.marks.into_iter().map(|mark| Mark { name: mark.name, time: mark.timestamp - timeline.clock });
        let mut profile = Profile {
            name: self.members.title,
            clock: has_clock.then_some(timeline.clock),
            marks: marks.collect(),
            warnings,
            ..Profile::new(Unit::Milliseconds, functions, tree, vec![thread])
        };
        note_truncated_stacks(&mut profile);
        note_long_gaps(&mut profile)?;
        Ok(profile)
    }

    fn link(&mut self, warnings: &mut Warnings) -> Result<(IdIndex, Vec<u32>)> {
        let (index, repeated) = IdIndex::new(&self.nodes.id)?;
        let parents = if self.is_nested {
            warnings.add("broken-tree", "Some nodes share an id. Its samples go to the first.", repeated.len());
            nested_parents(&self.nodes.child_count)?
        } else if let Some(&id) = repeated.first() {
            return Err(Error::malformed(format_args!("two nodes have the id {}", self.ids.recorded(id))));
        } else {
            listed_parents(&self.nodes, &index, &self.ids, warnings)?
        };
        (self.nodes.child_count, self.nodes.child_ids, self.nodes.parent_ids) = Default::default();
        Ok((index, parents))
    }

    /// Each node's function. Functions are numbered as the nodes first use them, whichever reader ran.
    fn identify(&mut self, parents: &[u32]) -> Result<(Functions, Vec<FunctionId>)> {
        let is_root =
            |frame: u32| matches!(self.frames.get(frame), frame if frame.name == "(root)" && frame.url.is_empty());
        let mut parentless = self.nodes.frame.iter().zip(parents).filter(|&(_, &parent)| parent == Draft::TOP);
        let root = parentless.find(|&(&frame, _)| is_root(frame)).map(|(&frame, _)| self.frames.get(frame));
        let is_one_based = self.is_nested || self.members.is_one_based || root.is_some_and(|root| root.line == 0);
        let one_based = |value: i64| u32::try_from(value.saturating_add(i64::from(!is_one_based))).unwrap_or(0);

        let mut symbols = SymbolTable::new()?;
        let mut of_frame = filled(self.frames.count(), None)?;
        let mut of_node = with_room(self.nodes.count() + self.nodes.count() / 16 + 16)?;
        for &index in &self.nodes.frame {
            of_node.push(match of_frame[index as usize] {
                Some(function) => function,
                None if is_root(index) => *of_frame[index as usize].insert(FunctionId::ROOT),
                None => {
                    let frame = self.frames.get(index);
                    let position = Position { line: one_based(frame.line), column: one_based(frame.column) };
                    let function = symbols.add(frame.name, frame.url, position)?;
                    symbols.functions.note_deopt(function, frame.bailout_reason);
                    *of_frame[index as usize].insert(function)
                }
            });
        }
        for (node, reason) in &self.nodes.deopt_reasons {
            symbols.functions.note_deopt(of_node[*node as usize], reason);
        }
        (self.frames, self.nodes.frame) = Default::default();
        Ok((symbols.functions, of_node))
    }

    fn note_orphans(&self, draft: &Draft, warnings: &mut Warnings) {
        let parentless = draft.parent.iter().filter(|&&parent| parent == Draft::TOP).count();
        warnings.add(
            "broken-tree",
            "Some nodes have no parent. They hang from the root.",
            parentless.saturating_sub(1),
        );
    }

    /// Without samples it is made from hit counts: it then holds indexes, not ids, and comes with their counts.
    fn timeline(&mut self, options: &Options, warnings: &mut Warnings) -> Result<(Timeline, Option<Vec<u32>>)> {
        // The nested layout has its bounds in seconds.
        let scale = if self.is_nested { 1e6 } else { 1.0 };
        let [start, end] = [self.members.start_time, self.members.end_time].map(|time| Some(time? * scale));
        let bounds = Bounds { start, end };
        let hits = take(&mut self.nodes.hits);
        if self.samples.is_empty() && hits.iter().any(|&hits| hits > 0) {
            options.limits.check_samples(hits.iter().map(|&hits| hits as usize).sum())?;
            warnings.add("no-timeline", "It has hit counts and no samples, so nothing is known of their order.", 1);
            let (timeline, repeats) = Timeline::from_hits(&hits, bounds)?;
            return Ok((timeline, Some(repeats)));
        }
        let deltas = self.time_deltas.take().or_else(|| Some(deltas_of(self.timestamps.take()?, start.unwrap_or(0.0))));
        let samples = if self.nodes.count() == 0 { Vec::new() } else { take(&mut self.samples) };
        let positions = if samples.is_empty() { Vec::new() } else { take(&mut self.positions) };
        Ok((Timeline::new(samples, positions, deltas, bounds, warnings)?, None))
    }
}

/// Replaces each sample by its frame in the draft. A sample of no node, or of the root, is `(unknown)`.
fn resolve_samples(
    samples: &mut [u32],
    node_of: impl Fn(u32) -> Option<u32>,
    draft: &mut Draft,
    functions: &mut Functions,
    warnings: &mut Warnings,
) -> Result<()> {
    let unknown = draft.parent.len() as u32;
    let mut unknown_count = 0;
    for sample in samples {
        *sample = node_of(*sample).filter(|&node| draft.function[node as usize] != FunctionId::ROOT).unwrap_or(unknown);
        unknown_count += usize::from(*sample == unknown);
    }
    if unknown_count > 0 {
        draft.add(Draft::TOP, functions.add_synthetic(UNKNOWN, Category::Native)?)?;
    }
    warnings.add("unknown-node", "Some samples name no node, or the root. They count as (unknown).", unknown_count);
    Ok(())
}
