//! Gives the tail of an overlong sample to `(no samples)`.

use crate::error::Result;
use crate::memory::TryGrow;
use crate::model::{Category, Draft, NodeId, Position, Profile, Spent};
use crate::symbols::NO_SAMPLES;
use std::sync::Arc;

/// Each sample over `longest` ticks keeps `kept` of them. Also returns how many were cut.
pub fn cut_long_samples(mut profile: Profile, longest: f64, kept: f64) -> Result<(Profile, usize)> {
    let is_long = |(node, duration): (NodeId, f64)| duration > longest && node != NodeId::ROOT;
    let timed = profile.threads.iter().filter(|thread| thread.samples.is_end_to_end());
    let count = timed.flat_map(|thread| thread.samples.entries()).filter(|&entry| is_long(entry)).count();
    if count == 0 {
        return Ok((profile, 0));
    }
    let mut draft = Draft::of(&profile.tree, |node| profile.tree.function[node])?;
    let filler =
        draft.add(Draft::TOP, Arc::make_mut(&mut profile.functions).add_synthetic(NO_SAMPLES, Category::Idle)?)?;
    let (tree, node_of) = draft.build(profile.functions.count())?;
    profile.tree = Arc::new(tree);

    for thread in &mut profile.threads {
        *thread = thread.with_nodes_mapped(&node_of)?;
        if !thread.samples.is_end_to_end() {
            continue;
        }
        let (mut sources, mut fillers, mut times) = (Vec::new(), Vec::new(), vec![thread.samples.time(0)]);
        for (index, entry) in thread.samples.entries().enumerate() {
            let end = thread.samples.time(index + 1);
            sources.try_push(index)?;
            if is_long(entry) {
                fillers.try_push(sources.len())?;
                sources.try_push(index)?;
                times.try_push(end.min(thread.samples.time(index) + kept))?;
            }
            times.try_push(end)?;
        }
        thread.samples = thread.samples.select(sources.into_iter(), times)?;
        for index in fillers {
            Arc::make_mut(&mut thread.samples.nodes)[index] = node_of[filler as usize];
            if let Some(clocks) = &mut thread.samples.clocks {
                Arc::make_mut(clocks).spent[index] = Spent::default();
            }
            if let Some(positions) = &mut thread.samples.positions {
                Arc::make_mut(positions)[index] = Position::default();
            }
        }
    }
    Ok((profile, count))
}
