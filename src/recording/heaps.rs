//! Makes `.heapprofile`s of sampled allocations.

use super::Frame;
use super::stacks::own_file;
use crate::error::{Error, Result};
use crate::formats::Limits;
use crate::formats::builder::{Builder, Stack};
use crate::formats::v8::heapprofile;
use crate::model::{Metric, Position, Scripts, Unit};
use crate::symbols::{SymbolTable, file_of_url, recorded_url};
use serde::Deserialize;
use serde_json::value::RawValue;
use std::sync::Arc;

/// One path of calls.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HeapStack {
    pub parent: usize,
    pub call_frame: Arc<Frame>,
    pub size: f64,
}

#[derive(Deserialize)]
pub struct HeapStacks {
    pub metric: String,
    /// The first is the root, and a caller comes before its callees.
    pub stacks: Vec<HeapStack>,
    /// A code and a message.
    #[serde(skip)]
    pub warning: Option<(&'static str, &'static str)>,
}

impl HeapStacks {
    /// What a built-in such as `slice` allocates counts for its caller. What the recorder allocates is left out, or its
    /// own notes would look like a leak.
    pub fn to_json(&self, own_folder: &str, scripts: &Scripts) -> Result<Box<RawValue>> {
        let (mut builder, own_folder) = (Builder::new(&Limits::default())?, file_of_url(own_folder));
        builder.thread().is_unordered = true;
        // For each: its stack, and whether what it allocates is ours.
        let mut known = vec![(Stack::EMPTY, false)];
        for HeapStack { parent, call_frame: frame, size } in self.stacks.iter().skip(1) {
            let caller = *known.get(*parent).ok_or_else(|| Error::malformed("an allocation has no caller"))?;
            let (stack, is_own) = if !frame.has_script() && *parent > 0 {
                caller
            } else if frame.url == "node:inspector" || own_file(frame, &own_folder).is_some() {
                (caller.0, true)
            } else {
                let [line, column] = [frame.line_number, frame.column_number].map(|at| (at + 1).max(0) as u32);
                let add = if frame.has_script() { SymbolTable::add_in_script } else { SymbolTable::add };
                let function = add(
                    &mut builder.symbols,
                    &frame.function_name,
                    &recorded_url(&frame.url),
                    Position { line, column },
                )?;
                (builder.call(caller.0, function)?, false)
            };
            known.push((stack, is_own));
            if !is_own && *size > 0.0 {
                builder.add_sample(stack, *size)?;
            }
        }
        let mut profile = builder.finish(Metric::new(&self.metric, Unit::Bytes))?;
        let thread = &mut profile.threads[0];
        thread.scripts = Arc::new(scripts.clone());
        self.warning.into_iter().for_each(|(code, message)| thread.warnings.add(code, message, 1));
        serde_json::from_slice(&heapprofile(&profile, false)?).map_err(Error::limit)
    }
}
