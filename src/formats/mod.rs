//! Reads and writes the formats of profilers. Each is a module, with one entry in [`table::FORMATS`].

pub mod builder;
mod detect;
mod firefox;
mod folded;
pub mod json_members;
mod macos_sample;
mod options;
mod other_profilers;
mod perf_script;
mod pprof;
mod quality;
mod refused;
mod self_profiling;
mod source;
mod speedscope;
mod stacks;
mod stream;
mod table;
#[cfg(test)]
mod tests;
mod tick_log;
mod trace;
mod tracks;
pub mod v8;

pub use options::{GcPlacement, Limits, Options};
pub use source::{OpenFile, Source, read_all};
pub use table::{FORMATS, Reader, write};

use crate::error::{Error, Result};
use crate::gzip;
use crate::model::Profile;
use crate::transform::merge;
use source::Input;
use stream::Stream;
use table::Format;

/// Far past any real time or total, and far from where sums would overflow.
const MOST_TICKS: f64 = 1e24;

/// Enough of a file to tell text from other data, and which data.
const START: usize = 4096;

/// The content decides the format. An input that lacks the metric of the options is read in its default one.
pub fn read(source: Source, options: &Options) -> Result<Profile> {
    let (limits, stored_size) = (&options.limits, source.size());
    if source.view(0, START, &mut Vec::new())?.starts_with(gzip::MAGIC) {
        limits.check_bytes(stored_size)?;
        if let Some(profile) = read_in_pieces(Input { source, stored_size }, options)? {
            return Ok(profile);
        }
        let inflated = gzip::inflate(&source.whole(limits)?, |size| limits.check_expansion(stored_size, size))?;
        return read_plain(Input { source: Source::Bytes(&inflated), stored_size }, options);
    }
    read_plain(Input { source, stored_size }, options)
}

fn read_plain(input: Input, options: &Options) -> Result<Profile> {
    let (source, limits, mut buffer) = (input.source, &options.limits, Vec::new());
    let start = source.view(0, START, &mut buffer)?;
    if detect::is_binary(start) {
        return read_as(detect::format_of_binary(start)?, input, "", options);
    }
    limits.check_bytes(source.size())?;
    // Most inputs are V8's own bytes. Its scanner reads those in pieces, and gives up on anything else.
    if let Some(raw) = v8::scan(&source, limits)? {
        return raw.into_profile(options);
    }
    if let Some(profile) = read_in_pieces(input, options)? {
        return Ok(profile);
    }
    let bytes = source.whole(limits)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    if text.len() != bytes.len()
        && let Some(raw) = v8::scan(&Source::Bytes(text.as_bytes()), limits)?
    {
        return raw.into_profile(options);
    }
    read_as(detect::format_of_text(&text)?, input, &text, options)
}

/// Reads the input if its first piece shows a format that has a [`Reader::Stream`].
fn read_in_pieces(input: Input, options: &Options) -> Result<Option<Profile>> {
    let mut stream = Stream::new(input, &options.limits)?;
    stream.read_more()?;
    match detect::format_of_text(stream.text()).map(|format| &format.reader) {
        Ok(Reader::Stream(read)) if !detect::is_binary(stream.text().as_bytes()) => read(stream, options).map(Some),
        _ => Ok(None),
    }
}

fn read_as(format: &Format, input: Input, text: &str, options: &Options) -> Result<Profile> {
    match format.reader {
        Reader::Bytes(read) => read(input, options),
        Reader::Text(read) => read(text, options),
        Reader::Stream(read) => read(Stream::new(input, &options.limits)?, options),
        Reader::Refused(ending) => Err(Error::unknown_format(format_args!("it is {}{ending}", format.title))),
    }
}

/// Whether [`read`] refuses these bytes as a test reporter's `results.json`.
pub fn is_test_results(bytes: &[u8]) -> bool {
    let fits = |size| Limits::default().check_expansion(bytes.len() as _, size);
    let inflated = bytes.starts_with(gzip::MAGIC).then(|| gzip::inflate(bytes, fits).ok()).flatten();
    let (text, ..) = encoding_rs::UTF_8.decode(inflated.as_deref().unwrap_or(bytes));
    detect::format_of_text(&text).is_ok_and(|format| format.title == refused::TEST_RESULTS.title)
}

/// Merges the profiles of one input, whose limits hold for them together.
pub fn side_by_side(profiles: &[Profile], limits: &Limits) -> Result<Profile> {
    if profiles.len() > 1 {
        limits.check_nodes(profiles.iter().map(|profile| profile.tree.count()).sum())?;
        limits.check_samples(
            profiles.iter().flat_map(|profile| &profile.threads).map(|thread| thread.samples.count()).sum(),
        )?;
    }
    merge(profiles)
}

/// Panics if the scanner, cutting `bytes` into pieces of this size, reads what serde_json would not.
#[cfg(any(test, fuzzing))]
pub fn assert_scanner_agrees(bytes: &[u8], piece_size: usize) {
    let options = Options::default();
    let Ok(Some(raw)) = v8::scan_in_pieces(&Source::Bytes(bytes), &options.limits, v8::PieceSize(piece_size)) else {
        return;
    };
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let format = detect::format_of_text(&text).map(|format| format.name);
    assert_eq!(format, Ok(v8::CPUPROFILE.name), "only the scanner takes it");
    assert_eq!(raw.into_profile(&options), v8::read(&text, &options));
}
