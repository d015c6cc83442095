//! The report as one HTML file.

use super::payload::{ReportOptions, cpu_payload, report_payload};
use crate::analysis::{Analysis, Timings};
use crate::error::{Error, Result};
use crate::memory::Output;
use crate::model::Metric;
use crate::transform::on_the_wall;
use serde::Deserialize;
use std::io::Write;

/// The payload is cut into blocks so that the browser never holds it as one string.
const BLOCK_BYTES: usize = 3 << 20;

/// What `viewer/build.mjs` writes.
#[derive(Deserialize)]
pub struct Viewer {
    script: String,
    style: String,
    policy: String,
}

fn escaped(text: &str) -> String {
    ['&', '<', '>', '"']
        .into_iter()
        .fold(text.into(), |text: String, it| text.replace(it, &format!("&#{};", it as u32)))
}

pub fn report_page(viewer: &Viewer, title: &str, payload: &[u8]) -> Result<Vec<u8>> {
    page(viewer, title, &[(String::new(), payload)])
}

/// A page that switches between the metrics of one input. It opens on the first. A time profile with clocks brings `cpu`
/// along, as only what differs from it, and `cpu` brings its time.
pub fn page_of_metrics(viewer: &Viewer, metrics: &[&Analysis], options: &ReportOptions) -> Result<Vec<u8>> {
    let first = &metrics.first().ok_or_else(|| Error::invalid_argument("a report needs a profile"))?.profile;
    let gives_cpu = |it: &Analysis| it.profile.metric.name == Metric::TIME && it.profile.has_clocks();
    let timed = if metrics.iter().any(|it| gives_cpu(it)) { None } else { on_the_wall(first)?.map(Analysis::new) };
    let metrics: Vec<_> = metrics.iter().copied().chain(&timed).collect();
    let (is_cpu_given, mut payloads) = (metrics.iter().any(|it| gives_cpu(it)), Vec::new());
    // In a pprof, time and CPU can be two names of one sample type.
    let total = |it: &Analysis| it.timings().ok().map(Timings::total);
    let repeats = |it: &Analysis| is_cpu_given || (first.metric.name != Metric::CPU && total(it) == total(metrics[0]));
    for analysis in metrics.iter().filter(|it| it.profile.metric.name != Metric::CPU || !repeats(it)) {
        let named = format!(r#" data-metric="{}""#, escaped(&analysis.profile.metric.name));
        payloads.push((named, report_payload(analysis, options)?));
        if gives_cpu(analysis) {
            let place = if first.metric.name == Metric::CPU { 0 } else { payloads.len() };
            payloads.insert(place, (r#" data-metric="cpu" data-base="time""#.into(), cpu_payload(analysis, options)?));
        }
    }
    page(viewer, first.title(), &payloads)
}

/// Each payload comes with its attributes.
fn page(viewer: &Viewer, title: &str, payloads: &[(String, impl AsRef<[u8]>)]) -> Result<Vec<u8>> {
    let (Viewer { script, style, policy }, title, mut out) = (viewer, escaped(title), Output(Vec::new()));
    write!(
        out,
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{style}</style>
<body>
<noscript>This report needs JavaScript.</noscript>
<script type="module">{script}</script>
"#
    )?;
    for (attributes, payload) in payloads {
        let named = if payloads.len() > 1 { attributes } else { "" };
        for block in payload.as_ref().chunks(BLOCK_BYTES) {
            let block = base64_simd::STANDARD.encode_to_string(block);
            writeln!(out, r#"<script type="application/gzip"{named}>{block}</script>"#)?;
        }
    }
    Ok(out.0)
}
