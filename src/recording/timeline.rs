//! Puts each sample where its tick was due, and says how much of it was on a core.
//!
//! A tick is a signal, which arrives late if the thread waits for events, for a core or in a system call. The stack has not
//! changed meanwhile. So the time since the tick was due belongs to the late sample, and not to the one before it.

use super::labels::Slot;
use super::stacks::Stacks;
use super::turns::{Poll, idle_at, poll_at};
use super::{NEARLY_AN_INTERVAL, Recording, Tick};
use std::ops::Range;

/// In periods. A tick that is less late than this has only jittered.
const LATE: f64 = 1.5;
/// libuv measures a wait from a little after it asks for events.
const WAKE_UP: f64 = 100.0;
/// In a longer period a thread may lose its core several times, and the clocks cannot tell whether it had one at the end.
const LONGEST_SLICE: f64 = 4000.0;

/// The thread's own clocks at one moment. Both count from any start.
#[derive(Clone, Copy, Default)]
pub struct Reading {
    pub time: f64,
    pub cpu: f64,
    /// How long it has waited for a core, where the system tells.
    pub starved: Option<f64>,
}

/// It lasts until the next.
pub struct Placed {
    pub time: f64,
    pub stack: u32,
    pub label: Option<Slot>,
    /// Shares of its time.
    pub cpu: f64,
    pub starved: f64,
}

/// What the thread did between two ticks, apart from waiting for events.
#[derive(Default)]
struct Usage {
    awake: f64,
    cpu: f64,
    starved: f64,
}

struct Timeline<'a> {
    recording: &'a Recording,
    polls: &'a [Poll],
    period: f64,
    placed: Vec<Placed>,
    /// Since the last tick that stood for itself.
    cpu_since_fair: f64,
}

pub fn place_samples(recording: &Recording) -> Vec<Placed> {
    let polls = recording.polls.as_deref().unwrap_or_default();
    let mut timeline =
        Timeline { recording, polls, period: true_period(recording), placed: Vec::new(), cpu_since_fair: 0.0 };
    let mut before = recording.start;
    for tick in &recording.ticks {
        timeline.fill(before, tick, true);
        before = tick.time;
    }
    let end = Tick { time: recording.end.max(before), stack: Stacks::PROGRAM, label: None, is_parked: false };
    let last = recording.ticks.last().filter(|last| last.stack != Stacks::IDLE);
    timeline.fill(before, &Tick { time: end.time, ..last.cloned().unwrap_or(end) }, false);
    if let Some(first) = timeline.placed.first_mut() {
        first.time = recording.start;
    }
    timeline.placed
}

/// V8 sleeps for the interval after each tick, so they come a little further apart.
fn true_period(recording: &Recording) -> f64 {
    let asked = recording.subject.period();
    let steps = recording.ticks.windows(2).map(|pair| pair[1].time - pair[0].time);
    let mut usual: Vec<_> = steps.filter(|step| (asked..asked * 1.2 + 150.0).contains(step)).collect();
    let middle = usual.len() / 2;
    if usual.is_empty() { asked } else { *usual.select_nth_unstable_by(middle, f64::total_cmp).1 }
}

