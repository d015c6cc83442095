//! Reorders a thread's samples so that the heaviest calls come first.

use crate::error::Result;
use crate::memory::{TryGrow, collected};
use crate::model::{NodeId, Profile, Samples, Thread, Weights};
use foldhash::HashMap;

#[derive(Clone, Copy, Default)]
struct Weight {
    own: f64,
    total: f64,
}

/// One entry for each stack, with a call's own time after its callees'.
/// It touches only this thread's nodes, so many threads over one large tree stay cheap.
pub fn left_heavy(profile: &Profile, thread: &Thread) -> Result<Samples> {
    let tree = &profile.tree;
    let mut weights: HashMap<NodeId, Weight> = HashMap::default();
    for (node, duration) in thread.samples.entries().filter(|&(node, duration)| node != NodeId::ROOT && duration > 0.0)
    {
        for ancestor in tree.stack(node) {
            if weights.contains_key(&ancestor) {
                break;
            }
            weights.try_reserve(1)?;
            weights.insert(ancestor, Weight::default());
        }
        weights.entry(node).or_default().own += duration;
    }
    let mut nodes = collected(weights.into_iter())?;
    nodes.sort_unstable_by_key(|&(node, _)| node);
    for index in (0..nodes.len()).rev() {
        nodes[index].1.total += nodes[index].1.own;
        if let Ok(parent) = nodes.binary_search_by_key(&tree.parent[nodes[index].0], |&(node, _)| node) {
            nodes[parent].1.total += nodes[index].1.total;
        }
    }
    nodes.sort_unstable_by(|(a, x), (b, y)| {
        let heaviest_first = y.total.total_cmp(&x.total);
        tree.parent[*a]
            .cmp(&tree.parent[*b])
            .then(heaviest_first)
            .then_with(|| profile.functions.order(tree.function[*a], tree.function[*b]))
    });

    let first_child = |parent: NodeId| nodes.partition_point(|&(node, _)| tree.parent[node] < parent);
    let mut time = thread.samples.time(thread.samples.kept().start);
    let (mut order, mut times) = (Vec::new(), vec![time]);
    let mut open = vec![(NodeId::ROOT, 0.0, 0)];
    while let Some((parent, own, next)) = open.last_mut() {
        if let Some(&(child, weight)) = nodes.get(*next).filter(|&&(child, _)| tree.parent[child] == *parent) {
            *next += 1;
            open.try_push((child, weight.own, first_child(child)))?;
            continue;
        }
        if *own > 0.0 {
            time += *own;
            order.try_push(*parent)?;
            times.try_push(time)?;
        }
        open.pop();
    }
    Ok(Samples::new(order, Weights::Listed(times)))
}
