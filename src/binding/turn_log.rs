//! Notes the turns of the event loop for `watch`, as `lib/record/turns.js` does for the others, and calls JavaScript
//! only when it has something to do. All times are in microseconds.

use super::each_turn::{EventLoop, LoopTime, TurnListener};
use napi::Env;
use napi::bindgen_prelude::{Function, FunctionRef, HandleScope};
use napi_derive::napi;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

#[napi(object, object_to_js = false)]
pub struct TurnLogOptions {
    /// Quicker turns are noted together.
    pub resolution: f64,
    /// A turn is long if it did not wait for this long.
    pub long_turn: f64,
    /// The longest time between two calls of `after_turn`, in a loop that turns.
    pub period: f64,
}

struct Log {
    env: Env,
    event_loop: EventLoop,
    options: TurnLogOptions,
    after_turn: FunctionRef<bool, ()>,
    turns: RefCell<Vec<LoopTime>>,
    noted: Cell<f64>,
    previous: Cell<LoopTime>,
    /// When the program's part of this turn began.
    began: Cell<LoopTime>,
    called: Cell<f64>,
}

impl Log {
    fn note(&self, time: LoopTime) {
        let (previous, noted) = (self.previous.replace(time), self.noted.get());
        if time.now - noted >= self.options.resolution {
            let mut turns = self.turns.borrow_mut();
            // A long turn needs its own start.
            if previous.now > noted && time.now - previous.now >= self.options.resolution {
                turns.push(previous);
            }
            turns.push(time);
            self.noted.set(time.now);
        }
    }

    fn is_long(&self, time: LoopTime) -> bool {
        let began = self.began.get();
        (time.now - time.idle) - (began.now - began.idle) >= self.options.long_turn
    }

    fn call(&self, is_long: bool) -> napi::Result<()> {
        let scope = HandleScope::create(&self.env)?;
        let after_turn = self.after_turn.borrow_back(&self.env)?;
        // SAFETY: no value that is made in the scope leaves it.
        unsafe { scope.close(after_turn, |after_turn| after_turn.call(is_long)) }
    }
}

impl TurnListener for Log {
    fn on_turn(&self, polled: f64, time: LoopTime) {
        // A wait ends one block and begins the next, so its two ends are noted too. The second is early if samples
        // interrupted the wait, which the search for stalls puts right.
        let previous = self.previous.get();
        let waited = time.idle - previous.idle;
        if waited > 0.0 && polled >= previous.now {
            self.note(LoopTime { now: polled, idle: previous.idle });
            self.note(LoopTime { now: time.now.min(polled + waited), idle: time.idle });
        }
        self.note(time);
        let is_long = self.is_long(time);
        self.began.set(time);
        if is_long || time.now - self.called.get() >= self.options.period {
            self.called.set(time.now);
            // A thread that is shutting down cannot run JavaScript.
            self.call(is_long).ok();
            self.began.set(self.event_loop.time());
        }
    }
}

#[napi]
pub struct TurnLog(Option<Rc<Log>>);

#[napi]
impl TurnLog {
    /// `after_turn` is told whether the turn was long.
    #[napi(constructor, catch_unwind)]
    pub fn new(env: &Env, options: TurnLogOptions, after_turn: Function<bool, ()>) -> napi::Result<Self> {
        let event_loop = EventLoop::of(env)?;
        let time = event_loop.time();
        let log = Rc::new(Log {
            env: *env,
            event_loop,
            options,
            after_turn: after_turn.create_ref()?,
            turns: RefCell::default(),
            noted: time.now.into(),
            previous: time.into(),
            began: time.into(),
            called: time.now.into(),
        });
        event_loop.listen(env, Rc::<Log>::downgrade(&log))?;
        Ok(Self(Some(log)))
    }

    /// For each turn since the last call, and for this moment: its hrtime, and how long the loop had waited by then.
    #[napi(catch_unwind)]
    pub fn take(&self) -> Vec<f64> {
        let Some(log) = &self.0 else { return Vec::new() };
        let (mut turns, previous, time) = (log.turns.take(), log.previous.get(), log.event_loop.time());
        if previous.now > log.noted.replace(time.now) {
            turns.push(previous);
        }
        turns.iter().chain([&time]).flat_map(|turn| [turn.now, turn.idle]).collect()
    }

    /// Whether the turn that is running has become long.
    #[napi(catch_unwind)]
    pub fn is_in_long_turn(&self) -> bool {
        self.0.as_ref().is_some_and(|log| log.is_long(log.event_loop.time()))
    }

    #[napi(catch_unwind)]
    pub fn stop(&mut self) {
        self.0 = None;
    }
}
