//! Which of Node's frames, at the bottom of a stack, mean that the event loop has turned.

const MICROTASK_RUNNERS: [&str; 4] = ["processTicksAndRejections", "runMicrotasks", "runNextTicks", "_tickCallback"];

/// Built-ins that use promises. V8 resumes them, like any async function, with nothing below.
const ASYNC_BUILT_INS: [&str; 8] =
    ["promise", "task_queues", "async_hooks", "modules/", "webstreams/", "internal/streams/", "undici", "per_context/"];

/// For a frame of the runtime: whether it is a timer or I/O callback, and not a microtask.
pub fn is_loop_callback(name: &str, file: &str) -> bool {
    !MICROTASK_RUNNERS.contains(&name) && !ASYNC_BUILT_INS.iter().any(|part| file.contains(part))
}

/// With async hooks on, this stands below every callback.
pub fn is_callback_wrapper(name: &str) -> bool {
    name == "callbackTrampoline"
}

pub fn runs_immediates(name: &str) -> bool {
    name == "processImmediate"
}

pub fn runs_microtasks(name: &str) -> bool {
    name == "runMicrotasks"
}

/// Whether a file is one of Node's that only a server runs.
pub fn serves_requests(file: &str) -> bool {
    matches!(file, "node:_http_server" | "_http_server.js" | "node:internal/http2/compat")
}
