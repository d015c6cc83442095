//! Runs Rust twice in every turn of a thread's event loop: before it asks for events, and before its immediates.
//!
//! Node-API hands out the loop, but none of libuv's functions. The safe way is `setImmediate`, which costs a saturated
//! server about 2% more CPU time.

use crate::error::Error;
use napi::Env;
use std::cell::{Cell, RefCell};
use std::ffi::{c_int, c_void};
use std::rc::Weak;
use std::sync::LazyLock;

/// In microseconds.
#[derive(Clone, Copy)]
pub struct LoopTime {
    /// As `process.hrtime`.
    pub now: f64,
    /// How long the loop has waited for events in all.
    pub idle: f64,
}

pub trait TurnListener {
    /// `polled` is when the loop last began to ask for events, or 0.
    fn on_turn(&self, polled: f64, time: LoopTime);
}

/// It cannot leave its thread, and the loop outlives all that JavaScript can reach there.
#[derive(Clone, Copy)]
pub struct EventLoop {
    uv: &'static Libuv,
    address: *mut c_void,
}

type Listeners = Vec<Weak<dyn TurnListener>>;

thread_local! {
    /// It is set from the first listener to the end of the thread, as long as the handles are open.
    static LISTENERS: RefCell<Option<(EventLoop, Listeners)>> = const { RefCell::new(None) };
    static POLLED: Cell<f64> = const { Cell::new(0.0) };
}

impl EventLoop {
    pub fn of(env: &Env) -> napi::Result<Self> {
        let uv = LIBUV.as_ref().ok_or_else(|| Error::invalid_argument("watch needs the event loop of Node"))?;
        Ok(Self { uv, address: env.get_uv_event_loop()?.cast() })
    }

    pub fn time(self) -> LoopTime {
        // SAFETY: the loop is alive.
        let idle = unsafe { (self.uv.metrics_idle_time)(self.address) };
        LoopTime { now: self.uv.now(), idle: idle as f64 / 1000.0 }
    }

    /// The listener is called until it is dropped. It neither causes a turn nor keeps the thread alive.
    pub fn listen(self, env: &Env, listener: Weak<dyn TurnListener>) -> napi::Result<()> {
        if LISTENERS.with_borrow(Option::is_none) {
            self.open_handle(env, &self.uv.prepare, on_prepare)?;
            self.open_handle(env, &self.uv.check, on_check)?;
        }
        LISTENERS.with_borrow_mut(|slot| {
            let (_, listeners) = slot.get_or_insert((self, Vec::new()));
            listeners.retain(|it| it.strong_count() > 0);
            listeners.push(listener);
        });
        Ok(())
    }

    fn open_handle(self, env: &Env, phase: &Phase, callback: Callback) -> napi::Result<()> {
        let uv = self.uv;
        let handle: Handle = Box::into_raw(Box::new([0; HANDLE_WORDS]));
        env.add_env_cleanup_hook(handle, move |handle| {
            LISTENERS.take();
            // SAFETY: the hook runs once, on the loop's thread. Node turns the loop again before it closes it.
            unsafe { (uv.close)(handle, free_handle) }
        })?;
        // SAFETY: the handle is large enough, and stays where it is until libuv has closed it.
        unsafe {
            (phase.init)(self.address, handle);
            (phase.start)(handle, callback);
            (uv.unref)(handle);
        }
        Ok(())
    }
}

extern "C" fn on_prepare(_: Handle) {
    POLLED.set(LIBUV.as_ref().map_or(0.0, Libuv::now));
}

/// libuv calls the newest check handle first, and Node starts the one for immediates before any program runs.
extern "C" fn on_check(_: Handle) {
    // A listener runs JavaScript, which may add another, so the list is not borrowed during the call.
    let nth = |index| {
        LISTENERS
            .with_borrow(|slot| slot.as_ref().and_then(|(at, all)| Some((*at, all.get(index).map(Weak::upgrade)?))))
    };
    for (event_loop, listener) in (0..).map_while(nth) {
        if let Some(listener) = listener {
            listener.on_turn(POLLED.get(), event_loop.time());
        }
    }
}

extern "C" fn free_handle(handle: Handle) {
    // SAFETY: it came from `Box::into_raw`, and libuv is done with it.
    drop(unsafe { Box::from_raw(handle) });
}

/// Room for a `uv_prepare_t` or a `uv_check_t`, which have 120 bytes on 64-bit Linux.
const HANDLE_WORDS: usize = 32;
type Handle = *mut [u64; HANDLE_WORDS];
type Callback = extern "C" fn(Handle);

/// Of `uv_handle_type`.
const UV_CHECK: c_int = 2;
const UV_PREPARE: c_int = 9;

struct Phase {
    init: unsafe extern "C" fn(*mut c_void, Handle) -> c_int,
    start: unsafe extern "C" fn(Handle, Callback) -> c_int,
}

struct Libuv {
    hrtime: extern "C" fn() -> u64,
    metrics_idle_time: unsafe extern "C" fn(*mut c_void) -> u64,
    prepare: Phase,
    check: Phase,
    unref: unsafe extern "C" fn(Handle),
    close: unsafe extern "C" fn(Handle, Callback),
}

impl Libuv {
    fn now(&self) -> f64 {
        (self.hrtime)() as f64 / 1000.0
    }
}

static LIBUV: LazyLock<Option<Libuv>> = LazyLock::new(|| {
    #[cfg(unix)]
    let host = libloading::os::unix::Library::this();
    #[cfg(windows)]
    let host = libloading::os::windows::Library::this().ok()?;
    // SAFETY: these are the signatures in `uv.h`, which hold for all of libuv 1. The host is never unloaded.
    unsafe {
        let handle_size: unsafe extern "C" fn(c_int) -> usize = *host.get(c"uv_handle_size").ok()?;
        let fits = handle_size(UV_PREPARE).max(handle_size(UV_CHECK)) <= HANDLE_WORDS * size_of::<u64>();
        fits.then_some(Libuv {
            hrtime: *host.get(c"uv_hrtime").ok()?,
            metrics_idle_time: *host.get(c"uv_metrics_idle_time").ok()?,
            prepare: Phase { init: *host.get(c"uv_prepare_init").ok()?, start: *host.get(c"uv_prepare_start").ok()? },
            check: Phase { init: *host.get(c"uv_check_init").ok()?, start: *host.get(c"uv_check_start").ok()? },
            unref: *host.get(c"uv_unref").ok()?,
            close: *host.get(c"uv_close").ok()?,
        })
    }
});
