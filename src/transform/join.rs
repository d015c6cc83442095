//! Makes one thread of the recordings that were taken of it one after another.

use super::merge;
use crate::error::{Error, Result};
use crate::memory::{TryGrow, collected};
use crate::model::{Clocks, LabelRuns, Mark, Metric, Profile, Samples, Span, Spent, Thread, Turn, Weights};
use std::mem::take;
use std::sync::Arc;

/// The parts come oldest first. The last sample that counts of each lasts until the next part begins.
pub fn join(parts: &[Profile]) -> Result<Profile> {
    let mut profile = merge(parts)?;
    let last = profile.threads.len() - 1;
    let mut joined =
        Thread { offset: 0.0, samples: joined_samples(&profile.threads)?, ..profile.threads[last].clone() };
    let parts = || profile.threads.iter();
    joined.line_ticks = Arc::new(parts().flat_map(|part| part.line_ticks.iter().copied()).collect());
    let marks = parts().flat_map(|part| part.marks.iter().map(|it| Mark { time: it.time + part.offset, ..it.clone() }));
    joined.marks = Arc::new(marks.collect());
    let shifted = |span: &Span, by: f64| Span { start: span.start + by, end: span.end + by, name: span.name.clone() };
    joined.spans = Arc::new(parts().flat_map(|part| part.spans.iter().map(|it| shifted(it, part.offset))).collect());
    joined.imports = Arc::new(parts().flat_map(|part| part.imports.iter().cloned()).collect());
    joined.usage = Arc::new(parts().flat_map(|part| part.usage.iter().map(|it| it.shifted(part.offset))).collect());
    joined.turns = parts().all(|part| part.turns.is_some()).then(|| Arc::new(joined_turns(&profile.threads)));
    let counts: Vec<_> = parts().flat_map(|part| part.label_counts.iter().flat_map(|it| it.iter().cloned())).collect();
    joined.label_counts = (!counts.is_empty()).then(|| Arc::new(counts));
    for earlier in &profile.threads[..last] {
        joined.warnings.add_all(&earlier.warnings);
        Arc::make_mut(&mut joined.scripts).add_all(&earlier.scripts);
    }
    joined.started_late = profile.threads[0].started_late;
    if joined.samples.clocks.is_none() && profile.metric.name != Metric::CPU {
        profile.metrics.retain(|name| name != Metric::CPU);
    }
    profile.threads = vec![joined];
    Ok(profile)
}

/// The last turn of a part only marks where its recording ended, which may be in the middle of a block.
fn joined_turns(parts: &[Thread]) -> Vec<Turn> {
    let mut joined: Vec<Turn> = Vec::new();
    for part in parts {
        let mut waited_before = joined.pop().map_or(0.0, |end| end.waited);
        let shifted =
            |turn: &Turn| Turn { time: turn.time + part.offset, waited: turn.waited + take(&mut waited_before) };
        joined.extend(part.turns.iter().flat_map(|turns| turns.iter()).map(shifted));
    }
    joined.sort_by(|a, b| a.time.total_cmp(&b.time));
    joined
}

fn joined_samples(parts: &[Thread]) -> Result<Samples> {
    let sampled: Vec<_> = parts.iter().filter(|part| part.samples.count() > 0).collect();
    let starts: Vec<_> = sampled.iter().map(|part| part.offset + part.samples.time(0)).collect();
    if !starts.is_sorted() || sampled.iter().any(|part| !part.samples.is_end_to_end()) {
        return Err(Error::malformed("its parts do not follow one another in time"));
    }
    let (mut nodes, mut totals, mut labels) =
        (Vec::new(), vec![starts.first().copied().unwrap_or(0.0)], LabelRuns::default());
    let mut spent = Vec::new();
    for (place, part) in sampled.iter().enumerate() {
        let (samples, until) = (&part.samples, starts.get(place + 1).copied().unwrap_or(f64::INFINITY));
        for index in 0..samples.first_from(until - part.offset) {
            nodes.try_push(samples.nodes[index])?;
            totals.try_push(until.min(part.offset + samples.time(index + 1)))?;
            labels.push(samples.label_set(index), 1)?;
            if let Some(clocks) = &samples.clocks {
                spent.try_push((clocks.spent[index], samples.length(index)))?;
            }
        }
        if let Some(end) = totals.last_mut().filter(|_| until.is_finite()) {
            *end = until;
        }
    }
    let labels = sampled.iter().any(|part| part.samples.labels.is_some()).then(|| Arc::new(labels));
    let tells_starved = sampled.iter().flat_map(|part| &part.samples.clocks).all(|clocks| clocks.tells_starved);
    let fitted = spent.iter().zip(totals.windows(2)).map(|((spent, length), ends)| {
        Spent { starved: if tells_starved { spent.starved } else { 0.0 }, ..*spent }
            .rescaled(*length, ends[1] - ends[0])
    });
    let has_clocks = spent.len() == nodes.len() && parts.iter().any(|part| part.samples.clocks.is_some());
    let clocks =
        has_clocks.then(|| collected(fitted)).transpose()?.map(|spent| Arc::new(Clocks { spent, tells_starved }));
    Ok(Samples { labels, clocks, ..Samples::new(nodes, Weights::Listed(totals)) })
}
