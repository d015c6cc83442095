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
    assert_eq!(load(compiled()).metrics, ["samples", "time", "space"]);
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
