//! Makes a JavaScript thread hand in its recording, whatever it is doing.
//!
//! A thread that waits in its event loop is woken. One that runs, even an endless loop, a regular expression or
//! `Atomics.wait`, is reached with V8's interrupt, which Node-API does not offer. The safe way to the same interrupt
//! is an inspector session in a helper Worker, which adds over 10 MB to each process and shifts the program's thread ids.

use napi::bindgen_prelude::{Function, FunctionRef, HandleScope};
use napi::threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode};
use napi::{Env, Status};
use napi_derive::napi;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::{Condvar, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// A thread that is blocked in native code, such as `execSync`, sees no interrupt. It is given up after this long.
const PATIENCE: Duration = Duration::from_secs(2);
/// A thread that has put a request off is asked again after this long.
const RETRY: Duration = Duration::from_millis(10);

struct Listener {
    isolate: Isolate,
    wake: ThreadsafeFunction<(), (), (), Status, false, true>,
    state: State,
}

#[derive(Clone, Copy)]
enum State {
    Quiet,
    Asked { reason: i32, since: Instant },
    PutOff { reason: i32 },
    Serving,
}

/// By Node's thread id.
static LISTENERS: Mutex<BTreeMap<u32, Listener>> = Mutex::new(BTreeMap::new());
static SERVED: Condvar = Condvar::new();

thread_local! {
    static SERVE: RefCell<Option<(Env, FunctionRef<(), ()>)>> = const { RefCell::new(None) };
}

fn listeners() -> MutexGuard<'static, BTreeMap<u32, Listener>> {
    LISTENERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `serve` is called on this thread whenever there may be a request for it to take.
#[napi(catch_unwind)]
pub fn listen_for_requests(env: &Env, thread_id: u32, serve: Function<(), ()>) -> napi::Result<()> {
    let wake = serve.build_threadsafe_function().weak::<true>().build()?;
    env.add_env_cleanup_hook(thread_id, |thread_id| {
        listeners().remove(&thread_id);
        SERVED.notify_all();
        SERVE.take();
    })?;
    SERVE.set(Some((*env, serve.create_ref()?)));
    listeners().insert(thread_id, Listener { isolate: Isolate::current(), wake, state: State::Quiet });
    Ok(())
}

/// The reason of the open request, which `finishRequest` must then close. With `later`, the request comes again.
#[napi(catch_unwind)]
pub fn take_request(thread_id: u32, later: bool) -> Option<i32> {
    let mut listeners = listeners();
    let listener = listeners.get_mut(&thread_id)?;
    let State::Asked { reason, .. } = listener.state else { return None };
    listener.state = if later { State::PutOff { reason } } else { State::Serving };
    (!later).then_some(reason)
}

#[napi(catch_unwind)]
pub fn finish_request(thread_id: u32) {
    listeners().entry(thread_id).and_modify(|listener| listener.state = State::Quiet);
    SERVED.notify_all();
}

/// Returns once these workers have served the request. The reason is only passed on to them.
#[napi(catch_unwind)]
pub fn ask_workers(thread_ids: Vec<u32>, reason: i32) {
    ask(&thread_ids, reason);
}

/// Returns whether all have answered. The requests of the others stay open.
pub(super) fn ask(thread_ids: &[u32], reason: i32) -> bool {
    let mut listeners = listeners();
    // A thread that is busy with another request is asked once that is done.
    let mut is_asked = vec![false; thread_ids.len()];
    loop {
        let (mut is_waiting, mut have_answered) = (false, true);
        for (id, is_asked) in thread_ids.iter().zip(&mut is_asked) {
            let Some(listener) = listeners.get_mut(id) else { continue };
            match listener.state {
                State::Quiet if *is_asked => {}
                State::Quiet => {
                    listener.request(reason);
                    (*is_asked, is_waiting) = (true, true);
                }
                State::Asked { since, .. } if since.elapsed() > PATIENCE => have_answered = false,
                State::Asked { .. } | State::Serving => is_waiting = true,
                State::PutOff { reason } => {
                    listener.request(reason);
                    is_waiting = true;
                }
            }
        }
        if !is_waiting {
            return have_answered;
        }
        listeners = SERVED.wait_timeout(listeners, RETRY).unwrap_or_else(PoisonError::into_inner).0;
    }
}

impl Listener {
    fn request(&mut self, reason: i32) {
        self.state = State::Asked { reason, since: Instant::now() };
        self.wake.call((), ThreadsafeFunctionCallMode::NonBlocking);
        if let Some(v8) = V8.as_ref().filter(|_| self.isolate.0 != 0) {
            // SAFETY: V8 allows this call from any thread while the isolate lives. A listener is reached only under
            // the lock, and Node runs the cleanup hook that removes it before it disposes of the isolate.
            unsafe { (v8.request_interrupt)(self.isolate.0, on_interrupt, std::ptr::null_mut()) }
        }
    }
}

/// Runs JavaScript in the middle of other JavaScript, as Node's inspector does for `Runtime.evaluate`.
extern "C" fn on_interrupt(_isolate: usize, _data: *mut c_void) {
    let serve = |env: &Env, serve: &FunctionRef<(), ()>| {
        let scope = HandleScope::create(env)?;
        let serve = serve.borrow_back(env)?;
        // SAFETY: no value that is made in the scope leaves it.
        unsafe { scope.close(serve, |serve| serve.call(())) }
    };
    // A thread that is shutting down cannot run JavaScript, and its cleanup hook closes the request.
    SERVE.try_with(|slot| slot.borrow().as_ref().map(|(env, function)| serve(env, function))).ok();
}

/// The address of a `v8::Isolate`, or 0 in a host that does not export V8.
struct Isolate(usize);

impl Isolate {
    fn current() -> Self {
        // SAFETY: it takes no argument, and only reads a thread-local value.
        Self(V8.as_ref().map_or(0, |v8| unsafe { (v8.current_isolate)() }))
    }
}

/// `v8::Isolate::GetCurrent` and `v8::Isolate::RequestInterrupt`.
struct V8Functions {
    current_isolate: unsafe extern "C" fn() -> usize,
    request_interrupt: unsafe extern "C" fn(usize, extern "C" fn(usize, *mut c_void), *mut c_void),
}

static V8: LazyLock<Option<V8Functions>> = LazyLock::new(|| {
    #[cfg(unix)]
    let (host, current, request) = (
        libloading::os::unix::Library::this(),
        c"_ZN2v87Isolate10GetCurrentEv",
        c"_ZN2v87Isolate16RequestInterruptEPFvPS0_PvES2_",
    );
    #[cfg(windows)]
    let (host, current, request) = (
        libloading::os::windows::Library::this().ok()?,
        c"?GetCurrent@Isolate@v8@@SAPEAV12@XZ",
        c"?RequestInterrupt@Isolate@v8@@QEAAXP6AXPEAV12@PEAX@Z1@Z",
    );
    // SAFETY: a C++ symbol spells out its parameters, so one that is found has these. The host is never unloaded.
    unsafe {
        Some(V8Functions { current_isolate: *host.get(current).ok()?, request_interrupt: *host.get(request).ok()? })
    }
});
