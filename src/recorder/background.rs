//! The process's CPU outside its JavaScript threads and outside ours. Only Linux tells enough.

use super::thread::lock;
use std::collections::BTreeMap;
use std::sync::Mutex;

/// Our service thread, V8's sampler, and the workers, which have a name from Node 24.
const LEFT_OUT: [&str; 3] = ["cpuprof", "v8:ProfEvntProc", "WorkerThread"];

struct Ledger {
    /// By the system's id: the threads that are left out, with their CPU when it was last read.
    threads: BTreeMap<i32, f64>,
    left_out: f64,
    has_main: bool,
    has_worker: bool,
    expects_worker: bool,
}

static LEDGER: Mutex<Ledger> = Mutex::new(Ledger {
    threads: BTreeMap::new(),
    left_out: 0.0,
    has_main: false,
    has_worker: false,
    expects_worker: false,
});

/// The calling thread runs JavaScript. Unless it is new, what it has used so far is in the total already.
pub fn leave_out_this_thread(is_main: bool, is_new: bool) {
    let Some(id) = system::this_thread() else { return };
    let mut ledger = lock(&LEDGER);
    ledger.threads.entry(id).or_insert_with(|| system::cpu(Some(id)).filter(|_| !is_new).unwrap_or(0.0));
    ledger.has_main |= is_main;
    ledger.has_worker |= !is_main;
}

/// A worker that is not recorded cannot be told from the other threads.
pub fn expect_worker() {
    lock(&LEDGER).expects_worker = true;
}

/// A running total in microseconds. Call it also before a thread that is left out ends, since its clock goes with it.
pub fn background_cpu() -> Option<f64> {
    system::this_thread()?;
    let ledger = &mut *lock(&LEDGER);
    for task in std::fs::read_dir("/proc/self/task").ok()?.flatten() {
        let id = task.file_name().to_str()?.parse().ok()?;
        let is_named = |name: String| LEFT_OUT.contains(&name.trim_end());
        if !ledger.threads.contains_key(&id) && std::fs::read_to_string(task.path().join("comm")).is_ok_and(is_named) {
            ledger.threads.insert(id, 0.0);
        }
    }
    ledger.threads.retain(|&id, last| {
        let cpu = system::cpu(Some(id)).filter(|cpu| cpu >= last);
        cpu.map(|cpu| ledger.left_out += cpu - std::mem::replace(last, cpu)).is_some()
    });
    let is_known = ledger.has_main && (ledger.has_worker || !ledger.expects_worker);
    Some(system::cpu(None).filter(|_| is_known)? - ledger.left_out)
}

#[cfg(target_os = "linux")]
mod system {
    pub fn this_thread() -> Option<i32> {
        // SAFETY: it takes no arguments and cannot fail.
        Some(unsafe { libc::syscall(libc::SYS_gettid) } as i32)
    }

    /// Of a thread, or else of the process.
    pub fn cpu(thread: Option<i32>) -> Option<f64> {
        // This is how Linux numbers the scheduler's clock of a thread.
        let clock = thread.map_or(libc::CLOCK_PROCESS_CPUTIME_ID, |id| (!id << 3) | 6);
        // SAFETY: all zeros is a valid `timespec`, and an unknown clock gives an error.
        unsafe {
            let mut time: libc::timespec = std::mem::zeroed();
            (libc::clock_gettime(clock, &raw mut time) == 0)
                .then(|| time.tv_sec as f64 * 1e6 + time.tv_nsec as f64 / 1e3)
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    pub fn this_thread() -> Option<i32> {
        None
    }

    pub fn cpu(_: Option<i32>) -> Option<f64> {
        None
    }
}
