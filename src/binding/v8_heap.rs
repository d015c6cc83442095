//! The few calls of V8's public C++ API that sampling allocations needs. Node-API has none of them, and the inspector
//! tells either what was allocated or what is alive, never both. They are looked up by name, so the addon still loads
//! where they are missing.
//!
//! The layouts are those of `v8-profiler.h`. `lib/record/allocations.js` names the Node versions that have them.

use napi::sys::{self, napi_env, napi_value};
use std::ffi::{CStr, c_int, c_void};
use std::ptr::null_mut;

type Object = *mut c_void;
pub type GcCallback = extern "C" fn(Object, c_int, c_int, Object);

/// The frames that V8 keeps of a stack, which is as many as in a CPU profile.
const STACK_DEPTH: c_int = 255;
/// Scavenges, minor collections and full ones.
const COLLECTIONS: c_int = 0b111;

/// A `std::vector`.
#[repr(C)]
struct Vector<T> {
    begin: *const T,
    end: *const T,
    capacity: *const T,
}

impl<T> Vector<T> {
    fn items(&self) -> &[T] {
        let count = (self.end.addr() - self.begin.addr()) / size_of::<T>();
        // SAFETY: a vector is only ever borrowed from a live profile of V8's, which owns this range.
        if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(self.begin, count) } }
    }
}

/// The start of a `v8::AllocationProfile::Node`.
#[repr(C)]
pub struct Node<'a> {
    pub name: napi_value,
    pub url: napi_value,
    /// This is 0 for a built-in.
    pub script_id: i32,
    pub start_position: i32,
    /// Both count from 1.
    pub line: i32,
    pub column: i32,
    pub id: u32,
    children: Vector<&'a Node<'a>>,
}

impl<'a> Node<'a> {
    pub fn children(&self) -> &[&'a Node<'a>] {
        self.children.items()
    }
}

#[repr(C)]
pub struct Sample {
    pub node_id: u32,
    pub size: usize,
    count: u32,
    pub id: u64,
}

#[repr(C)]
struct ProfileMethods {
    root: unsafe extern "C" fn(Object) -> *const c_void,
    samples: unsafe extern "C" fn(Object) -> *const Vector<u8>,
    destroy: unsafe extern "C" fn(Object),
    delete: unsafe extern "C" fn(Object),
}

/// It belongs to the thread that made it, and must not outlive that thread's environment.
#[derive(Clone, Copy)]
pub struct Heap {
    env: napi_env,
    isolate: Object,
    profiler: Object,
    sample_size: usize,
    start: unsafe extern "C" fn(Object, u64, c_int, c_int) -> bool,
    stop: unsafe extern "C" fn(Object),
    profile: unsafe extern "C" fn(Object) -> Object,
    collect: unsafe extern "C" fn(Object),
    add_prologue: unsafe extern "C" fn(Object, GcCallback, Object, c_int),
    remove_prologue: unsafe extern "C" fn(Object, GcCallback, Object),
}

/// # Safety
/// `F` must be a function pointer with the signature that the mangled name spells.
#[cfg(unix)]
unsafe fn function<F: Copy>(name: &CStr) -> Option<F> {
    // SAFETY: the name ends in a zero, and the caller vouches for the type.
    unsafe { std::mem::transmute_copy(&libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr())) }
}

#[cfg(not(unix))]
unsafe fn function<F: Copy>(_: &CStr) -> Option<F> {
    None
}

