//! The ways in which a thread or its process ends, and how each reaches the recorder.

use super::captures::Recorder;
use super::hook;
use super::thread::{Access, Request, Thread, try_lock};
use super::v8::Object;
use serde_json::json;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

/// A thread that is blocked in native code, such as `execSync`, sees no interrupt.
const PATIENCE: Duration = Duration::from_secs(1);
/// A callback of the program's could otherwise keep it from dying.
#[cfg(unix)]
const LONGEST_SAVE: Duration = Duration::from_secs(30);
/// What Node gives a worker to end in.
const HEAP_ALLOWANCE: usize = 16 << 20;

fn wait_until(limit: Duration, mut is_done: impl FnMut() -> bool) {
    let since = Instant::now();
    while !is_done() && since.elapsed() < limit {
        std::thread::sleep(Duration::from_millis(1));
    }
}

fn is_dying() -> bool {
    #[cfg(unix)]
    return super::signals::is_dying();
    #[cfg(not(unix))]
    false
}

/// Node also calls this before the process signals itself, and the program may then go on after all.
pub extern "C" fn at_exit(_: Object) {
    Thread::in_callback(|thread| {
        if is_dying() {
            save_and_stand_still(thread, Access::Thread);
        }
        let Some(mut recorder) = try_lock(&thread.recorder) else { return };
        recorder.has_exit_callback = false;
        // JavaScript sends a signal that ends nothing as work of ours. Resuming sets this callback again.
        if recorder.notes.is_in_own_work() && !recorder.is_exiting {
            return thread.ask_when_running(Request::Resume);
        }
        save_before_leaving(&mut recorder, thread, Access::Thread);
    });
}

/// Unless the thread is exiting, its workers get no ending of their own, and it may go on after all.
pub fn save_before_leaving(recorder: &mut Recorder, thread: &Thread, access: Access) {
    recorder.end(thread, access);
    if !recorder.is_exiting {
        thread.ask_when_running(Request::Resume);
        let workers: Vec<_> = Thread::all().into_iter().filter(|other| thread.id == 0 && other.id != 0).collect();
        workers.iter().for_each(|worker| worker.ask(Request::Snapshot));
        wait_until(PATIENCE, || !workers.iter().any(|worker| worker.is_asked(Request::Snapshot)));
        workers.iter().for_each(|worker| drop(super::thread::lock(&worker.recorder)));
    }
}

pub fn at_cleanup(thread: &Thread) {
    if is_dying() {
        save_and_stand_still(thread, Access::Thread);
    }
    let mut recorder = super::thread::lock(&thread.recorder);
    recorder.end(thread, Access::Thread);
    recorder.close(thread);
}

/// V8 calls only one such callback. So this one steps aside, with room for the next to be called.
pub extern "C" fn near_heap_limit(_: Object, limit: usize, _: usize) -> usize {
    Thread::in_callback(|thread| {
        thread.allocations.note_heap_limit();
        try_lock(&thread.recorder).into_iter().for_each(|mut recorder| recorder.at_heap_limit(thread));
    });
    limit + HEAP_ALLOWANCE
}

/// Returns only if the process outlives the signal.
pub fn save_and_stand_still(thread: &Thread, access: Access) {
    if access == Access::Script {
        hook::ask(&json!(["ending"]));
    }
    if let Some(mut recorder) = try_lock(&thread.recorder) {
        recorder.end(thread, access);
        thread.has_saved.store(true, SeqCst);
    }
    wait_until(Duration::MAX, || !is_dying());
    thread.ask(Request::Resume);
}

#[cfg(unix)]
pub fn ask_for_snapshots() {
    Thread::all().iter().for_each(|thread| thread.ask(Request::Snapshot));
}

/// For the service thread. `aborted` is a thread that will never answer.
#[cfg(unix)]
pub fn save_all_threads(once_asked: impl FnOnce(), aborted: usize) {
    let threads = Thread::all();
    for thread in &threads {
        thread.has_saved.store(false, SeqCst);
        thread.ask(Request::Die);
    }
    once_asked();
    let since = Instant::now();
    let is_saved = |thread: &Thread| {
        let has_aborted = thread.system_id == aborted;
        // A thread that has not answered runs no JavaScript, and its interrupt stops it if it ever would.
        if thread.is_asked(Request::Die)
            && (has_aborted || since.elapsed() > PATIENCE)
            && !thread.has_saved.load(SeqCst)
        {
            match try_lock(&thread.recorder) {
                Some(recorder) if recorder.notes.is_in_own_work() && !has_aborted => {}
                Some(mut recorder) => {
                    recorder.end(thread, Access::Outside);
                    thread.has_saved.store(true, SeqCst);
                }
                None => return has_aborted,
            }
        }
        thread.has_saved.load(SeqCst) || thread.idle().is_none()
    };
    wait_until(LONGEST_SAVE, || threads.iter().filter(|thread| !is_saved(thread)).count() == 0);
}
