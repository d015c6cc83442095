//! A recorded thread, as other threads and V8's callbacks reach it.

use super::allocations::Allocations;
use super::captures::Recorder;
use super::clocks::Clocks;
use super::event_loop::{EventLoop, Handle};
use super::hook::{self, Hook};
use super::scripts::Scripts;
use super::service::Duties;
use super::v8::{Isolate, Object};
use super::{endings, service};
use crate::error::{Error, Result};
use napi::Env;
use serde::Deserialize;
use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError};

/// What the code that is running may do to a thread's isolate.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    /// It is a call from JavaScript or a callback of the event loop, so JavaScript may run.
    Script,
    /// It is on the thread, in an interrupt or an ending.
    Thread,
    /// It is on another thread or inside a collection, and must leave the heap alone.
    Outside,
}

/// What one thread can ask of another.
#[derive(Clone, Copy)]
pub enum Request {
    /// Save for good, and stand still: the process is about to die.
    Die = 1,
    /// Save what there is, and go on.
    Snapshot = 2,
    /// The loop has not turned for long.
    LookForStall = 4,
    /// Nothing has run for a while, so the sampler can stop until something does.
    Rest = 8,
    Resume = 16,
    /// Nothing has been recorded for a while.
    CoolDown = 32,
    /// Whoever wanted a recording has gone.
    Leave = 64,
    /// Another profiler has changed the handler of the ticks.
    #[cfg(unix)]
    GoFirst = 128,
}

/// What JavaScript knows of its thread.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Host {
    pub node_major: u32,
    pub thread_id: i64,
    pub own_folder: String,
}

pub struct Thread {
    pub id: i64,
    #[cfg(unix)]
    pub system_id: usize,
    /// Its own thread never waits for this: it may hold it further out, and another thread takes it only to end it.
    pub recorder: Mutex<Recorder>,
    pub clocks: Clocks,
    pub scripts: Scripts,
    pub allocations: Allocations,
    pub duties: Mutex<Duties>,
    /// It has done what `Request::Die` asks.
    pub has_saved: AtomicBool,
    requests: AtomicU32,
    /// The cleanup hook takes this away, so whoever holds it knows that the loop and the isolate live.
    door: Mutex<Option<(EventLoop, Option<Isolate>)>>,
}

static THREADS: Mutex<Vec<Arc<Thread>>> = Mutex::new(Vec::new());

thread_local! {
    static CURRENT: RefCell<Option<Arc<Thread>>> = const { RefCell::new(None) };
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn try_lock<T>(mutex: &Mutex<T>) -> Option<MutexGuard<'_, T>> {
    match mutex.try_lock() {
        Ok(guard) => Some(guard),
        Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
        Err(TryLockError::WouldBlock) => None,
    }
}

impl Thread {
    /// Prepares the calling thread, which stays so until it ends. A later call only replaces the hook.
    pub fn open(env: &Env, host: Host, hook: Hook) -> napi::Result<()> {
        hook::set(env, hook)?;
        if CURRENT.with_borrow(Option::is_some) {
            return Ok(());
        }
        service::start()?;
        let (event_loop, isolate) = (EventLoop::open(env, on_wake)?, Isolate::current(env.raw(), host.node_major));
        let thread = Arc::new(Self {
            id: host.thread_id,
            #[cfg(unix)]
            system_id: super::signals::this_thread(),
            recorder: Mutex::new(Recorder::new(host, event_loop, isolate)),
            clocks: Clocks::default(),
            scripts: Scripts::default(),
            allocations: Allocations::default(),
            duties: Mutex::default(),
            has_saved: AtomicBool::new(false),
            requests: AtomicU32::new(0),
            door: Mutex::new(Some((event_loop, isolate))),
        });
        lock(&THREADS).push(thread.clone());
        CURRENT.set(Some(thread));
        // This also runs in a worker that is terminated, or outlived by its process.
        env.add_env_cleanup_hook((), |()| Self::close())?;
        Ok(())
    }

