//! Lets V8's sampler thread take its ticks on time when every core is busy.
//!
//! Linux lets a running thread finish its slice before one that wakes gets the core. The sampler would then tick mostly
//! when the program has gone to sleep, and short pieces of work would read far too low. From Linux 6.12 on, any thread
//! may ask for a short slice, which puts it first and gives it no larger share. A new thread inherits that.

/// The threads that `start` makes are prompt. The calling one is as it was afterwards.
#[cfg(target_os = "linux")]
pub fn with_prompt_threads<T>(start: impl FnOnce() -> T) -> T {
    /// In nanoseconds: the shortest that Linux takes.
    const SLICE: u64 = 100_000;
    // SAFETY: all zeros is a valid `sched_attr`, which is passed with its size.
    let found = unsafe {
        let mut found: libc::sched_attr = std::mem::zeroed();
        let status = libc::syscall(libc::SYS_sched_getattr, 0, &raw mut found, size_of_val(&found), 0);
        // An older kernel tells no slice.
        Some(found).filter(|it| status == 0 && it.sched_policy == libc::SCHED_OTHER as u32 && it.sched_runtime > SLICE)
    };
    // SAFETY: the attributes are those that the kernel gave for this thread, but for the slice.
    let set =
        |attributes: libc::sched_attr| unsafe { libc::syscall(libc::SYS_sched_setattr, 0, &raw const attributes, 0) };
    found.map(|found| set(libc::sched_attr { sched_runtime: SLICE, ..found }));
    let result = start();
    found.map(set);
    result
}

#[cfg(not(target_os = "linux"))]
pub fn with_prompt_threads<T>(start: impl FnOnce() -> T) -> T {
    start()
}
