//! Steps have no noise, so one run a side decides, and the whole alone gives the verdict.

use super::matching::Matching;
use super::{Change, Comparison, Design, Verdict, times};
use crate::analysis::Analysis;
use crate::error::{Error, Result};
use crate::memory::{TryGrow, collected};
use crate::parallel::sort;
use foldhash::HashMap;
use std::hash::Hash;

/// A function shares the verdict if it explains at least this much of the change.
const LEAST_SHARE: f64 = 0.01;

pub fn compare(runs: Vec<Analysis>, base_count: usize, threshold: f64, design: Design) -> Result<Comparison> {
    for warnings in runs.iter().map(|run| run.profile.all_warnings()) {
        if let Some(lost) = warnings.iter().find(|warning| warning.code == "missing-recording") {
            return Err(Error::invalid_argument(format_args!("a run lacks some of its steps: {}", lost.message)));
        }
    }
    let matching = Matching::of(&runs, base_count)?;
    let (busy, own) = times(&runs, &matching)?;
    let change = |name: &str, steps: &[f64]| {
        let mean = |side: &[f64]| side.iter().sum::<f64>() / side.len() as f64;
        exact(name, mean(&steps[..base_count]), mean(&steps[base_count..]))
    };
    let mut total = change("(total)", &busy);
    if total.delta.abs() > threshold * total.base {
        total.verdict = if total.delta > 0.0 { Verdict::Regression } else { Verdict::Improvement };
    }
    let mut functions = Vec::new();
    for (index, steps) in own.chunks(runs.len()).enumerate().filter(|(_, steps)| steps.iter().any(|&it| it > 0.0)) {
        let (run, id) = matching.latest[index];
        let row = runs[run].row_without_alias(id, runs[run].timings()?.functions[id]);
        let (file, matched) = (row.file.map(Into::into), Some(index));
        functions.try_push(Change { file, line: row.line, column: row.column, matched, ..change(row.name, steps) })?;
    }
    follow(&mut functions, |it| (it.name.clone(), (it.base + it.head).to_bits()))?;
    follow(&mut functions, |it| (it.base + it.head).to_bits())?;
    follow(&mut functions, |it| it.name.clone())?;
    follow(&mut functions, |it| (it.file.as_deref().map(|file| crate::symbols::base_name(file).to_owned()), it.line))?;
    for function in functions.iter_mut().filter(|it| it.delta / total.delta >= LEAST_SHARE) {
        function.verdict = total.verdict;
    }
    sort(&mut functions, |a, b| b.delta.total_cmp(&a.delta).then(a.matched.cmp(&b.matched)));
    Ok(Comparison {
        verdict: total.verdict,
        more_runs: 0,
        total,
        functions,
        runs,
        base_count,
        design,
        matching,
        few_samples: 0.0,
        leaves_out_starved: false,
    })
}

fn exact(name: &str, base: f64, head: f64) -> Change {
    let (name, delta, verdict) = (name.into(), head - base, Verdict::Unchanged);
    Change {
        name,
        file: None,
        line: None,
        column: None,
        base,
        head,
        delta,
        low: delta,
        high: delta,
        verdict,
        matched: None,
    }
}

/// Takes a function that is new for one that is gone, if they have the same key: it was renamed or moved.
fn follow<Key: Hash + Eq>(functions: &mut Vec<Change>, key: impl Fn(&Change) -> Key) -> Result<()> {
    let mut gone: HashMap<Key, Vec<usize>> = HashMap::default();
    for (index, function) in functions.iter().enumerate().filter(|(_, it)| it.head == 0.0) {
        gone.entry(key(function)).or_default().try_push(index)?;
    }
    let keys = collected(functions.iter().map(|it| (it.base == 0.0).then(|| key(it))))?;
    for (index, key) in keys.iter().enumerate() {
        let Some(old) = key.as_ref().and_then(|key| gone.get_mut(key)?.pop()) else { continue };
        let (base, new) = (std::mem::take(&mut functions[old].base), &mut functions[index]);
        let delta = new.head - base;
        (new.base, new.delta, new.low, new.high) = (base, delta, delta, delta);
    }
    functions.retain(|it| it.base > 0.0 || it.head > 0.0);
    Ok(())
}
