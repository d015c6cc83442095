//! Frees a handle's data once V8 has collected its object, without waiting for the event loop.
//!
//! Node-API runs finalizers only when the loop turns, so a synchronous loop would keep all that it ever made.
//! A weak reference is cleared by the collection itself, so each new handle pays for a look at some older ones.

use crate::error::Error;
use napi::bindgen_prelude::This;
use napi::{Env, JsValue, check_status, sys};
use std::cell::{Cell, Ref, RefCell, RefMut};
use std::ptr::null_mut;
use std::rc::{Rc, Weak};

/// What any handle costs, however little it holds.
const LEAST_SIZE: usize = 2048;
/// A handle pays for one look for each of these bytes, so large ones are freed soon and small ones stay cheap.
const BYTES_PER_LOOK: usize = 1024;

/// Handing this much back to the system takes a millisecond or more, which the next analysis need not wait for.
const LEAST_FREED_APART: usize = 8 << 20;

/// The data of one JavaScript object, as a field of its class.
///
/// Invariant: it is dropped on its thread while its environment lives, either in the call that made it or in the
/// object's finalizer, which Node also runs when a worker ends. So `env` is valid in every slot that exists.
pub struct Held<T>(Rc<Slot<T>>);

struct Slot<T> {
    env: Env,
    /// Boxed, since the slot itself stays until the finalizer runs.
    data: RefCell<Option<Box<T>>>,
    /// What V8 has been told, so that it collects in time.
    size: Cell<usize>,
    /// Weak. Null before `watch` and after `release`, which alone deletes it.
    owner: Cell<sys::napi_ref>,
}

impl<T: Send + 'static> Held<T> {
    pub fn new(env: &Env, data: T, size: usize) -> Self {
        let (data, owner) = (RefCell::new(Some(Box::new(data))), Cell::new(null_mut()));
        let held = Self(Rc::new(Slot { env: *env, data, size: Cell::new(0), owner }));
        held.set_size(size);
        held
    }

    /// The same, in a constructor, where the object exists already.
    pub fn by(env: &Env, owner: This, data: T, size: usize) -> napi::Result<Self> {
        let held = Self::new(env, data, size);
        held.watch(owner).map(|()| held)
    }

    /// Until this is called, only the finalizer frees the data.
    pub fn watch(&self, owner: This) -> napi::Result<()> {
        if self.0.owner.get().is_null() {
            // SAFETY: `env` is valid by the invariant, and `owner` is a value of the running call.
            check_status!(unsafe {
                sys::napi_create_reference(self.0.env.raw(), owner.object.raw(), 0, self.0.owner.as_ptr())
            })?;
            WATCHED.with_borrow_mut(|watched| {
                watched.sweep_if_paid();
                watched.slots.push(Rc::<Slot<T>>::downgrade(&self.0));
            });
        }
        Ok(())
    }

    pub fn set_size(&self, size: usize) {
        let size = size.max(LEAST_SIZE);
        WATCHED.with_borrow_mut(|watched| watched.paid_bytes += size.saturating_sub(self.0.size.get()));
        self.0.tell_size(size);
    }

    pub fn get(&self) -> napi::Result<Ref<'_, T>> {
        Ref::filter_map(self.0.data.borrow(), Option::as_deref).map_err(|_| disposed())
    }

    pub fn get_mut(&self) -> napi::Result<RefMut<'_, T>> {
        RefMut::filter_map(self.0.data.borrow_mut(), Option::as_deref_mut).map_err(|_| disposed())
    }

    pub fn release(&self) {
        self.0.release();
    }
}

impl<T> Drop for Held<T> {
    fn drop(&mut self) {
        self.0.release();
    }
}

fn disposed() -> napi::Error {
    Error::invalid_argument("the profile has been disposed").into()
}

impl<T> Slot<T> {
    fn tell_size(&self, size: usize) {
        let change = size as i64 - self.size.replace(size) as i64;
        if change != 0 {
            // This fails only while the environment shuts down.
            self.env.adjust_external_memory(change).ok();
        }
    }

    fn release(&self) {
        self.data.take();
        self.tell_size(0);
        let owner = self.owner.replace(null_mut());
        if !owner.is_null() {
            // SAFETY: `env` is valid by the invariant, and the slot has just given up the only copy of `owner`.
            unsafe { sys::napi_delete_reference(self.env.raw(), owner) };
        }
    }
}

trait Sweepable {
    /// Releases the data if its object is gone. Returns whether there is still something to watch.
    fn sweep(&self) -> bool;
}

impl<T: Send + 'static> Sweepable for Slot<T> {
    fn sweep(&self) -> bool {
        let (owner, mut object) = (self.owner.get(), null_mut());
        if owner.is_null() {
            return false;
        }
        // SAFETY: `env` is valid by the invariant, and a reference that is not null has not been deleted.
        let status = unsafe { sys::napi_get_reference_value(self.env.raw(), owner, &mut object) };
        let is_gone = status == sys::Status::napi_ok && object.is_null();
        if is_gone {
            if let Some(data) = self.data.take().filter(|_| self.size.get() >= LEAST_FREED_APART) {
                rayon::spawn(move || drop(data));
            }
            self.release();
        }
        !is_gone
    }
}

/// It owns nothing of Node's, so it can end after the thread's environment has.
struct Watched {
    slots: Vec<Weak<dyn Sweepable>>,
    paid_bytes: usize,
}

thread_local! {
    static WATCHED: RefCell<Watched> = const { RefCell::new(Watched { slots: Vec::new(), paid_bytes: 0 }) };
}

impl Watched {
    fn sweep_if_paid(&mut self) {
        if self.paid_bytes / BYTES_PER_LOOK >= self.slots.len() {
            self.paid_bytes = 0;
            self.slots.retain(|slot| slot.upgrade().is_some_and(|slot| slot.sweep()));
        }
    }
}
