//! A recording in V8's terms. It goes straight into the model, or out as a `.cpuprofile` with the same meaning.

use super::labels::{Counts, add_counts};
use super::stacks::Stacks;
use super::timeline::{Placed, place_samples};
use super::turns::turns_of;
use super::{Frame, HeapStacks, Recording, Subject};
use crate::error::{Error, Result};
use crate::formats::Options;
use crate::formats::json_members::write_list;
use crate::formats::v8::{Deltas, Members, RawFrame, RawMark, RawNodes, RawProfile};
use crate::load;
use crate::memory::Output;
use crate::model::{LabelSet, LineTicks, NodeId, Profile, Scripts, Turn};
use crate::store::{self, ImportNotes, Stored, StoredClocks, StoredLabels};
use crate::symbols::{recorded_url, url_of_script};
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use serde_json::json;
use std::collections::BTreeMap;
use std::io::Write;
use std::sync::Arc;

struct Node {
    parent: u32,
    frame: u32,
    hits: u32,
}

/// A node's id is its index plus 1.
pub struct Finished {
    subject: Subject,
    frames: Vec<Frame>,
    bailouts: BTreeMap<u32, String>,
    nodes: Vec<Node>,
    /// In the order of the nodes.
    line_ticks: Vec<LineTicks>,
    samples: Vec<u32>,
    deltas: Vec<f64>,
    start: f64,
    end: f64,
    marks: Vec<RawMark>,
    stored: Stored,
}

impl Recording {
    /// It can go on afterwards. `more_maps` are those of scripts that only the heaps have, by URL.
    pub fn finish(&self, heaps: &[HeapStacks], more_maps: &BTreeMap<String, Arc<str>>) -> Result<Finished> {
        let (mut placed, start, end) = (place_samples(self), self.start.round(), self.end.round());
        placed.iter_mut().for_each(|sample| sample.time = sample.time.round());
        let end = placed.last().map_or(end, |last| end.max(last.time)).max(start);
        let mut marks = self.marks.clone();
        marks.sort_by(|a, b| a.time.total_cmp(&b.time));
        let maps = self.maps.iter().chain(more_maps).map(|(url, map)| (recorded_url(url).into(), map.to_string()));
        let scripts = Scripts { maps: maps.collect(), ..Scripts::default() };
        let since_start = |time: f64| time.round() - start;
        let mut stored = Stored {
            last_duration: placed.last().map(|last| end - last.time),
            spans: marks
                .iter()
                .filter_map(|it| Some((it.name.clone(), since_start(it.time), since_start(it.end?))))
                .collect(),
            labels: self.has_labels.then(|| self.labels_of(&placed, end)),
            clocks: self.clocks_of(&placed, end),
            import_notes: self.imports.as_ref().map(|notes| imports_since(notes, start)),
            usage: self.usage.finish(start, end).into_iter().collect(),
            started_late: self.subject.started_late,
            heaps: heaps.iter().map(|it| it.to_json(&self.subject.own_folder, &scripts)).collect::<Result<_>>()?,
            scripts,
            ..Stored::default()
        };
        if let Some(polls) = &self.polls {
            let mut turns = turns_of(polls, self.start, self.end);
            turns.extend(self.parkings());
            turns.sort_by(|a, b| a.time.total_cmp(&b.time));
            stored.set_turns(&turns, start, f64::INFINITY)?;
        }
        let moments = marks.into_iter().filter(|mark| mark.end.is_none());
        let times = placed.iter().map(|sample| sample.time);
        let mut finished = Finished {
            subject: self.subject.clone(),
            frames: Vec::new(),
            bailouts: BTreeMap::new(),
            nodes: Vec::new(),
            line_ticks: Vec::new(),
            samples: Vec::new(),
            deltas: times.clone().zip([start].into_iter().chain(times)).map(|(time, before)| time - before).collect(),
            start,
            end,
            marks: moments.map(|mark| RawMark { name: mark.name, timestamp: mark.time.round() }).collect(),
            stored,
        };
        finished.take_stacks(&self.stacks, &placed);
        Ok(finished)
    }

    /// A worker that waits in `Atomics.wait` for its next job has ended a block, though its loop has not turned.
    fn parkings(&self) -> Vec<Turn> {
        let (mut turns, mut next) = (Vec::new(), 0);
        for ticks in self.ticks.chunk_by(|a, b| a.is_parked == b.is_parked) {
            next += ticks.len();
            let (from, to) = (ticks[0].time, self.ticks.get(next).map_or(self.end, |tick| tick.time));
            if ticks[0].is_parked {
                turns.extend([Turn { time: from, waited: 0.0 }, Turn { time: to, waited: to - from }]);
            }
        }
        turns
    }

