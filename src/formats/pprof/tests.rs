use crate::error::Code;
use crate::formats::builder::{Builder, Stack};
use crate::formats::{Limits, Options, write};
use crate::load::load_bytes;
use crate::model::{Category, Metric, Position, Profile, Unit};
use crate::testing::{from_json, load, profile, samples};

/// A message whose fields are small numbers, written by hand so that the tests do not share the reader's tags.
fn numbers(fields: &[(u8, u8)]) -> Vec<u8> {
    fields.iter().flat_map(|&(tag, value)| [tag << 3, value]).collect()
}

fn nested(tag: u8, parts: &[&[u8]]) -> Vec<u8> {
    let body = parts.concat();
    [vec![tag << 3 | 2, body.len() as u8], body].concat()
}

/// As Go writes it: `work` is inlined into `main`, and one address has no symbol.
fn compiled() -> Vec<u8> {
    let strings = ",samples,count,cpu,milliseconds,space,bytes,main,work,/a.go,job,mail,/lib/libc.so,thread id";
    let line = |function, line| nested(4, &[&numbers(&[(1, function), (2, line)])]);
    let label = |fields| nested(3, &[&numbers(fields)]);
    let mut parts = vec![
        nested(2, &[&nested(1, &[&[50]]), &nested(2, &[&[3, 30, 0]]), &label(&[(1, 10), (2, 11)])]),
        nested(2, &[&numbers(&[(1, 60), (1, 50), (2, 1), (2, 10), (2, 64)]), &label(&[(1, 13), (3, 7)])]),
        nested(3, &[&numbers(&[(1, 1), (5, 12)])]),
        nested(4, &[&numbers(&[(1, 50), (3, 99)]), &line(2, 22), &line(1, 12)]),
        nested(4, &[&numbers(&[(1, 60), (2, 1), (3, 98)])]),
        nested(5, &[&numbers(&[(1, 1), (2, 7), (4, 9), (5, 10)])]),
        nested(5, &[&numbers(&[(1, 2), (2, 8), (4, 9), (5, 20)])]),
    ];
    parts.extend([1, 3, 5].map(|kind| nested(1, &[&numbers(&[(1, kind), (2, kind + 1)])])));
    parts.extend(strings.split(',').map(|text| nested(6, &[text.as_bytes()])));
    parts.concat()
}

fn again(profile: &Profile) -> Profile {
    load(write(profile, "pprof").unwrap())
}

#[test]
fn reads_inlined_lines_labels_and_threads() {
    let read = load(compiled());
    assert_eq!(samples(&read), ["# main", "main;work 30 job=mail", "# main", "main;work;libc.so 10"]);
    let first = &read.threads[0].samples;
    assert_eq!((first.repeat(0), read.threads[1].tid), (3, Some(7)));
    assert_eq!((read.function_at(first.nodes[0]).position.line, first.positions.as_ref().unwrap()[0].line), (20, 22));
}

#[test]
fn every_sample_type_is_a_metric() {
    assert_eq!(load(compiled()).metrics, ["samples", "time", "cpu", "space"]);
    for (name, unit, ticks) in
        [("samples", Unit::None, 4.0), ("cpu", Unit::Milliseconds, 4e4), ("space", Unit::Bytes, 64.0)]
    {
        let read = load_bytes(&compiled(), &Options { metric: Some(name.into()), ..Options::default() }).unwrap();
        for read in [again(&read), read] {
            assert_eq!(read.metric, Metric::new(name, unit));
            assert_eq!(crate::testing::ticks_by_stack(&read).values().sum::<f64>(), ticks);
        }
    }
    assert_eq!(load([compiled(), numbers(&[(14, 5)])].concat()).metric.name, "space");
}

#[test]
fn our_export_reads_back_the_same() {
    let threads =
        profile("# w unordered \n a;b 1.5 job=x \n a;b 2 \n # w unordered \n a;b 3 \n # v unordered \n (idle) 4");
    assert_eq!(samples(&again(&threads)), samples(&threads));

    let mut builder = Builder::new(&Limits::default()).unwrap();
    for (name, file, line, column) in
        [("", "C:/a.js", 3, 9), ("", "/b.js", 0, 0), ("f", "/b.js", 4, 2), ("poll", "", 0, 0)]
    {
        let function = builder.function(name, file, Position { line, column }).unwrap();
        builder.call(Stack::EMPTY, function).and_then(|stack| builder.add_sample(stack, 8.0)).unwrap();
    }
    builder.symbols.functions.set_idle("poll");
    let written = builder.finish(Metric::new("allocated", Unit::Bytes)).unwrap();
    let read = again(&written);
    assert_eq!((read.functions.all(), &read.metric), (written.functions.all(), &written.metric));
    assert_eq!(read.functions.all()[4].category, Category::Idle);
}

