use crate::error::Code;
use crate::formats::Options;
use crate::load::load_bytes;
use crate::model::{Category, Profile, Unit};
use crate::testing::{assert_round_trips, from_json, load, samples};

pub const PROCESSED: &str = r#"{"meta":{"interval":0.5,"preprocessedProfileVersion":49},"libs":[],"threads":[{
    "name":"app","pid":"7","tid":8,"stringArray":["main","work","/a.js"],
    "samples":{"stack":[0,1],"time":[10,30],"weight":[2,4],"weightType":"samples"},
    "stackTable":{"frame":[0,1],"prefix":[null,0]},"frameTable":{"func":[0,1]},
    "funcTable":{"name":[0,1],"isJS":[true,true],"fileName":[2,2],"lineNumber":[1,5],"columnNumber":[null,9]}}]}"#;

fn function(profile: &Profile, name: &str) -> (String, Category) {
    let id = profile.functions.ids().find(|&id| profile.functions[id].name == name).unwrap();
    let (file, it) = (profile.functions.file_of(id).unwrap_or_default(), &profile.functions[id]);
    (format!("{file}:{}:{}", it.position.line, it.position.column), it.category)
}

#[test]
fn a_sample_weighs_its_weight_times_the_interval() {
    let profile = load(PROCESSED);
    assert_eq!(samples(&profile), ["@0 main 1", "@20 main;work 2"]);
    assert_eq!((profile.threads[0].title(), profile.threads[0].pid, profile.threads[0].tid), ("app", Some(7), Some(8)));
    assert_eq!(function(&profile, "work"), ("/a.js:5:9".into(), Category::App));
    let typed = |kind: &str| load(PROCESSED.replace(r#":"samples""#, &format!(":{kind:?}")));
    assert_eq!(samples(&typed("tracing-ms")), ["@0 main 2", "@20 main;work 4"]);
    assert_eq!(
        (typed("bytes").unit(), samples(&typed("bytes"))),
        (Unit::Bytes, vec!["main 2".into(), "main;work 4".into()])
    );
}

#[test]
fn cpu_deltas_are_the_metric_cpu_if_their_unit_is_time() {
    let with_unit = |unit: &str| {
        let mut file: serde_json::Value = serde_json::from_str(PROCESSED).unwrap();
        file["meta"]["sampleUnits"] = serde_json::json!({ "threadCPUDelta": unit });
        file["threads"][0]["samples"]["threadCPUDelta"] = serde_json::json!([9000, 1500]);
        file.to_string()
    };
    let options = Options { metric: Some("cpu".into()), ..Options::default() };
    let cpu = |unit| samples(&load_bytes(with_unit(unit).as_bytes(), &options).unwrap());
    assert_eq!(cpu("µs"), ["@0 main 0", "@20 main;work 1.5"]);
    assert_eq!(cpu("ns")[1], "@20 main;work 0.0015");
    assert_eq!(samples(&load(with_unit("ns"))), samples(&load(PROCESSED)));
    assert_eq!(load(with_unit("variable CPU cycles")).metrics, ["time"]);
}

#[test]
fn reads_shared_tables_with_offsets_and_flags() {
    let profile = load(
        r#"{"meta":{"interval":1,"preprocessedProfileVersion":75},"libs":[{"name":"libc.so"}],
        "shared":{"stringArray":["main","0x1f","/a.js","wait"],"sources":{"filename":[2]},
            "stackTable":{"frame":[0,1,2],"prefixOffset":[0,1,2]},"frameTable":{"func":[0,1,2],"lib":[0,0,0]},
            "funcTable":{"name":[0,1,3],"flags":[25,0,0],"source":[0,0,0],"lineNumber":[4,0,0],"columnNumber":[7,0,0]}},
        "threads":[{"samples":{"stack":[1,2,null],"timeDeltas":[50,0.5,3],"threadCPUDelta":[900,0,0]}}]}"#,
    );
    assert_eq!(samples(&profile), ["@0 main;libc.so 1", "@0.5 main;wait 1", "@3.5 (idle) 1"]);
    assert_eq!(function(&profile, "main"), ("/a.js:4:0".into(), Category::App));
    assert_eq!(function(&profile, "wait"), (":0:0".into(), Category::Idle));
    assert_round_trips(&profile);
}

#[test]
fn reads_the_processes_of_a_gecko_profile_on_one_clock() {
    let process = |name: &str, start: u32, children: &str| {
        format!(
            r#"{{"libs":[{{"name":"xul","start":16,"end":32}}],"processes":[{children}],
            "meta":{{"version":27,"interval":2,"startTime":{start},"categories":[{{"name":"Idle"}}]}},
            "threads":[{{"name":"GeckoMain","processName":"{name}",
                "stringTable":["(root)","go (http://h:80/a.js:3:9)[1]","0x11","Wait","poll (in libc) + 4"],
                "frameTable":{{"schema":{{"location":0,"category":2}},"data":[[0],[1],[2],[3,false,0],[4]]}},
                "stackTable":{{"data":[[null,0],[0,1],[1,2],[0,3],[3,4]],"schema":{{"prefix":0,"frame":1}}}},
                "samples":{{"schema":{{"stack":0,"time":1}},"data":[[2,1],[4,3]]}}}}]}}"#
        )
    };
    let profile = load(process("Parent", 100, &process("Tab", 110, "")));
    assert_eq!(
        samples(&profile),
        ["# Parent", "@0 go;xul 2", "@2 Wait;poll 2", "# Tab", "@10 go;xul 2", "@12 Wait;poll 2"]
    );
    assert_eq!(function(&profile, "go"), ("http://h:80/a.js:3:9".into(), Category::App));
    assert_eq!(function(&profile, "poll").1, Category::Idle);
}

