//! When the event loop turned and waited. Samples cannot tell: a loaded server is never idle, blocked or not.

use crate::model::Turn;
use std::mem::take;

/// Quicker turns are noted together, so that the log grows no faster than the samples do.
const RESOLUTION: f64 = 1000.0;
/// A shorter wait ends no block.
const SHORTEST_WAIT: f64 = 500.0;

/// One turn of the loop, which ends before its immediates.
#[derive(Clone, Copy, Default)]
pub struct Poll {
    /// The end of the turn before, noted or not.
    previous: f64,
    /// When it asked for events. Any wait comes first, and then their callbacks.
    pub asked: f64,
    pub waited: f64,
    /// How long the loop had waited in all before.
    idle_before: f64,
    end: f64,
    /// The log was taken in the middle of it.
    is_cut: bool,
}

#[derive(Default)]
pub struct TurnLog {
    polls: Vec<Poll>,
    next: Poll,
    noted: f64,
}

impl TurnLog {
    /// `idle` is always how long the loop has waited in all.
    pub fn new(now: f64, idle: f64) -> Self {
        Self {
            polls: Vec::new(),
            next: Poll { previous: now, asked: now, idle_before: idle, ..Poll::default() },
            noted: now,
        }
    }

    pub fn ask_for_events(&mut self, now: f64) {
        self.next.asked = now;
    }

    /// A turn with a sample in it is always noted, so that the sample's wait is known exactly.
    pub fn end_turn(&mut self, now: f64, idle: f64, was_sampled: bool) {
        if was_sampled || now - self.noted >= RESOLUTION {
            self.note(now, idle, false);
        }
        self.next = Poll { previous: now, asked: now, idle_before: idle, ..Poll::default() };
    }

    pub fn take(&mut self, now: f64, idle: f64) -> Vec<Poll> {
        self.note(now, idle, true);
        self.next = Poll { asked: now, idle_before: idle, ..self.next };
        take(&mut self.polls)
    }

    fn note(&mut self, end: f64, idle: f64, is_cut: bool) {
        self.polls.push(Poll { waited: idle - self.next.idle_before, end, is_cut, ..self.next });
        self.noted = end;
    }
}

/// The first noted turn that ends at or after this time.
pub fn poll_at(polls: &[Poll], time: f64) -> Option<&Poll> {
    polls.get(polls.partition_point(|poll| poll.end < time)).or(polls.last())
}

/// How long the loop had waited in all.
pub fn idle_at(polls: &[Poll], time: f64) -> f64 {
    poll_at(polls, time).map_or(0.0, |poll| poll.idle_before + (time - poll.asked).min(poll.waited).max(0.0))
}

/// The moments at which one block ends and the next begins. The last is only the end of the recording.
pub fn turns_of(polls: &[Poll], start: f64, end: f64) -> Vec<Turn> {
    let (mut turns, mut idle) = (Vec::<Turn>::new(), idle_at(polls, start));
    let mut add = |time: f64, idle_then: f64, least_step: f64| {
        if time > start && time <= end && turns.last().is_none_or(|last| time - last.time > least_step) {
            turns.push(Turn { time, waited: idle_then - std::mem::replace(&mut idle, idle_then) });
        }
    };
    for poll in polls {
        let (is_long, idle_after) = (poll.end - poll.previous >= RESOLUTION, poll.idle_before + poll.waited);
        if is_long {
            add(poll.previous, poll.idle_before, 0.0);
        }
        if poll.waited >= SHORTEST_WAIT {
            add(poll.asked, poll.idle_before, 0.0);
            add(poll.end.min(poll.asked + poll.waited), idle_after, 0.0);
        }
        if !poll.is_cut {
            add(poll.end, idle_after, if is_long { 0.0 } else { RESOLUTION });
        }
    }
    add(end, idle_at(polls, end), 0.0);
    turns
}
