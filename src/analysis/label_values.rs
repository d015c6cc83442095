//! The values of many label keys at once, in time that follows the labels and not keys × samples.

use super::Analysis;
use crate::error::Result;
use crate::memory::{TryGrow, filled};
use crate::model::{Category, Latency, NodeId};
use foldhash::HashMap;

#[derive(Default)]
pub struct LabelValue<'a> {
    /// `None` stands for the samples without the key.
    pub value: Option<&'a str>,
    /// In ticks.
    pub busy: f64,
    /// How often it was entered, if every thread that has it counted that.
    pub count: Option<u64>,
    pub latency: Latency,
    /// The indexes of the label sets that have it. Those without the key are not listed.
    pub sets: Vec<usize>,
}

impl Analysis {
    /// For each key its values, largest first. One that was entered is there, even if no sample fell in it.
    pub fn label_values(&self, keys: &[&str]) -> Result<Vec<Vec<LabelValue<'_>>>> {
        let (profile, set_count) = (&self.profile, self.profile.label_sets.iter().len());
        let (mut busy, mut is_uncounted) = (filled(set_count, 0.0)?, filled(set_count, false)?);
        let is_busy = |node| node != NodeId::ROOT && profile.function_at(node).category != Category::Idle;
        for thread in &profile.threads {
            for (range, set) in thread.samples.label_runs() {
                busy[set] += thread.samples.entries_in(range).filter(|it| is_busy(it.0)).map(|it| it.1).sum::<f64>();
                is_uncounted[set] |= thread.label_counts.is_none();
            }
        }
        let mut of_key: HashMap<_, HashMap<_, LabelValue>> =
            keys.iter().map(|&key| (key, HashMap::default())).collect();
        for (index, set) in profile.label_sets.iter().enumerate() {
            for (key, value) in set {
                if let Some(values) = of_key.get_mut(key.as_str()) {
                    let it = values.entry(Some(value.as_str())).or_default();
                    it.busy += busy[index];
                    it.sets.try_push(index)?;
                }
            }
        }
        for entered in profile.threads.iter().filter_map(|it| it.label_counts.as_ref()).flat_map(|it| it.iter()) {
            if let Some(values) = of_key.get_mut(entered.key.as_str()) {
                let it = values.entry(profile.label_sets.value(entered.set, &entered.key)).or_default();
                it.count = Some(it.count.unwrap_or(0).saturating_add(entered.count));
                entered.latency.iter().for_each(|more| it.latency.add(more));
            }
        }
        let (all_busy, busy_sets) = (busy.iter().sum::<f64>(), busy.iter().filter(|&&it| it > 0.0).count());
        let values_of = |key| {
            let mut values = of_key.remove(key).unwrap_or_default();
            let mut with_key: Vec<_> =
                values.values().flat_map(|it| &it.sets).copied().filter(|&set| busy[set] > 0.0).collect();
            with_key.sort_unstable();
            // The sets are counted, since rounding could leave a rest where there is none.
            if with_key.len() < busy_sets {
                values.entry(None).or_default().busy = all_busy - with_key.iter().map(|&set| busy[set]).sum::<f64>();
            }
            let kept = values.into_iter().filter(|(_, it)| it.busy > 0.0 || it.count.is_some());
            let finished = kept.map(|(value, it)| {
                let count = it.count.filter(|_| !it.sets.iter().any(|&set| is_uncounted[set]));
                LabelValue { value, count, ..it }
            });
            let mut values: Vec<_> = finished.collect();
            values.sort_by(|a, b| b.busy.total_cmp(&a.busy).then(a.value.cmp(&b.value)));
            values
        };
        Ok(keys.iter().map(values_of).collect())
    }
}
