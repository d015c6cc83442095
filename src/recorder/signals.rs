//! Has the recordings saved before a signal takes its usual effect.
//!
//! The handler stands in front of whatever was installed. It holds its thread until every recorded thread has an
//! interrupt pending, so no further statement of the program runs.

use super::event_loop::address_in_libuv;
use super::service;
use super::thread::lock;
use libc::{SIGABRT, SIGHUP, SIGINT, SIGTERM, c_int};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

/// V8 aborts when the main thread's heap is full.
const SIGNALS: [c_int; 4] = [SIGINT, SIGTERM, SIGHUP, SIGABRT];
/// The handler may have interrupted the holder of a lock that the service thread needs, so it never waits for ever.
const UNTIL_ASKED: Duration = Duration::from_millis(200);
const UNTIL_SAVED: Duration = Duration::from_secs(30);

struct Guard {
    /// libuv's handler, if the program listens for the signal. Otherwise the signal is fatal.
    listener: AtomicUsize,
    has_saved: AtomicBool,
}

static GUARDS: [Guard; 4] = [const { Guard { listener: AtomicUsize::new(0), has_saved: AtomicBool::new(false) } }; 4];
/// What ours has replaced. The handler never reads it.
static REPLACED: Mutex<[Option<libc::sigaction>; 4]> = Mutex::new([None; 4]);

/// The signal of which the process is about to die, or 0.
static FATAL: AtomicI32 = AtomicI32::new(0);
/// The thread that took it, which cannot answer after an abort.
static TAKER: AtomicUsize = AtomicUsize::new(0);
static WANTS_SNAPSHOT: AtomicBool = AtomicBool::new(false);
static ARE_ASKED: AtomicBool = AtomicBool::new(false);

pub fn action_of(signal: c_int) -> libc::sigaction {
    // SAFETY: all zeros is a valid `sigaction`, and without a new action the call only fills it in.
    unsafe {
        let mut action = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action);
        action
    }
}

pub fn set_action(signal: c_int, action: &libc::sigaction) {
    // SAFETY: every action here has a handler of the host's or of ours, and neither is ever unloaded.
    unsafe { libc::sigaction(signal, action, std::ptr::null_mut()) };
}

pub fn is_in_same_library(a: usize, b: usize) -> bool {
    // SAFETY: `dladdr` takes any address, and only fills in `info`.
    let base = |address: usize| unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        (libc::dladdr(address as *const _, &mut info) != 0).then_some(info.dli_fbase)
    };
    base(a).is_some_and(|it| Some(it) == base(b))
}

pub fn this_thread() -> usize {
    // SAFETY: it cannot fail.
    unsafe { libc::pthread_self() as usize }
}

extern "C" fn on_signal(signal: c_int) {
    let Some(guard) = SIGNALS.iter().position(|&it| it == signal).map(|index| &GUARDS[index]) else { return };
    let hold = |limit: Duration, is_done: &dyn Fn() -> bool| {
        let since = Instant::now();
        service::wake();
        while !is_done() && since.elapsed() < limit {
            std::thread::sleep(Duration::from_micros(200));
        }
    };
    // SAFETY: it is 0, or libuv's handler, which takes only the signal.
    match unsafe { std::mem::transmute::<usize, Option<extern "C" fn(c_int)>>(guard.listener.load(SeqCst)) } {
        Some(listener) => {
            // The program may go on for hours, or be killed because it does not.
            if !guard.has_saved.swap(true, SeqCst) {
                WANTS_SNAPSHOT.store(true, SeqCst);
                hold(UNTIL_ASKED, &|| !WANTS_SNAPSHOT.load(SeqCst));
            }
            listener(signal);
        }
        None => {
            if FATAL.load(SeqCst) == 0 {
                TAKER.store(if signal == SIGABRT { this_thread() } else { 0 }, SeqCst);
                FATAL.store(signal, SeqCst);
            }
            if signal != SIGABRT {
                return hold(UNTIL_ASKED, &|| ARE_ASKED.load(SeqCst));
            }
            hold(UNTIL_SAVED, &|| FATAL.load(SeqCst) == 0);
            // It is raised here, so that a core file shows the thread that aborted.
            // SAFETY: both calls are allowed in a handler.
            unsafe {
                if action_of(signal).sa_sigaction == on_signal as *const () as usize {
                    libc::signal(signal, libc::SIG_DFL);
                }
                libc::raise(signal);
            }
        }
    }
}

/// Call it again whenever libuv has installed or removed its handler.
pub fn guard() {
    let (mut replaced, ours) = (lock(&REPLACED), on_signal as *const () as usize);
    for (index, signal) in SIGNALS.into_iter().enumerate() {
        let found = action_of(signal);
        let is_default = found.sa_sigaction == libc::SIG_DFL;
        // Node's own handler, which restores the terminal and dies, is one that runs only once.
        let is_listener =
            found.sa_flags & libc::SA_RESETHAND == 0 && is_in_same_library(found.sa_sigaction, address_in_libuv());
        // Whoever came after us, such as another copy of this package, passes the signal on.
        let is_later = replaced[index].is_some() && !is_default && !is_listener;
        if [ours, libc::SIG_IGN].contains(&found.sa_sigaction) || is_later {
            continue;
        }
        replaced[index] = Some(found);
        GUARDS[index].listener.store(if is_listener { found.sa_sigaction } else { 0 }, SeqCst);
        let mut action = found;
        (action.sa_sigaction, action.sa_flags) = (ours, libc::SA_RESTART);
        // SAFETY: the mask is only written to. No tick is taken in the handler, whose time is not the program's.
        unsafe { libc::sigfillset(&raw mut action.sa_mask) };
        set_action(signal, &action);
    }
}

pub fn unguard() {
    for (replaced, signal) in lock(&REPLACED).iter_mut().zip(SIGNALS) {
        if let Some(action) =
            replaced.take().filter(|_| action_of(signal).sa_sigaction == on_signal as *const () as usize)
        {
            set_action(signal, &action);
        }
    }
}

pub fn is_dying() -> bool {
    FATAL.load(SeqCst) != 0
}

/// For the service thread, on which no handler may run: it would wait for itself.
pub fn block_all() {
    // SAFETY: the set is filled before it is read.
    unsafe {
        let mut all = std::mem::zeroed();
        libc::sigfillset(&mut all);
        libc::pthread_sigmask(libc::SIG_BLOCK, &all, std::ptr::null_mut());
    }
}

/// Does what the handler has asked of the service thread.
pub fn serve() {
    if WANTS_SNAPSHOT.load(SeqCst) {
        super::endings::ask_for_snapshots();
        WANTS_SNAPSHOT.store(false, SeqCst);
    }
    let signal = FATAL.load(SeqCst);
    if signal == 0 {
        return;
    }
    super::endings::save_all_threads(|| ARE_ASKED.store(true, SeqCst), TAKER.load(SeqCst));
    unguard();
    if signal != SIGABRT {
        // SAFETY: the signal is unblocked for this thread alone, which takes it before `raise` returns.
        unsafe {
            let mut only = std::mem::zeroed();
            libc::sigemptyset(&mut only);
            libc::sigaddset(&mut only, signal);
            libc::pthread_sigmask(libc::SIG_UNBLOCK, &only, std::ptr::null_mut());
            libc::raise(signal);
        }
        block_all();
    }
    // The first process of a container outlives a signal that it does not handle.
    ARE_ASKED.store(false, SeqCst);
    FATAL.store(0, SeqCst);
}