    fn labels_of(&self, placed: &[Placed], end: f64) -> StoredLabels {
        let mut sets = IndexSet::<LabelSet, RandomState>::from_iter([LabelSet::new()]);
        let mut index_of = |set: &LabelSet| sets.get_index_of(set).unwrap_or_else(|| sets.insert_full(set.clone()).0);
        let indexes: Vec<_> =
            placed.iter().map(|it| it.label.as_ref().map_or(0, |slot| index_of(&slot.get().set))).collect();
        let runs = indexes.chunk_by(|a, b| a == b).flat_map(|run| [run.len() as u32, run[0] as u32]).collect();
        let mut all = Counts::default();
        [&self.counts, &self.open_counts].into_iter().for_each(|counts| add_counts(&mut all, counts));
        let (mut counts, mut latencies, mut of_route) =
            (Vec::new(), BTreeMap::new(), self.answers.latencies(placed, end));
        for (labels, &count) in &all {
            latencies.extend(of_route.remove(&**labels).map(|latency| (counts.len(), Arc::new(latency))));
            counts.extend(labels.added.iter().map(|key| (index_of(&labels.set), key.clone(), count)));
        }
        let mut stored = StoredLabels::new(sets.into_iter().collect(), runs, counts);
        stored.latencies = latencies;
        stored
    }

    fn clocks_of(&self, placed: &[Placed], end: f64) -> Option<StoredClocks> {
        let ends = placed.iter().skip(1).map(|next| next.time).chain([end]);
        let split = placed.iter().zip(ends).map(|(sample, end)| {
            let (length, cpu) = (end - sample.time, ((end - sample.time) * sample.cpu).round());
            (cpu, (length * sample.starved).round().min(length - cpu))
        });
        let (cpu, starved) = split.unzip();
        let knows_starved = self.readings.iter().all(|reading| reading.starved.is_some());
        (!self.readings.is_empty()).then(|| StoredClocks { cpu, starved: knows_starved.then_some(starved) })
    }
}

fn imports_since(notes: &ImportNotes, start: f64) -> ImportNotes {
    let mut notes = notes.clone();
    for url in notes.modules.iter_mut().flat_map(|(file, parent)| [Some(file), parent.as_mut()]).flatten() {
        *url = recorded_url(url).into_owned();
    }
    notes.steps.iter_mut().for_each(|step| step.0 = step.0.round() - start);
    notes.waits.iter_mut().for_each(|wait| (wait.1, wait.2) = (wait.1.round() - start, wait.2.round() - start));
    notes
}

impl Finished {
    /// Keeps only the stacks that are sampled, and their callers.
    fn take_stacks(&mut self, stacks: &Stacks, placed: &[Placed]) {
        let mut hits = vec![0; stacks.calls.len()];
        placed.iter().for_each(|sample| hits[sample.stack as usize] += 1);
        let mut is_used: Vec<_> = hits.iter().map(|&hits| hits > 0).collect();
        (0..hits.len()).rev().for_each(|stack| is_used[stacks.calls[stack].0 as usize] |= is_used[stack] || stack == 0);
        let (mut node_of, mut frame_of) = (vec![0; hits.len()], vec![None; stacks.frames.len()]);
        for (stack, &(caller, frame)) in stacks.calls.iter().enumerate().filter(|&(stack, _)| is_used[stack]) {
            node_of[stack] = self.nodes.len() as u32;
            let frame = *frame_of[frame as usize].get_or_insert_with(|| {
                let index = self.frames.len() as u32;
                self.bailouts.extend(stacks.bailouts.get(&frame).map(|reason| (index, reason.clone())));
                let frame = &stacks.frames[frame as usize];
                self.frames.push(Frame { url: recorded_url(&frame.url).into(), ..frame.clone() });
                index
            });
            self.nodes.push(Node { parent: node_of[caller as usize], frame, hits: hits[stack] });
        }
        let sampled = stacks.line_ticks.iter().filter(|((stack, _), _)| hits[*stack as usize] > 0);
        let ticks =
            sampled.map(|(&(stack, line), &ticks)| LineTicks { node: NodeId(node_of[stack as usize]), line, ticks });
        self.line_ticks = ticks.collect();
        self.line_ticks.sort_unstable_by_key(|ticks| (ticks.node, ticks.line));
        self.samples = placed.iter().map(|sample| node_of[sample.stack as usize] + 1).collect();
    }

