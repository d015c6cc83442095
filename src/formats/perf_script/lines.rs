//! The lines that `perf script` prints: one that heads each sample, and one for each of its frames.

/// `command [pid/]tid [cpu] time: period event: rest`. The option `-F` can leave out any of them.
#[derive(Debug, Default, PartialEq)]
pub struct Heading<'a> {
    pub command: &'a str,
    pub pid: Option<i64>,
    pub tid: Option<i64>,
    /// In microseconds.
    pub time: Option<f64>,
    pub period: Option<u64>,
    pub event: &'a str,
    /// The only frame of a sample that has no call chain, or the fields of a tracepoint.
    pub rest: &'a str,
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_ascii_start();
    text.split_at(text.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(text.len()))
}

fn last_word(text: &str) -> (&str, &str) {
    let text = text.trim_ascii_end();
    text.split_at(text.bytes().rposition(|byte| byte.is_ascii_whitespace()).map_or(0, |at| at + 1))
}

fn microseconds(word: &str) -> Option<f64> {
    let (seconds, fraction) = word.split_once('.')?;
    let unit = 10_f64.powi(6 - i32::try_from(fraction.len()).ok()?);
    Some(seconds.parse::<u64>().ok()? as f64 * 1e6 + fraction.parse::<u64>().ok()? as f64 * unit)
}

impl<'a> Heading<'a> {
    /// A command may hold spaces, digits and colons, so the line is taken apart from its time outwards.
    pub fn parse(line: &'a str) -> Option<Self> {
        let ends = || {
            memchr::memchr_iter(b':', line.as_bytes())
                .filter(|&at| matches!(line.as_bytes().get(at + 1), None | Some(b' ' | b'\t')))
        };
        let around = |at: usize| (last_word(&line[..at]), &line[at + 1..]);
        let timed = ends().map(around).find_map(|((before, word), after)| Some((before, microseconds(word)?, after)));
        if let Some((before, time, after)) = timed {
            let (word, rest) = first_word(after);
            let (next, after_next) = first_word(rest);
            // Without an event after it, a number that has a symbol after it is an address.
            let period = word.parse().ok().filter(|_| next.is_empty() || next.ends_with(':'));
            let (word, rest, whole) = if period.is_some() { (next, after_next, rest) } else { (word, rest, after) };
            let event = word.strip_suffix(':').or(word.starts_with("PERF_RECORD_").then_some(word));
            let (event, rest) = event.map_or(("", whole), |event| (event, rest));
            return Some(Self { time: Some(time), period, event, rest: rest.trim_ascii(), ..Self::of_thread(before) });
        }
        let ((before, event), rest) = around(ends().next()?);
        let (shorter, word) = last_word(before);
        let period = word.parse().ok().filter(|_| Self::of_thread(shorter).tid.is_some());
        let thread = Self::of_thread(if period.is_some() { shorter } else { before });
        (thread.tid.is_some() && !thread.command.is_empty()).then_some(Self {
            period,
            event,
            rest: rest.trim_ascii(),
            ..thread
        })
    }

    fn of_thread(text: &'a str) -> Self {
        let (before, word) = last_word(text);
        let is_cpu =
            word.strip_prefix('[').and_then(|it| it.strip_suffix(']')).is_some_and(|it| it.parse::<i32>().is_ok());
        let text = if is_cpu { before } else { text };
        let (before, word) = last_word(text);
        let (pid, tid) = word.split_once('/').map_or((None, word), |(pid, tid)| (Some(pid), tid));
        match (pid.map(str::parse).transpose(), tid.parse()) {
            (Ok(pid), Ok(tid)) => Self { command: before.trim_ascii(), pid, tid: Some(tid), ..Self::default() },
            _ => Self { command: text.trim_ascii(), ..Self::default() },
        }
    }
}

/// What follows the address of a trimmed frame, if it starts with one.
pub fn after_address(frame: &[u8]) -> Option<&[u8]> {
    let (address, rest) = frame.split_at(frame.iter().position(|it| !it.is_ascii_hexdigit()).unwrap_or(frame.len()));
    (!address.is_empty() && rest.first().is_none_or(u8::is_ascii_whitespace)).then(|| rest.trim_ascii_start())
}

/// The symbol and the library of `symbol+0x1c (library)`. Either may hold brackets, and either may be absent.
pub fn split_frame(text: &str) -> (&str, &str) {
    let mut depth = 0;
    let opener = text.strip_suffix(')').and_then(|_| {
        text.bytes().rposition(|byte| {
            depth += i64::from(byte == b')') - i64::from(byte == b'(');
            depth == 0
        })
    });
    let (symbol, library) = match opener.filter(|&at| at == 0 || text[..at].ends_with(' ')) {
        Some(at) => (text[..at].trim_ascii_end(), &text[at + 1..text.len() - 1]),
        None => (text, ""),
    };
    let offset = symbol.rsplit_once("+0x").filter(|(_, digits)| digits.bytes().all(|it| it.is_ascii_hexdigit()));
    (offset.map_or(symbol, |(symbol, _)| symbol), library.trim_end_matches(" (deleted)"))
}
