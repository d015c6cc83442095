//! Lets a test write a profile as a few lines of text, and read one back in the same notation.
//!
//! ```text
//! # worker                    starts a thread; `# worker unordered` has no timeline
//! main;parse 3                a sample of 3 ms, which starts where the one before ends
//! main;parse 3 route=/a       a sample with a label
//! @10 main;parse 3            a sample that starts at 10 ms
//! ```

use crate::formats::builder::{Builder, Stack};
use crate::formats::{FORMATS, Limits, Options, Reader, write};
use crate::load::load_bytes;
use crate::model::{NodeId, Position, Profile, Thread, Unit};
use std::collections::BTreeMap;

/// A function `f` is in `/app/f.js`, and one whose name is in brackets has no file.
#[track_caller]
pub fn profile(text: &str) -> Profile {
    let mut builder = Builder::new(&Limits::default()).unwrap();
    let ticks = |word: &str| Unit::Milliseconds.ticks_of(word.parse().unwrap());
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        let mut words = line.split_whitespace().peekable();
        if words.next_if_eq(&"#").is_some() {
            let thread = builder.start_thread().unwrap();
            thread.name = words.next().map(String::from);
            thread.is_unordered = words.next() == Some("unordered");
            continue;
        }
        let start = words.next_if(|word| word.starts_with('@')).map(|word| ticks(&word[1..]));
        let stack = words.next().unwrap().split(';').fold(Stack::EMPTY, |caller, name| {
            let function = if name.starts_with('(') {
                builder.function(name, "", Position::default())
            } else {
                builder.function(name, &format!("/app/{name}.js"), Position { line: 2, column: 1 })
            };
            builder.call(caller, function.unwrap()).unwrap()
        });
        let weight = ticks(words.next().unwrap());
        let labels = words.map(|word| word.split_once('=').unwrap()).map(|(key, value)| (key.into(), value.into()));
        builder.thread().label_set = builder.label_sets.add(labels.collect());
        match start {
            Some(start) => builder.add_sample_at(stack, weight, start).unwrap(),
            None => builder.add_sample(stack, weight).unwrap(),
        }
    }
    let profile = builder.finish(Unit::Milliseconds).unwrap();
    profile.check().unwrap();
    profile
}

/// Checks the profile, and gives each sample as `@start stack weight labels`. The stack of a gap is `-`.
#[track_caller]
pub fn samples(profile: &Profile) -> Vec<String> {
    profile.check().unwrap();
    let mut lines = Vec::new();
    for thread @ Thread { samples, .. } in &profile.threads {
        if profile.threads.len() > 1 {
            lines.push(format!("# {}", thread.title()));
        }
        for (index, (node, ticks)) in samples.entries().enumerate() {
            let start =
                thread.has_timeline().then(|| format!("@{}", profile.value(thread.offset + samples.time(index))));
            let sample = format!("{} {}", stack(profile, node), profile.value(ticks));
            let labels = profile.label_sets[samples.label_set(index)].iter().map(|(key, it)| format!("{key}={it}"));
            lines.push(start.into_iter().chain([sample]).chain(labels).collect::<Vec<_>>().join(" "));
        }
    }
    lines
}

fn stack(profile: &Profile, node: NodeId) -> String {
    match (node, profile.tree.parent[node]) {
        (NodeId::ROOT, _) => "-".into(),
        (_, NodeId::ROOT) => profile.function_at(node).name.to_string(),
        (_, parent) => format!("{};{}", stack(profile, parent), profile.function_at(node).name),
    }
}

/// Checks the profile, and sums the ticks of each stack over all threads.
#[track_caller]
pub fn ticks_by_stack(profile: &Profile) -> BTreeMap<String, f64> {
    profile.check().unwrap();
    let mut sums = BTreeMap::new();
    let entries = profile.threads.iter().flat_map(|thread| thread.samples.entries());
    for (node, ticks) in entries.filter(|&(node, ticks)| node != NodeId::ROOT && ticks > 0.0) {
        *sums.entry(stack(profile, node)).or_default() += ticks;
    }
    sums
}

#[track_caller]
pub fn load(input: impl AsRef<[u8]>) -> Profile {
    let profile = load_bytes(input.as_ref(), &Options::default()).unwrap();
    profile.check().unwrap();
    profile
}

/// Writes the profile in every format that is also read, and expects each stack to come back with its weight.
#[track_caller]
pub fn assert_round_trips(profile: &Profile) {
    let fits_v8 = profile.threads.len() == 1 && profile.unit() == Unit::Milliseconds;
    for format in FORMATS.iter().filter(|format| format.writer.is_some()) {
        let (name, written) = (format.name, write(profile, format.name));
        if !fits_v8 && ["cpuprofile", "jsonxl"].contains(&name) {
            assert!(written.is_err(), "{name} holds one thread of time");
        } else if name == "heapprofile" && profile.unit() != Unit::Bytes {
            assert!(written.is_err(), "{name} holds bytes");
        } else if matches!(format.reader, Reader::Refused(_)) {
            assert!(!written.unwrap().is_empty(), "{name} is written");
        } else {
            assert_eq!(ticks_by_stack(&load(written.unwrap())), ticks_by_stack(profile), "through {name}");
        }
    }
}

/// The whole test of a reader: the input gives these ticks for each stack, and they survive every writer.
#[track_caller]
pub fn assert_reads(input: impl AsRef<[u8]>, expected: &[(&str, f64)]) {
    let profile = load(input);
    assert_eq!(ticks_by_stack(&profile), expected.iter().map(|&(stack, ticks)| (stack.into(), ticks)).collect());
    assert_round_trips(&profile);
}

/// Builds options and the like from the JSON that JavaScript would send.
#[track_caller]
pub fn from_json<T: serde::de::DeserializeOwned>(json: &str) -> T {
    serde_json::from_str(json).unwrap()
}
