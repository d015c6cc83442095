//! Finds which native code a tick has interrupted. Only Linux tells so far.

#[cfg(target_os = "linux")]
mod interrupted;
#[cfg(target_os = "linux")]
mod libraries;
#[cfg(target_os = "linux")]
mod symbols;

#[cfg(not(target_os = "linux"))]
pub use elsewhere::{Libraries, Stack, look_for_addons};
#[cfg(target_os = "linux")]
pub use {
    interrupted::{Stack, look_for_addons},
    libraries::Libraries,
};

#[cfg(not(target_os = "linux"))]
mod elsewhere {
    use crate::recorder::v8::Isolate;
    use crate::recording::{Interrupted, Sampled};

    pub fn look_for_addons() {}

    pub struct Stack;

    impl Stack {
        pub fn of_this_call(_: Isolate) -> Self {
            Self
        }

        /// # Safety
        /// As on Linux.
        #[cfg(unix)]
        pub unsafe fn addresses(&self, _: *const std::ffi::c_void) -> [usize; 2] {
            [0; 2]
        }
    }

    #[derive(Default)]
    pub struct Libraries {}

    impl Libraries {
        pub fn name_addons(&mut self, _: &mut Sampled, _: &[Interrupted], _: &str) {}
    }
}
