use crate::error::Code;
use crate::formats::Options;
use crate::load::load_bytes;
use crate::model::{Position, Unit};
use crate::testing::{from_json, load, samples};

pub const EXAMPLE: &str = "# ========\n# cmdline : perf record -g\n#
node 41 [002] 90.002000:    1000000 cpu-clock:pppH: \n\t 7f00 main+0x1c (/bin/node)\n
node 41 [002] 90.900000:    2000000 cpu-clock:pppH: \n\t 7f10 JS:*work /my app/a.js:12:15+0x2 (/tmp/perf-41.map)
  a.js:12\n\t 7f00 main+0x1c (/bin/node)\n\n";

#[test]
fn a_sample_weighs_its_period_however_the_file_was_saved() {
    let utf16 = format!("\u{feff}{EXAMPLE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        EXAMPLE.replace('\n', "  \r\n"),
        format!("\u{feff}{EXAMPLE}"),
        EXAMPLE.replace('\t', "    "),
        EXAMPLE.trim().into(),
    ];
    for input in texts.map(Vec::from).into_iter().chain([utf16, crate::gzip::compress(EXAMPLE.as_bytes()).unwrap()]) {
        let profile = load(input);
        assert_eq!(samples(&profile), ["@0 main 1", "@898 main;work 2"]);
        assert_eq!(profile.warnings.iter().len(), 0);
        let work = profile.tree.function[profile.threads[0].samples.nodes[1]];
        assert_eq!(profile.functions.file_of(work), Some("/my app/a.js"));
        assert_eq!(profile.functions[work].position, Position { line: 12, column: 15 });
    }
}

#[test]
fn reads_the_fields_that_were_asked_for() {
    for (heading, name, pid, tid, sample) in [
        ("V8 Worker 2 7/8 [001] 5.000000001: 3000 task-clock:u:", "V8 Worker 2", Some(7), Some(8), "@0 f(int) 0.003"),
        ("kworker/0:1 8 5.5: 30 cycles:P:", "kworker/0:1", None, Some(8), "f(int) 30"),
        ("java 8 [000] 5.5: cpu-clock:", "java", None, Some(8), "f(int) 1"),
        ("java 8 cycles:", "java", None, Some(8), "f(int) 1"),
        ("java 5.5:", "java", None, None, "f(int) 1"),
        ("sh 8 [000] 5.5: sched:sched_switch: prev_comm=sh prev_pid=8", "sh", None, Some(8), "f(int) 1"),
    ] {
        let profile = load(format!("{heading}\n\t 1a f(int) (/a (deleted))\n\n"));
        let thread = &profile.threads[0];
        assert_eq!((thread.title(), thread.pid, thread.tid, samples(&profile)), (name, pid, tid, vec![sample.into()]));
    }
}

#[test]
fn reads_mixed_threads_without_call_chains() {
    let text = "      dd 1 2.003: 1000000 cpu-clock:  ff10 [unknown] (/lib/libc.so)
      dd 1 2.003: PERF_RECORD_COMM exec: dd:1/1
      cc 2 2.002: 1000000 cpu-clock:  ff20 [unknown] ([unknown])
      dd 1 2.001: 1000000 cpu-clock:  ff30 copy+0x1 ([kernel.kallsyms])\n";
    assert_eq!(samples(&load(text)), ["# dd", "@0 copy 1", "@2 libc.so 1", "# cc", "@1 (unknown) 1"]);
}

#[test]
fn takes_the_names_of_v8_apart() {
    for (symbol, expected) in [
        ("LazyCompile:~get total /a b.js:3", "get total|/a b.js|3"),
        ("JS:*'open node:fs:4:2", "open|node:fs|4"),
        ("JS:o+run file:///a.js:5:2", "run|/a.js|5"),
        ("Eval:~ /a.js:1:1", "(anonymous)|/a.js|1"),
        ("JS:add-3-turbofan", "add|wasm://wasm|0"),
        ("RegExp:a+ (b)", "RegExp: a+ (b)||0"),
        ("RegExp.> src: 'a+ (b)' flags: 'g'", "RegExp: a+ (b)||0"),
        ("RegExp.< src: ''c'' flags: ''", "RegExp: 'c'||0"),
        ("RegExp.‹ src: 'cut sho", "RegExp: cut sho||0"),
        ("RegExp.prototype.exec", "RegExp.prototype.exec||0"),
        ("Script::Run", "Script::Run||0"),
    ] {
        let profile = load(format!("node 1 2.5: 1 cycles:\n\t1 {symbol}+0x1 (/tmp/perf-1.map)\n"));
        let (functions, id) = (&profile.functions, profile.tree.function[profile.threads[0].samples.nodes[0]]);
        let file = functions.file_of(id).unwrap_or_default();
        assert_eq!(format!("{}|{file}|{}", functions[id].name, functions[id].position.line), expected);
    }
}

