//! What the report's page draws from. `viewer/` decodes it, and the two change together.
//!
//! It is gzip of: the header's length, the header as JSON, the tree, each thread's samples, their labels, and their clocks.
//! It carries samples and not the flame graph's boxes, because there can be a box for every frame of every sample.
//!
//! Integers are unsigned LEB128. The header is `Header` in `viewer/payload/types.ts`.
//! - The tree has, for each node after the root in preorder, the steps up from the previous node to its parent, then its
//!   rank among the callees seen so far under the parent's function. A new callee has the next rank, then its function.
//! - A thread has each sample's node as a zigzag difference from the one before; each duration in ticks, the first
//!   `wholeDurations` as integers and the rest as little-endian doubles; then, if `repeats`, how many each stands for.
//! - A thread's labels are the number of runs of samples, then the length and the label set of each.
//!
//! A report of several metrics holds a whole payload for each.

use super::growth::growth_rows;
use super::listings::listings;
use super::payload_views;
use super::text::{
    budgets_passed, comparison_findings, hottest_among, profile_findings, ranked_findings, split_words, suite_findings,
};
use crate::analysis::{Analysis, Comparison, LONG_TASK, NOTABLY_OFF_CORE, NOTABLY_STARVED, RowSort};
use crate::error::{Error, Result};
use crate::formats::v8::saved_by_page;
use crate::memory::{TryGrow, filled};
use crate::model::{Category, Clocks, Function, Mark, Metric, Profile, Samples, Thread, TimeAxis, Tree};
use crate::suite::{Suite, TestResult};
use crate::symbols::loader_nodes;
use crate::varint::push_varint;
use foldhash::HashMap;
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// More long tasks than this could not be told apart on the timeline.
const MOST_LONG_TASKS: usize = 200;

#[derive(Deserialize)]
pub struct ReportOptions {
    /// The project's folder, from which the page shortens paths.
    pub root: String,
    pub sources: bool,
}

pub fn report_payload(analysis: &Analysis, options: &ReportOptions) -> Result<Vec<u8>> {
    let relaid = end_to_end(&analysis.profile)?;
    let (given, analysis) = (analysis, relaid.as_ref().unwrap_or(analysis));
    let mut header = header(analysis, given.tabled()?.ranked, options)?;
    header["starvedRule"] = json!({ "offCore": NOTABLY_OFF_CORE, "starved": NOTABLY_STARVED });
    if relaid.is_some() && given.profile.has_clocks() {
        // The gaps that stand for time off the core would cut its blocks.
        header["longTasks"] = long_tasks(given)?;
    }
    header["findings"] = json!(profile_findings(given, &options.root, options.sources)?);
    header["importedPackages"] = json!(analysis.imported_packages());
    header["labels"] = payload_views::labels(analysis)?;
    header["imports"] = payload_views::imports(analysis);
    header["stalls"] = payload_views::stalls(analysis)?;
    header["latency"] = payload_views::latency(analysis)?;
    header["pool"] = json!(analysis.pool());
    header["memory"] = payload_views::memory(&analysis.profile);
    header["backgroundCpu"] = json!(analysis.background_cpu());
    payload(&analysis.profile, &header)
}

/// The metric `cpu`, as what differs from the payload of `timed`, which must have clocks. The page adds the rest.
pub fn cpu_payload(timed: &Analysis, options: &ReportOptions) -> Result<Vec<u8>> {
    let cpu = timed.on_core()?.filter(|_| timed.profile.has_clocks());
    let cpu = cpu.ok_or_else(|| Error::invalid_argument("the profile has no CPU time"))?;
    let relaid = end_to_end(&cpu.profile)?;
    let relaid = &relaid.as_ref().unwrap_or(cpu).profile;
    let mut out = start_with(&json!({
        "metric": Metric::CPU,
        "threads": thread_headers(relaid)?,
        "findings": profile_findings(cpu, &options.root, options.sources)?,
        "longTasks": long_tasks(cpu)?,
        "listings": listings(cpu, false)?,
        "stalls": payload_views::stalls(cpu)?,
    }))?;
    // For each sample: 2 if it has any CPU, and 1 more if a gap comes first.
    for Thread { samples, .. } in &cpu.profile.threads {
        for ((_, ticks), has_gap) in samples.entries().zip(samples.gaps_before()) {
            push_varint(&mut out, u64::from(ticks > 0.0) * 2 + u64::from(has_gap))?;
        }
    }
    relaid.threads.iter().try_for_each(|thread| write_label_runs(&mut out, &thread.samples))?;
    crate::gzip::compress(&out)
}

