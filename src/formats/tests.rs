use super::{FORMATS, Reader};
use crate::jsonxl;
use crate::testing::{assert_reads, assert_round_trips, profile};

const CPUPROFILE: &str = r#"{"nodes":[
    {"id":1,"callFrame":{"functionName":"(root)","url":""},"children":[2]},
    {"id":2,"callFrame":{"functionName":"main","url":"/a.js"},"children":[3]},
    {"id":3,"callFrame":{"functionName":"work","url":"/a.js"}}],
    "startTime":0,"endTime":4000,"samples":[2,3,3],"timeDeltas":[0,1000,1000]}"#;

const HEAPPROFILE: &str = r#"{"head":{"callFrame":{"functionName":"(root)"},"selfSize":0,"children":[
    {"children":[{"callFrame":{"functionName":"work"},"selfSize":2000}],"selfSize":1000,"callFrame":{"functionName":"main"}}]}}"#;

const TRACE: &str = r#"[
    {"name":"Profile","ph":"P","id":"0x1","pid":1,"tid":1,"ts":0,"args":{"data":{"startTime":0}}},
    {"name":"ProfileChunk","ph":"P","id":"0x1","pid":1,"tid":1,"ts":9,"args":{"data":{"cpuProfile":{"nodes":[
        {"id":1,"callFrame":{"functionName":"(root)"}},
        {"id":2,"parent":1,"callFrame":{"functionName":"main","url":"/a.js"}},
        {"id":3,"parent":2,"callFrame":{"functionName":"work","url":"/a.js"}}],
        "samples":[2,3,3]},"timeDeltas":[0,1000,1000]}}}]"#;

const HERMES: &str = r#"{"stackFrames":{"1":{"name":"main(/a.js:1:1)"},"2":{"name":"work(/a.js:5:1)","parent":1}},
    "samples":[{"ts":"0","sf":1},{"ts":"1000","sf":2},{"ts":"2000","sf":2}]}"#;

const SPEEDSCOPE: &str = r#"{"$schema":"https://www.speedscope.app/file-format-schema.json",
    "shared":{"frames":[{"name":"main"},{"name":"work"}]},
    "profiles":[{"type":"sampled","name":"a","unit":"milliseconds","startValue":0,"endValue":3,
        "samples":[[0],[0,1]],"weights":[1,2]}]}"#;

const SELF_PROFILING: &str = r#"{"resources":["/a.js"],
    "frames":[{"name":"main","resourceId":0},{"name":"work","resourceId":0}],
    "stacks":[{"frameId":0},{"frameId":1,"parentId":0}],
    "samples":[{"timestamp":5,"stackId":0},{"timestamp":6,"stackId":1},{"timestamp":7,"stackId":1}]}"#;

const TICK_LOG: &str = "v8-version,11,3,244,8,-node.38,0
code-creation,JS,10,0,0x100,16,main /a.js:1:14,0xf00,~
code-creation,JS,10,0,0x200,16,work /a.js:5:14,0xf10,~
tick,0x101,1000,0,0x0,0
tick,0x201,2000,0,0x0,0,0x101
tick,0x201,3000,0,0x0,0,0x101
";

const PREPROCESSED_TICK_LOG: &str = r#"{"code":[
    {"name":"main /a.js:1:14","type":"JS","kind":"Unopt"},{"name":"work /a.js:5:14","type":"JS","kind":"Opt"}],
    "ticks":[{"tm":1000,"vm":0,"s":[0,1]},{"tm":2000,"vm":0,"s":[1,1,0,1]},{"tm":3000,"vm":0,"s":[1,1,0,1]}]}"#;

const MACOS_SAMPLE: &str = "Analysis of sampling shop (pid 42) every 1 millisecond
Call graph:
    3 Thread_7
      3 main  (in shop) + 41  [0x1010]
        2 work  (in shop) + 8  [0x1020]

Total number in stack (recursive counted multiple, when >=5):
";

/// Each input has 1 ms in `main`, and 2 ms in `work` below it. A new reader adds its line here.
fn example(format: &str) -> Vec<u8> {
    match format {
        "cpuprofile" => CPUPROFILE.into(),
        "jsonxl" => jsonxl::encode(CPUPROFILE.as_bytes()).unwrap(),
        "heapprofile" => HEAPPROFILE.into(),
        "trace" => TRACE.into(),
        "enhanced-trace" => format!(r#"{{"payload":{{"traceEvents":{TRACE}}}}}"#).into(),
        "hermes" => HERMES.into(),
        "speedscope" => SPEEDSCOPE.into(),
        "tick-log" => TICK_LOG.into(),
        "preprocessed-tick-log" => PREPROCESSED_TICK_LOG.into(),
        "macos-sample" => MACOS_SAMPLE.into(),
        "pprof" => super::write(&profile("main 1 \n main;work 2"), "pprof").unwrap(),
        "perf-script" => super::perf_script::tests::EXAMPLE.into(),
        "firefox" => super::firefox::tests::PROCESSED.into(),
        "self-profiling" => SELF_PROFILING.into(),
        "folded" => "main 1000\nmain;work 2000\n".into(),
        _ => panic!("the reader of {format} has no example"),
    }
}

#[test]
fn every_reader_gives_a_valid_profile_that_survives_every_writer() {
    for format in FORMATS.iter().filter(|format| !matches!(format.reader, Reader::Refused(_))) {
        println!("reading {}", format.name);
        assert_reads(example(format.name), &[("main", 1000.0), ("main;work", 2000.0)]);
    }
}

#[test]
fn every_kind_of_thread_survives_every_writer() {
    assert_round_trips(&profile("a;b;a 1.5 job=x \n (idle) 2 \n a 0.001"));
    assert_round_trips(&profile("@0 a;b 1 \n @5 a 2 \n @6 a;b 3"));
    assert_round_trips(&profile("# counted unordered \n a;b 1 \n a 2"));
    assert_round_trips(&profile("# one \n a;b 1 \n # two unordered \n a;b 2 \n c 1"));
}