    fn close() {
        Self::in_callback(endings::at_cleanup);
        let Some(thread) = CURRENT.take() else { return };
        lock(&THREADS).retain(|other| !Arc::ptr_eq(other, &thread));
        lock(&thread.door).take().into_iter().for_each(|(event_loop, _)| event_loop.close());
        hook::clear();
        service::guard_signals();
    }

    pub fn all() -> Vec<Arc<Self>> {
        lock(&THREADS).clone()
    }

    #[inline]
    pub fn with_current<T>(work: impl FnOnce(&Self) -> T) -> Option<T> {
        CURRENT.try_with(|current| current.try_borrow().ok()?.as_deref().map(work)).ok()?
    }

    /// For a callback of V8's, Node's or libuv's, which a panic must not leave.
    pub fn in_callback(work: impl FnOnce(&Self)) {
        _ = catch_unwind(AssertUnwindSafe(|| Self::with_current(work)));
    }

    /// For a call from JavaScript.
    #[inline]
    pub fn with_recorder<T>(work: impl FnOnce(&mut Recorder, &Self) -> Result<T>) -> Result<T> {
        let result = Self::with_current(|thread| Some(work(&mut *try_lock(&thread.recorder)?, thread)));
        result.flatten().unwrap_or_else(|| Err(Error::invalid_argument("this thread's recorder has ended")))
    }

    /// For a call that has nothing to say if the recorder has ended.
    #[inline]
    pub fn if_open(work: impl FnOnce(&mut Recorder, &Self)) {
        Self::with_current(|thread| try_lock(&thread.recorder).map(|mut recorder| work(&mut recorder, thread)));
    }

    /// It is served in an interrupt if JavaScript runs first, and else by the event loop.
    pub fn ask(&self, request: Request) {
        self.send(request, true, true);
    }

    /// It is served when the thread next runs JavaScript.
    pub fn ask_when_running(&self, request: Request) {
        self.send(request, true, false);
    }

    pub fn ask_when_waiting(&self, request: Request) {
        self.send(request, false, true);
    }

    fn send(&self, request: Request, interrupts: bool, wakes: bool) {
        self.requests.fetch_or(request as u32, SeqCst);
        if let Some((event_loop, isolate)) = &*lock(&self.door) {
            isolate.iter().filter(|_| interrupts).for_each(|isolate| isolate.interrupt(on_interrupt));
            wakes.then(|| event_loop.wake());
        }
    }

    pub fn is_asked(&self, request: Request) -> bool {
        self.requests.load(SeqCst) & request as u32 != 0
    }

    pub fn take_request(&self, request: Request) -> bool {
        self.requests.fetch_and(!(request as u32), SeqCst) & request as u32 != 0
    }

    /// How long its loop has waited in all.
    pub fn idle(&self) -> Option<f64> {
        lock(&self.door).as_ref().map(|(event_loop, _)| event_loop.idle())
    }

    /// Our own work is finished first, since it may be the writing of a file.
    pub fn serve(&self, access: Access) {
        if self.requests.load(SeqCst) == 0 || try_lock(&self.recorder).is_some_and(|it| it.notes.is_in_own_work()) {
            return;
        }
        // The service thread ends one whose loop does not turn in time.
        let waits = access != Access::Script && try_lock(&self.recorder).is_some_and(|it| it.is_saved_by_script());
        if !waits && self.take_request(Request::Die) {
            endings::save_and_stand_still(self, access);
        }
        try_lock(&self.recorder).into_iter().for_each(|mut recorder| recorder.serve(self, access));
    }

    /// Passes on to JavaScript what has happened. Call it from the event loop.
    pub fn deliver_events(&self) {
        let events = try_lock(&self.recorder).map(|mut recorder| std::mem::take(&mut recorder.events));
        events.iter().flatten().for_each(hook::tell);
    }
}

extern "C" fn on_interrupt(_: Object, _: Object) {
    Thread::in_callback(|thread| thread.serve(Access::Thread));
}

extern "C" fn on_wake(_: Handle) {
    Thread::in_callback(|thread| {
        thread.serve(Access::Script);
        thread.deliver_events();
    });
}
