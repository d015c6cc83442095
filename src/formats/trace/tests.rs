use crate::error::Code;
use crate::formats::Options;
use crate::gzip;
use crate::load::load_bytes;
use crate::model::{Category, Position, Profile};
use crate::testing::{assert_reads, from_json, load, samples};
use serde_json::{Value, json};

/// Events such as `B a 0`, `E - 5` and `X b 1 2`, in milliseconds. `-` is no name.
fn events(text: &str) -> String {
    let event = |line: &str| {
        let words: Vec<_> = line.split_whitespace().collect();
        let time = |at: usize| words.get(at).map(|word| word.parse::<f64>().unwrap() * 1e3);
        let mut event = json!({"ph": words[0], "pid": 1, "tid": 1, "ts": time(2)});
        time(3).into_iter().for_each(|length| event["dur"] = length.into());
        (words[1] != "-").then(|| event["name"] = words[1].into());
        event
    };
    Value::from_iter(text.split(',').map(event)).to_string()
}

fn warnings(profile: &Profile) -> Vec<(&str, u64)> {
    let all = profile.warnings.iter().chain(profile.threads.iter().flat_map(|thread| thread.warnings.iter()));
    all.map(|warning| (warning.code, warning.count)).collect()
}

fn failure(text: impl AsRef<[u8]>, options: &str) -> Code {
    load_bytes(text.as_ref(), &from_json::<Options>(options)).unwrap_err().code
}

#[test]
fn time_goes_to_the_innermost_event() {
    for (text, expected, repairs) in [
        ("X b 1 2, X a 0 4, X c 6 1", "@0 a 1, @1 a;b 2, @3 a 1, @4 (idle) 2, @6 c 1", 0),
        ("E a 4, E b 3, B b 1, B a 0", "@0 a 1, @1 a;b 2, @3 a 1", 0),
        ("X b 0 1, B a 0, E - 2", "@0 a;b 1, @1 a 1", 0),
        ("B a 0, B b 0, E a 2, E b 2", "@0 a;b 2", 0),
        ("B a 0, B b 2, E a 2, E b 3", "@0 a 2, @2 b 1", 0),
        ("B a 0, E b 1, B b 1, B c 1, E - 1, E a 2", "@0 a 2", 0),
        ("B a 0, B a 1, E a 2, E a 3", "@0 a 1, @1 a;a 1, @2 a 1", 0),
        ("B a 0, X b 1 2", "@0 a 1, @1 a;b 2", 1),
        ("E z 0, X a 1 1", "@0 a 1", 1),
        ("B a 0, E z 1, X b 1 1", "@0 a 1, @1 b 1", 1),
        ("X a 0 2, X b 1 3", "@0 a 1, @1 a;b 1, @2 b 2", 1),
        ("X a 0 2, X b 1 1.001", "@0 a 1, @1 a;b 1", 0),
        ("X a 0 1, X b 0 -3", "@0 a 1", 1),
    ] {
        let profile = load(events(text));
        assert_eq!(samples(&profile).join(", "), expected, "{text}");
        assert_eq!(warnings(&profile).iter().map(|it| it.1).sum::<u64>(), repairs, "{text}");
    }
}

#[test]
fn threads_may_have_names_for_ids() {
    let event = |tid, ts| json!({"ph": "X", "name": "a", "pid": "job", "tid": tid, "ts": ts, "dur": 1000});
    let profile = load(json!([event("io", 0), event("ui", 500)]).to_string());
    assert_eq!(samples(&profile), ["# thread io", "@0 a 1", "# thread ui", "@0.5 a 1"]);
}

#[test]
fn only_a_browsers_events_are_no_profile() {
    let work = json!({"ph": "X", "name": "a", "ts": 0, "dur": 5});
    let category = "disabled-by-default-devtools.timeline";
    let as_tsc = json!({"ph": "M", "name": "TracingStartedInBrowser", "cat": category});
    assert_reads(json!([as_tsc, work]).to_string(), &[("a", 5.0)]);
    let task = json!({"ph": "X", "name": "RunTask", "cat": category, "ts": 0, "dur": 9});
    assert_eq!(failure(json!([work, task]).to_string(), "{}"), Code::NoProfile);
}

