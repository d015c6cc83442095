//! Which frames belong to Node's module loader. They start a program, and stand between a `require` and what it runs.

use crate::error::Result;
use crate::memory::{collected, filled};
use crate::model::{Category, FunctionId, Functions, Profile};

const LOADER_FILES: [&str; 4] =
    ["internal/modules/", "internal/main/", "internal/bootstrap/", "internal/process/execution"];

#[derive(Clone, Copy, PartialEq)]
pub enum LoaderRole {
    /// The loader's own code, which only runs while a module is loaded.
    Loader,
    /// The diagnostics channel. The loader wraps each `require` in it, but programs use it for themselves too.
    Wrapper,
    /// Other built-in code, which belongs to the loader when the loader calls it.
    BuiltIn,
    Unrelated,
}

pub fn loader_role(functions: &Functions, id: FunctionId) -> LoaderRole {
    let file = functions.file_of(id).unwrap_or_default();
    let built_in = file.strip_prefix("node:").unwrap_or(file);
    match functions[id].category {
        _ if LOADER_FILES.iter().any(|prefix| built_in.starts_with(prefix)) => LoaderRole::Loader,
        _ if file == "node:diagnostics_channel" => LoaderRole::Wrapper,
        Category::Runtime | Category::Native => LoaderRole::BuiltIn,
        _ => LoaderRole::Unrelated,
    }
}

/// For each node of the tree, whether the text and the report's page fold it into `(module loader)`.
pub fn loader_nodes(Profile { functions, tree, .. }: &Profile) -> Result<Vec<bool>> {
    let roles = collected(functions.ids().map(|id| loader_role(functions, id)))?;
    let mut in_loader = filled(tree.count(), false)?;
    for node in tree.nodes() {
        in_loader[node] = match roles[tree.function[node]] {
            LoaderRole::Loader | LoaderRole::Wrapper => true,
            LoaderRole::BuiltIn => in_loader[tree.parent[node]],
            LoaderRole::Unrelated => false,
        };
    }
    Ok(in_loader)
}
