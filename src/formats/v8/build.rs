//! Gives a raw V8 profile its meaning: functions, a tree, a timeline, and warnings.

use super::annotate::annotate;
use super::frames::{Frames, RawFrame};
use super::links::{IdIndex, listed_parents, nested_parents};
use super::raw::RawProfile;
use super::repairs::{Repairs, undo_repairs};
use super::sample_keys::SampleKeys;
use super::tally::samples_of;
use super::timeline::{Bounds, Deltas, Timeline};
use super::wrapped_deltas::unwrap_deltas;
use crate::error::{Error, Result};
use crate::formats::Options;
use crate::memory::{collected, filled};
use crate::model::{
    Clocks, Draft, FunctionId, Functions, Metric, NodeId, Position, Profile, Samples, Spent, Thread, TimeAxis, Unit,
    Warnings,
};
use crate::parallel::both;
use crate::symbols::SymbolTable;
use crate::vectors::any;
use std::mem::take;
use std::sync::Arc;

impl RawProfile {
    pub fn into_profile(mut self, options: &Options) -> Result<Profile> {
        let mut warnings = Warnings::default();
        let is_from_bun = self.is_from_bun();
        if is_from_bun && self.nodes.line_ticks.is_empty() {
            self.join_sampled_positions()?;
        }
        // Bun's built-ins have a script and no URL. The nested layout's frames are read without their script ids.
        let is_nested = self.is_nested;
        let may_be_eval = |frame: &RawFrame| (frame.has_script || is_nested) && !is_from_bun;
        let (frames, frame_of_node) = (take(&mut self.frames), take(&mut self.nodes.frame));
        let is_one_based = self.is_nested || self.members.is_one_based;
        let reasons = take(&mut self.nodes.deopt_reasons);
        let (links, identities) = both(
            self.nodes.count(),
            || self.link(&mut warnings),
            || identify(&frames, frame_of_node, &reasons, is_one_based, may_be_eval),
        );
        let ((index, parent), (mut functions, function)) = (links?, identities?);
        self.members.stored.idle_functions.iter().for_each(|name| functions.set_idle(name));
        let mut draft = Draft { parent, function };
        self.note_orphans(&draft, &mut warnings);

        let (mut timeline, repeats) = self.timeline(options, &mut warnings)?;
        let has_timeline = repeats.is_none();
        let mut keys = if has_timeline {
            SampleKeys::of_ids(&mut timeline.nodes, &index, self.nodes.count())?
        } else {
            SampleKeys::rewriting(&mut timeline.nodes, Some)
        };
        let gap_node = self.members.stored.gap_node.and_then(|id| index.get(id));
        drop(index);
        let repair_options = Some(options).filter(|_| has_timeline && !self.members.stored.repaired);
        if has_timeline && self.members.stored.repaired {
            undo_repairs(&mut draft, &functions, options, &mut warnings);
        }
        let repairs = Repairs::new(&mut draft, &mut keys, &functions, repair_options)?;
        let stackless_count = repairs.apply(&mut timeline.nodes, &self.nodes.id, &mut functions)?;
        warnings.add(
            "unknown-node",
            "Some samples name no node, or the root. They count as (unknown).",
            stackless_count,
        );

        let (tree, mut node_of) = draft.build(functions.count())?;
        if any(&node_of, |node| node == Draft::UNREACHED) {
            let node = node_of.iter().take_while(|&&node| node != Draft::UNREACHED).count();
            let id = self.ids.recorded(self.nodes.id[node]);
            return Err(Error::malformed(format_args!("node {id} is in a cycle, or below one")));
        }
        gap_node.into_iter().for_each(|gap| node_of[gap as usize] = NodeId::ROOT);
        self.nodes.line_ticks.iter_mut().for_each(|ticks| ticks.node = node_of[ticks.node]);
        let samples = Samples {
            time_axis: has_timeline.then_some(TimeAxis::EndToEnd),
            positions: (!timeline.positions.is_empty()).then(|| Arc::new(timeline.positions)),
            repeats: repeats.map(Arc::new),
            ..samples_of(timeline.nodes, &keys.nodes(node_of)?, timeline.weights)?
        };
        let thread = Thread { line_ticks: Arc::new(self.nodes.line_ticks), warnings, ..Thread::new(samples) };
        let is_cpu = self.members.stored.metric.as_deref() == Some(Metric::CPU);
        let time = Metric::new(if is_cpu { Metric::CPU } else { Metric::TIME }, Unit::Milliseconds);
        let metric = if self.members.stored.is_steps() { Metric::steps() } else { time };
        let mut profile = Profile::new(metric, functions, tree, vec![thread]);
        if let Some(stored) = self.members.stored.clocks.take().filter(|_| has_timeline && !is_cpu) {
            add_clocks(&mut profile, Clocks { spent: timeline.spent, tells_starved: stored.starved.is_some() });
        }
        annotate(profile, self.members, timeline.clock, options)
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
        let nodes = &mut self.nodes;
        (nodes.chains, nodes.child_count, nodes.child_ids, nodes.parent_ids) = Default::default();
        Ok((index, parents))
    }

