//! The recorder's one thread of its own. It does what a recorded thread cannot do for itself, and sleeps when there is none.

use super::capture::Owner;
use super::event_loop::now;
use super::pauses::expect_wake_up;
use super::thread::{Request, Thread, lock};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

/// In microseconds, as are all times here.
pub const USUAL_VISIT: f64 = 250_000.0;
/// How long a loop must have waited before its sampler rests.
const QUIET: f64 = 200_000.0;

/// What a recorder wants of the service thread.
#[derive(Default)]
pub struct Duties {
    /// How often to look. Without it, there is nothing to do.
    pub visit: Option<f64>,
    pub guards_signals: bool,
    pub has_ticks: bool,
    pub may_rest: bool,
    pub cool_at: Option<f64>,
    pub owners: Vec<Owner>,
    /// How long the loop will have worked in all when its present turn counts as a stall.
    pub stall_at: Option<f64>,
    /// When the count of ticks last changed, that count, and how long the loop had waited by then.
    pub last_tick: (f64, u64, f64),
}

static SERVICE: OnceLock<std::thread::Thread> = OnceLock::new();

pub fn start() -> std::io::Result<()> {
    static STARTING: Mutex<()> = Mutex::new(());
    let _alone = lock(&STARTING);
    if SERVICE.get().is_none() {
        let handle = std::thread::Builder::new().name("cpuprof".into()).spawn(run)?;
        SERVICE.get_or_init(|| handle.thread().clone());
    }
    Ok(())
}

/// A signal handler may call it.
pub fn wake() {
    SERVICE.get().inspect(|service| service.unpark());
}

/// Signals are ours only while something would be lost to them.
pub fn guard_signals() {
    #[cfg(unix)]
    {
        static DECIDING: Mutex<()> = Mutex::new(());
        let _alone = lock(&DECIDING);
        let is_wanted = Thread::all().iter().any(|thread| lock(&thread.duties).guards_signals);
        if is_wanted { super::signals::guard() } else { super::signals::unguard() }
    }
}

fn run() {
    #[cfg(unix)]
    super::signals::block_all();
    loop {
        expect_wake_up(now(), f64::INFINITY);
        #[cfg(unix)]
        super::signals::serve();
        let sleep = Thread::all().iter().filter_map(|thread| visit(thread)).reduce(f64::min);
        expect_wake_up(now(), now() + sleep.unwrap_or(f64::INFINITY));
        match sleep {
            Some(sleep) => std::thread::park_timeout(Duration::from_micros(sleep as u64)),
            None => std::thread::park(),
        }
    }
}

/// Gives the time until the next visit.
fn visit(thread: &Thread) -> Option<f64> {
    let (idle, now, ticks) = (thread.idle()?, now(), thread.clocks.ticks());
    thread.clocks.drain();
    let mut duties = lock(&thread.duties);
    let (visit, owners) = (duties.visit?, duties.owners.clone());
    if duties.stall_at.take_if(|&mut worked| now - idle >= worked).is_some() {
        thread.ask_when_running(Request::LookForStall);
    }
    if duties.cool_at.take_if(|&mut time| now >= time).is_some() {
        thread.ask(Request::CoolDown);
    }
    let (since, count, idle_then) = duties.last_tick;
    if ticks != count || !duties.may_rest {
        duties.last_tick = (now, ticks, idle);
    } else if now - since >= QUIET && idle - idle_then >= 0.9 * (now - since) {
        thread.ask_when_waiting(Request::Rest);
    }
    #[cfg(unix)]
    if duties.has_ticks && !thread.is_asked(Request::GoFirst) && super::ticks::has_handler_changed() {
        thread.ask_when_running(Request::GoFirst);
    }
    let has_run = duties.has_ticks && ticks != count;
    drop(duties);
    has_run.then(super::native::look_for_addons);
    if !thread.is_asked(Request::Leave) && owners.iter().any(Owner::has_gone) {
        thread.ask(Request::Leave);
    }
    Some(visit)
}