    /// Roughly the bytes that it holds.
    pub fn size(&self) -> usize {
        self.samples.len() * 40 + self.nodes.len() * 24 + self.frames.len() * 200
    }

    pub fn has_heaps(&self) -> bool {
        !self.stored.heaps.is_empty()
    }

    pub fn load(&self, options: &Options) -> Result<Profile> {
        let mut raw = RawProfile::default();
        for (index, frame) in (0..).zip(&self.frames) {
            raw.frames.push(RawFrame {
                name: &frame.function_name,
                url: &frame.url,
                bailout_reason: self.bailouts.get(&index).map_or("", |reason| reason),
                line: frame.line_number.into(),
                column: frame.column_number.into(),
                has_script: frame.has_script(),
            })?;
        }
        raw.nodes = RawNodes::with_room(self.nodes.len());
        for (index, node) in (0..).zip(&self.nodes) {
            raw.nodes.push(index + 1, node.frame, node.hits, 0)?;
            raw.nodes.parent_ids.extend((index > 0).then_some((index, node.parent + 1)));
        }
        raw.nodes.line_ticks.clone_from(&self.line_ticks);
        raw.samples.clone_from(&self.samples);
        let mut deltas = Deltas::default();
        self.deltas.iter().try_for_each(|&delta| deltas.push(delta))?;
        raw.time_deltas = Some(deltas);
        raw.members = Members {
            start_time: Some(self.start),
            end_time: Some(self.end),
            title: self.subject.title.clone(),
            marks: self.marks.clone(),
            stored: self.stored.clone(),
            thread_name: Some(self.subject.thread_name.clone()),
            pid: self.subject.pid,
            tid: Some(self.subject.thread_id),
            ..Members::default()
        };
        load::finish(raw.into_profile(options)?, options)
    }

    pub fn to_json(&self) -> Result<Vec<u8>> {
        let mut out = Output(Vec::new());
        self.write_nodes(&mut out)?;
        let deltas: Vec<_> = self.deltas.iter().map(|&delta| delta as i64).collect();
        write!(out, r#"],"startTime":{},"endTime":{},"samples":"#, self.start, self.end)?;
        serde_json::to_writer(&mut out, &self.samples).map_err(Error::limit)?;
        write!(out, r#","timeDeltas":"#)?;
        serde_json::to_writer(&mut out, &deltas).map_err(Error::limit)?;
        let Subject { title, thread_name, pid, thread_id, .. } = &self.subject;
        let members = [
            ("title", json!(title)),
            ("x_threadName", json!(thread_name)),
            ("x_pid", json!(pid)),
            ("x_tid", json!(thread_id)),
            ("x_marks", json!(self.marks)),
        ];
        for (key, value) in members.iter().filter(|(_, value)| !value.is_null()) {
            write!(out, r#","{key}":{value}"#)?;
        }
        write!(out, r#","{}":{}}}"#, store::MEMBER, self.stored.to_json()?)?;
        Ok(out.0)
    }

    fn write_nodes(&self, out: &mut Output) -> Result<()> {
        let text =
            |frame: &Frame| serde_json::to_string(&Frame { url: url_of_script(&frame.url).into(), ..frame.clone() });
        let frames = self.frames.iter().map(text).collect::<serde_json::Result<Vec<_>>>().map_err(Error::limit)?;
        let mut children = vec![Vec::new(); self.nodes.len()];
        (1..).zip(&self.nodes).skip(1).for_each(|(id, node)| children[node.parent as usize].push(id));
        let mut ticks = self.line_ticks.chunk_by(|a, b| a.node == b.node).peekable();
        write!(out, r#"{{"nodes":["#)?;
        for (index, node) in self.nodes.iter().enumerate() {
            let (comma, frame) = (if index == 0 { "" } else { "," }, &frames[node.frame as usize]);
            write!(out, r#"{comma}{{"id":{},"callFrame":{frame},"hitCount":{}"#, index + 1, node.hits)?;
            write_list(out, "children", children[index].iter())?;
            if let Some(reason) = self.bailouts.get(&node.frame) {
                write!(out, r#","deoptReason":{}"#, json!(reason))?;
            }
            let own = ticks.next_if(|own| own[0].node == NodeId::at(index)).unwrap_or_default();
            let own = own.iter().map(|it| format!(r#"{{"line":{},"ticks":{}}}"#, it.line, it.ticks));
            write_list(out, "positionTicks", own)?;
            write!(out, "}}")?;
        }
        Ok(())
    }
}
