//! Reads the nested `head` layout, which is the default of `v8-profiler-next`, at any depth.

use super::frames::{CallFrame, Coordinate, PositionTicks};
use super::raw::{Ids, RawProfile};
use crate::error::{Error, Result};
use crate::formats::Limits;
use crate::json::Cursor;
use crate::memory::TryGrow;

pub fn read_head<'a>(raw: &mut RawProfile, cursor: &mut Cursor<'a>, limits: &Limits) -> Result<()> {
    raw.is_nested = true;
    let RawProfile { nodes, frames, ids, .. } = raw;
    // Members can follow `children`, so a node's frame is known only when the node closes.
    let mut open: Vec<(usize, CallFrame<'a>)> = Vec::new();
    let mut at_node = true;
    loop {
        if std::mem::take(&mut at_node) {
            limits.check_nodes(nodes.count() + 1)?;
            cursor.enter_object()?;
            if let Some(&(parent, _)) = open.last() {
                nodes.child_count[parent] += 1;
            }
            open.try_push((nodes.count(), CallFrame::default()))?;
            nodes.push(Ids::MISSING, 0, 0, 0)?;
        }
        let Some(&mut (index, ref mut frame)) = open.last_mut() else { break };
        match cursor.next_key()?.as_deref() {
            Some("functionName") => frame.function_name = cursor.value()?,
            Some("url") => frame.url = cursor.value()?,
            Some("lineNumber") => frame.line_number = cursor.value::<Option<Coordinate>>()?.map(|at| at.0),
            Some("columnNumber") => frame.column_number = cursor.value::<Option<Coordinate>>()?.map(|at| at.0),
            Some("bailoutReason" | "deoptReason") => frame.bailout_reason = cursor.value()?,
            Some("id") => nodes.id[index] = cursor.value::<Option<_>>()?.map_or(Ids::MISSING, |id| ids.narrow(id)),
            Some("hitCount") => nodes.add_hits(index, cursor.value::<Option<_>>()?.unwrap_or(0))?,
            Some("lineTicks" | "positionTicks") => {
                nodes.add_ticks(index, &cursor.value::<Option<Vec<PositionTicks>>>()?.unwrap_or_default())?;
            }
            Some("children") if cursor.peek() != Some(b'n') => {
                cursor.enter_array()?;
                at_node = cursor.next_item()?;
            }
            Some("callFrame" | "selfSize") => {
                return Err(Error::unknown_format("it is a sampling heap profile, not a CPU profile"));
            }
            Some(_) => cursor.skip()?,
            None if index == 0 && frame.function_name.is_none() => {
                return Err(Error::unknown_format("its `head` has no `functionName`, so it is not a CPU profile"));
            }
            None => {
                nodes.frame[index] = frames.intern(frame.raw())?;
                open.pop();
                at_node = !open.is_empty() && cursor.next_item()?;
            }
        }
    }
    // Ticks follow the children in the text; the other readers list them in the order of the nodes.
    nodes.line_ticks.sort_by_key(|ticks| ticks.node);
    Ok(())
}