#[test]
fn damage_and_limits_are_errors() {
    for (from, to) in
        [("[null,0]", "[1,0]"), ("[null,0]", "[null,9]"), ("[10,30]", "[10]"), ("[2,4]", "[2,-4]"), ("}]}", "")]
    {
        let error = load_bytes(PROCESSED.replace(from, to).as_bytes(), &Options::default()).unwrap_err();
        assert_eq!(error.code, Code::Malformed, "{to}");
    }
    for limits in [r#"{"limits":{"nodes":1}}"#, r#"{"limits":{"samples":1}}"#] {
        assert_eq!(load_bytes(PROCESSED.as_bytes(), &from_json(limits)).unwrap_err().code, Code::Limit);
    }
}

#[test]
fn a_sample_in_the_category_of_collections_is_the_collector() {
    let text = r#"{"meta":{"interval":1,"preprocessedProfileVersion":49,"categories":[{"name":"JavaScript"},{"name":"GC / CC"}]},
        "threads":[{"stringArray":["main","Minor GC","memset"],"samples":{"stack":[1,2,3,4],"time":[0,1,2,3]},
        "stackTable":{"frame":[0,1,2,2,0],"prefix":[null,0,1,0,1]},
        "frameTable":{"func":[0,1,2],"category":[0,1,null]},"funcTable":{"name":[0,1,2]}}]}"#;
    let profile = load(text);
    assert_eq!(
        samples(&profile),
        [
            "@0 main;Minor GC;(garbage collector) 1",
            "@1 main;Minor GC;memset;(garbage collector) 1",
            "@2 main;memset 1",
            "@3 main;Minor GC;main 1"
        ]
    );
    assert_eq!(function(&profile, "(garbage collector)").1, Category::Gc);
    let at_root = load_bytes(text.as_bytes(), &from_json(r#"{"gc":"root"}"#)).unwrap();
    assert_eq!(samples(&at_root)[0], "@0 (garbage collector) 1");
}

#[test]
fn a_library_without_symbols_is_idle_only_where_it_waits() {
    let stacks_of = |category: &str| {
        let text = r#"{"libs":[{"name":"libc","start":16,"end":32},{"name":"xul","start":32,"end":48}],
            "meta":{"version":27,"interval":1,"categories":[{"name":"CATEGORY"}]},
            "threads":[{"stringTable":["work","Wait","0x11","0x21"],
                "frameTable":{"schema":{"location":0,"category":1},"data":[[0],[1,0],[2],[3]]},
                "stackTable":{"schema":{"prefix":0,"frame":1},"data":[[null,0],[null,1],[0,2],[1,2],[0,3]]},
                "samples":{"schema":{"stack":0,"time":1,"threadCPUDelta":2},
                    "data":[[4,0,9],[2,1,9],[3,2,0],[3,3,0],[4,4,9],[4,5,0]]}}]}"#;
        let profile = load(text.replace("CATEGORY", category));
        assert_eq!(function(&profile, "libc").1, Category::Native);
        assert_eq!(function(&profile, "(idle)").1, Category::Idle);
        assert_round_trips(&profile);
        samples(&profile)
    };
    let (xul, wait) = ("work;xul", "Wait;libc;(idle)");
    let expected =
        [xul, "work;libc", wait, wait, xul, xul].into_iter().zip(0..).map(|(stack, at)| format!("@{at} {stack} 1"));
    let expected: Vec<_> = expected.collect();
    assert_eq!(stacks_of("Idle"), expected);
    assert_eq!(stacks_of("Other"), expected);
}
