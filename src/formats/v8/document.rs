//! What a `.cpuprofile` says, as columns. `write` spells it as JSON, and `write_jsonxl` as JSONXL.

use super::write::{stored_of, write_members};
use crate::error::{Error, Result};
use crate::memory::{Output, TryGrow, collected, filled, with_room};
use crate::model::{Category, FunctionId, Functions, LineTicks, NodeId, Position, Profile, Samples, Thread, Unit};
use crate::store::{Stored, StoredClocks};

pub struct Document<'a> {
    /// One for each function, and then that of the gaps.
    pub frames: Vec<Frame<'a>>,
    /// For each node, its index in `frames`. The nodes are numbered from 1.
    pub frame_of: Vec<u32>,
    pub hits: Vec<u64>,
    pub children: Lists<u32>,
    pub ticks: Lists<LineTicks>,
    pub timeline: Option<Timeline>,
    /// The end of the JSON text: the members that we add, each after a comma, and the closing brace.
    pub members: Vec<u8>,
    pub start_time: f64,
    pub end_time: f64,
}

pub struct Frame<'a> {
    pub name: &'a str,
    pub script_id: &'static str,
    pub url: &'a str,
    pub line: i64,
    pub column: i64,
    pub deopt_reason: Option<&'a str>,
}

impl<'a> Frame<'a> {
    pub fn of(functions: &'a Functions, id: FunctionId) -> Self {
        let function = &functions[id];
        // Only a script id tells code from `eval` from native code.
        let is_eval = function.file.is_none() && function.category == Category::App;
        Self {
            name: &function.name,
            script_id: if is_eval { "1" } else { "0" },
            url: functions.file_of(id).unwrap_or_default(),
            line: i64::from(function.position.line) - 1,
            column: i64::from(function.position.column) - 1,
            deopt_reason: function.deopt_reason.as_deref(),
        }
    }
}

const GAP_FRAME: Frame = Frame { name: "(dropped)", script_id: "0", url: "", line: -1, column: -1, deopt_reason: None };

/// A list for each node.
pub struct Lists<T> {
    items: Vec<T>,
    bounds: Vec<u32>,
}

impl<T> Lists<T> {
    fn with_room(lists: usize, items: usize) -> Result<Self> {
        let mut bounds = with_room(lists + 1)?;
        bounds.push(0);
        Ok(Self { items: with_room(items)?, bounds })
    }

    #[inline]
    fn push(&mut self, mut list: impl Iterator<Item = T>) -> Result<()> {
        list.try_for_each(|item| self.items.try_push(item))?;
        self.bounds.try_push(self.items.len() as u32)
    }

    pub fn are_all_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &[T]> + Clone {
        self.bounds.windows(2).map(|bounds| &self.items[bounds[0] as usize..bounds[1] as usize])
    }
}

/// The columns that have an item for each sample. They can be long, so they are not copied.
pub struct Timeline {
    samples: Samples,
    kept: std::ops::Range<usize>,
    /// For each node of the tree, the id that its samples get.
    ids: Vec<u32>,
}

impl Timeline {
    pub fn ids(&self) -> impl ExactSizeIterator<Item = u32> {
        self.samples.nodes[self.kept.clone()].iter().map(|&node| self.ids[node])
    }

    pub fn deltas(&self) -> impl ExactSizeIterator<Item = f64> + Clone {
        self.kept.clone().map(|index| if index == self.kept.start { 0.0 } else { self.samples.weights.get(index - 1) })
    }

    /// Empty where the samples have none.
    pub fn positions(&self) -> &[Position] {
        self.samples.positions.as_ref().map_or(&[], |positions| &positions[self.kept.clone()])
    }
}

