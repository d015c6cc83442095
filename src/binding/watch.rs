//! What `watch` needs: a thread that notices a block while it runs, and the stalls of a recording as files.

use super::from_json;
use super::interrupts::ask;
use super::profile::NativeProfile;
use crate::analysis;
use crate::formats::v8::write_unrepaired;
use napi::bindgen_prelude::Buffer;
use napi_derive::napi;
use std::sync::mpsc::{RecvTimeoutError, SyncSender, sync_channel};
use std::time::Duration;

/// Interrupts a thread that has not called `beat` for a while, and again each time that the silence has doubled.
#[napi]
pub struct Watchdog(Option<SyncSender<()>>);

#[napi]
impl Watchdog {
    #[napi(constructor, catch_unwind)]
    pub fn new(thread_id: u32, reason: i32, patience_ms: f64) -> napi::Result<Self> {
        let (sender, beats) = sync_channel(1);
        let patience = Duration::from_millis(patience_ms as u64);
        std::thread::Builder::new().name("cpuprof-watchdog".into()).spawn(move || {
            let mut silence = Duration::ZERO;
            loop {
                let wait = silence.max(patience);
                match beats.recv_timeout(wait) {
                    Ok(()) => silence = Duration::ZERO,
                    Err(RecvTimeoutError::Timeout) => {
                        ask(&[thread_id], reason);
                        silence += wait;
                    }
                    Err(RecvTimeoutError::Disconnected) => break,
                }
            }
        })?;
        Ok(Self(Some(sender)))
    }

    #[napi(catch_unwind)]
    pub fn beat(&self) {
        // A full channel holds a beat already.
        self.0.iter().for_each(|beats| _ = beats.try_send(()));
    }

    #[napi(catch_unwind)]
    pub fn stop(&mut self) {
        self.0 = None;
    }
}

/// See [`analysis::Stall`].
#[napi(object, object_from_js = false)]
pub struct StallFile {
    pub start: f64,
    pub end: f64,
    pub is_running: bool,
    pub bytes: Buffer,
}

#[napi(catch_unwind)]
pub fn cut_out_stalls(recording: &NativeProfile, search: String) -> napi::Result<Vec<StallFile>> {
    let stalls = analysis::cut_out_stalls(&recording.analysis()?.profile, &from_json(&search)?)?;
    let file = |analysis::Stall { start, end, is_running, profile }| {
        Ok(StallFile { start, end, is_running, bytes: write_unrepaired(&profile)?.into() })
    };
    stalls.into_iter().map(file).collect()
}
