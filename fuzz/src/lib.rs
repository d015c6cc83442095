//! What every fuzz target asserts.

use cpuprof::fuzzing::{
    Analysis, Code, FORMATS, Limits, Options, TextOptions, hot_paths, load_bytes, summary_text, write,
};

/// Past this, doubles lose microseconds, and the readers may refuse a time.
const LARGEST_EXACT: f64 = 1e12;

/// Reads `data` after a format's `start`, so that every run reaches that format's parser.
/// The result is an error, or a profile that passes [`check_analysis`].
pub fn check(start: &[u8], data: &[u8]) {
    let options =
        Options { limits: Limits { bytes: Some(4 << 20), nodes: 1 << 16, samples: 1 << 29 }, ..Options::default() };
    if let Ok(profile) = load_bytes(&[start, data].concat(), &options) {
        check_analysis(&Analysis::new(profile));
    }
}

pub fn text_options() -> TextOptions {
    TextOptions {
        markdown: false,
        color: false,
        max_bytes: 4000,
        top: None,
        root: "/".into(),
        command: "cpuprof".into(),
        ..TextOptions::default()
    }
}

/// Its figures are finite, each writer takes it or says why not, and what can be read back has the same figures.
pub fn check_analysis(analysis: &Analysis) {
    analysis.profile.check().unwrap();
    let summary = analysis.summary(5).unwrap();
    for figure in [summary.duration, summary.total, summary.busy, summary.idle, summary.interval] {
        assert!(figure.is_finite() && figure >= 0.0, "{summary:?}");
    }
    hot_paths(analysis, 1.0).unwrap();
    summary_text(analysis, &text_options()).unwrap();

    let (profile, end) = (&analysis.profile, analysis.profile.extent().unwrap_or_default().1);
    let is_exact = [profile.clock.unwrap_or(0.0), end].iter().all(|&ticks| profile.value(ticks).abs() < LARGEST_EXACT);
    // In V8's timeline, an entry is always one sample.
    let has_counts = profile.threads.iter().any(|thread| thread.has_timeline() && thread.samples.repeats.is_some());
    for format in FORMATS.iter().filter(|format| format.writer.is_some()).map(|format| format.name) {
        match write(profile, format) {
            Err(error) => assert!(matches!(error.code, Code::Limit | Code::InvalidArgument), "{error:?}"),
            Ok(_) if !is_exact || matches!(format, "folded" | "pprof") => {}
            Ok(written) => {
                let again = Analysis::new(load_bytes(&written, &Options::default()).unwrap());
                let again = again.summary(0).unwrap();
                assert!(
                    has_counts || format == "heapprofile" || again.samples == summary.samples,
                    "{again:?} was {summary:?}"
                );
                for (is, was) in [(again.busy, summary.busy), (again.idle, summary.idle)] {
                    assert!((is - was).abs() <= 1e-9 * (1.0 + profile.value(end).abs()), "{again:?} was {summary:?}");
                }
            }
        }
    }
}
