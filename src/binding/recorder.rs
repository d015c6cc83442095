//! The recorder of the calling thread. `lib/record/recorder.js` is its one user.

use super::held::Held;
use super::profile::NativeProfile;
use super::{from_json, to_json};
use crate::recorder::{self, Access, Hook, Thread};
use crate::recording::{Finished, HeapStacks, Note, remote_recording};
use napi::Env;
use napi::bindgen_prelude::{BufferSlice, This};
use napi_derive::napi;

#[napi(catch_unwind, ts_args_type = "host: string, hook: (event: string) => string | undefined")]
pub fn open_recorder(env: &Env, host: String, hook: Hook) -> napi::Result<()> {
    Thread::open(env, from_json(&host)?, hook)
}

#[napi(catch_unwind)]
pub fn warm_up(is_preload: bool) {
    Thread::if_open(|recorder, thread| recorder.warm_up(thread, is_preload));
}

/// Gives JSON: the capture's number, and whether its allocations are sampled.
#[napi(catch_unwind)]
pub fn start_capture(options: String) -> napi::Result<String> {
    let options = from_json(&options)?;
    to_json(&Thread::with_recorder(|recorder, thread| recorder.start(thread, options))?)
}

#[napi(catch_unwind)]
pub fn stop_capture(env: &Env, capture: u32) -> napi::Result<Option<NativeRecording>> {
    let finished = Thread::with_recorder(|recorder, thread| recorder.stop(thread, capture))?;
    Ok(finished.map(|finished| NativeRecording::of(env, finished)))
}

#[napi(catch_unwind)]
pub fn save_at_end(capture: u32, destination: String) -> napi::Result<()> {
    let destination = from_json(&destination)?;
    Ok(Thread::with_recorder(|recorder, thread| recorder.save_at_end(thread, capture, destination))?)
}

#[napi(catch_unwind)]
pub fn name_thread(capture: u32, name: String) {
    _ = Thread::with_recorder(|recorder, _| recorder.recording(capture).map(|it| it.subject.thread_name = name));
}

#[napi(catch_unwind)]
pub fn add_imports(capture: u32, notes: String) -> napi::Result<()> {
    let notes = from_json(&notes)?;
    _ = Thread::with_recorder(|recorder, _| recorder.recording(capture).map(|it| it.add_imports(notes)));
    Ok(())
}

/// Without a capture, it goes to all. One with an end is a span.
#[napi(catch_unwind)]
pub fn add_mark(name: String, time: f64, end: Option<f64>, capture: Option<u32>) {
    Thread::if_open(|recorder, _| match capture {
        Some(capture) => _ = recorder.recording(capture).map(|it| it.mark(name, time)),
        None => recorder.notes.mark(name, time, end),
    });
}

/// Gives the events that wait for the loop to turn, as JSON.
#[napi(catch_unwind)]
pub fn take_events() -> napi::Result<String> {
    to_json(&Thread::with_recorder(|recorder, _| Ok(std::mem::take(&mut recorder.events))).unwrap_or_default())
}

#[napi(catch_unwind)]
pub fn note_exit(at_once: bool) {
    Thread::if_open(|recorder, thread| recorder.exit(thread, at_once));
}

#[napi(catch_unwind)]
pub fn cool_down() {
    Thread::if_open(|recorder, thread| recorder.cool_down(thread));
}

#[napi(catch_unwind)]
pub fn guard_signals() {
    recorder::guard_signals();
}

/// As `process.hrtime`, in microseconds. A test cannot fake it.
#[napi(catch_unwind)]
pub fn now() -> f64 {
    recorder::now()
}

/// A running total.
#[napi(catch_unwind)]
pub fn allocated_bytes() -> f64 {
    Thread::with_current(|thread| thread.allocations.total()).unwrap_or_default()
}

fn note(note: Note) {
    Thread::if_open(|recorder, thread| recorder.note(thread, note));
}

#[napi(catch_unwind)]
pub fn begin_own_work() {
    note(Note::BeginOwnWork());
}

#[napi(catch_unwind)]
pub fn end_own_work() {
    note(Note::EndOwnWork());
    Thread::with_current(|thread| thread.serve(Access::Thread));
}

#[napi(catch_unwind)]
pub fn name_labels(set: i64, labels: String) {
    note(Note::NameLabels(set, labels));
}

#[napi(catch_unwind)]
pub fn forget_labels() {
    note(Note::ForgetLabels());
}

#[napi(catch_unwind)]
pub fn enter_labels(id: i64) {
    note(Note::EnterLabels(id));
}

#[napi(catch_unwind)]
pub fn point_labels(context: i64, set: i64) {
    note(Note::PointLabels(context, set));
}

#[napi(catch_unwind)]
pub fn open_request(context: i64, set: i64) {
    note(Note::OpenRequest(context, set));
}

#[napi(catch_unwind)]
pub fn resume_request(context: i64, kind: u32) {
    note(Note::ResumeRequest(context, kind));
}

#[napi(catch_unwind)]
pub fn follow_contexts(mark: i32, number: i32) -> bool {
    Thread::with_recorder(|recorder, thread| Ok(recorder.follow_contexts(thread, mark, number))).unwrap_or(false)
}

#[napi(catch_unwind)]
pub fn settle_labels(context: i64, set: i64) {
    note(Note::SettleLabels(context, set));
}

/// Gives a `.cpuprofile` of what `attach` has gathered through an inspector.
#[napi(catch_unwind)]
pub fn assemble_remote<'env>(env: &'env Env, gathered: String) -> napi::Result<BufferSlice<'env>> {
    BufferSlice::copy_from(env, remote_recording(from_json(&gathered)?)?.to_json()?)
}

/// The same for a `.heapprofile`.
#[napi(catch_unwind)]
pub fn assemble_heap(stacks: String, own_folder: String) -> napi::Result<String> {
    Ok(from_json::<HeapStacks>(&stacks)?.to_json(&own_folder, &Default::default())?.get().into())
}

#[napi(catch_unwind)]
pub fn recorded_url(url: String) -> String {
    crate::symbols::recorded_url(&url).into()
}

#[napi]
pub struct NativeRecording(Held<Finished>);

#[napi]
impl NativeRecording {
    fn of(env: &Env, finished: Finished) -> Self {
        let size = finished.size();
        Self(Held::new(env, finished, size))
    }

    /// See [`Held::watch`].
    #[napi(catch_unwind)]
    pub fn watch(&self, this: This) -> napi::Result<()> {
        self.0.watch(this)
    }

    #[napi(catch_unwind)]
    pub fn has_heaps(&self) -> napi::Result<bool> {
        Ok(self.0.get()?.has_heaps())
    }

    #[napi(catch_unwind)]
    pub fn load(&self, env: &Env, options: String) -> napi::Result<NativeProfile> {
        Ok(NativeProfile::of(env, self.0.get()?.load(&from_json(&options)?)?))
    }

    #[napi(catch_unwind)]
    pub fn to_cpuprofile<'env>(&self, env: &'env Env) -> napi::Result<BufferSlice<'env>> {
        BufferSlice::copy_from(env, self.0.get()?.to_json()?)
    }

    #[napi(catch_unwind)]
    pub fn dispose(&self) {
        self.0.release();
    }
}

/// Saves every capture, since the process is about to replace itself.
#[napi(catch_unwind)]
pub fn note_execve() {
    Thread::if_open(|recorder, thread| crate::recorder::save_before_leaving(recorder, thread, Access::Script));
}
