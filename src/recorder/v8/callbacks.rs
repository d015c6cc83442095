//! Which native function JavaScript has called. V8's own samples leave it out while that function is in V8's API.

use super::Isolate;
use super::table::{Object, STACK, StackFunctions};

pub struct Callbacks {
    functions: &'static StackFunctions,
    isolate: Object,
}

// SAFETY: `running` is the only use, and is for the isolate's own thread.
unsafe impl Send for Callbacks {}
// SAFETY: as above.
unsafe impl Sync for Callbacks {}

impl Callbacks {
    pub fn of(isolate: Isolate) -> Option<Self> {
        Some(Self { functions: STACK.as_ref()?, isolate: isolate.address })
    }

    /// Its address, or 0 if there is none or it has called JavaScript in turn. V8 allows this in a signal handler.
    ///
    /// # Safety
    /// The isolate must be alive and this thread's, and the registers this thread's or 0.
    pub unsafe fn running(&self, [instruction, stack, frame, link]: [usize; 4]) -> usize {
        // A `RegisterState`, and more than room for a `SampleInfo`, whose second word is the answer.
        let (registers, mut info, mut frames) = ([instruction, stack, frame, link, 0], [0; 16], [0; 1]);
        // SAFETY: the caller vouches for the isolate. No frames are asked for.
        unsafe { (self.functions.sample)(self.isolate, registers.as_ptr(), frames.as_mut_ptr(), 0, info.as_mut_ptr()) };
        info[1]
    }
}
