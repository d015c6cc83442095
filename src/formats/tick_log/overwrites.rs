//! Recognises a log that several threads or processes wrote to. Each writes from its own offset, over the others.

use super::fields::Fields;
use memchr::memmem::find_iter;

pub const WARNING: &str = "Several threads or processes wrote over each other in this log, so ticks are lost and others \
    may count for the wrong function. Record again without --no-logfile-per-isolate, so that each has its own log.";

pub fn is_overwritten(text: &str) -> bool {
    let places = |word: &'static str| find_iter(text.as_bytes(), word);
    let starts_line = |at: &usize| *at == 0 || text[..*at].ends_with(['\n', '\r']);
    // A WebAssembly function may be called `tick`, and an address follows its name too.
    let is_tick = |at: usize| {
        let mut fields = Fields::new(&text[at + "tick,".len()..]);
        fields.address().is_ok() && fields.number().is_ok()
    };
    let end = places("profiler,end").find(starts_line).unwrap_or(text.len());
    // A writer that opens the file empties it, which leaves a hole before the offset of each other one.
    places("\0\0\0\0").next().is_some()
        || places("v8-version,").nth(1).is_some()
        || places("profiler,end").any(|at| at > end)
        || places("code-creation,").any(|at| !starts_line(&at))
        || places("tick,0x").any(|at| (at > end || !starts_line(&at)) && is_tick(at))
}