impl Heap {
    /// From Node 26 on a sample ends in a flag, which makes it longer.
    pub fn of_this_thread(env: napi_env, has_live_flag: bool) -> Option<Self> {
        // SAFETY: each name spells the signature that it is given, and JavaScript is running on this thread.
        unsafe {
            let isolate = function::<unsafe extern "C" fn() -> Object>(c"_ZN2v87Isolate10GetCurrentEv")?();
            let profiler = function::<unsafe extern "C" fn(Object) -> Object>(c"_ZN2v87Isolate15GetHeapProfilerEv")?;
            Some(Self {
                env,
                isolate,
                profiler: profiler(isolate),
                sample_size: size_of::<Sample>() + if has_live_flag { align_of::<Sample>() } else { 0 },
                start: function(c"_ZN2v812HeapProfiler25StartSamplingHeapProfilerEmiNS0_13SamplingFlagsE")
                    .or_else(|| function(c"_ZN2v812HeapProfiler25StartSamplingHeapProfilerEyiNS0_13SamplingFlagsE"))?,
                stop: function(c"_ZN2v812HeapProfiler24StopSamplingHeapProfilerEv")?,
                profile: function(c"_ZN2v812HeapProfiler20GetAllocationProfileEv")?,
                collect: function(c"_ZN2v87Isolate21LowMemoryNotificationEv")?,
                add_prologue: function(
                    c"_ZN2v87Isolate21AddGCPrologueCallbackEPFvPS0_NS_6GCTypeENS_15GCCallbackFlagsEPvES4_S2_",
                )?,
                remove_prologue: function(
                    c"_ZN2v87Isolate24RemoveGCPrologueCallbackEPFvPS0_NS_6GCTypeENS_15GCCallbackFlagsEPvES4_",
                )?,
            })
        }
    }

    /// Returns false if the thread's one sampling heap profiler is already running.
    pub fn start_sampling(&self, interval: u32) -> bool {
        // SAFETY: here and below, the isolate is this thread's and is alive.
        unsafe { (self.start)(self.profiler, interval.max(1).into(), STACK_DEPTH, 0) }
    }

    pub fn stop_sampling(&self) {
        unsafe { (self.stop)(self.profiler) }
    }

    pub fn collect_garbage(&self) {
        unsafe { (self.collect)(self.isolate) }
    }

    pub fn watch_collections(&self, before: GcCallback) {
        unsafe { (self.add_prologue)(self.isolate, before, null_mut(), COLLECTIONS) }
    }

    /// The callback must be one that is watching.
    pub fn unwatch_collections(&self, before: GcCallback) {
        unsafe { (self.remove_prologue)(self.isolate, before, null_mut()) }
    }

    /// Shows the samples that no collection has freed yet, with their tree. Gives nothing if sampling has stopped.
    pub fn read<T>(&self, look: impl FnOnce(&Node, &mut dyn Iterator<Item = Sample>) -> T) -> Option<T> {
        // SAFETY: V8 allows allocation before a collection. The scope keeps the nodes' strings, the profile is ours
        // until it is deleted, and each sample is read from inside the vector.
        unsafe {
            let mut scope = null_mut();
            if sys::napi_open_handle_scope(self.env, &mut scope) != sys::Status::napi_ok {
                return None;
            }
            let profile = (self.profile)(self.profiler);
            let seen = (!profile.is_null()).then(|| {
                let methods = &**profile.cast::<*const ProfileMethods>();
                let samples = (*(methods.samples)(profile)).items().chunks_exact(self.sample_size);
                let mut samples = samples.map(|bytes| bytes.as_ptr().cast::<Sample>().read_unaligned());
                let seen = look(&*(methods.root)(profile).cast(), &mut samples);
                (methods.delete)(profile);
                seen
            });
            sys::napi_close_handle_scope(self.env, scope);
            seen
        }
    }

    /// For a string of a node, during `read`.
    pub fn text(&self, string: napi_value) -> String {
        let mut length = 0;
        // SAFETY: a `napi_value` is a `v8::Local`, and the buffer has the size that is passed.
        unsafe {
            sys::napi_get_value_string_utf8(self.env, string, null_mut(), 0, &mut length);
            let mut bytes = vec![0u8; length + 1];
            sys::napi_get_value_string_utf8(self.env, string, bytes.as_mut_ptr().cast(), bytes.len(), &mut length);
            String::from_utf8_lossy(&bytes[..length]).into()
        }
    }
}