#[test]
fn damage_and_limits_are_errors() {
    let whole = compiled();
    for length in 0..whole.len() {
        assert!(load_bytes(&whole[..length], &Options::default()).is_err(), "cut at {length}");
    }
    for limits in [r#"{"limits":{"nodes":2}}"#, r#"{"limits":{"samples":3}}"#, r#"{"limits":{"bytes":50}}"#] {
        assert_eq!(load_bytes(&whole, &from_json(limits)).unwrap_err().code, Code::Limit, "{limits}");
    }
}

/// As Node's profilers write it. A function is its name, system name and file; a location is a function and a line.
fn from_node(functions: &[[&str; 3]], locations: &[(u8, u8)], stacks: &[&[u8]]) -> Profile {
    let mut parts = vec![nested(1, &[&numbers(&[(1, 1), (2, 2)])])];
    parts.extend(stacks.iter().map(|stack| nested(2, &[&nested(1, &[stack]), &nested(2, &[&[1]])])));
    for (id, &(function, line)) in (1..).zip(locations) {
        parts.push(nested(4, &[&numbers(&[(1, id)]), &nested(4, &[&numbers(&[(1, function), (2, line)])])]));
    }
    for id in 1..=functions.len() as u8 {
        parts.push(nested(5, &[&numbers(&[(1, id), (2, id * 3), (3, id * 3 + 1), (4, id * 3 + 2)])]));
    }
    let strings = ["", "wall", "milliseconds"].iter().chain(functions.iter().flatten());
    parts.extend(strings.map(|text| nested(6, &[text.as_bytes()])));
    load(parts.concat())
}

fn places(profile: &Profile) -> Vec<String> {
    let place = |id| {
        let (it, file) = (&profile.functions[id], profile.functions.file_of(id).unwrap_or_default());
        format!("{} {file}:{} {}", it.name, it.position.line, it.category.name())
    };
    profile.functions.ids().skip(1).map(place).collect()
}

#[test]
fn pyroscope_keeps_the_name_in_the_system_name() {
    let functions = [
        [":Garbage Collection:0", "Garbage Collection", ""],
        ["./a.js:run:4", "run", "/app/a.js"],
        ["./b.js:(anonymous:L#7:C#2):7", "(anonymous:L#7:C#2)", ""],
        ["Cart::add", "_ZN4Cart3addEv", ""],
    ];
    let read = from_node(&functions, &[(1, 0), (2, 4), (3, 7), (4, 0)], &[&[1], &[4, 3, 2]]);
    assert_eq!(
        places(&read),
        ["Garbage Collection :0 gc", "run /app/a.js:4 app", "(anonymous) ./b.js:7 app", "Cart::add :0 native"]
    );
}

#[test]
fn namesakes_in_a_script_stay_apart_but_sampled_lines_do_not() {
    let (script, python) = ([["run", "run", "/a.js"]], [["run", "run", "/a.py"]]);
    let (two, stacks): (_, [&[u8]; 2]) = ([(1, 2), (1, 9)], [&[1], &[2, 1]]);
    assert_eq!(places(&from_node(&script, &two, &stacks)), ["run /a.js:2 app", "run /a.js:9 app"]);
    assert_eq!(places(&from_node(&python, &two, &stacks)), ["run /a.py:2 app"]);
    // With `lineNumbers`, line 2 has one location for its ticks and another for its call.
    assert_eq!(places(&from_node(&script, &[(1, 2), (1, 9), (1, 2)], &[&[1], &[2, 3]])), ["run /a.js:2 app"]);
}

#[test]
fn our_export_has_a_date_and_a_period() {
    #[derive(prost::Message)]
    struct Head {
        #[prost(int64, tag = "9")]
        time_nanos: i64,
        #[prost(int64, tag = "12")]
        period: i64,
    }
    let head = |profile: &Profile| {
        let mut bytes = Vec::new();
        let written = write(profile, "pprof").unwrap();
        std::io::copy(&mut flate2::read::MultiGzDecoder::new(&written[..]), &mut bytes).unwrap();
        let Head { time_nanos, period } = prost::Message::decode(&bytes[..]).unwrap();
        (time_nanos, period)
    };
    let mut recorded = profile("a 2 \n b 2 \n a 996");
    assert!(head(&recorded).0 > 1_700_000_000_000_000_000);
    recorded.threads[0].written = Some(std::time::UNIX_EPOCH + std::time::Duration::from_secs(100));
    assert_eq!(head(&recorded), (99_000_000_000, 2_000_000));
    recorded.clock = Some(1.8e15);
    assert_eq!(head(&recorded).0, 1_800_000_000_000_000_000);
}
