//! A test run that was counted in steps. It has no times to show.

use super::page::Page;
use super::suite::blamed_lines;
use crate::model::Unit;
use crate::suite::{HookResult, TestResult};

/// So many steps in a hook are worth a line.
const LEAST_HOOK: f64 = 100.0;

pub fn add_steps(page: &mut Page, mut ran: Vec<&TestResult>, hooks: &[HookResult]) {
    let top = page.options.top.unwrap_or(usize::MAX);
    let steps = |test: &TestResult| test.figures.steps.unwrap_or(0.0);
    ran.sort_by(|a, b| steps(b).total_cmp(&steps(a)));
    let totals = format!(
        "{} steps in {} test{}; apart from that {} in hooks. Work inside built-ins is not counted.",
        page.strong(&ran.iter().fold(0.0, |sum, test| sum + steps(test)).to_string()),
        ran.len(),
        if ran.len() == 1 { "" } else { "s" },
        ran.iter().filter_map(|test| test.figures.hook_steps).fold(0.0, |sum, steps| sum + steps),
    );
    page.add(0, 1.0, "", [totals], "");

    let lines_of = |test: &&TestResult| {
        let notes = Vec::from_iter(test.figures.varies.then(|| "may vary between runs".into()));
        blamed_lines(page, test.name, (test.project, test.file), (steps(test), Unit::None), &notes, &test.functions)
    };
    let lines: Vec<_> = ran.iter().filter(|test| steps(test) > 0.0).take(top).flat_map(lines_of).collect();
    page.add(1, 1.0, &page.heading("Costliest tests"), lines, "");

    let mut costly: Vec<_> = hooks.iter().filter_map(|hook| Some((hook, hook.figures.steps?))).collect();
    costly.sort_by(|a, b| b.1.total_cmp(&a.1));
    let lines_of = |(HookResult { hook, figures, functions }, steps): (&HookResult, f64)| {
        let notes = Vec::from_iter((figures.tests > 1).then(|| format!("for {} tests", figures.tests)));
        let place = (hook.project.as_deref(), hook.file.as_deref().unwrap_or_default());
        blamed_lines(page, &hook.name, place, (steps, Unit::None), &notes, functions)
    };
    let lines: Vec<_> = costly.into_iter().filter(|it| it.1 >= LEAST_HOOK).take(top).flat_map(lines_of).collect();
    page.add(1, 0.3, &page.heading("Costliest hooks"), lines, "");
}
