//! The calling thread's CPU clock, in microseconds. Unlike samples, it stands still while the thread waits for a core.

#[cfg(unix)]
pub fn thread_cpu_time() -> f64 {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime);
    time.tv_sec as f64 * 1e6 + time.tv_nsec as f64 / 1e3
}

#[cfg(windows)]
pub fn thread_cpu_time() -> f64 {
    // Both count in steps of 100 ns. A thread may always ask about itself.
    let times = winsafe::HTHREAD::GetCurrentThread().GetThreadTimes();
    times.map_or(0.0, |(_, _, kernel, user)| (u64::from(kernel) + u64::from(user)) as f64 / 10.0)
}
