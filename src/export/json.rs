//! What the writers of JSON share. Each writes a member, with the comma before it.

use crate::error::Result;
use crate::memory::Output;
use crate::model::{Category, FunctionId, Functions};
use crate::symbols::category_without_file;
use serde_json::json;
use std::fmt::Display;
use std::io::Write;

/// Leaves the member out when it is empty.
pub fn write_list(out: &mut Output, key: &str, items: impl Iterator<Item = impl Display>) -> Result<()> {
    let mut items = items.peekable();
    if items.peek().is_some() { write_array(out, key, items) } else { Ok(()) }
}

pub fn write_array(out: &mut Output, key: &str, items: impl Iterator<Item = impl Display>) -> Result<()> {
    write!(out, r#","{key}":["#)?;
    for (index, item) in items.enumerate() {
        write!(out, "{}{item}", if index == 0 { "" } else { "," })?;
    }
    Ok(write!(out, "]")?)
}

/// Those of `written` that are idle though their names do not say so, such as the kernel's waits.
pub fn write_idle_functions(
    out: &mut Output,
    functions: &Functions,
    written: impl Iterator<Item = FunctionId>,
) -> Result<()> {
    let idle = written.map(|id| &functions[id]).filter(|function| function.category == Category::Idle);
    let names = idle.map(|function| &function.name).filter(|name| category_without_file(name) != Category::Idle);
    write_list(out, "x_idleFunctions", names.map(|name| json!(name)))
}
