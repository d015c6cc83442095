//! A measured file as the text that travels from a worker to the reporter. It is private to one version.

use super::hooks::Charge;
use super::measuring::{Figures, MeasuredFile, Stack, profile_of_tests};
use crate::error::{Error, Result};
use crate::memory::{TryGrow, collected};
use crate::model::{Draft, FunctionId, LineTicks, Metric, NodeId, Position, Profile, Unit};
use crate::symbols::SymbolTable;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
struct Packed {
    is_steps: bool,
    /// Name, file, line, column and deopt reason, after `(root)`.
    functions: Vec<(String, String, u32, u32, String)>,
    /// Parent and function, after the root.
    nodes: Vec<(u32, FunctionId)>,
    figures: Vec<Figures>,
    charges: Vec<Charge>,
    /// Those of each test, and then of each charge.
    stacks: Vec<Vec<Stack>>,
    /// Node, line and ticks.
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
        let (samples, mut stacks) = (&threads[0].samples, vec![Vec::new(); self.figures.len() + self.charges.len()]);
        for (range, set) in samples.label_runs() {
            let stack = |index: usize| (samples.nodes[index], samples.weights.get(index), samples.repeat(index));
            stacks[set.index() - 1].try_extend(range.map(stack))?;
        }
        let lines = collected(threads[0].line_ticks.iter().map(|it| (it.node, it.line, it.ticks)))?;
        let nodes = collected(tree.nodes().map(|node| (tree.parent[node].0, tree.function[node])))?;
        let functions = collected(functions.ids().skip(1).map(function))?;
        let packed = Packed {
            is_steps: self.profile.metric.is_steps(),
            functions,
            nodes,
            figures: self.figures.clone(),
            charges: self.charges.clone(),
            stacks,
            lines,
        };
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
        let lines = collected(packed.lines.iter().map(|&(node, line, ticks)| LineTicks { node, line, ticks }))?;
        let metric = if packed.is_steps { Metric::steps() } else { Unit::Milliseconds.into() };
        let mut profile = profile_of_tests(metric, symbols.functions, tree, &packed.stacks, &packed.charges, lines)?;
        profile.threads[0] = profile.threads[0].with_nodes_mapped(&node_of)?;
        Ok(Self { profile, figures: packed.figures, charges: packed.charges })
    }
}
