//! Warns of a loop that V8 could not name.
//!
//! V8 compiles a long loop while it runs, and a profiler that starts later is not told of that code. The samples then
//! end at the line that called the loop's function. No sample says so, but a function that has no loop of its own
//! cannot stay on the line of a plain call for long.

use crate::model::{Category, NodeId, Profile, Samples, Thread};
use crate::sources::{source_lines, source_text};

/// In microseconds. A shorter time on one stack is weak evidence, and costs too little to warn of.
const LONG_STAY: f64 = 20_000.0;
const MOST_CHECKED: usize = 20;

const LOOP_KEYWORDS: [&str; 3] = ["for", "while", "do"];

/// These have no frame in any profile, so their time is rightly the caller's.
const KEYWORDS_AND_BUILT_INS: &str = "if switch catch function async return typeof BigInt Array Map Set RegExp String \
    Int32Array SharedArrayBuffer \
    parse stringify structuredClone sort toSorted reverse fill join concat slice splice shift unshift flat from keys \
    values entries assign fromEntries indexOf lastIndexOf includes replace replaceAll split match matchAll search test \
    exec repeat normalize toString toLowerCase toUpperCase localeCompare set wait";

pub fn warn_of_hidden_loops(profile: &mut Profile) {
    let late = profile.threads.iter().filter(|thread| thread.started_late);
    let mut callers: Vec<_> = late
        .flat_map(|thread| {
            long_stays(&thread.samples).into_iter().filter(|&node| stays_on_a_call(profile, thread, node))
        })
        .map(|node| profile.tree.function[node])
        .collect();
    callers.sort_by_key(|id| id.0);
    callers.dedup();
    for id in callers {
        let message = format!(
            "The self time of {} may be that of a function that it calls: V8 cannot name a loop that it compiled \
             before the recording began. Warm up inside a recording, or use `cpuprof run`.",
            profile.functions[id].name
        );
        profile.warnings.add("late-start", message, 1);
    }
}

/// The first few stacks that do not change for long.
fn long_stays(samples: &Samples) -> Vec<NodeId> {
    let (mut nodes, mut start) = (Vec::new(), 0);
    for run in samples.nodes.chunk_by(|a, b| a == b) {
        // A single long sample only means that the thread was not running.
        let is_long = run.len() > 2 && samples.time(start + run.len() - 1) - samples.time(start) >= LONG_STAY;
        if is_long && nodes.len() < MOST_CHECKED && !nodes.contains(&run[0]) {
            nodes.push(run[0]);
        }
        start += run.len();
    }
    nodes
}

fn stays_on_a_call(profile: &Profile, thread: &Thread, node: NodeId) -> bool {
    let (function, file) = (profile.function_at(node), profile.functions.file_of(profile.tree.function[node]));
    let Some(file) = file.filter(|_| matches!(function.category, Category::App | Category::Dependency)) else {
        return false;
    };
    // Our own `measure` has no loop: it only calls the function that it is given.
    if function.name == "measure" && file.ends_with("/lib/record/api.js") {
        return true;
    }
    let lines = lines_to_hottest(profile, thread, node).filter(|lines| !lines.iter().any(|line| has_loop(line)));
    lines.is_some_and(|lines| lines.last().is_some_and(|line| called_names(line, &function.name).next().is_some()))
}

/// The function's source, up to the end of the line that has most of the node's own time.
pub fn lines_to_hottest(profile: &Profile, thread: &Thread, node: NodeId) -> Option<Vec<String>> {
    let (function, file) = (profile.function_at(node), profile.functions.file_of(profile.tree.function[node])?);
    let hottest = thread.line_ticks.iter().filter(|ticks| ticks.node == node).max_by_key(|ticks| ticks.ticks);
    let (hottest, text) = (hottest?, source_text(&profile.sources, file)?);
    let (first, column) = (function.position.line.max(1) as usize, function.position.column.max(1) as usize);
    let mut lines: Vec<_> = source_lines(&text).take(hottest.line as usize).skip(first - 1).collect();
    let head = lines.first_mut()?;
    *head = head.char_indices().nth(column - 1).map_or("", |(at, _)| &head[at..]);
    Some(lines.into_iter().map(String::from).collect())
}

pub fn has_loop(source: &str) -> bool {
    source.split(is_no_word).any(|word| LOOP_KEYWORDS.contains(&word))
}

pub fn calls_built_in(line: &str) -> bool {
    KEYWORDS_AND_BUILT_INS.split_whitespace().any(|known| line.contains(&format!(".{known}(")))
}

/// What the line calls that may be another function of a script.
pub fn called_names<'a>(line: &'a str, own_name: &'a str) -> impl Iterator<Item = &'a str> {
    // A compiled import is called as `(0, module.name)(`.
    let called = line.match_indices('(').filter_map(|(at, _)| {
        line[..at].strip_suffix(')').filter(|_| line.contains("(0, ")).unwrap_or(&line[..at]).rsplit(is_no_word).next()
    });
    called.filter(move |&name| {
        !name.is_empty() && name != own_name && !KEYWORDS_AND_BUILT_INS.split_whitespace().any(|known| known == name)
    })
}

fn is_no_word(char: char) -> bool {
    !(char.is_alphanumeric() || matches!(char, '_' | '$'))
}
