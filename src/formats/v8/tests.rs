//! Holds the scanner equal to serde_json, for any cut into pieces and any damage.

use super::parse;
use super::scanner::{PieceSize, scan_in_pieces};
use crate::error::Result;
use crate::formats::source::Source;
use crate::formats::{Limits, Options};
use crate::model::Profile;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use std::io::Write;

const NAMES: [&str; 12] = [
    "a",
    "b",
    "",
    "(program)",
    "(idle)",
    "(garbage collector)",
    "get [x]",
    "RegExp: a{2}\\d\"",
    "é漢😀",
    "},{\"id\":3,\"callFrame\":{",
    ",\"lineTicks\":[",
    "1,2,3],",
];

/// A node: its parent's place among those before it, its name, its line, and its ticks.
type Node = (usize, usize, u32, u32);

fn text_of(nodes: &[Node], samples: &[(usize, i32)], like_profiler_next: bool, is_wrapped: bool) -> String {
    let join = |items: Vec<String>| items.join(",");
    let all = std::iter::once(None).chain(nodes.iter().map(Some)).enumerate().map(|(index, node)| {
        let (name, line, hits) = node.map_or(("(root)", -1, 0), |node| (NAMES[node.1], node.2 as i32, node.3));
        let children = nodes.iter().enumerate().filter(|(child, node)| node.0 % (child + 1) == index);
        let children = join(children.map(|(child, _)| (child + 2).to_string()).collect());
        let (id, name) = (index + 1, serde_json::to_string(name).unwrap());
        let frame = format!(r#""functionName":{name},"scriptId":"3","url":"","lineNumber":{line},"columnNumber":0"#);
        let some = |text: String| if hits > 0 { text } else { String::new() };
        if like_profiler_next {
            let ticks = some(format!(r#","lineTicks":[{{"line":{id},"hitCount":{hits}}}]"#));
            format!(r#"{{"id":{id},"hitCount":{hits},"callFrame":{{{frame}{ticks}}},"children":[{children}]}}"#)
        } else {
            let children = if children.is_empty() { children } else { format!(r#","children":[{children}]"#) };
            let ticks =
                some(format!(r#","deoptReason":"why {hits}","positionTicks":[{{"line":{id},"ticks":{hits}}}]"#));
            format!(r#"{{"id":{id},"callFrame":{{{frame}}},"hitCount":{hits}{children}{ticks}}}"#)
        }
    });
    let profile = format!(
        r#"{{"nodes":[{}],"startTime":12,"endTime":900000,"samples":[{}],"timeDeltas":[{}]}}"#,
        join(all.collect()),
        join(samples.iter().map(|sample| (sample.0 % (nodes.len() + 2) + 1).to_string()).collect()),
        join(samples.iter().map(|sample| sample.1.to_string()).collect()),
    );
    if is_wrapped { format!(r#"{{"id":4,"result":{{"profile":{profile}}}}}"#) } else { profile }
}

/// The same tree as `v8-profiler-next` nests it.
fn nested_text_of(nodes: &[Node], samples: &[(usize, i32)]) -> String {
    let mut children = vec![Vec::new(); nodes.len() + 1];
    for index in (0..=nodes.len()).rev() {
        let (parent, name, line, hits) = index.checked_sub(1).map_or((0, 0, 0, 0), |at| nodes[at]);
        let (id, name) = (index + 1, serde_json::to_string(if index == 0 { "(root)" } else { NAMES[name] }).unwrap());
        let ticks =
            if hits > 0 { format!(r#","lineTicks":[{{"line":{id},"hitCount":{hits}}}]"#) } else { String::new() };
        let frame =
            format!(r#""functionName":{name},"url":"","lineNumber":{line},"columnNumber":0,"bailoutReason":"""#);
        let inside = std::mem::take(&mut children[index]).join(",");
        let text = format!(r#"{{{frame},"id":{id},"scriptId":3,"hitCount":{hits},"children":[{inside}]{ticks}}}"#);
        children[parent % index.max(1)].push(text);
    }
    let times = samples.iter().scan(5_000_000_000i64, |time, sample| {
        *time += i64::from(sample.1);
        Some(*time)
    });
    let ids: Vec<_> = samples.iter().map(|sample| sample.0 % (nodes.len() + 2) + 1).collect();
    let (head, ids, times) = (&children[0][0], json!(ids), json!(times.collect::<Vec<_>>()));
    format!(r#"{{"typeId":"CPU","head":{head},"startTime":12,"endTime":13,"samples":{ids},"timestamps":{times}}}"#)
}

/// As Deno writes, keeping the order of the members.
fn indented(text: &str) -> String {
    let (mut spaced, mut is_in_string, mut is_escaped) = (String::new(), false, false);
    for (index, character) in text.char_indices() {
        let is_empty_list = text[index..].starts_with("[]") || text[..index + character.len_utf8()].ends_with("[]");
        let is_token = !is_in_string && !is_empty_list;
        spaced += if is_token && "]}".contains(character) { "\r\n  " } else { "" };
        spaced.push(character);
        spaced += if is_token && "[{,:".contains(character) { "\n\t " } else { "" };
        is_in_string ^= character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
    }
    spaced
}

fn texts() -> impl Strategy<Value = (String, usize)> {
    let node = (prop::option::weighted(0.4, 0..999usize), 0..NAMES.len(), 0..3u32, 0..4u32);
    // Without a parent of its own, a node continues the chain.
    let nodes = prop::collection::vec(node, 0..40).prop_map(|nodes| {
        let placed = |(index, (parent, name, line, hits)): (usize, (Option<usize>, usize, u32, u32))| {
            (parent.unwrap_or(index), name, line, hits.saturating_sub(1))
        };
        nodes.into_iter().enumerate().map(placed).collect::<Vec<Node>>()
    });
    let delta =
        prop_oneof![90 => 0..10_000, 2 => -300..3000, 30 => 0..10, 1 => 9_990..100_010, 1 => 9_999_990..100_000_010];
    let samples = prop::collection::vec((0..999usize, delta), 0..300);
    (nodes, samples, 0..4, any::<bool>()).prop_map(|(nodes, samples, writer, is_wrapped)| {
        let text = text_of(&nodes, &samples, writer == 1, is_wrapped);
        let wrappers = if is_wrapped { 2 } else { 0 };
        match writer {
            2 => (nested_text_of(&nodes, &samples), 0),
            3 => (indented(&text), wrappers),
            _ => (text, wrappers),
        }
    })
}

fn scanned(source: Source, piece_size: usize) -> Option<Result<Profile>> {
    let raw = scan_in_pieces(&source, &Limits::default(), PieceSize(piece_size)).unwrap()?;
    Some(raw.into_profile(&Options::default()))
}

fn parsed(text: &[u8], wrappers: usize) -> Result<Profile> {
    parse(text, wrappers, &Limits::default())?.into_profile(&Options::default())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(400) })]

    #[test]
    fn scans_what_v8_writes((text, wrappers) in texts(), piece_size in prop_oneof![1..600usize, 600..3000usize]) {
        let expected = Some(Ok(parsed(text.as_bytes(), wrappers).unwrap()));
        prop_assert_eq!(&scanned(Source::Bytes(text.as_bytes()), piece_size), &expected);

        let mut file = tempfile::tempfile().unwrap();
        file.write_all(text.as_bytes()).unwrap();
        prop_assert_eq!(&scanned(Source::File(&file, text.len() as u64), piece_size), &expected);
    }

    #[test]
    fn accepts_damage_only_as_serde_json_does(
        (text, _) in texts(),
        edits in prop::collection::vec((any::<usize>(), prop::sample::select(&b"019-.e,:\"\\{}[] \xff"[..]), 0..3), 20),
        piece_size in prop_oneof![20..600usize, 600..3000usize],
    ) {
        for (place, byte, kind) in edits {
            let mut damaged = text.clone().into_bytes();
            let place = place % damaged.len();
            match kind {
                0 => damaged[place] = byte,
                1 => damaged.insert(place, byte),
                _ => drop(damaged.remove(place)),
            }
            crate::formats::assert_scanner_agrees(&damaged, piece_size);
        }
    }
}

#[test]
fn both_readers_take_a_raw_control_character() {
    let text = b"{\"title\":\"a\x06\",\"nodes\":[]}";
    assert!(scanned(Source::Bytes(text), 64).is_some());
    crate::formats::assert_scanner_agrees(text, 64);
}

#[test]
fn judges_an_odd_number_at_any_place_among_short_ones() {
    for odd in ["", "00", "012", "12345", "1,,12345", "-5", "1.5", " 1", "0", "9999"] {
        for (place, usual) in (0..90).flat_map(|place| [(place, "7"), (place, "208")]) {
            let mut deltas = vec![usual; 200];
            deltas[place] = odd;
            let (samples, deltas) = (["2"; 200].join(","), deltas.join(","));
            let nodes = text_of(&[(0, 0, 0, 0)], &[], false, false);
            let text = nodes.replace(r#"[],"timeDeltas":[]"#, &format!(r#"[{samples}],"timeDeltas":[{deltas}]"#));
            let is_whole_number = odd.parse::<i32>().is_ok_and(|number| number.to_string() == odd);
            assert_eq!(scanned(Source::Bytes(text.as_bytes()), 4096).is_some(), is_whole_number, "{odd:?} at {place}");
            crate::formats::assert_scanner_agrees(text.as_bytes(), 4096);
        }
    }
}

#[test]
fn both_readers_name_the_same_node_with_two_parents() {
    let text = text_of(&[(0, 0, 0, 0), (1, 0, 0, 0), (2, 0, 0, 0), (3, 0, 0, 1)], &[], false, false);
    let text = text.replacen(r#""children":[2]"#, r#""children":[2,5,4]"#, 1);
    let error = scanned(Source::Bytes(text.as_bytes()), 4096).unwrap().unwrap_err();
    assert!(error.message.contains("node 4 is a child of both node 1 and node 3"), "{error:?}");
    assert_eq!(Err(error), parsed(text.as_bytes(), 0));
}
