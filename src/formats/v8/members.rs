//! The small members of a profile: V8's own, those that `RawProfile` names in `index.d.ts`, and the store.

use super::frames::Coordinate;
use crate::error::Result;
use crate::json::{Cursor, Text};
use crate::memory::TryGrow;
use crate::store::Stored;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

#[derive(Default)]
pub struct Members {
    pub start_time: Option<f64>,
    pub end_time: Option<f64>,
    pub title: Option<String>,
    /// `v8-profiler-next` or an early Bun wrote it, with 1-based positions.
    pub is_one_based: bool,
    /// Where in its function each sample fell: 1-based, or 0.
    pub lines: Vec<u32>,
    pub columns: Vec<u32>,
    pub marks: Vec<RawMark>,
    pub stored: Stored,
    pub thread_name: Option<String>,
    pub pid: Option<i64>,
    pub tid: Option<i64>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct RawMark {
    pub name: String,
    pub timestamp: f64,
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
            "x_threadName" => self.thread_name = text(cursor)?,
            "x_pid" => self.pid = cursor.value()?,
            "x_tid" => self.tid = cursor.value()?,
            "x_marks" => {
                // Other tools write marks of another shape under this name.
                let marks = cursor.value::<Option<Vec<&RawValue>>>()?.unwrap_or_default();
                self.marks = marks.iter().filter_map(|mark| serde_json::from_str(mark.get()).ok()).collect();
            }
            _ if self.stored.read(key, cursor)? => {}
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
        positions.try_push(cursor.value::<Option<Coordinate>>()?.and_then(|at| at.0.try_into().ok()).unwrap_or(0))
    })?;
    Ok(positions)
}
