//! Reads a profile in any layout through serde_json. It words the errors, and the scanner is tested against it.

use super::frames::{CallFrame, PositionTicks};
use super::head::read_head;
use super::raw::RawProfile;
use super::wrapped_deltas::read_delta;
use crate::error::Result;
use crate::formats::Limits;
use crate::json::{Cursor, Text};
use crate::memory::TryGrow;
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a node")]
struct Node<'a> {
    id: i64,
    #[serde(borrow)]
    call_frame: CallFrame<'a>,
    hit_count: Option<u32>,
    children: Option<Vec<i64>>,
    parent: Option<i64>,
    position_ticks: Option<Vec<PositionTicks>>,
    #[serde(borrow)]
    deopt_reason: Option<Text<'a>>,
}

/// `wrappers` is how many `profile` or `result` members lie around the profile.
pub fn parse(text: &[u8], wrappers: usize, limits: &Limits) -> Result<RawProfile> {
    let mut cursor = Cursor::new(text);
    enter_wrappers(&mut cursor, wrappers)?;
    let mut raw = RawProfile::default();
    raw.read_members(&mut cursor, limits)?;
    (0..wrappers).try_for_each(|_| cursor.leave_object())?;
    cursor.finish()?;
    Ok(raw)
}

/// Moves from the start of a text to the first member of its profile.
pub fn enter_wrappers(cursor: &mut Cursor, wrappers: usize) -> Result<()> {
    cursor.enter_object()?;
    for _ in 0..wrappers {
        while let Some(key) = cursor.next_key()? {
            if matches!(&*key, "profile" | "result") && cursor.peek() == Some(b'{') {
                break;
            }
            cursor.skip()?;
        }
        cursor.enter_object()?;
    }
    Ok(())
}

impl RawProfile {
    /// Reads the members of the object that the cursor has entered. Nodes and samples add to those before.
    pub(crate) fn read_members(&mut self, cursor: &mut Cursor, limits: &Limits) -> Result<()> {
        while let Some(key) = cursor.next_key()? {
            self.read_member(&key, cursor, limits)?;
        }
        Ok(())
    }

    pub(crate) fn read_member(&mut self, key: &str, cursor: &mut Cursor, limits: &Limits) -> Result<()> {
        match key {
            "nodes" if !self.is_nested => cursor.each_item(|cursor| {
                limits.check_nodes(self.nodes.count() + 1)?;
                self.add_node(cursor.value()?)
            }),
            "head" if self.nodes.count() == 0 && cursor.peek() == Some(b'{') => read_head(self, cursor, limits),
            "samples" => cursor.each_item(|cursor| {
                limits.check_samples(self.samples.len() + 1)?;
                self.samples.try_push(self.ids.narrow(cursor.value()?))
            }),
            "timeDeltas" => {
                let deltas = self.time_deltas.get_or_insert_default();
                cursor.each_item(|cursor| {
                    // Some recorders write one more time than samples.
                    limits.check_samples(deltas.count())?;
                    deltas.push(read_delta(cursor, &mut self.wrapped_deltas)?)
                })
            }
            "timestamps" => {
                let times = self.timestamps.get_or_insert_default();
                cursor.each_item(|cursor| {
                    limits.check_samples(times.len())?;
                    times.try_push(cursor.value()?)
                })
            }
            _ => self.members.read(key, cursor),
        }
    }

    fn add_node(&mut self, node: Node) -> Result<()> {
        let Self { nodes, ids, frames, .. } = self;
        let index = nodes.count();
        let children = node.children.unwrap_or_default();
        let frame = frames.intern(node.call_frame.raw())?;
        nodes.push(ids.narrow(node.id), frame, node.hit_count.unwrap_or(0), children.len() as u32)?;
        nodes.child_ids.try_extend(children.into_iter().map(|id| ids.narrow(id)))?;
        if let Some(parent) = node.parent {
            nodes.parent_ids.try_push((index as u32, ids.narrow(parent)))?;
        }
        nodes.add_ticks(index, &node.call_frame.line_ticks)?;
        nodes.add_ticks(index, &node.position_ticks.unwrap_or_default())?;
        if let Some(reason) = node.deopt_reason {
            nodes.deopt_reasons.try_push((index as u32, reason.into_string()))?;
        }
        Ok(())
    }
}
