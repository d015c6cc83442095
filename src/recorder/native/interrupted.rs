//! What the signal handler reads of the code that it has interrupted. It takes no lock and no memory.

use super::libraries::{Kind, loaded};
use crate::recorder::v8::{Callbacks, Isolate};
use std::ffi::c_void;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// How far up the stack an addon is looked for.
const MOST_WORDS: usize = 2048;

/// The start and the end of each addon's code, up to the first end of 0. What is found with it is checked afterwards, so a
/// torn entry does no harm.
static ADDONS: [[AtomicUsize; 2]; 64] = [const { [const { AtomicUsize::new(0) }; 2] }; 64];

/// Tells the handler of the addons that are loaded now.
pub fn look_for_addons() {
    let mut addons = loaded().into_iter().filter(|it| it.kind == Kind::Addon).map(|it| it.code);
    for [start, end] in &ADDONS {
        let code = addons.next().unwrap_or_default();
        start.store(code.start, Relaxed);
        end.store(code.end, Relaxed);
    }
}

pub struct Stack {
    bounds: Range<usize>,
    callbacks: Option<Callbacks>,
    /// The one function of Node's through which all those of Node-API addons are called.
    node_api: usize,
}

impl Stack {
    /// JavaScript must have called us, with V8's profiler already made.
    pub fn of_this_call(isolate: Isolate) -> Self {
        let (mut start, mut size) = (std::ptr::null_mut(), 0);
        // SAFETY: the attributes are read and destroyed only if they were filled in.
        unsafe {
            let mut attributes = std::mem::zeroed();
            if libc::pthread_getattr_np(libc::pthread_self(), &mut attributes) == 0 {
                libc::pthread_attr_getstack(&attributes, &mut start, &mut size);
                libc::pthread_attr_destroy(&mut attributes);
            }
        }
        let callbacks = Callbacks::of(isolate);
        // SAFETY: a call from JavaScript is on the thread of a live isolate, and `size` is on its stack.
        let node_api = callbacks.as_ref().map_or(0, |it| unsafe { it.running([0, &raw const size as usize, 0, 0]) });
        Self { bounds: start as usize..start as usize + size, callbacks, node_api }
    }

    /// The interrupted address, and one in the native code that JavaScript has called. 0 is none.
    ///
    /// # Safety
    /// `context` must be null, or what the system gave to a handler that is running on this stack's thread,
    /// whose isolate must be alive.
    pub unsafe fn addresses(&self, context: *const c_void) -> [usize; 2] {
        // SAFETY: the caller vouches for it.
        let registers @ [address, top, ..] =
            unsafe { context.cast::<libc::ucontext_t>().as_ref() }.map_or([0; 4], registers);
        let addons = &ADDONS[..ADDONS.iter().take_while(|[_, end]| end.load(Relaxed) != 0).count()];
        // WebAssembly and coroutines have stacks of their own, whose ends we do not know.
        if addons.is_empty() || !self.bounds.contains(&top) || !top.is_multiple_of(size_of::<usize>()) {
            return [address, 0];
        }
        // SAFETY: the caller vouches for the isolate and the registers.
        let called = self.callbacks.as_ref().map_or(0, |it| unsafe { it.running(registers) });
        if called == 0 || called != self.node_api {
            return [address, called];
        }
        // Node-API does not tell which addon it has called, but the nearest return address does.
        let is_in_addon = |word: &usize| addons.iter().any(|[a, b]| (a.load(Relaxed)..b.load(Relaxed)).contains(word));
        let places = (top..self.bounds.end).step_by(size_of::<usize>()).take(MOST_WORDS);
        // SAFETY: each place is aligned, and in the part of this thread's stack that is in use.
        let mut words = places.map(|place| unsafe { (place as *const usize).read_volatile() });
        [address, words.find(is_in_addon).unwrap_or(0)]
    }
}

/// The pointers to the instruction, the stack and the frame, and the link register.
fn registers(_context: &libc::ucontext_t) -> [usize; 4] {
    #[cfg(target_arch = "x86_64")]
    {
        let of = |register: i32| _context.uc_mcontext.gregs[register as usize] as usize;
        [of(libc::REG_RIP), of(libc::REG_RSP), of(libc::REG_RBP), 0]
    }
    #[cfg(target_arch = "aarch64")]
    {
        let machine = &_context.uc_mcontext;
        [machine.pc, machine.sp, machine.regs[29], machine.regs[30]].map(|it| it as usize)
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    [0; 4]
}
