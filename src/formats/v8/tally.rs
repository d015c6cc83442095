//! The last pass over V8's samples. It gives each its node, and on the way makes the sums that queries start from.

use crate::error::Result;
use crate::memory::{TryGrow, collected};
use crate::model::{Histogram, NodeId, NodeSum, Run, SAMPLES_WORTH_SUMS, Samples, Weights, joined_sums};
use crate::parallel::map_parts_mut;

/// Each of `keys` is an index in `node_of`.
pub fn samples_of(mut keys: Vec<u32>, node_of: &[NodeId], weights: Weights) -> Result<Samples> {
    let whole = Some(weights.whole()).filter(|whole| whole.len() > node_of.len() * SAMPLES_WORTH_SUMS);
    let (tallied, others) = keys.split_at_mut(whole.map_or(0, <[u32]>::len));
    map_parts_mut(others, |_, part| part.iter_mut().for_each(|key| *key = node_of[*key as usize].0));
    let tally = whole.map(|whole| tally_and_replace(tallied, node_of, whole)).transpose()?;
    let samples = Samples::new(keys.into_iter().map(NodeId).collect(), weights);
    if let Some((sums, runs)) = tally {
        // The runs count gaps too, which a distribution must leave out.
        if sums.iter().all(|sum| sum.node != NodeId::ROOT) {
            samples.cache.whole_runs.get_or_init(|| runs);
        }
        samples.cache.whole_sums.get_or_init(|| sums);
    }
    Ok(samples)
}

fn tally_and_replace(keys: &mut [u32], node_of: &[NodeId], weights: &[u32]) -> Result<(Vec<NodeSum>, Vec<Run>)> {
    let parts = map_parts_mut(keys, |offset, part| {
        let (mut sums, mut histogram) = (collected(node_of.iter().copied().map(NodeSum::of))?, Histogram::default());
        let by_key = &mut sums[..];
        histogram.count_with(part, &weights[offset..], |key, weight| {
            let sum = &mut by_key[*key as usize];
            sum.add(weight);
            *key = sum.node.0;
        })?;
        Ok((sums, histogram.into_runs()?))
    });
    let (sums, runs_of_parts): (Vec<_>, Vec<_>) = parts.into_iter().collect::<Result<_>>()?;
    let mut runs = Vec::new();
    runs_of_parts.into_iter().try_for_each(|part| runs.try_extend(part.into_iter()))?;
    Ok((joined_sums(sums), runs))
}
