//! The small members of a profile: V8's own, and the `x_` members that carry what its format lacks.

use crate::error::Result;
use crate::json::{Cursor, Text};
use crate::memory::TryGrow;
use serde::Deserialize;
use serde_json::value::RawValue;

#[derive(Default)]
pub struct Members {
    pub start_time: Option<f64>,
    pub end_time: Option<f64>,
    pub title: Option<String>,
    /// `v8-profiler-next` wrote it, with 1-based positions.
    pub is_one_based: bool,
    /// Where in its function each sample fell: 1-based, or 0.
    pub lines: Vec<u32>,
    pub columns: Vec<u32>,
    pub marks: Vec<RawMark>,
    /// We wrote it: its samples need no repair, and `warnings` are all that it has.
    pub is_accounted: bool,
    /// Its frames are source-mapped already.
    pub is_mapped: bool,
    pub last_duration: Option<f64>,
    /// The id of the node whose samples a filter dropped.
    pub gap_node: Option<u32>,
    /// Without samples: how long the hits of each node that has any last together, in the nodes' order.
    pub hit_durations: Vec<f64>,
    /// The names of functions that are idle, such as the kernel's waits.
    pub idle_functions: Vec<String>,
    pub warnings: Vec<RawWarning>,
    pub thread_name: Option<String>,
    pub pid: Option<i64>,
    pub tid: Option<i64>,
}

#[derive(Deserialize)]
pub struct RawMark {
    pub name: String,
    pub timestamp: f64,
}

#[derive(Deserialize)]
pub struct RawWarning {
    pub code: String,
    pub message: String,
    pub count: u32,
}

impl Members {
    /// Reads the value at the cursor, or skips it if the key is not known.
    pub fn read(&mut self, key: &str, cursor: &mut Cursor) -> Result<()> {
        match key {
            "startTime" => self.start_time = cursor.value()?,
            "endTime" => self.end_time = cursor.value()?,
            "title" => self.title = text(cursor)?.filter(|title| !title.is_empty()),
            "typeId" => self.is_one_based = text(cursor)?.as_deref() == Some("CPU"),
            "lines" => self.lines = positions(cursor)?,
            "columns" => self.columns = positions(cursor)?,
            "x_accounted" => self.is_accounted = cursor.value()?,
            "x_mapped" => self.is_mapped = cursor.value()?,
            "x_lastDuration" => {
                self.last_duration = cursor.value::<Option<f64>>()?.filter(|ticks| (0.0..1e18).contains(ticks))
            }
            "x_gapNode" => self.gap_node = cursor.value()?,
            "x_hitDurations" => self.hit_durations = cursor.value()?,
            "x_idleFunctions" => self.idle_functions = cursor.value()?,
            "x_warnings" => self.warnings = cursor.value()?,
            "x_threadName" => self.thread_name = text(cursor)?,
            "x_pid" => self.pid = cursor.value()?,
            "x_tid" => self.tid = cursor.value()?,
            "x_marks" => {
                // Other tools write marks of another shape under this name.
                let marks = cursor.value::<Option<Vec<&RawValue>>>()?.unwrap_or_default();
                self.marks = marks.iter().filter_map(|mark| serde_json::from_str(mark.get()).ok()).collect();
            }
            _ => cursor.skip()?,
        }
        Ok(())
    }
}

fn text(cursor: &mut Cursor) -> Result<Option<String>> {
    Ok(cursor.value::<Option<Text>>()?.map(Text::into_string))
}

fn positions(cursor: &mut Cursor) -> Result<Vec<u32>> {
    let mut positions = Vec::new();
    cursor.each_item(|cursor| {
        positions.try_push(cursor.value::<Option<i64>>()?.and_then(|at| at.try_into().ok()).unwrap_or(0))
    })?;
    Ok(positions)
}
