//! The one JavaScript function that the recorder calls, and only where JavaScript may run.

use napi::bindgen_prelude::{Function, FunctionRef};
use napi::{Env, JsValue, sys};
use serde_json::Value;
use std::cell::RefCell;
use std::ptr::null_mut;
use std::rc::Rc;

/// It takes an event and gives its answer, both as JSON. `lib/record/recorder.js` lists them.
pub type Hook<'a> = Function<'a, String, Option<String>>;

struct Held(Env, FunctionRef<String, Option<String>>);

thread_local! {
    static HOOK: RefCell<Option<Rc<Held>>> = const { RefCell::new(None) };
}

pub fn set(env: &Env, hook: Hook) -> napi::Result<()> {
    HOOK.set(Some(Rc::new(Held(*env, hook.create_ref()?))));
    Ok(())
}

pub fn clear() {
    HOOK.take();
}

fn in_scope<T>(work: impl FnOnce(&Env, Hook) -> Option<T>) -> Option<T> {
    let (held, mut scope) = (HOOK.with_borrow(Clone::clone)?, null_mut());
    let env = held.0.raw();
    // SAFETY: the hook is cleared before its environment goes, and no value that is made in the scope leaves it.
    unsafe {
        (sys::napi_open_handle_scope(env, &mut scope) == sys::Status::napi_ok).then_some(())?;
        let result = held.1.borrow_back(&held.0).ok().and_then(|hook| work(&held.0, hook));
        sys::napi_get_and_clear_last_exception(env, &mut null_mut());
        sys::napi_close_handle_scope(env, scope);
        result
    }
}

/// Nothing else of the program's runs meanwhile. A thread that is shutting down gives no answer.
pub fn ask(event: &Value) -> Option<String> {
    in_scope(|_, hook| hook.call(event.to_string()).ok().flatten())
}

/// From the event loop, as a callback of its own, after which promises go on.
pub fn tell(event: &Value) {
    in_scope(|env, hook| {
        let (text, receiver) = (env.create_string(event.to_string()).ok()?.raw(), env.get_global().ok()?.raw());
        // SAFETY: the values are of this scope, and there is one argument.
        Some(unsafe { sys::napi_make_callback(env.raw(), null_mut(), receiver, hook.raw(), 1, &text, &mut null_mut()) })
    });
}
