//! A thread's libuv loop. Node-API hands it out, but none of libuv's functions.

use super::v8::symbol;
use crate::error::Error;
use napi::Env;
use std::ffi::{c_int, c_void};
use std::sync::LazyLock;

/// Invariant: it is used only before its thread's cleanup hook has ended. Only `idle` and `wake` are for other threads.
#[derive(Clone, Copy)]
pub struct EventLoop {
    uv: &'static Libuv,
    address: *mut c_void,
    prepare: Handle,
    check: Handle,
    waker: Handle,
}

// SAFETY: see the invariant.
unsafe impl Send for EventLoop {}

/// As `process.hrtime`, in microseconds. A signal handler may call it once a loop has been opened.
pub fn now() -> f64 {
    LIBUV.as_ref().map_or(0.0, |uv| (uv.hrtime)() as f64 / 1000.0)
}

/// Tells which library libuv is in.
#[cfg(unix)]
pub fn address_in_libuv() -> usize {
    LIBUV.as_ref().map_or(0, |uv| uv.hrtime as usize)
}

impl EventLoop {
    /// None of its handles causes a turn or keeps the thread alive.
    pub fn open(env: &Env, on_wake: Callback) -> napi::Result<Self> {
        let uv = LIBUV.as_ref().ok_or_else(|| Error::invalid_argument("recording needs the event loop of Node"))?;
        let address = env.get_uv_event_loop()?.cast();
        let [prepare, check, waker] = [(); 3].map(|()| Box::into_raw(Box::new([0; HANDLE_WORDS])));
        // SAFETY: each handle is large enough, and stays where it is until libuv has closed it.
        unsafe {
            (uv.prepare.init)(address, prepare);
            (uv.check.init)(address, check);
            (uv.async_init)(address, waker, on_wake);
            [prepare, check, waker].into_iter().for_each(|handle| (uv.unref)(handle));
        }
        Ok(Self { uv, address, prepare, check, waker })
    }

    /// Calls back twice in every turn: before the loop asks for events, and before its immediates. libuv calls the
    /// newest check handle first, and Node starts the one for immediates before any program runs.
    pub fn follow_turns(&self, before_events: Callback, after_events: Callback) {
        // SAFETY: here and below, the loop and its handles are open, by the invariant.
        unsafe {
            (self.uv.prepare.start)(self.prepare, before_events);
            (self.uv.check.start)(self.check, after_events);
        }
    }

    pub fn unfollow_turns(&self) {
        unsafe {
            (self.uv.prepare.stop)(self.prepare);
            (self.uv.check.stop)(self.check);
        }
    }

    /// How many microseconds it has waited for events in all, with a wait that is under way.
    pub fn idle(&self) -> f64 {
        unsafe { (self.uv.metrics_idle_time)(self.address) as f64 / 1000.0 }
    }

    pub fn wake(&self) {
        unsafe { (self.uv.async_send)(self.waker) };
    }

    /// Keeps the sampler's signal out of the loop's waits. libuv counts only what follows the last interruption, so an idle
    /// loop would seem busy to `eventLoopUtilization()`. Gives the flag that this has set, for `unblock_ticks`.
    #[cfg(unix)]
    pub fn block_ticks(&self) -> usize {
        // SAFETY: this option takes one `int`, and `flags` is a field of the loop.
        unsafe {
            let before = *self.flags();
            (self.uv.loop_configure)(self.address, UV_LOOP_BLOCK_SIGNAL, libc::SIGPROF);
            *self.flags() & !before
        }
    }

    /// libuv has no call for this. Left as it is, the flag would hide every wait from the program's other profilers.
    #[cfg(unix)]
    pub fn unblock_ticks(&self, flag: usize) {
        // SAFETY: only a bit that libuv was seen to set in this field is cleared, on the loop's own thread.
        unsafe { *self.flags() &= !flag }
    }

    /// The eighth word of a `uv_loop_t`, whose layout holds for all of libuv 1.
    #[cfg(unix)]
    fn flags(&self) -> *mut usize {
        self.address.cast::<usize>().wrapping_add(7)
    }

    /// Call it once, in the cleanup hook. Node turns the loop again before it closes it.
    pub fn close(self) {
        extern "C" fn free(handle: Handle) {
            // SAFETY: it came from `Box::into_raw`, and libuv is done with it.
            drop(unsafe { Box::from_raw(handle) });
        }
        // SAFETY: the handles are open, and no copy of this value is used afterwards.
        [self.prepare, self.check, self.waker].into_iter().for_each(|handle| unsafe { (self.uv.close)(handle, free) });
    }
}

/// Room for any of the three handles, which have at most 128 bytes on 64-bit Linux and 224 on Windows.
const HANDLE_WORDS: usize = 32;
pub type Handle = *mut [u64; HANDLE_WORDS];
type Callback = extern "C" fn(Handle);

/// `UV_ASYNC`, `UV_CHECK` and `UV_PREPARE`.
const HANDLE_TYPES: [c_int; 3] = [1, 2, 9];
#[cfg(unix)]
const UV_LOOP_BLOCK_SIGNAL: c_int = 0;

struct Phase {
    init: unsafe extern "C" fn(*mut c_void, Handle) -> c_int,
    start: unsafe extern "C" fn(Handle, Callback) -> c_int,
    stop: unsafe extern "C" fn(Handle) -> c_int,
}

struct Libuv {
    hrtime: extern "C" fn() -> u64,
    metrics_idle_time: unsafe extern "C" fn(*mut c_void) -> u64,
    #[cfg(unix)]
    loop_configure: unsafe extern "C" fn(*mut c_void, c_int, ...) -> c_int,
    prepare: Phase,
    check: Phase,
    async_init: unsafe extern "C" fn(*mut c_void, Handle, Callback) -> c_int,
    async_send: unsafe extern "C" fn(Handle) -> c_int,
    unref: unsafe extern "C" fn(Handle),
    close: unsafe extern "C" fn(Handle, Callback),
}

// SAFETY: these are the signatures in `uv.h`, which hold for all of libuv 1.
static LIBUV: LazyLock<Option<Libuv>> = LazyLock::new(|| unsafe {
    let handle_size: unsafe extern "C" fn(c_int) -> usize = symbol(c"uv_handle_size")?;
    let fits = HANDLE_TYPES.iter().all(|&kind| handle_size(kind) <= HANDLE_WORDS * size_of::<u64>());
    fits.then_some(Libuv {
        hrtime: symbol(c"uv_hrtime")?,
        metrics_idle_time: symbol(c"uv_metrics_idle_time")?,
        #[cfg(unix)]
        loop_configure: symbol(c"uv_loop_configure")?,
        prepare: Phase {
            init: symbol(c"uv_prepare_init")?,
            start: symbol(c"uv_prepare_start")?,
            stop: symbol(c"uv_prepare_stop")?,
        },
        check: Phase {
            init: symbol(c"uv_check_init")?,
            start: symbol(c"uv_check_start")?,
            stop: symbol(c"uv_check_stop")?,
        },
        async_init: symbol(c"uv_async_init")?,
        async_send: symbol(c"uv_async_send")?,
        unref: symbol(c"uv_unref")?,
        close: symbol(c"uv_close")?,
    })
});