impl Timeline<'_> {
    /// Places what lies between the tick at `before` and this one. The end of the recording is no sample itself.
    fn fill(&mut self, before: f64, tick: &Tick, is_sample: bool) {
        let (previous, usage) = (self.placed.len().checked_sub(1), self.usage(before, tick.time));
        let mut due = tick.time.min(before + self.period);
        let stack = if tick.is_parked { Stacks::IDLE } else { tick.stack };
        let mut late = None;
        let stand_in = previous.filter(|&index| self.is_interrupted(index, &usage) && stack != Stacks::IDLE);
        self.cpu_since_fair = stand_in.map_or(0.0, |_| self.cpu_since_fair + usage.cpu);
        if let Some(wait) = self.wait_of(tick).filter(|_| is_sample) {
            self.push(due.max(wait.asked), Stacks::IDLE, &None);
        } else {
            let waited = tick.time - before - usage.awake;
            if waited > LATE * self.period {
                self.push(due, Stacks::IDLE, &None);
                due = due.max(before + waited);
            }
            if tick.time - due > LATE * self.period {
                late = Some((self.placed.len(), tick.time - due));
                self.push(due, self.stack_during(due..tick.time, &usage).unwrap_or(stack), &tick.label);
            }
            match stand_in.filter(|_| waited < WAKE_UP).map(|index| &self.placed[index]) {
                _ if !is_sample => {}
                Some(Placed { stack, label, .. }) => self.push(tick.time, *stack, &label.clone()),
                None => self.push(tick.time, stack, &tick.label),
            }
        }
        self.share_out(&usage, previous, late);
    }

    /// Whether the thread lost its core before this sample had its period of CPU. The sample then goes on after the wait.
    /// A thread loses its core mostly at system calls, so the tick that finds it there would give those far too much.
    fn is_interrupted(&self, sample: usize, usage: &Usage) -> bool {
        self.period < LONGEST_SLICE
            && self.placed[sample].stack > Stacks::PAUSED
            && self.cpu_since_fair + usage.cpu < NEARLY_AN_INTERVAL * self.period
            && usage.starved > (usage.awake - usage.cpu).max(0.1 * self.period) / 2.0
    }

    fn push(&mut self, time: f64, stack: u32, label: &Option<Slot>) {
        let label = label.clone().filter(|_| !matches!(stack, Stacks::IDLE | Stacks::PAUSED));
        self.placed.push(Placed { time, stack, label, cpu: 0.0, starved: 0.0 });
    }

    /// The wait for events that held this tick back.
    fn wait_of(&self, tick: &Tick) -> Option<Poll> {
        let poll = *poll_at(self.polls, tick.time).filter(|_| matches!(tick.stack, Stacks::IDLE | Stacks::PROGRAM))?;
        (poll.waited > 0.0 && (poll.asked..=poll.asked + poll.waited + WAKE_UP).contains(&tick.time)).then_some(poll)
    }

    /// What a long gap stands for, if it is not the program's own.
    fn stack_during(&self, gap: Range<f64>, usage: &Usage) -> Option<u32> {
        let mostly_in = |ranges: &[Range<f64>]| {
            let near = ranges[ranges.partition_point(|it| it.end <= gap.start)..].iter();
            let overlaps =
                near.take_while(|it| it.start < gap.end).map(|it| it.end.min(gap.end) - it.start.max(gap.start));
            overlaps.sum::<f64>() >= (gap.end - gap.start) / 2.0
        };
        if mostly_in(&self.recording.pauses) && usage.cpu + usage.starved < usage.awake / 2.0 {
            return Some(Stacks::PAUSED);
        }
        mostly_in(&self.recording.unsampled).then_some(Stacks::PROFILER)
    }

    fn usage(&self, from: f64, to: f64) -> Usage {
        let awake = (to - from - (idle_at(self.polls, to) - idle_at(self.polls, from))).clamp(0.0, to - from);
        let ([cpu_from, starved_from], [cpu_to, starved_to]) = (self.clocks_at(from), self.clocks_at(to));
        // Going to sleep and waking up cost a little of both, which libuv counts as part of the wait.
        let cpu = (cpu_to - cpu_from).clamp(0.0, awake);
        Usage { awake, cpu, starved: (starved_to - starved_from).clamp(0.0, awake - cpu) }
    }

    fn clocks_at(&self, time: f64) -> [f64; 2] {
        let readings = &self.recording.readings;
        let next = readings.partition_point(|it| it.time < time);
        let (Some(a), Some(b)) = (readings.get(next.saturating_sub(1)), readings.get(next).or(readings.last())) else {
            return [0.0; 2];
        };
        let share = if b.time > a.time { (time - a.time) / (b.time - a.time) } else { 0.0 };
        let between = |a: f64, b: f64| a + (b - a) * share;
        [between(a.cpu, b.cpu), a.starved.zip(b.starved).map_or(0.0, |(a, b)| between(a, b))]
    }

    /// The sample of the tick before gets its usage. It ran first, so a late sample gets only the CPU that is left.
    fn share_out(&mut self, usage: &Usage, previous: Option<usize>, late: Option<(usize, f64)>) {
        let ratio = |part: f64, whole: f64, of_nothing| if whole > 0.0 { (part / whole).min(1.0) } else { of_nothing };
        let starved_of_rest = ratio(usage.starved, usage.awake - usage.cpu, 0.0);
        let previous = previous.filter(|&index| self.placed[index].stack != Stacks::IDLE);
        let mut give = |index: usize, cpu: f64| {
            (self.placed[index].cpu, self.placed[index].starved) = (cpu, (1.0 - cpu) * starved_of_rest);
        };
        let Some((late, length)) = late else {
            return previous.into_iter().for_each(|index| give(index, ratio(usage.cpu, usage.awake, 1.0)));
        };
        let first = previous.map_or(0.0, |_| usage.cpu.min(self.period));
        previous.into_iter().for_each(|index| give(index, first / self.period));
        give(late, ratio(usage.cpu - first, length, 0.0));
    }
}