impl<'a> Document<'a> {
    pub fn of(profile: &'a Profile, repaired: bool) -> Result<Self> {
        // Other tools would show steps as time, so only a stored run holds them.
        let is_steps = profile.metric.is_steps() && !repaired;
        let thread = only_thread(profile, if is_steps { Unit::Milliseconds } else { profile.unit() })?;
        let thread = &Thread { samples: thread.samples.end_to_end()?, ..thread.clone() };
        let (tree, samples) = (&profile.tree, &thread.samples);
        let kept = samples.kept();

        let mut own_hits = filled(tree.count(), 0u64)?;
        kept.clone().for_each(|index| own_hits[samples.nodes[index]] += u64::from(samples.repeat(index)));
        let gap_hits = std::mem::take(&mut own_hits[NodeId::ROOT]);
        let mut is_reached = collected(own_hits.iter().map(|&hits| hits > 0))?;
        tree.nodes().rev().for_each(|node| is_reached[tree.parent[node]] |= is_reached[node]);
        is_reached[NodeId::ROOT] = true;
        let mut last_id = 0;
        let mut ids = collected(is_reached.iter().map(|&is_reached| {
            last_id += u32::from(is_reached);
            last_id
        }))?;
        let gap_id = (gap_hits > 0 && thread.has_timeline()).then_some(last_id + 1);
        let written = || (0..tree.count()).map(NodeId::at).filter(|&node| is_reached[node]);

        let zero = profile.clock.unwrap_or(0.0);
        let (start, mut end) = thread.extent().unwrap_or_default();
        let mut stored = Stored { repaired, gap_node: gap_id, ..stored_of(profile, thread)? };
        stored.clocks = StoredClocks::of(samples)?;
        stored.heaps = super::stored_heaps::heap_texts(thread, repaired)?;
        // An export is made to be passed on, so only a stored run holds source code.
        if !repaired && thread.scripts.has_own_sources {
            let texts = profile.sources.embedded.iter();
            stored.sources =
                Some(texts.filter_map(|(file, text)| Some((file.clone(), text.as_deref()?.into()))).collect());
        }
        if !thread.has_timeline() {
            let mut own = filled(tree.count(), 0.0)?;
            samples.each_sum(own.len(), |node, ticks, _| own[node] += ticks)?;
            end = start + own[1..].iter().sum::<f64>();
            stored.hit_durations = written().filter(|&node| own_hits[node] > 0).map(|node| own[node]).collect();
        }
        let mut members = Output::default();
        write_members(&mut members, (profile.name.as_deref(), thread.name.as_deref()), thread, zero, &stored)?;

        let count = last_id as usize + 1;
        let mut frames = collected(profile.functions.ids().map(|id| Frame::of(&profile.functions, id)))?;
        let (mut frame_of, mut hits) = (with_room(count)?, with_room(count)?);
        let (mut children, mut ticks) = (Lists::with_room(count, count)?, Lists::with_room(count, 0)?);
        let mut sorted_ticks = collected(thread.line_ticks.iter().copied())?;
        sorted_ticks.retain(|ticks| is_reached[ticks.node]);
        sorted_ticks.sort_by_key(|ticks| ticks.node);
        let mut ticks_left = sorted_ticks.into_iter().peekable();
        for node in written() {
            frame_of.push(tree.function[node].0);
            hits.push(own_hits[node]);
            let callees = tree.children(node).filter(|&child| is_reached[child]).map(|child| ids[child]);
            children.push(callees.chain(gap_id.filter(|_| node == NodeId::ROOT)))?;
            ticks.push(std::iter::from_fn(|| ticks_left.next_if(|ticks| ticks.node == node)))?;
        }
        if let Some(id) = gap_id {
            ids[NodeId::ROOT] = id;
            frame_of.push(frames.len() as u32);
            frames.try_push(GAP_FRAME)?;
            hits.push(gap_hits);
            children.push(std::iter::empty())?;
            ticks.push(std::iter::empty())?;
        }
        Ok(Self {
            frames,
            frame_of,
            hits,
            children,
            ticks,
            timeline: thread.has_timeline().then(|| Timeline { samples: samples.clone(), kept, ids }),
            members: members.0,
            start_time: zero + start,
            end_time: zero + if is_steps { start } else { end },
        })
    }
}

fn only_thread(profile: &Profile, unit: Unit) -> Result<&Thread> {
    match (&profile.threads[..], unit) {
        ([thread], Unit::Milliseconds) => Ok(thread),
        (threads, Unit::Milliseconds) => Err(Error::invalid_argument(format_args!(
            "this format holds one thread, and the profile has {}: choose one, or use speedscope or pprof",
            threads.len()
        ))),
        (_, unit) => Err(Error::invalid_argument(format_args!(
            "this format holds milliseconds, and the profile's unit is {}: use speedscope, folded or pprof",
            unit.name()
        ))),
    }
}
