//! Every format that is read, written or refused by name. docs/architecture.md shows how to add one.

use super::source::Input;
use super::stream::Stream;
use super::{Options, firefox, folded, macos_sample, perf_script, pprof, refused, speedscope, tick_log, trace, v8};
use super::{other_profilers, self_profiling};
use crate::error::{Error, Result};
use crate::json::Cursor;
use crate::model::Profile;

/// Where several formats recognise an input by the same kind of signature, the earliest wins.
pub const FORMATS: &[Format] = &[
    v8::HEAPPROFILE,
    other_profilers::SENTRY,
    v8::CPUPROFILE,
    v8::JSONXL,
    trace::FORMAT,
    trace::hermes::FORMAT,
    trace::enhanced::FORMAT,
    speedscope::FORMAT,
    tick_log::FORMAT,
    tick_log::preprocessed::FORMAT,
    macos_sample::FORMAT,
    perf_script::FORMAT,
    refused::BARE_PERF_SCRIPT,
    self_profiling::FORMAT,
    other_profilers::SAFARI,
    other_profilers::INSTRUMENTS_COPY,
    other_profilers::INSTRUMENTS_EXPORT,
    other_profilers::SPINDUMP,
    other_profilers::STACKPROF,
    other_profilers::CALLGRIND,
    other_profilers::GHC,
    other_profilers::JFR,
    other_profilers::NETTRACE,
    other_profilers::ANDROID,
    other_profilers::PERFETTO,
    other_profilers::GPERFTOOLS,
    other_profilers::PYTHON,
    other_profilers::DTRACE,
    other_profilers::VALGRIND_HEAP,
    other_profilers::REACT,
    other_profilers::LIGHTHOUSE,
    other_profilers::COVERAGE,
    other_profilers::ZERO_X,
    other_profilers::FLAME_GRAPH,
    other_profilers::TEXT_REPORT,
    other_profilers::COMPRESSED,
    folded::DIFFERENTIAL,
    folded::FORMAT,
    refused::PERF_DATA,
    refused::ZIP,
    pprof::FORMAT,
    refused::HEAP_SNAPSHOT,
    refused::SOURCE_MAP,
    refused::TEST_RESULTS,
    refused::FIREFOX_BINARY,
    refused::OLD_GECKO,
    firefox::FORMAT,
];

pub struct Format {
    /// What `export` and `--format` call it.
    pub name: &'static str,
    /// What messages and docs/formats.md call it.
    pub title: &'static str,
    /// Any one of these recognises it.
    pub signatures: &'static [Signature],
    pub reader: Reader,
    pub writer: Option<Writer>,
}

/// Each kind is tried only on inputs of that kind, after gzip is undone.
pub enum Signature {
    /// Tests the first bytes of an input that is not text.
    Binary(fn(&[u8]) -> bool),
    /// Tests each member of a JSON object in turn, by its key and a cursor at its value.
    Member(fn(&str, Cursor) -> bool),
    /// Tests a text that is a JSON array.
    Array(fn(&str) -> bool),
    /// Tests any other text.
    Text(fn(&str) -> bool),
}

pub enum Reader {
    Bytes(fn(Input, &Options) -> Result<Profile>),
    /// It is given the whole text, decoded and without a byte order mark.
    Text(fn(&str, &Options) -> Result<Profile>),
    /// It takes the text in pieces. Its signatures see the first 128 KiB, and the whole only if that does not decide.
    Stream(fn(Stream, &Options) -> Result<Profile>),
    /// The end of the message that begins with "it is" and the format's title.
    Refused(&'static str),
}

impl Format {
    /// The page of `cpuprof viewer` writes no format, and would only carry the code.
    pub const fn written_by(writer: Writer) -> Option<Writer> {
        if cfg!(target_family = "wasm") { None } else { Some(writer) }
    }
}

pub type Writer = fn(&Profile) -> Result<Vec<u8>>;

pub fn write(profile: &Profile, name: &str) -> Result<Vec<u8>> {
    let writer = FORMATS.iter().find(|format| format.name == name).and_then(|format| format.writer);
    writer.ok_or_else(|| Error::invalid_argument(format_args!("the format {name:?} is not written")))?(profile)
}
