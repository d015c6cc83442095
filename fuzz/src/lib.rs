//! What every fuzz target asserts.

use cpuprof::analysis::Analysis;
use cpuprof::export::{Format, export, text::hot_paths};
use cpuprof::import::{Limits, Options, load_bytes};

/// Reads `data` after a format's `start`, so that every run reaches that format's parser.
/// The result is an error, or a profile whose figures are finite and which the writers accept.
pub fn check(start: &[u8], data: &[u8]) {
    let options =
        Options { limits: Limits { bytes: Some(4 << 20), nodes: 1 << 16, samples: 1 << 30 }, ..Options::default() };
    let Ok(profile) = load_bytes(&[start, data].concat(), &options) else { return };
    let analysis = Analysis::new(profile);
    let summary = analysis.summary(5).unwrap();
    for figure in [summary.duration, summary.total, summary.busy, summary.idle, summary.interval] {
        assert!(figure.is_finite() && figure >= 0.0, "{summary:?}");
    }
    hot_paths(&analysis, 1.0).unwrap();
    if let Ok(written) = export(&analysis, Format::Cpuprofile) {
        let again = Analysis::new(load_bytes(&written, &Options::default()).unwrap());
        assert_eq!(again.summary(0).unwrap().samples, summary.samples);
    }
}
