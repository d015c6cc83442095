//! Puts a handler of ours in front of V8's for SIGPROF, the signal with which V8 takes each sample.

use super::clocks::Clocks;
use super::signals::{action_of, is_in_same_library, set_action};
use super::thread::lock;
use super::v8::address_in_v8;
use libc::{SIGPROF, c_int, c_void, siginfo_t};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex};

type Handler = extern "C" fn(c_int, *mut siginfo_t, *mut c_void);

/// The handler that ours calls.
static NEXT: AtomicUsize = AtomicUsize::new(0);
/// The handler that was first in line when ours was last known to be called.
static FIRST: Mutex<usize> = Mutex::new(0);

/// For each thread, its clocks. A `thread_local!` of a library may take memory when it is first touched.
static CLOCKS: LazyLock<libc::pthread_key_t> = LazyLock::new(|| {
    let mut key = 0;
    // SAFETY: the key is only written to.
    unsafe { libc::pthread_key_create(&mut key, None) };
    key
});

extern "C" fn on_tick(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    // SAFETY: the key was made before this handler was installed, and `follow` vouches for its value. `NEXT` holds a
    // handler that was installed with `SA_SIGINFO`, as this one was.
    unsafe {
        if let Some(clocks) = libc::pthread_getspecific(*CLOCKS).cast::<Clocks>().as_ref() {
            clocks.note_tick(context);
        }
        if let Some(next) = std::mem::transmute::<usize, Option<Handler>>(NEXT.load(Ordering::Acquire)) {
            next(signal, info, context);
        }
    }
}

/// Sets the clocks that this thread's ticks are noted in.
///
/// # Safety
/// They must live until this is called again.
pub unsafe fn follow(clocks: Option<&Clocks>) {
    // SAFETY: the key is valid.
    unsafe { libc::pthread_setspecific(*CLOCKS, clocks.map_or(std::ptr::null(), std::ptr::from_ref).cast()) };
}

/// When its last sampler stops, V8 puts back the action that it found. By default a tick that was still on its way would
/// then end the process.
pub fn outlive_stray_ticks() {
    extern "C" fn ignore(_: c_int) {}
    let mut action = action_of(SIGPROF);
    if action.sa_sigaction == libc::SIG_DFL {
        (action.sa_sigaction, action.sa_flags) = (ignore as *const () as usize, libc::SA_RESTART);
        set_action(SIGPROF, &action);
    }
}

/// Call it while this thread's sampler runs, since V8 installs its handler when its first one starts.
pub fn go_first(clocks: &Clocks) {
    let (mut first, mut action) = (lock(&FIRST), action_of(SIGPROF));
    let ours = on_tick as *const () as usize;
    // Another profiler's handler may call ours already, and the two would then call each other for ever.
    let calls_ours = || {
        let before = clocks.ticks();
        // SAFETY: a handler is installed. V8's takes no sample that its own thread has not asked for.
        unsafe { libc::raise(SIGPROF) };
        clocks.ticks() > before
    };
    *first = action.sa_sigaction;
    if *first == ours || action.sa_flags & libc::SA_SIGINFO == 0 {
        return;
    }
    if is_in_same_library(*first, address_in_v8()) || !calls_ours() {
        NEXT.store(*first, Ordering::Release);
        (action.sa_sigaction, *first) = (ours, ours);
        set_action(SIGPROF, &action);
    }
}

/// Another profiler has started or stopped, and ours may no longer be called.
pub fn has_handler_changed() -> bool {
    let first = lock(&FIRST);
    *first != action_of(SIGPROF).sa_sigaction
}
