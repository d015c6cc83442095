//! The parts of the report's header that only some profiles have: labels, imports, stalls, latency and memory.

use super::text::{slow_routes, split_words};
use crate::analysis::Analysis;
use crate::error::Result;
use crate::model::{Level, Profile};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

/// For each key: its values, largest first, and the index of the value of each label set that has the key.
pub fn labels(analysis: &Analysis) -> Result<Value> {
    let keys: Vec<_> = analysis.label_keys().into_iter().collect();
    let of_keys = keys.iter().zip(analysis.label_values(&keys)?).map(|(key, values)| {
        let sets = values.iter().enumerate().flat_map(|(index, it)| it.sets.iter().map(move |set| (set, index)));
        json!({
            "key": key,
            "values": values.iter().map(|it| it.value).collect::<Value>(),
            "counts": values.iter().map(|it| it.count).collect::<Value>(),
            "valueOfSet": sets.collect::<BTreeMap<_, _>>(),
            "valueOfOthers": values.iter().position(|it| it.value.is_none()).map_or(-1, |index| index as i64),
        })
    });
    Ok(of_keys.collect())
}

/// In the order of loading. A parent is an index, and comes before its children.
pub fn imports(analysis: &Analysis) -> Value {
    let tree = analysis.import_tree();
    let module = |(index, row): (usize, _)| {
        let mut row = json!(row);
        row["parent"] = tree.parent(index).into();
        row
    };
    tree.rows().enumerate().map(module).collect()
}

/// `fn` holds the position. A deoptimisation in an inlined function is listed again `under` the one that lost its code.
pub fn deopts(analysis: &Analysis) -> Result<Value> {
    let all = analysis.profile.threads.iter().flat_map(|thread| thread.deopts.iter());
    let hosts: BTreeSet<_> = all.filter(|it| it.compiled != it.function).map(|it| it.compiled).collect();
    let mut rows: Vec<_> = analysis.deopts()?.into_iter().map(|row| (row.function.id, row)).collect();
    for host in hosts {
        let inlined = analysis.deopts_where(|it| it.compiled == host && it.function != host)?;
        rows.extend(inlined.into_iter().map(|row| (host, row)));
    }
    rows.sort_by_key(|(_, row)| std::cmp::Reverse(row.count));
    let rows = rows.into_iter().map(|(under, row)| {
        json!({ "under": under, "fn": row.function.id, "line": row.line, "column": row.column, "reason": row.reason, "count": row.count })
    });
    Ok(rows.collect())
}

pub fn stalls(analysis: &Analysis) -> Result<Value> {
    let causes = analysis.stall_causes()?.into_iter().map(|cause| {
        json!({
            "count": cause.count,
            "unfinished": cause.unfinished,
            "total": cause.total,
            "longest": cause.longest,
            "was": split_words(cause.split),
            "each": cause.each,
            "path": cause.path.iter().map(|row| json!(row.id)).collect::<Value>(),
        })
    });
    Ok(causes.collect())
}

/// The slowest route first.
pub fn latency(analysis: &Analysis) -> Result<Value> {
    let routes = slow_routes(analysis)?.into_iter().map(|it| {
        let mut row = json!(it.figures);
        row["route"] = it.route.into();
        row["mean"] = it.figures.mean().into();
        row["requests"] = it.slowness.answered.into();
        row["heldUpBy"] = it.held_up_by().into();
        row["sentence"] = it.sentence(str::to_owned).into();
        row
    });
    Ok(routes.collect())
}

/// For each thread whose memory was read. A point is its time in ticks, `rss`, `heap` and `buffers`.
pub fn memory(profile: &Profile) -> Value {
    let threads = profile.threads.iter().enumerate().filter_map(|(index, thread)| {
        let points = thread.usage.iter().flat_map(|usage| {
            let start = (thread.offset + usage.start).round() as i64;
            usage.memory.points.iter().map(move |&[time, rss, heap, buffers]| {
                json!([start.saturating_add_unsigned(time), rss, heap, buffers])
            })
        });
        let points: Vec<_> = points.collect();
        let peak = thread.usage.iter().fold(Level::default(), |most, it| most.with(it.memory.peak, f64::max));
        (!points.is_empty())
            .then(|| json!({ "thread": index, "points": points, "peak": [peak.rss, peak.heap, peak.buffers] }))
    });
    threads.collect()
}
