//! A measured file as the text that travels from a worker to the reporter. It is private to one version.

use super::measuring::{Figures, MeasuredFile, summed_thread};
use crate::error::{Error, Result};
use crate::memory::{TryGrow, collected};
use crate::model::{Draft, FunctionId, LineTicks, NodeId, Position, Profile, Unit};
use crate::symbols::SymbolTable;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
struct Packed {
    /// Name, file, line, column and deopt reason, after `(root)`.
    functions: Vec<(String, String, u32, u32, String)>,
    /// Parent and function, after the root.
    nodes: Vec<(u32, FunctionId)>,
    tests: Vec<PackedTest>,
}

#[derive(Serialize, Deserialize)]
struct PackedTest {
    figures: Figures,
    /// Ticks and samples.
    stacks: Vec<(NodeId, f64, u32)>,
    /// Line and ticks.
    lines: Vec<(NodeId, u32, u32)>,
}

impl MeasuredFile {
    pub fn pack(&self) -> Result<String> {
        let Profile { functions, tree, threads, .. } = &self.profile;
        let function = |id| {
            let (it, file) = (&functions[id], functions.file_of(id).unwrap_or_default());
            let reason = it.deopt_reason.as_deref().unwrap_or_default();
            (it.name.to_string(), file.into(), it.position.line, it.position.column, reason.into())
        };
        let mut tests = Vec::new();
        for (thread, &figures) in threads.iter().zip(&self.figures) {
            let entries = thread.samples.entries().enumerate();
            tests.try_push(PackedTest {
                figures,
                stacks: collected(entries.map(|(index, (node, ticks))| (node, ticks, thread.samples.repeat(index))))?,
                lines: collected(thread.line_ticks.iter().map(|it| (it.node, it.line, it.ticks)))?,
            })?;
        }
        let nodes = collected(tree.nodes().map(|node| (tree.parent[node].0, tree.function[node])))?;
        let packed = Packed { functions: collected(functions.ids().skip(1).map(function))?, nodes, tests };
        serde_json::to_string(&packed).map_err(Error::limit)
    }

    pub fn unpack(text: &str) -> Result<Self> {
        let packed: Packed = serde_json::from_str(text).map_err(Error::malformed)?;
        let (mut symbols, mut ids) = (SymbolTable::new()?, vec![FunctionId::ROOT]);
        for (name, file, line, column, reason) in packed.functions {
            let id = symbols.add(&name, &file, Position { line, column })?;
            symbols.functions.note_deopt(id, &reason);
            ids.try_push(id)?;
        }
        let mut draft = Draft::default();
        draft.add(Draft::TOP, FunctionId::ROOT)?;
        packed.nodes.iter().try_for_each(|&(parent, function)| draft.add(parent, ids[function]).map(drop))?;
        let (tree, node_of) = draft.build(symbols.functions.count())?;
        let threads = packed.tests.iter().map(|test| {
            let lines = collected(test.lines.iter().map(|&(node, line, ticks)| LineTicks { node, line, ticks }))?;
            summed_thread(&test.stacks, lines)?.with_nodes_mapped(&node_of)
        });
        Ok(Self {
            profile: Profile::new(Unit::Milliseconds, symbols.functions, tree, threads.collect::<Result<_>>()?),
            figures: collected(packed.tests.iter().map(|test| test.figures))?,
        })
    }
}
