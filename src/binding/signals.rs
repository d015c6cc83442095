//! Lets SIGINT and SIGTERM reach a main thread that never returns to its event loop, and then ends the process as
//! Node would have. JavaScript calls these in the order in which they stand here.

use super::interrupts::ask;
use napi_derive::napi;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::{emulate_default_handler, raise};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

const SIGNALS: [i32; 2] = [SIGINT, SIGTERM];
const MAIN_THREAD: u32 = 0;
/// An event loop that turns gets to the signal first, and needs no interrupt.
const HEAD_START: Duration = Duration::from_millis(5);

/// Node's own handlers restore the terminal. The first JavaScript listener replaces them for good.
static NODE_ACTIONS: OnceLock<[libc::sigaction; 2]> = OnceLock::new();
static IS_FATAL: [AtomicBool; 2] = [const { AtomicBool::new(false) }; 2];

fn index_of(signal: i32) -> usize {
    usize::from(signal == SIGTERM)
}

#[napi(catch_unwind)]
pub fn save_signal_actions() {
    // SAFETY: all zeros is a valid `sigaction`, and without a new action the call only fills it in.
    let action_of = |signal| unsafe {
        let mut action = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action);
        action
    };
    NODE_ACTIONS.get_or_init(|| SIGNALS.map(action_of));
}

/// The handler that is installed here goes on to call the one of the JavaScript listeners.
#[napi(catch_unwind)]
pub fn watch_signals() -> napi::Result<()> {
    let mut signals = Signals::new(SIGNALS)?;
    std::thread::Builder::new().name("cpuprof-signals".into()).spawn(move || {
        for signal in &mut signals {
            std::thread::sleep(HEAD_START);
            if !ask(&[MAIN_THREAD], signal) && IS_FATAL[index_of(signal)].load(Ordering::SeqCst) {
                die_of_signal(signal);
            }
        }
    })?;
    Ok(())
}

/// Says whether the signal is to end the process even if the main thread does not answer.
#[napi(catch_unwind)]
pub fn set_signal_fatal(signal: i32, is_fatal: bool) {
    IS_FATAL[index_of(signal)].store(is_fatal, Ordering::SeqCst);
}

#[napi(catch_unwind)]
pub fn die_of_signal(signal: i32) {
    if let Some(actions) = NODE_ACTIONS.get() {
        // SAFETY: the action is one that the system gave us, and its handler is code of the host.
        unsafe { libc::sigaction(signal, &raw const actions[index_of(signal)], std::ptr::null_mut()) };
        raise(signal).ok();
    }
    // The saved handler lets the process live if a listener had replaced Node's before it was saved.
    emulate_default_handler(signal).ok();
}
