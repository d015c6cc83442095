//! The input is a whole map, or else `mappings`, the source's text and a name, parted by NUL.

#![no_main]

use cpuprof::fuzzing::{Analysis, Options, SourceMaps, function_text, load_bytes, root_on_disk};
use serde_json::{Value, json};

const SCRIPT: &str = "https://app.test/app.js";
/// Name, line and column, from 0.
const FRAMES: [(&str, u32, u32); 7] =
    [("", 0, 0), ("f", 0, 10), ("", 0, 8), ("get g", 0, 1), ("C", 1, 0), ("<static_initializer>", 1, 5), ("", 2, 0)];

fn map_of(text: &str) -> String {
    if text.starts_with('{') {
        return text.into();
    }
    let mut parts = text.split('\0');
    let [mappings, source, name] = [(); 3].map(|()| parts.next().unwrap_or_default());
    json!({ "version": 3, "sources": ["a.ts"], "sourcesContent": [source], "names": [name], "mappings": mappings })
        .to_string()
}

/// One stack of all the frames, with a sample and a line tick in each. Every other sample has a place of its own.
fn recording() -> String {
    let node = |(id, (name, line, column)): (u32, (&str, u32, u32))| {
        let frame = json!({ "functionName": name, "url": SCRIPT, "lineNumber": line, "columnNumber": column });
        json!({ "id": id, "parent": id - 1, "callFrame": frame, "positionTicks": [{ "line": line + 1, "ticks": 1 }] })
    };
    let root = json!({ "id": 1, "callFrame": { "functionName": "(root)" } });
    json!({
        "nodes": std::iter::once(root).chain((2..).zip(FRAMES).map(node)).collect::<Value>(),
        "samples": (2..).take(FRAMES.len()).collect::<Value>(),
        "timeDeltas": FRAMES.map(|_| 1000),
        "lines": FRAMES.iter().zip([0, 1].iter().cycle()).map(|(frame, on)| (frame.1 + 1) * on).collect::<Value>(),
        "columns": FRAMES.map(|(_, _, column)| column + 3),
    })
    .to_string()
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let maps = [(SCRIPT.into(), map_of(&String::from_utf8_lossy(data)))].into_iter().collect();
    // No such folder exists, so no map can make us read a file.
    let root = Some(root_on_disk(concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml/root")));
    let options = Options { root, source_maps: SourceMaps::Given(maps), ..Options::default() };
    let analysis = Analysis::new(load_bytes(recording().as_bytes(), &options).unwrap());
    let summary = analysis.summary(FRAMES.len()).unwrap();
    assert_eq!(summary.total, FRAMES.len() as f64, "a map moves time, and neither makes nor loses any");
    for row in &summary.functions {
        // A map can make up a name that no search finds.
        function_text(&analysis, row.name, &cpuprof_fuzz::text_options()).ok();
    }
    cpuprof_fuzz::check_analysis(&analysis);
});
