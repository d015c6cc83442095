//! Files that people bring and that are not read. Naming them is more help than "unknown format".

use super::table::{Format, Reader, Signature};
use crate::json::{Cursor, Text};

pub const fn refused(title: &'static str, ending: &'static str, signatures: &'static [Signature]) -> Format {
    Format { name: "", title, signatures, reader: Reader::Refused(ending), writer: None }
}

pub const HEAP_SNAPSHOT: Format = refused(
    "a heap snapshot",
    " or an allocation timeline, not a CPU profile; open it in the Memory panel of DevTools, or record with `node --heap-prof`",
    &[Signature::Member(|key, mut value| match key {
        "snapshot" => value.peek() == Some(b'{'),
        // JavaScriptCore's, from Safari and Bun.
        "type" => value.value::<Text>().is_ok_and(|kind| matches!(&*kind, "Inspector" | "GCDebugging")),
        _ => false,
    })],
);

pub const SOURCE_MAP: Format = refused(
    "a source map",
    ", not a CPU profile; pass the profile, and name the map's folder with --source-maps",
    &[Signature::Member(|key, mut value| {
        matches!((key, value.peek()), ("mappings", Some(b'"')) | ("sections", Some(b'[')))
    })],
);

pub const TEST_RESULTS: Format = refused(
    "a test reporter's results.json",
    ", not a CPU profile; open the report.html beside it, or compare it with another: cpuprof compare --base OLD --head NEW",
    &[Signature::Member(|key, value| {
        key == "tests" && first_item_starts_with_key(value, &["file", "allocated", "between", "budget"])
    })],
);

pub const FIREFOX_BINARY: Format = refused(
    "a Firefox Profiler file in the binary JSLB form",
    "; save it as JSON instead, as with `samply record -o profile.json.gz`",
    &[Signature::Binary(|start| start.starts_with(b"\xdc\xdfJSLB"))],
);

pub const OLD_GECKO: Format = refused(
    "a Gecko profile of version 4 or earlier",
    "; open it in the Firefox Profiler, and download it from there",
    &[Signature::Member(|key, mut value| match key {
        "meta" => value.value::<serde_json::Value>().is_ok_and(|meta| {
            let is_raw = meta.get("interval").is_some() && meta.get("preprocessedProfileVersion").is_none();
            is_raw && meta.get("stackwalk").is_some() && meta["version"].as_u64().is_some_and(|version| version < 5)
        }),
        "libs" => value.value::<String>().is_ok_and(|libraries| libraries.starts_with("[{")),
        _ => key == "profileJSON",
    })],
);

pub const BARE_PERF_SCRIPT: Format = refused(
    "the output of perf script without times and events",
    "; run `perf script` again without -F",
    &[Signature::Text(|text| {
        let is_frame = |line: &&str| {
            line.starts_with('\t') && line.get(1..17).is_some_and(|it| u64::from_str_radix(it.trim_start(), 16).is_ok())
        };
        text.lines().take(4).filter(is_frame).count() >= 2
    })],
);

pub const PERF_DATA: Format = refused(
    "a perf.data file",
    "; run `perf script > perf.txt` beside it, on the machine that recorded it, and open perf.txt",
    &[Signature::Binary(|start| [b"PERFILE2", b"2ELIFREP", b"PERFFILE"].iter().any(|magic| start.starts_with(*magic)))],
);

pub const ZIP: Format =
    refused("a zip archive", "; unpack it first", &[Signature::Binary(|start| start.starts_with(b"PK"))]);

/// Whether the value is an object whose first key is one of these.
pub fn starts_with_key(mut value: Cursor, keys: &[&str]) -> bool {
    let first = value.enter_object().and_then(|()| value.next_key());
    first.is_ok_and(|key| key.is_some_and(|key| keys.contains(&&*key)))
}

/// Whether the value is a list whose first item is such an object.
pub fn first_item_starts_with_key(mut value: Cursor, keys: &[&str]) -> bool {
    value.enter_array().is_ok() && starts_with_key(value, keys)
}