pub fn comparison_payload(comparison: &Comparison, options: &ReportOptions) -> Result<Vec<u8>> {
    let head = Analysis::new(comparison.merged_head()?);
    let head = end_to_end(&head.profile)?.unwrap_or(head);
    let mut header = header(&head, &head, options)?;
    let head_runs = comparison.runs.len() - comparison.base_count;
    per_run(&mut header, head_runs as f64);
    let mut figures = json!(comparison);
    figures["baseRuns"] = comparison.base_count.into();
    figures["headRuns"] = head_runs.into();
    let change_of = comparison.changes_of(&head.profile.functions)?;
    header["findings"] = json!(comparison_findings(comparison, &head.profile.functions, &change_of, options.sources));
    figures["changeOf"] = change_of.into();
    header["comparison"] = figures;
    payload(&head.profile, &header)
}

/// Makes every figure of the page a mean over the runs, as the comparison's own are.
fn per_run(header: &mut Value, runs: f64) {
    fn divide(value: &mut Value, runs: f64) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| divide(item, runs)),
            Value::Object(members) => members.iter_mut().for_each(|(key, member)| match member.as_f64() {
                Some(sum) if key == "self" => *member = json!(sum / runs),
                _ => divide(member, runs),
            }),
            _ => {}
        }
    }
    header["scale"] = json!(header["scale"].as_f64().map(|ticks| ticks * runs));
    ["listings", "tiers"].into_iter().for_each(|key| divide(&mut header[key], runs));
}

pub fn suite_payload(suite: &Suite, results: &[TestResult], options: &ReportOptions) -> Result<Vec<u8>> {
    let lanes = Analysis::new(suite.as_lanes()?);
    let mut header = header(&lanes, &suite.analysis, options)?;
    let tests = results.iter().map(|test| {
        let mut row = json!(test);
        row["grewFrom"] = json!(test.grew_from);
        row["budgetsPassed"] = budgets_passed(test).map(|[_, most]| most).collect();
        row["hottest"] = json!(test.functions.first().map(|row| row.id));
        row
    });
    let mut found = suite_findings(results, suite.growth.as_ref(), &options.root);
    found.extend(ranked_findings(&lanes)?);
    header["findings"] = json!(found);
    header["growth"] = json!(suite.growth.as_ref().map(|it| growth_rows(it, &lanes.profile.functions)));
    header["tests"] = tests.collect();
    payload(&lanes.profile, &header)
}

/// The page knows only samples that lie end to end. This is `None` where they do already.
fn end_to_end(profile: &Profile) -> Result<Option<Analysis>> {
    if profile.threads.iter().all(|thread| !matches!(thread.samples.time_axis, Some(TimeAxis::Starts(_)))) {
        return Ok(None);
    }
    let relaid = |thread: &Thread| Ok(Thread { samples: thread.samples.end_to_end()?, ..thread.clone() });
    let threads = profile.threads.iter().map(relaid).collect::<Result<_>>()?;
    Ok(Some(Analysis::new(Profile { threads, ..profile.clone() })))
}

fn start_with(header: &Value) -> Result<Vec<u8>> {
    let header = header.to_string();
    let mut out = Vec::new();
    push_varint(&mut out, header.len() as u64)?;
    out.try_extend(header.bytes())?;
    Ok(out)
}

fn payload(profile: &Profile, header: &Value) -> Result<Vec<u8>> {
    let mut out = start_with(header)?;
    write_tree(&mut out, &profile.tree, profile.functions.count())?;
    for thread in &profile.threads {
        write_samples(&mut out, &thread.samples)?;
    }
    for thread in &profile.threads {
        write_label_runs(&mut out, &thread.samples)?;
    }
    for thread in &profile.threads {
        write_clocks(&mut out, profile, thread)?;
    }
    crate::gzip::compress(&out)
}

