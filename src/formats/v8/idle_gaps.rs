//! The idle time of a recorder that does not sample it.

use crate::error::Result;
use crate::memory::collected;
use crate::model::{Category, Profile};
use crate::transform::cut_long_samples;

/// Bun takes no samples while it waits, so the sample before a wait would be charged for all of it.
pub fn fill_idle_gaps(profile: Profile) -> Result<Profile> {
    let samples = &profile.threads[0].samples;
    let knows_idle =
        profile.functions.all().iter().any(|function| matches!(function.category, Category::Idle | Category::Program));
    if knows_idle || samples.count() < 2 {
        return Ok(profile);
    }
    let mut gaps = collected(samples.entries_in(0..samples.count() - 1).map(|(_, duration)| duration))?;
    let middle = gaps.len() >> 1;
    let median = *gaps.select_nth_unstable_by(middle, f64::total_cmp).1;
    let (mut profile, count) =
        if median > 0.0 { cut_long_samples(profile, 10.0 * median, median)? } else { (profile, 0) };
    profile.threads[0].warnings.add(
        "idle-gaps",
        "The recorder takes no samples while idle. Long gaps count as (no samples).",
        count,
    );
    Ok(profile)
}
