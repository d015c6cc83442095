//! The parts of the report's header that only some profiles have: labels, imports and stalls.

use crate::analysis::Analysis;
use crate::error::Result;
use foldhash::HashMap;
use serde_json::{Value, json};

/// For each key: its values, largest first, and the index of the value that each label set has, or -1.
pub fn labels(analysis: &Analysis) -> Result<Value> {
    let of_key = |key| {
        let rows = analysis.label_rows(key)?;
        let index_of: HashMap<_, i64> = rows.iter().map(|row| row.value).zip(0..).collect();
        let sets = analysis.profile.label_sets.iter().map(|set| set.get(key).map(String::as_str));
        Ok(json!({
            "key": key,
            "values": rows.iter().map(|row| row.value).collect::<Value>(),
            "counts": rows.iter().map(|row| row.count).collect::<Value>(),
            "valueOfSet": sets.map(|value| index_of.get(&value).copied().unwrap_or(-1)).collect::<Value>(),
        }))
    };
    analysis.label_keys().into_iter().map(of_key).collect()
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

pub fn stalls(analysis: &Analysis) -> Result<Value> {
    let causes = analysis.stall_causes()?.into_iter().map(|cause| {
        json!({
            "count": cause.count,
            "unfinished": cause.unfinished,
            "total": cause.total,
            "longest": { "thread": cause.thread, "start": cause.start, "duration": cause.longest },
            "path": cause.path.iter().map(|row| json!(row.id)).collect::<Value>(),
        })
    });
    Ok(causes.collect())
}