/// What is said of single functions comes from `listed`, which has the same ones.
fn header(analysis: &Analysis, listed: &Analysis, options: &ReportOptions) -> Result<Value> {
    let profile @ Profile { functions, tree, .. } = &analysis.profile;
    let (unit, warnings) = (profile.unit(), profile.all_warnings());
    let column = |field: fn(&Function) -> Value| functions.all().iter().map(field).collect::<Value>();
    let marks = profile.threads.iter().enumerate().flat_map(|(index, thread)| {
        let row = move |mark: Mark| json!({ "name": mark.name, "time": profile.value(mark.time), "thread": index });
        thread.moments().map(row)
    });
    let tiers: BTreeMap<_, _> = listed.tiers_of(|_| true).into_iter().map(|(id, rows)| (id.0, rows)).collect();
    Ok(json!({
        "name": analysis.profile.title(),
        "metric": profile.metric.name.as_str(),
        "unit": unit,
        "scale": unit.ticks(),
        "interval": analysis.interval()?,
        "root": options.root,
        "files": functions.files().collect::<Value>(),
        "packages": functions.packages().collect::<Value>(),
        "categories": Category::NAMES,
        "functions": {
            "name": column(|function| json!(function.name)),
            "file": column(|function| json!(function.file.map_or(-1, |file| i64::from(file.0)))),
            "line": column(|function| json!(function.position.line)),
            "column": column(|function| json!(function.position.column)),
            "package": column(|function| json!(function.package)),
            "category": column(|function| json!(function.category as u8)),
            "deoptReason": column(|function| json!(function.deopt_reason)),
        },
        "nodeCount": tree.count(),
        "threads": thread_headers(profile)?,
        "marks": marks.collect::<Value>(),
        "warnings": warnings,
        "sharedWarnings": profile.warnings,
        "loaderRuns": loader_nodes(profile)?.chunk_by(|a, b| a == b).map(<[bool]>::len).collect::<Value>(),
        "hottestAmong": hottest_among(),
        "longTasks": long_tasks(analysis)?,
        "tiers": tiers,
        "deopts": payload_views::deopts(analysis)?,
        "listings": listings(listed, options.sources)?,
        "aliases": aliases(listed, options.sources)?,
    }))
}

fn thread_headers(profile: &Profile) -> Result<Value> {
    let name_of = |thread: &Thread| {
        let name = thread.title();
        profile.run_of(thread).map_or_else(|| name.into(), |run| format!("run {run}: {name}"))
    };
    let threads = profile.threads.iter().zip(saved_by_page(profile, name_of)?).map(|(thread, saved)| {
        json!({
            "name": name_of(thread),
            "pid": thread.pid,
            "tid": thread.tid,
            "start": thread.offset + thread.samples.time(0),
            "count": thread.samples.count(),
            "timeline": thread.has_timeline(),
            "saved": saved,
            "warnings": thread.warnings,
            "turns": thread.turns.is_some(),
            "wholeDurations": count_whole_durations(&thread.samples),
            "clocks": clocks_of(profile, thread).map(|clocks| json!({ "tellsStarved": clocks.tells_starved })),
            "repeats": thread.samples.repeats.is_some(),
        })
    });
    Ok(threads.collect())
}

fn long_tasks(analysis: &Analysis) -> Result<Value> {
    let long_tasks = analysis.long_tasks(LONG_TASK, MOST_LONG_TASKS)?.into_iter().map(|task| {
        json!({
            "thread": task.thread,
            "start": task.start,
            "duration": task.duration,
            "fn": task.path.first(),
            "labels": task.labels,
            "was": split_words(task.split),
        })
    });
    Ok(long_tasks.collect())
}

