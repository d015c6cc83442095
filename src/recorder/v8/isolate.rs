//! A thread's isolate: reaching it from outside, its endings, and its scripts.

use super::table::{CodeEvent, Functions, HeapLimitCallback, Layout, Object, V8, layout_of};
use napi::sys::{self, napi_env};
use std::ptr::null_mut;

const CODE_ADDED: i32 = 0;

/// Invariant: it is used only before its thread's cleanup hook has ended, and only on that thread, but for `interrupt`.
#[derive(Clone, Copy)]
pub struct Isolate {
    pub(super) v8: &'static Functions,
    pub(super) layout: Layout,
    pub(super) address: Object,
    pub(super) env: napi_env,
    environment: Object,
}

// SAFETY: see the invariant.
unsafe impl Send for Isolate {}

/// A script of which V8 has just compiled a part.
pub struct Script<'a>(&'a Isolate, Object);

impl Isolate {
    /// Call it from JavaScript. Gives nothing for a Node that is not in the table.
    pub fn current(env: napi_env, node_major: u32) -> Option<Self> {
        let (v8, layout) = (V8.as_ref()?, layout_of(node_major)?);
        // SAFETY: a call from JavaScript has an isolate, a context and a handle scope.
        unsafe {
            let address = (v8.current_isolate)();
            let environment = (v8.environment)(v8.current_context.call(address));
            (!environment.is_null()).then_some(Self { v8, layout, address, env, environment })
        }
    }

    /// Reaches a thread that never yields: an endless loop, a regular expression or `Atomics.wait`. The callback must
    /// run no JavaScript.
    pub fn interrupt(&self, callback: extern "C" fn(Object, Object)) {
        // SAFETY: V8 allows this from any thread while the isolate lives.
        unsafe { (self.v8.request_interrupt)(self.address, callback, null_mut()) }
    }

    /// It runs once: after the program's `exit` listeners, or before the process signals or replaces itself.
    pub fn at_exit(&self, callback: extern "C" fn(Object)) {
        // SAFETY: the environment is alive, by the invariant.
        unsafe { (self.v8.at_exit)(self.environment, callback, null_mut()) }
    }

    /// Adds an idle sample to every running profile. Call it as the loop is about to wait, when Node too says it is idle.
    #[cfg(unix)]
    pub fn sample_idle(&self) {
        if let Some(functions) = super::table::IDLE.as_ref() {
            // SAFETY: the isolate is alive, by the invariant. Two zeros are an empty `std::optional`.
            unsafe {
                (functions.set_idle)(self.address, true);
                (functions.collect_sample)(self.address, 0, 0);
            }
        }
    }

    /// V8 calls only the callback that was added last.
    pub fn add_heap_limit_callback(&self, callback: HeapLimitCallback) {
        // SAFETY: the isolate is alive, by the invariant.
        unsafe { (self.v8.add_heap_limit_callback)(self.address, callback, null_mut()) }
    }

    /// # Safety
    /// The callback must be one that was added, or V8 aborts.
    pub unsafe fn remove_heap_limit_callback(&self, callback: HeapLimitCallback) {
        // SAFETY: the caller vouches for the callback. A limit of 0 leaves the heap's as it is.
        unsafe { (self.v8.remove_heap_limit_callback)(self.address, callback, 0) }
    }

    /// Tells of every script that is compiled from now on. `with_earlier` walks the heap for the others.
    pub fn watch_scripts<W: ScriptWatcher>(&self, with_earlier: bool) {
        extern "C" fn on_code<W: ScriptWatcher>(event: &CodeEvent) {
            // Only this kind of event has its script set.
            if event.kind == CODE_ADDED && !event.script.is_null() {
                W::on_script(|isolate| Script(isolate, event.script));
            }
        }
        // SAFETY: the isolate is alive, by the invariant.
        unsafe { (self.v8.set_code_handler)(self.address, with_earlier.into(), Some(on_code::<W>)) }
    }

    pub fn unwatch_scripts(&self) {
        // SAFETY: the isolate is alive, by the invariant.
        unsafe { (self.v8.set_code_handler)(self.address, 0, None) }
    }

    /// No handle that `work` makes may leave it.
    pub(super) fn in_handle_scope<T>(&self, work: impl FnOnce() -> Option<T>) -> Option<T> {
        let mut scope = null_mut();
        // SAFETY: the environment is alive, by the invariant, and the scope that is closed is the innermost.
        unsafe {
            (sys::napi_open_handle_scope(self.env, &mut scope) == sys::Status::napi_ok).then_some(())?;
            let result = work();
            sys::napi_close_handle_scope(self.env, scope);
            result
        }
    }

    /// # Safety
    /// `value` must be an empty `v8::Local`, or one of an open scope.
    pub(super) unsafe fn text(&self, value: Object) -> Option<String> {
        let mut length = 0;
        // SAFETY: a `napi_value` is a `v8::Local`, and the buffer has the size that is passed.
        unsafe {
            let status = sys::napi_get_value_string_utf8(self.env, value.cast(), null_mut(), 0, &mut length);
            (status == sys::Status::napi_ok).then_some(())?;
            let mut bytes = vec![0u8; length + 1];
            sys::napi_get_value_string_utf8(
                self.env,
                value.cast(),
                bytes.as_mut_ptr().cast(),
                bytes.len(),
                &mut length,
            );
            Some(String::from_utf8_lossy(&bytes[..length]).into())
        }
    }
}

pub trait ScriptWatcher {
    /// Is called in the middle of compiling. `script` takes the isolate of the calling thread.
    fn on_script(script: impl for<'a> FnOnce(&'a Isolate) -> Script<'a>);
}

impl Script<'_> {
    pub fn id(&self) -> i32 {
        // SAFETY: here and below, the script's handle lives as long as its event. A `Local` is its own `this`.
        unsafe { (self.0.v8.script_id)(self.1) }
    }

    pub fn url(&self) -> Option<String> {
        self.0.in_handle_scope(|| unsafe { self.0.text(self.0.v8.script_name.call(self.1)) })
    }

    /// What its `sourceMappingURL` comment says.
    pub fn map_link(&self) -> Option<String> {
        self.0.in_handle_scope(|| unsafe { self.0.text(self.0.v8.script_map_link.call(self.1)) })
    }
}
