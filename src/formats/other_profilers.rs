//! What other profilers write and is not read, each with the way to a file that is.

use super::refused::{first_item_starts_with_key, refused, starts_with_key};
use super::table::{Format, Signature};
use crate::json::{Cursor, Text};

const VIA_SPEEDSCOPE: &str = "; open it in speedscope, export it, and pass that file";
const VIA_FIREFOX: &str = "; open it in the Firefox Profiler, download it, and pass that file";
const ORIGINAL: &str = "; pass the recording that it was made from";

pub const SAFARI: Format = refused(
    "a Safari timeline recording",
    VIA_SPEEDSCOPE,
    &[Signature::Member(|key, value| {
        key == "recording" && starts_with_key(value, &["displayName", "startTime", "records", "sampleStackTraces"])
    })],
);

pub const INSTRUMENTS_COPY: Format = refused(
    "a call tree copied from Instruments",
    VIA_SPEEDSCOPE,
    &[Signature::Text(|text| start_of(text).lines().next().is_some_and(|line| line.contains("\tSymbol Name")))],
);

pub const INSTRUMENTS_EXPORT: Format = refused(
    "an XML export of Instruments",
    "; fold it with `inferno-collapse-xctrace`, and pass the folded stacks",
    &[Signature::Text(|text| {
        text.starts_with('<') && ["<trace-query-result", "<trace-toc"].iter().any(|tag| start_of(text).contains(tag))
    })],
);

pub const SPINDUMP: Format = refused(
    "a spindump report",
    "; record with `sample PID -file out.txt` instead",
    &[Signature::Text(|text| text.starts_with("Date/Time:") && start_of(text).contains("Report Version:"))],
);

pub const STACKPROF: Format = refused(
    "a stackprof profile",
    "; write it with `stackprof --stackcollapse`, or save its JSON from speedscope, and pass that file",
    &[
        Signature::Member(|key, mut value| {
            key == "mode"
                && value.value::<Text>().is_ok_and(|mode| matches!(&*mode, "wall" | "cpu" | "object" | "custom"))
        }),
        Signature::Binary(|start| start.starts_with(b"\x04\x08{")),
    ],
);

pub const CALLGRIND: Format = refused(
    "a Callgrind profile",
    VIA_SPEEDSCOPE,
    &[Signature::Text(|text| {
        text.starts_with("# callgrind format") || start_of(text).lines().any(|line| line.starts_with("events: "))
    })],
);

pub const GHC: Format = refused("a GHC profile", VIA_SPEEDSCOPE, &[Signature::Member(|key, _| key == "rts_arguments")]);

pub const JFR: Format = refused(
    "a Java Flight Recorder file",
    "; convert it with async-profiler's `jfrconv -o collapsed`, and pass the folded stacks",
    &[Signature::Binary(|start| start.starts_with(b"FLR\0"))],
);

pub const NETTRACE: Format = refused(
    "a .NET trace",
    "; convert it with `dotnet-trace convert --format Speedscope`, and pass that file",
    &[Signature::Binary(|start| start.starts_with(b"Nettrace") || start.starts_with(b"\x14\0\0\0!FastSerialization"))],
);

pub const ANDROID: Format = refused(
    "a simpleperf or Android method trace",
    VIA_FIREFOX,
    &[
        Signature::Binary(|start| {
            [&b"SIMPLEPERF"[..], b"SLOW", b"*version\n"].iter().any(|magic| start.starts_with(magic))
        }),
        Signature::Text(|text| text.starts_with("*version\n")),
    ],
);

pub const PERFETTO: Format = refused(
    "a Perfetto trace",
    "; convert it with `traceconv json`, and pass that file",
    &[Signature::Binary(is_perfetto)],
);

pub const GPERFTOOLS: Format = refused(
    "a gperftools profile",
    "; convert it with `pprof -proto PROGRAM FILE`, and pass that file",
    &[Signature::Binary(|start| start.starts_with(b"\0\0\0\0\0\0\0\0\x03\0\0\0\0\0\0\0"))],
);

pub const PYTHON: Format = refused(
    "a cProfile or pyinstrument file",
    "; record with `py-spy record --format speedscope` or `pyinstrument -r speedscope` instead",
    &[
        Signature::Binary(|start| matches!(start, [0xfb | b'{', 0xa9 | b')', 3, ..])),
        Signature::Member(|key, _| matches!(key, "frame_records" | "root_frame")),
    ],
);

pub const DTRACE: Format = refused(
    "the output of DTrace or bpftrace",
    "; fold it with `stackcollapse.pl` or `stackcollapse-bpftrace.pl`, and pass the folded stacks",
    &[Signature::Text(|text| {
        start_of(text)
            .lines()
            .any(|line| line.starts_with("@[") || (line.starts_with("CPU ") && line.contains("FUNCTION:NAME")))
    })],
);