#[test]
fn a_piece_may_end_at_any_byte() {
    let tail = r#"{"ph":"X","name":"é\u00e9😀","ts":1.5e1,"dur":-0.0,"x":true},{"ph":"X","name":"é\u00e9😀","ts":10,"dur":25}],
        "scripts":[],"n":-12.5e+3,"samples":[ ]}"#;
    let head = r#"{"traceEvents":["#;
    for shift in 0..=tail.len() {
        let text = format!("{head}{}{tail}", " ".repeat((128 << 10) - head.len() - shift));
        assert_eq!(samples(&load(text)), ["@0 éé😀 0.025"], "{shift}");
    }
}

#[test]
fn long_files_are_read_as_people_save_them() {
    let text = format!("[{}]\r\n ", vec![r#"{"ph":"X","name":"a","ts":1,"dur":2}"#; 5000].join(", \r\n"));
    let expected = samples(&load(&text));
    let marked = format!("\u{feff}{text}");
    let wide: Vec<_> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [gzip::compress(&wide).unwrap(), wide, marked.into()] {
        assert_eq!(samples(&load(bytes)), expected);
    }
    let error = load_bytes(&text.as_bytes()[..150_010], &Options::default()).unwrap_err();
    assert_eq!(error.message, "the text is cut short at byte 150010");
    for limit in [r#"{"limits":{"bytes":150000}}"#, r#"{"limits":{"nodes":9}}"#, r#"{"limits":{"samples":9}}"#] {
        assert_eq!(failure(gzip::compress(text.as_bytes()).unwrap(), limit), Code::Limit, "{limit}");
    }
}

fn hermes(frames: Value, stacks: &[u32]) -> String {
    let sample = |(at, sf)| json!({"ts": format!("{at}000"), "pid": 1, "tid": "7", "sf": sf});
    json!({"traceEvents": [], "samples": Value::from_iter((1..).zip(stacks).map(sample)), "stackFrames": frames})
        .to_string()
}

#[test]
fn a_function_of_hermes_is_one_row_with_its_sampled_lines() {
    let frame = |name| json!({"name": name, "funcLine": "3", "funcColumn": "5", "parent": 1});
    let frames = json!({
        "1": {"name": "[root]"}, "2": frame("a(/app/(tabs)/a.js:4:1)"), "3": frame("a(/app/(tabs)/a.js:9:2)"),
        "4": {"name": "[GC Young Gen]", "parent": 3}, "5": {"name": "", "funcVirtAddr": "70", "parent": 1},
    });
    let profile = load(hermes(frames, &[2, 3, 1, 4, 5, 99]));
    let expected = "@0 a 1, @1 a 1, @2 (idle) 1, @3 a;(garbage collector) 1, @4 (anonymous) 1, @5 (unknown) 1";
    assert_eq!(samples(&profile).join(", "), expected);
    assert_eq!(warnings(&profile), [("unknown-node", 1)]);
    assert!(profile.functions.find("a", Some("/app/(tabs)/a.js"), Position { line: 3, column: 5 }).is_some());
    let own = &profile.threads[0].samples;
    assert_eq!(own.nodes[0], own.nodes[1]);
    assert_eq!(own.positions.as_ref().unwrap()[1], Position { line: 9, column: 2 });
    assert_eq!(profile.function_at(own.nodes[4]).category, Category::App);
}

#[test]
fn a_cycle_of_stack_frames_is_malformed() {
    let frames = json!({"1": {"name": "a", "parent": 2}, "2": {"name": "b", "parent": 1}});
    assert_eq!(failure(hermes(frames, &[1]), "{}"), Code::Malformed);
}

#[test]
fn converted_hermes_events_have_their_mapped_file() {
    let call = |ts, line: u32| {
        let name = format!("a(/b.js:{line}0:1)");
        let args = json!({"allocatedName": name, "url": "/app/a.ts", "line": line, "column": 0, "funcLine": "7"});
        json!({"ph": "X", "name": name, "ts": ts, "dur": 1000, "args": args})
    };
    let profile =
        load(json!([{"ph": "X", "name": "[root]", "ts": 0, "dur": 3000}, call(0, 2), call(2000, 3)]).to_string());
    assert_eq!(samples(&profile), ["@0 a 1", "@1 (idle) 1", "@2 a 1"]);
    assert_eq!(profile.functions.all().iter().filter(|function| function.name == "a").count(), 1);
    assert!(profile.functions.find("a", Some("/app/a.ts"), Position { line: 2, column: 1 }).is_some());
}

fn sampled(id: u32) -> [Value; 2] {
    let nodes = json!([{"id": 1, "callFrame": {"functionName": "(root)"}},
        {"id": 2, "parent": 1, "callFrame": {"functionName": "a", "url": "https://shop.example/"}}]);
    let data = json!({"cpuProfile": {"nodes": nodes, "samples": [2, 2]}, "timeDeltas": [0, 1000]});
    [
        json!({"name": "Profile", "ph": "P", "id": id, "pid": 1, "tid": 1, "ts": 0}),
        json!({"name": "ProfileChunk", "ph": "P", "id": id, "pid": 1, "tid": 9, "ts": 5, "args": {"data": data}}),
    ]
}

#[test]
fn chunks_without_their_profile_are_no_thread() {
    let ([start, chunk], [_, orphan]) = (sampled(1), sampled(2));
    let mut without_nodes = orphan.clone();
    without_nodes["args"]["data"]["cpuProfile"] = json!({"samples": [2, 2]});
    for orphan in [orphan, without_nodes] {
        let profile = load(json!([orphan, start, chunk]).to_string());
        assert_eq!(samples(&profile), ["@0 a 1", "@1 a 1"]);
        assert_eq!(warnings(&profile), [("orphan-chunks", 1)]);
    }
}

#[test]
fn a_trace_that_was_cut_after_an_event_says_so() {
    let text = json!(sampled(1)).to_string();
    assert_eq!(warnings(&load(&text)), []);
    assert_eq!(warnings(&load(&text[..text.len() - 1])), [("unfinished-trace", 1)]);
}

#[test]
fn measures_are_spans_whatever_their_length() {
    let timing =
        |ph, name, ts| json!({"ph": ph, "name": name, "ts": ts, "cat": "blink.user_timing", "id2": {"local": "0x1"}});
    let [start, chunk] = sampled(1);
    let profile = load(
        json!([start, chunk, timing("e", "long", 900), timing("b", "long", 100), timing("n", "none", 300)]).to_string(),
    );
    let spans: Vec<_> = profile.threads[0].spans.iter().map(|it| (&*it.name, it.start, it.end)).collect();
    assert_eq!(spans, [("long", 100.0, 900.0), ("none", 300.0, 300.0)]);
    assert!(profile.threads[0].marks.is_empty());
}

#[test]
fn inline_scripts_stand_where_they_do_in_their_page() {
    let script =
        |line, text| json!({"url": "https://shop.example/", "startLine": line, "startColumn": 2, "sourceText": text});
    let file = |kind, scripts: Value| {
        let meta = json!({"fileDocumentType": "x-msedge-session-log", "type": kind});
        json!({"meta": meta, "scripts": scripts, "payload": {"traceEvents": sampled(1)}}).to_string()
    };
    let profile = load(file("performance", json!([script(3, "b()"), script(1, "a()")])));
    assert_eq!(profile.sources.embedded["https://shop.example/"].as_deref(), Some("\n  a()\n\n  b()"));
    assert!(load(file("performance", json!([script(1, "b()"), script(1, "a()")]))).sources.embedded.is_empty());
    assert_eq!(failure(file("memory", json!([])), "{}"), Code::UnknownFormat);
}

#[test]
fn a_long_script_is_put_together_only_if_no_part_is_missing() {
    let event = |data| json!({"name": "LargeScriptCatchup", "cat": "devtools.v8-source-rundown-sources", "args": {"data": data}});
    let part = |index: u32, text: &str| event(json!({"splitIndex": index, "splitCount": 2, "sourceText": text}));
    let ([start, chunk], script) = (sampled(1), event(json!({"url": "https://shop.example/"})));
    let whole = load(json!([start, chunk, part(1, "()"), script, part(0, "a")]).to_string());
    assert_eq!(whole.sources.embedded["https://shop.example/"].as_deref(), Some("a()"));
    assert!(load(json!([start, chunk, part(1, "()"), script]).to_string()).sources.embedded.is_empty());
}