#[test]
fn lines_may_span_pieces() {
    let profile = load(EXAMPLE.repeat(3000));
    assert_eq!(crate::testing::ticks_by_stack(&profile).into_values().collect::<Vec<_>>(), [3e6, 6e6]);
}

#[test]
fn a_core_with_nothing_to_run_is_idle() {
    let sample =
        |thread, symbol| format!("{thread} [001] 2.5: 1000 cpu-clock:\n\tff01 {symbol} ([kernel.kallsyms])\n\n");
    for (thread, symbol, is_idle) in [
        ("swapper 0", "[unknown]", true),
        ("swapper 0", "intel_idle", true),
        ("swapper 0", "net_rx_action", false),
        ("node 9", "[unknown]", false),
    ] {
        let profile = load(sample(thread, symbol));
        let category = profile.function_at(profile.threads[0].samples.nodes[0]).category;
        assert_eq!(category == crate::model::Category::Idle, is_idle, "{thread} in {symbol}");
    }
}

#[test]
fn every_event_is_a_metric() {
    let events = ["cpu_core/cycles/P", "cpu-clock", "cpu_atom/cycles/P", "task-clock"];
    let text = events.map(|event| format!("a 1 2.5: 4000 {event}:\n\t1 f (/a)\n\n")).concat();
    assert_eq!(load(&text).metrics, ["cycles", "time", "task-clock"]);
    assert_eq!(samples(&load(&text)), ["@0 f 0.004"]);
    let cycles = load_bytes(text.as_bytes(), &from_json(r#"{"metric":"cycles"}"#)).unwrap();
    assert_eq!((cycles.unit(), samples(&cycles)), (Unit::None, vec!["f 4000".to_string(); 2]));
}

#[test]
fn damage_and_limits_are_told() {
    let cut = load(&EXAMPLE[..EXAMPLE.len() - 9]);
    assert_eq!((samples(&cut), cut.warnings.iter().next().unwrap().code), (vec!["@0 main 1".into()], "truncated-log"));
    let error = load_bytes(format!("{EXAMPLE}other text\n").as_bytes(), &Options::default()).unwrap_err();
    assert!(error.code == Code::Malformed && error.message.contains("line 12"), "{error:?}");
    for limits in [r#"{"limits":{"nodes":1}}"#, r#"{"limits":{"samples":1}}"#, r#"{"limits":{"bytes":99}}"#] {
        assert_eq!(load_bytes(EXAMPLE.as_bytes(), &from_json(limits)).unwrap_err().code, Code::Limit);
    }
}

#[test]
fn a_cut_anywhere_in_a_frame_drops_its_sample() {
    for indent in ["\t   ", "    "] {
        let whole = format!("a 1 2.5: 1000 cpu-clock:\n{indent}1f main (/a)\n\n");
        let frame = format!("{indent}2f f(int) (/a)");
        for before in [String::new(), format!("{frame}\n")] {
            for length in 1..frame.len() {
                let cut = load(format!("{whole}a 1 2.6: 1000 cpu-clock:\n{before}{}", &frame[..length]));
                assert_eq!(samples(&cut), ["@0 main 0.001"], "{:?}", &frame[..length]);
                assert_eq!(cut.warnings.iter().next().unwrap().code, "truncated-log");
            }
        }
        let padded = load(format!("{whole}{indent}"));
        assert_eq!((samples(&padded).len(), padded.warnings.iter().len()), (1, 0));
    }
}
