//! What `lib/record/probes/pool.js` tells of libuv's pool.

use crate::model::{Queue, Starter};
use crate::recorder::{Thread, now};
use crate::symbols::file_of_url;
use napi::bindgen_prelude::AsyncTask;
use napi::{Env, Task};
use napi_derive::napi;

#[napi(catch_unwind)]
pub fn end_job(
    kind: String,
    start: f64,
    weight: f64,
    name: Option<String>,
    url: Option<String>,
    line: Option<u32>,
    column: Option<u32>,
) {
    let (line, column) = (line.unwrap_or(0), column.unwrap_or(0));
    let starter = name.zip(url).map(|(name, url)| Starter { name, file: file_of_url(&url).into(), line, column });
    Thread::if_open(|recorder, _| recorder.gauges.used.pool.end_job(&kind, (start, now()), weight, starter));
}

/// An empty job, with the time at which it was queued.
pub struct Scout(f64);

impl Task for Scout {
    type Output = f64;
    type JsValue = ();

    fn compute(&mut self) -> napi::Result<f64> {
        Ok(now() - self.0)
    }

    fn resolve(&mut self, _: Env, waited: f64) -> napi::Result<()> {
        Thread::if_open(|recorder, _| {
            recorder.gauges.used.pool.queue.add(Queue { count: 1.0, waited, longest: waited })
        });
        Ok(())
    }
}

/// Measures how long a job waits for a thread. It would start the pool, so the program must have done that.
#[napi(catch_unwind, ts_return_type = "Promise<void>")]
pub fn time_queue() -> AsyncTask<Scout> {
    AsyncTask::new(Scout(now()))
}

#[napi(catch_unwind)]
pub fn expect_worker() {
    crate::recorder::expect_worker();
}