    fn note_orphans(&self, draft: &Draft, warnings: &mut Warnings) {
        let parentless = draft.parent.iter().map(|&parent| u32::from(parent == Draft::TOP)).sum::<u32>() as usize;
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
        let spent = self.members.stored.clocks.as_ref().map(|clocks| clocks.spent(self.samples.len())).transpose()?;
        // V8 counts a tick from just before a part as a hit, but as no sample. The part before has that time.
        let is_part = self.is_part || !self.members.stored.earlier.is_empty();
        if self.samples.is_empty() && !hits.is_empty() && !is_part {
            options.limits.check_samples(hits.iter().map(|&(_, hits)| hits as usize).sum())?;
            let message = "It has hit counts and no samples, so nothing is known of their order.";
            warnings.add("no-timeline", message, usize::from(!self.members.stored.is_steps()));
            let (timeline, repeats) = Timeline::from_hits(hits, &self.members.stored.hit_durations, bounds)?;
            return Ok((timeline, Some(repeats)));
        }
        // Timestamps become deltas from the first of them, which is then the start.
        let first_stamp = self
            .timestamps
            .as_ref()
            .filter(|times| self.time_deltas.is_none() && times.len() >= self.samples.len().min(2));
        let bounds = Bounds { start: first_stamp.and_then(|times| times.first().copied()).or(start), end };
        let mut deltas =
            self.time_deltas.take().map(Ok).or_else(|| Some(Deltas::between(&self.timestamps.take()?))).transpose()?;
        let wrapped = self.wrapped_deltas + deltas.as_mut().map_or(0, |deltas| unwrap_deltas(deltas, bounds));
        let message = "Some negative time deltas were stored as unsigned numbers. They are read as negative.";
        warnings.add("wrapped-deltas", message, wrapped);
        let samples = if self.nodes.count() == 0 { Vec::new() } else { take(&mut self.samples) };
        let (lines, columns) = (take(&mut self.members.lines), take(&mut self.members.columns));
        let at = |list: &[u32], index: usize| list.get(index).copied().unwrap_or(0);
        let known = if lines.is_empty() && columns.is_empty() { 0 } else { samples.len() };
        let positions =
            collected((0..known).map(|index| Position { line: at(&lines, index), column: at(&columns, index) }))?;
        let spent = spent.filter(|_| !samples.is_empty()).unwrap_or_default();
        let mut timeline = Timeline::new(samples, positions, spent, deltas, bounds, warnings)?;
        let last_duration = self.members.stored.last_duration;
        if let Some(duration) = last_duration.filter(|ticks| (0.0..1e18).contains(ticks) && !timeline.nodes.is_empty())
        {
            timeline.weights.set_last(duration);
        }
        Ok((timeline, None))
    }
}

fn add_clocks(profile: &mut Profile, mut clocks: Clocks) {
    for (spent, (node, length)) in clocks.spent.iter_mut().zip(profile.threads[0].samples.entries()) {
        *spent = if profile.is_busy_at(node) { spent.within(length) } else { Spent::default() };
    }
    profile.threads[0].samples.clocks = Some(Arc::new(clocks));
    profile.metrics.push(Metric::CPU.into());
}

/// Each node's function. Functions are numbered as the nodes first use them, whichever reader ran.
fn identify(
    frames: &Frames,
    mut of_node: Vec<u32>,
    reasons: &[(u32, String)],
    is_one_based: bool,
    may_be_eval: impl Fn(&RawFrame) -> bool,
) -> Result<(Functions, Vec<FunctionId>)> {
    let is_root = |frame: &RawFrame| frame.name == "(root)" && frame.url.is_empty();
    let root = of_node.iter().map(|&frame| frames.get(frame)).find(is_root);
    let is_one_based = is_one_based || root.is_some_and(|root| root.line == 0);
    let one_based = |value: i64| u32::try_from(value.saturating_add(i64::from(!is_one_based))).unwrap_or(0);

    let mut symbols = SymbolTable::new()?;
    symbols.functions.reserve(frames.count())?;
    let mut of_frame = filled(frames.count(), None)?;
    for entry in &mut of_node {
        let known = &mut of_frame[*entry as usize];
        let function = match *known {
            Some(function) => function,
            None if is_root(&frames.get(*entry)) => *known.insert(FunctionId::ROOT),
            None => {
                let frame = frames.get(*entry);
                let position = Position { line: one_based(frame.line), column: one_based(frame.column) };
                let add = if may_be_eval(&frame) { SymbolTable::add_in_script } else { SymbolTable::add };
                let function = add(&mut symbols, frame.name, frame.url, position)?;
                symbols.functions.note_deopt(function, frame.bailout_reason);
                *known.insert(function)
            }
        };
        *entry = function.0;
    }
    let of_node: Vec<_> = of_node.into_iter().map(FunctionId).collect();
    reasons.iter().for_each(|(node, reason)| symbols.functions.note_deopt(of_node[*node as usize], reason));
    Ok((symbols.functions, of_node))
}
