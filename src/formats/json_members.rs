//! What the writers of JSON share. Each writes a member, with the comma before it.

use crate::error::Result;
use crate::memory::Output;
use crate::model::{Category, FunctionId, Functions};
use crate::symbols::category_without_file;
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

/// The names of those of `written` that are idle though their names do not say so, such as the kernel's waits.
pub fn idle_functions(functions: &Functions, written: impl Iterator<Item = FunctionId>) -> impl Iterator<Item = &str> {
    let idle = written.map(|id| &functions[id]).filter(|function| function.category == Category::Idle);
    idle.map(|function| &*function.name).filter(|name| category_without_file(name) != Category::Idle)
}
