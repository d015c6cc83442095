//! Our part of the `.cpuprofile` that the report's page saves.
//!
//! The page writes the nodes and the samples, which it holds already. Every other member is written here.

use super::write::write_members;
use crate::error::Result;
use crate::formats::json_members::idle_functions;
use crate::memory::Output;
use crate::model::{NodeId, Profile, Scripts, Thread, Unit};
use crate::store::{Stored, StoredWarning};
use serde::Serialize;
use std::collections::BTreeMap;
use std::io::Write;

/// The page gives each node its index plus one as its id.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Saved {
    /// The id of the node that stands for the samples that a filter dropped.
    gap_id: Option<u32>,
    /// The JSON text that ends the file, from the comma after the page's last member to the closing brace.
    ending: String,
}

/// One for each thread, or `None` where the format cannot hold the profile's unit.
/// Lines, labels, imports, loop turns and recorded maps are left out, since they would make every report larger.
pub fn saved_by_page(profile: &Profile, name_of: impl Fn(&Thread) -> String) -> Result<Vec<Option<Saved>>> {
    let idle: Vec<_> = idle_functions(&profile.functions, profile.functions.ids()).map(String::from).collect();
    let fits = profile.unit() == Unit::Milliseconds;
    let of_thread = |thread| fits.then(|| saved(profile, thread, &name_of(thread), &idle)).transpose();
    profile.threads.iter().map(of_thread).collect()
}

fn saved(profile: &Profile, thread: &Thread, name: &str, idle: &[String]) -> Result<Saved> {
    let (samples, kept) = (&thread.samples, thread.samples.kept());
    let mut warnings = thread.warnings.clone();
    warnings.add_all(&profile.warnings);
    // A load gives the warning of a missing timeline again.
    let warnings = warnings.iter().filter(|warning| warning.code != "no-timeline");
    let mut stored = Stored {
        repaired: true,
        warnings: Some(warnings.map(StoredWarning::from).collect()),
        idle_functions: idle.into(),
        scripts: if thread.scripts.is_untouched() { Scripts::default() } else { Scripts::closed() },
        ..Stored::default()
    };
    stored.set_spans(&thread.spans, samples.time(kept.start));
    let (start, mut end) = thread.extent().unwrap_or_default();
    if thread.has_timeline() {
        stored.last_duration = kept.clone().last().map(|last| samples.weights.get(last));
        stored.gap_node = samples.nodes[kept].contains(&NodeId::ROOT).then_some(profile.tree.count() as u32 + 1);
    } else {
        let mut own = BTreeMap::<u32, f64>::new();
        for index in kept.filter(|&index| samples.nodes[index] != NodeId::ROOT && samples.repeat(index) > 0) {
            *own.entry(samples.nodes[index].0).or_default() += samples.weights.get(index);
        }
        end = start + own.values().sum::<f64>();
        stored.hit_durations = own.into_values().collect();
    }
    let mut out = Output(Vec::new());
    write!(out, r#","startTime":{start},"endTime":{end}"#)?;
    write_members(&mut out, (Some(profile.title()), Some(name)), thread, 0.0, &stored)?;
    Ok(Saved { gap_id: stored.gap_node, ending: String::from_utf8_lossy(&out.0).into() })
}