/// By function id. An alias quotes the source, so a report without source has none.
fn aliases(analysis: &Analysis, with_source: bool) -> Result<Value> {
    let sampled = analysis.ranked_functions(RowSort::Own, if with_source { usize::MAX } else { 0 })?;
    Ok(sampled.into_iter().filter_map(|id| Some((id.0.to_string(), analysis.alias(id)?))).collect())
}

/// For each node in preorder: the steps up from the previous node to its parent, and its function's rank among
/// the callees seen so far of its parent's function. A new rank is followed by the function.
/// A function has few callees, so ranks are small and compress far better than ids.
fn write_tree(out: &mut Vec<u8>, tree: &Tree, function_count: usize) -> Result<()> {
    let mut ranks = HashMap::default();
    let mut callee_counts = filled(function_count, 0u32)?;
    for node in tree.nodes() {
        push_varint(out, (tree.depth[node.index() - 1] + 1 - tree.depth[node]).into())?;
        let (caller, callee) = (tree.function[tree.parent[node]], tree.function[node]);
        ranks.try_reserve(1)?;
        let rank = *ranks.entry((caller, callee)).or_insert(callee_counts[caller]);
        push_varint(out, rank.into())?;
        if rank == callee_counts[caller] {
            callee_counts[caller] += 1;
            push_varint(out, callee.0.into())?;
        }
    }
    Ok(())
}

/// The nodes as zigzag differences; the durations as varints and, from the first fraction on, as doubles; the repeats.
fn write_samples(out: &mut Vec<u8>, samples: &Samples) -> Result<()> {
    let mut previous = 0;
    for node in samples.nodes.iter().map(|node| i64::from(node.0)) {
        let step = node - std::mem::replace(&mut previous, node);
        push_varint(out, ((step << 1) ^ (step >> 63)) as u64)?;
    }
    let mut durations = samples.entries().map(|(_, duration)| duration);
    let mut whole = durations.by_ref().take(count_whole_durations(samples));
    whole.try_for_each(|duration| push_varint(out, duration as u64))?;
    durations.try_for_each(|duration| out.try_extend(duration.to_le_bytes().into_iter()))?;
    samples.repeats.iter().flat_map(|repeats| repeats.iter()).try_for_each(|&repeat| push_varint(out, repeat.into()))
}

/// Only time on the wall is split, and only if that of every thread can be.
fn clocks_of<'a>(profile: &Profile, thread: &'a Thread) -> Option<&'a Clocks> {
    thread.samples.clocks.as_deref().filter(|_| profile.metric.name == Metric::TIME && profile.has_clocks())
}

/// Each sample's blocked time, and then each one's starved time. The rest of a busy sample was computing.
fn write_clocks(out: &mut Vec<u8>, profile: &Profile, thread: &Thread) -> Result<()> {
    let (Some(clocks), samples) = (clocks_of(profile, thread), &thread.samples) else { return Ok(()) };
    let parts = clocks.spent.iter().enumerate().map(|(index, spent)| {
        let counts = spent.cpu > 0.0 || profile.is_busy_at(samples.nodes[index]);
        let off_core = if counts { (samples.length(index).round() - spent.cpu.round()) as u64 } else { 0 };
        let starved = off_core.min(spent.starved.round() as u64);
        (off_core - starved, starved)
    });
    parts.clone().try_for_each(|(blocked, _)| push_varint(out, blocked))?;
    parts.map(|(_, starved)| starved).try_for_each(|starved| push_varint(out, starved))
}

/// The number of runs, and then the length and the label set of each.
fn write_label_runs(out: &mut Vec<u8>, samples: &Samples) -> Result<()> {
    push_varint(out, samples.label_runs().count() as u64)?;
    samples.label_runs().try_for_each(|(range, set)| {
        push_varint(out, range.len() as u64)?;
        push_varint(out, set.index() as u64)
    })
}

/// How many durations are whole before the first that is not. In a V8 profile, only the last is a fraction.
fn count_whole_durations(samples: &Samples) -> usize {
    let known = samples.weights.whole().len();
    let is_whole = |&(_, duration): &(_, f64)| duration < 9e15 && duration as u64 as f64 == duration;
    known + samples.entries_in(known..samples.count()).take_while(is_whole).count()
}