pub const VALGRIND_HEAP: Format = refused(
    "a heap profile of DHAT or Massif",
    "; open it in Valgrind's `dh_view.html` or `ms_print`",
    &[
        Signature::Member(|key, _| key == "dhatFileVersion"),
        Signature::Text(|text| text.starts_with("desc: ") && start_of(text).contains("\ntime_unit: ")),
    ],
);

pub const SENTRY: Format = refused(
    "a Sentry profile",
    "; open it in Sentry, or record with `cpuprof run`",
    &[Signature::Member(is_sentry_profile)],
);

pub const REACT: Format = refused(
    "a profile of React DevTools",
    ", which times renders and has no stacks; record in the browser's Performance panel instead",
    &[Signature::Member(|key, _| key == "dataForRoots")],
);

pub const LIGHTHOUSE: Format = refused(
    "a Lighthouse report",
    "; run Lighthouse with `--save-assets --additional-trace-categories=disabled-by-default-v8.cpu_profiler`, and pass its trace",
    &[Signature::Member(|key, _| key == "lighthouseVersion")],
);

pub const COVERAGE: Format = refused(
    "a V8 coverage report",
    ", which has no times; record with `cpuprof run` or `node --cpu-prof`",
    &[Signature::Member(|key, value| key == "result" && first_item_starts_with_key(value, &["scriptId"]))],
);

pub const ZERO_X: Format = refused(
    "a list of ticks from 0x or Clinic Flame",
    "; pass the isolate-*-v8.log of the run, or record with `cpuprof run`",
    &[Signature::Text(|text| {
        text.strip_prefix('[')
            .is_some_and(|rest| first_item_starts_with_key(Cursor::new(rest.as_bytes()), &["name", "type"]))
    })],
);

pub const FLAME_GRAPH: Format = refused(
    "a flame graph or another web page",
    ORIGINAL,
    &[
        Signature::Text(is_page),
        Signature::Member(|key, value| key == "children" && first_item_starts_with_key(value, &["name", "value"])),
    ],
);

pub const TEXT_REPORT: Format = refused(
    "a text report of `node --prof-process`, Bun or `perf report`",
    ORIGINAL,
    &[Signature::Text(is_text_report)],
);

pub const COMPRESSED: Format = refused(
    "a zstd, xz, bzip2 or tar archive",
    "; unpack it first",
    &[
        Signature::Binary(is_archive),
        Signature::Text(|text| text.starts_with("BZh") && text.get(4..10) == Some("1AY&SY")),
    ],
);

/// Enough of a text to hold any header.
fn start_of(text: &str) -> &str {
    let end = (0..=text.len().min(4096)).rev().find(|&end| text.is_char_boundary(end));
    &text[..end.unwrap_or(0)]
}

fn is_page(text: &str) -> bool {
    let start = start_of(text).trim_start().to_ascii_lowercase();
    start.starts_with('<') && ["<!doctype html", "<html", "<svg", "<meta "].iter().any(|tag| start.contains(tag))
}

fn is_text_report(text: &str) -> bool {
    let headings = ["Statistical profiling result from ", "| Duration | Samples |", "# Overhead ", "# Children "];
    start_of(text).lines().any(|line| headings.iter().any(|heading| line.starts_with(heading)))
}

fn is_archive(start: &[u8]) -> bool {
    [&b"\x28\xb5\x2f\xfd"[..], b"\xfd7zXZ\0", b"BZh"].iter().any(|magic| start.starts_with(magic))
        || start.get(257..262) == Some(b"ustar")
}

/// A trace is a run of packets in field 1. pprof can begin with that field too, but has its fields 1 and 2 in it.
fn is_perfetto(start: &[u8]) -> bool {
    let Some(rest) = start.strip_prefix(b"\n") else { return false };
    let Some(last) = rest.iter().take(4).position(|byte| byte & 0x80 == 0) else { return false };
    let length = rest[..=last].iter().rev().fold(0, |length, byte| length << 7 | usize::from(byte & 0x7f));
    let packet = &rest[last + 1..];
    length > 0 && packet.get(length) == Some(&b'\n') && !matches!(packet[0], 0x08 | 0x10)
}

/// An inspector's reply has a member `profile` too.
fn is_sentry_profile(key: &str, mut value: Cursor) -> bool {
    if key != "profile" || value.enter_object().is_err() {
        return false;
    }
    while let Ok(Some(key)) = value.next_key() {
        match &*key {
            "samples" => {
                return first_item_starts_with_key(
                    value,
                    &["stack_id", "thread_id", "elapsed_since_start_ns", "timestamp"],
                );
            }
            "frames" | "stacks" | "thread_metadata" if value.skip().is_ok() => {}
            _ => break,
        }
    }
    false
}
