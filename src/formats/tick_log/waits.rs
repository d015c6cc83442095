//! How long each tick lasts. Node blocks the sampler's signal while its event loop waits, so a wait is a gap in the log.

use crate::error::Result;
use crate::formats::builder::{Builder, Stack};
use crate::memory::TryGrow;
use crate::model::{Category, FunctionId, Tier};
use crate::symbols::NO_SAMPLES;

/// V8's default, in microseconds.
pub const INTERVAL: f64 = 1000.0;

/// In intervals: the longest gaps that are no waits, in a log that leaves idle ticks out.
const GAP_BETWEEN_CALLBACKS: f64 = 3.0;
const GAP_WITHIN_A_CALLBACK: f64 = 10.0;

#[derive(Clone, Copy)]
pub struct Tick {
    /// In microseconds.
    pub time: u64,
    pub stack: Stack,
    /// The outermost JavaScript function.
    pub entry: Option<FunctionId>,
    /// That of the innermost one.
    pub tier: Option<Tier>,
}

impl Tick {
    fn is_idle(self) -> bool {
        self.stack == Stack::EMPTY
    }
}

pub struct Sampler {
    /// In microseconds.
    pub interval: f64,
    /// V8 14 does not log the ticks of an idle thread.
    pub drops_idle_ticks: bool,
}

impl Sampler {
    /// Adds a sample for each tick, which must be in order, and its tier to `tiers`.
    /// Returns how many gaps were taken for waits without proof.
    pub fn add_samples(&self, ticks: &[Tick], builder: &mut Builder, tiers: &mut Vec<Option<Tier>>) -> Result<usize> {
        if ticks.first().map(|tick| tick.time) == ticks.last().map(|tick| tick.time) {
            tiers.try_extend(ticks.iter().map(|tick| tick.tier))?;
            return ticks.iter().try_for_each(|tick| builder.add_sample(tick.stack, self.interval)).map(|()| 0);
        }
        let first_possible_wait = if self.drops_idle_ticks && !ticks.iter().any(|tick| tick.is_idle()) {
            ticks.iter().rposition(|tick| is_in_main_script(tick, builder)).unwrap_or(0)
        } else {
            ticks.len()
        };
        let (mut guesses, mut handed_on, mut kept_in_all) = (0, 0.0, 0.0);
        for (index, (&tick, &next)) in ticks.iter().zip(&ticks[1..]).enumerate() {
            let gap = (next.time - tick.time) as f64;
            let is_guess = index >= first_possible_wait && gap > self.longest_busy_gap(tick, next);
            // A signal that was held up arrives where the thread spent the delay, so the later tick tells of the gap.
            let kept = if is_guess || tick.is_idle() != next.is_idle() { gap.min(self.interval) } else { gap };
            builder.add_sample(tick.stack, handed_on + kept)?;
            tiers.try_push(tick.tier)?;
            handed_on = gap - kept;
            kept_in_all += if tick.is_idle() { gap.min(self.interval) } else { kept };
            if is_guess {
                let filler = builder.symbols.functions.add_synthetic(NO_SAMPLES, Category::Idle)?;
                let stack = builder.call(Stack::EMPTY, filler)?;
                builder.add_sample(stack, std::mem::take(&mut handed_on))?;
                tiers.try_push(None)?;
                guesses += 1;
            }
        }
        // The last tick lasts the mean interval, to which the waits do not add.
        let last = ticks.len() - 1;
        builder.add_sample(ticks[last].stack, handed_on + kept_in_all / last as f64)?;
        tiers.try_push(ticks[last].tier)?;
        Ok(guesses)
    }

    /// A thread that only waited for a core goes on where it was.
    fn longest_busy_gap(&self, tick: Tick, next: Tick) -> f64 {
        let has_turned = tick.entry.zip(next.entry).is_some_and(|(before, after)| before != after);
        self.interval * if has_turned { GAP_BETWEEN_CALLBACKS } else { GAP_WITHIN_A_CALLBACK }
    }
}

/// The event loop starts only when the top level of Node's own main script has returned.
fn is_in_main_script(tick: &Tick, builder: &Builder) -> bool {
    let functions = &builder.symbols.functions;
    tick.entry.is_some_and(|entry| {
        functions[entry].position.line == 1
            && functions.file_of(entry).is_some_and(|file| file.starts_with("node:internal/main/"))
    })
}
