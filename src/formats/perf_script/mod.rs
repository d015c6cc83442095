//! The text that Linux's `perf script` prints.

mod lines;
mod read;
#[cfg(test)]
pub mod tests;

use super::table::{Format, Reader, Signature};
use lines::{Heading, after_address};

pub const FORMAT: Format = Format {
    name: "perf-script",
    title: "`perf script`",
    signatures: &[Signature::Text(is_one)],
    reader: Reader::Stream(read::read),
    writer: None,
};

/// perf's warnings can stand before the first sample.
const LINES_TO_JUDGE: usize = 20;

/// A log's line can look like a heading, so a frame or a tracepoint must go with it.
fn is_one(text: &str) -> bool {
    let lines = || text.lines().filter(|line| !line.starts_with('#') && !line.trim().is_empty());
    let is_frame = |text: &str| after_address(text.trim().as_bytes()).is_some();
    let is_sample = |(line, next): (&str, &str)| {
        Heading::parse(line.trim()).is_some_and(|it| {
            let is_whole = it.tid.is_some() && it.time.is_some();
            (next.starts_with('\t') || (is_whole && next.starts_with(' '))) && is_frame(next)
                || (is_whole && (it.event.contains(':') || it.event.starts_with("PERF_RECORD_")))
                || (is_whole
                    && !it.event.is_empty()
                    && is_frame(it.rest)
                    && (it.period.is_some() || it.rest.ends_with(')')))
        })
    };
    let has_header =
        text.starts_with("# ========") && text.lines().nth(1).is_some_and(|it| it.starts_with("# captured on"));
    (has_header && lines().next().is_none())
        || lines().zip(lines().skip(1).chain([""])).take(LINES_TO_JUDGE).any(is_sample)
}
