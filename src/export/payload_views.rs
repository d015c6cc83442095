//! The parts of the report's header that only some profiles have: labels, imports and stalls.

use crate::analysis::Analysis;
use crate::error::Result;
use serde_json::{Value, json};
use std::collections::BTreeMap;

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
