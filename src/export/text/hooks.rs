//! The costliest hooks and fixtures of a test run.

use super::page::Page;
use super::suite::{blamed_lines, time};
use crate::model::Unit;
use crate::suite::HookResult;

/// In milliseconds: less is not worth a line.
const LEAST: f64 = 1.0;

pub fn add_costliest_hooks(page: &mut Page, place: u32, hooks: &[HookResult]) {
    let mut costly: Vec<_> = hooks.iter().filter(|it| it.figures.cpu + it.figures.loading >= LEAST).collect();
    costly.sort_by(|a, b| b.figures.cpu.total_cmp(&a.figures.cpu));
    let lines_of = |HookResult { hook, figures, functions }: &HookResult| {
        let mut notes = Vec::from_iter((figures.tests > 1).then(|| format!("for {} tests", figures.tests)));
        let parts = [(figures.gc, "GC"), (figures.loading, "loading")].into_iter().filter(|it| it.0 >= LEAST);
        notes.extend(parts.map(|(part, name)| format!("{} {name}", time(part))));
        let place = (hook.project.as_deref(), hook.file.as_deref().unwrap_or_default());
        blamed_lines(page, &hook.name, place, (figures.cpu, Unit::Milliseconds), &notes, functions)
    };
    let lines: Vec<_> = costly.into_iter().take(page.options.top.unwrap_or(usize::MAX)).flat_map(lines_of).collect();
    page.add(place, 0.3, &page.heading("Costliest hooks"), lines, "");
}
