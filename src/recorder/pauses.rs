//! Notices when the whole process stood still, as under SIGSTOP or in a frozen container.
//!
//! One long system call also leaves a thread without samples, but then the service thread keeps its time.

use super::thread::lock;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Mutex;

/// A thread can wait this long for a core.
const SHORTEST: f64 = 50_000.0;
const MOST_KEPT: usize = 256;

struct Pauses {
    /// When the service thread means to wake up.
    due: f64,
    recent: VecDeque<Range<f64>>,
}

static PAUSES: Mutex<Pauses> = Mutex::new(Pauses { due: f64::INFINITY, recent: VecDeque::new() });

impl Pauses {
    fn check(&mut self, now: f64) {
        if now - self.due >= SHORTEST {
            if self.recent.len() == MOST_KEPT {
                self.recent.pop_front();
            }
            self.recent.push_back(self.due..now);
            self.due = now;
        }
    }
}

/// For the service thread, whenever it has woken or goes to sleep.
pub fn expect_wake_up(now: f64, due: f64) {
    let mut pauses = lock(&PAUSES);
    pauses.check(now);
    pauses.due = due;
}

/// The asker may have been the first to run again.
pub fn pauses_since(time: f64, now: f64) -> Vec<Range<f64>> {
    let mut pauses = lock(&PAUSES);
    pauses.check(now);
    pauses.recent.iter().filter(|pause| pause.end > time).cloned().collect()
}
