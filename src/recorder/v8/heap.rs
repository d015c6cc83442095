//! V8's sampling heap profiler. The inspector tells either what was allocated or what is alive, never both.

use super::Isolate;
use super::table::{GcCallback, HEAP, HeapFunctions, Object};
use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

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
pub struct HeapNode<'a> {
    name: Object,
    url: Object,
    /// This is 0 for a built-in.
    pub script_id: i32,
    pub start_position: i32,
    /// Both count from 1.
    pub line: i32,
    pub column: i32,
    pub id: u32,
    children: Vector<&'a HeapNode<'a>>,
}

impl<'a> HeapNode<'a> {
    pub fn children(&self) -> &[&'a HeapNode<'a>] {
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

/// It has the invariant of its isolate.
#[derive(Clone, Copy)]
pub struct Heap {
    isolate: Isolate,
    functions: &'static HeapFunctions,
    profiler: Object,
}

// SAFETY: see the invariant.
unsafe impl Send for Heap {}

impl Heap {
    pub fn of(isolate: Isolate) -> Option<Self> {
        let functions = HEAP.as_ref()?;
        // SAFETY: here and below, the isolate is this thread's and is alive.
        Some(Self { isolate, functions, profiler: unsafe { (functions.profiler)(isolate.address) } })
    }

    /// Returns false if the thread's one sampling heap profiler is already running.
    pub fn start_sampling(&self, interval: u32) -> bool {
        unsafe { (self.functions.start)(self.profiler, interval.max(1).into(), STACK_DEPTH, 0) }
    }

    pub fn stop_sampling(&self) {
        unsafe { (self.functions.stop)(self.profiler) }
    }

    pub fn collect_garbage(&self) {
        unsafe { (self.functions.collect)(self.isolate.address) }
    }

    pub fn watch_collections(&self, before: GcCallback) {
        unsafe { (self.functions.add_prologue)(self.isolate.address, before, null_mut(), COLLECTIONS) }
    }

    /// The callback must be one that is watching.
    pub fn unwatch_collections(&self, before: GcCallback) {
        unsafe { (self.functions.remove_prologue)(self.isolate.address, before, null_mut()) }
    }

    /// Shows the samples that no collection has freed yet, with their tree. Gives nothing if sampling has stopped.
    pub fn read<T>(&self, look: impl FnOnce(&HeapNode, &mut dyn Iterator<Item = Sample>) -> T) -> Option<T> {
        let size = size_of::<Sample>() + if self.isolate.layout.has_live_flag { align_of::<Sample>() } else { 0 };
        // SAFETY: V8 allows allocation before a collection. The scope keeps the nodes' strings, the profile is ours
        // until it is deleted, and each sample is read from inside the vector.
        self.isolate.in_handle_scope(|| unsafe {
            let profile = Some((self.functions.profile)(self.profiler)).filter(|it| !it.is_null())?;
            let methods = &**profile.cast::<*const ProfileMethods>();
            let samples = (*(methods.samples)(profile)).items().chunks_exact(size);
            let mut samples = samples.map(|bytes| bytes.as_ptr().cast::<Sample>().read_unaligned());
            let seen = look(&*(methods.root)(profile).cast(), &mut samples);
            (methods.delete)(profile);
            Some(seen)
        })
    }

    pub fn name_of(&self, node: &HeapNode) -> String {
        // SAFETY: here and below, a node is seen only inside the scope of `read`.
        unsafe { self.isolate.text(node.name) }.unwrap_or_default()
    }

    pub fn url_of(&self, node: &HeapNode) -> String {
        unsafe { self.isolate.text(node.url) }.unwrap_or_default()
    }
}
