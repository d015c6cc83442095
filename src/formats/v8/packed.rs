//! Reads the columns that JavaScript packs from a profile object.

use super::frames::{Frames, RawFrame};
use super::raw::{RawNodes, RawProfile};
use super::timeline::Deltas;
use crate::error::{Code, Error, Result};
use crate::formats::Limits;
use crate::json::{Cursor, Text};
use crate::memory::{TryGrow, collected};
use crate::model::{LineTicks, NodeId};

/// The packer checks only that numbers fit their columns. All else is JSON, judged as a text's would be.
pub struct Packed<'a> {
    /// `[texts, [index, deoptReason][], members]`.
    pub json: &'a [u8],
    pub is_nested: bool,
    /// For each frame: the indexes of its name, URL and reason in `texts`, its line, its column and its script id.
    pub frames: &'a [f64],
    /// For each node: its id, frame, hits and number of children.
    pub nodes: &'a [u32],
    pub child_ids: &'a [u32],
    /// Pairs of a node's index and its parent's id.
    pub parent_ids: &'a [u32],
    /// Triples of a node's index, a line and its ticks.
    pub line_ticks: &'a [u32],
    pub samples: Vec<u32>,
    pub whole_deltas: Option<Vec<i32>>,
    /// These win: they are sent once a delta has turned out not to be whole.
    pub fractional_deltas: Option<&'a [f64]>,
    pub timestamps: Option<&'a [f64]>,
}

impl Packed<'_> {
    pub fn unpack(mut self, limits: &Limits) -> Result<RawProfile> {
        let (nodes, _) = self.nodes.as_chunks::<4>();
        limits.check_nodes(nodes.len())?;
        limits.check_samples(self.samples.len())?;
        let column = |field: usize| collected(nodes.iter().map(|node| node[field]));
        let ticks = |&[index, line, ticks]: &[u32; 3]| LineTicks { node: NodeId(index), line, ticks };
        let copied = |times: &[f64]| collected(times.iter().copied());
        let fractional = self.fractional_deltas.map(copied).transpose()?;
        let mut raw = RawProfile {
            nodes: RawNodes {
                id: column(0)?,
                frame: column(1)?,
                parent_ids: collected(self.parent_ids.as_chunks().0.iter().map(|&[index, id]| (index, id)))?,
                line_ticks: collected(self.line_ticks.as_chunks().0.iter().map(ticks))?,
                ..RawNodes::default()
            },
            frames: Frames::for_nodes(nodes.len()),
            is_nested: self.is_nested,
            samples: std::mem::take(&mut self.samples),
            time_deltas: fractional.map(Deltas::Fractional).or(self.whole_deltas.take().map(Deltas::Whole)),
            timestamps: self.timestamps.map(copied).transpose()?,
            ..RawProfile::default()
        };
        self.read_children(&mut raw.nodes)?;
        self.read_json(&mut raw)?;
        Ok(raw)
    }

    fn read_children(&self, raw: &mut RawNodes) -> Result<()> {
        let (mut child_ids, mut chain_start) = (self.child_ids, 0);
        for (index, &[_, _, hits, count]) in self.nodes.as_chunks().0.iter().enumerate() {
            raw.add_hits(index, hits)?;
            let children = child_ids.split_off(..count as usize).unwrap_or_default();
            if !matches!(children, [child] if raw.id.get(index + 1) == Some(child)) {
                if chain_start < index {
                    raw.chains.try_push(chain_start as u32..index as u32)?;
                }
                chain_start = index + 1;
                raw.child_count.try_push(count)?;
                raw.child_ids.try_extend(children.iter().copied())?;
            }
        }
        Ok(())
    }

    fn read_json(&self, raw: &mut RawProfile) -> Result<()> {
        let mut cursor = Cursor::new(self.json);
        cursor.enter_array()?;
        cursor.next_item()?;
        let mut texts = Vec::<Text>::new();
        cursor.each_item(|cursor| texts.try_push(cursor.value()?))?;
        for &[name, url, reason, line, column, script] in self.frames.as_chunks().0 {
            let [name, url, bailout_reason] = [name, url, reason].map(|index| &*texts[index as usize]);
            raw.frames.push(RawFrame {
                name,
                url,
                bailout_reason,
                line: line as i64,
                column: column as i64,
                has_script: script > 0.0,
            })?;
        }
        cursor.next_item()?;
        cursor.each_item(|cursor| raw.nodes.deopt_reasons.try_push(cursor.value()?))?;
        cursor.next_item()?;
        cursor.enter_object()?;
        while let Some(key) = cursor.next_key()? {
            // A byte offset would mean nothing to a caller who passed an object. Other errors keep their words.
            let wrong_type = |error: Error| match error.code {
                Code::Malformed => Error::malformed(format_args!("`{}` has the wrong type", &*key)),
                _ => error,
            };
            raw.members.read(&key, &mut cursor).map_err(wrong_type)?;
        }
        Ok(())
    }
}
