//! What JavaScript tells the recorder as it happens. An ending runs no JavaScript, so nothing can be asked for then.

use super::labels::{LabelLog, TakenLabels};
use super::requests::Moment;
use serde::Deserialize;
use std::mem::take;
use std::ops::Range;

/// One with an end is a span.
#[derive(Clone)]
pub struct NotedMark {
    pub name: String,
    pub time: f64,
    pub end: Option<f64>,
}

/// `Notes` in `lib/record/notes.js` says what each means.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Note {
    BeginOwnWork(),
    EndOwnWork(),
    NameLabels(i64, String),
    ForgetLabels(),
    EnterLabels(i64),
    PointLabels(i64, i64),
    OpenRequest(i64, i64),
    ResumeRequest(i64, u32),
    SettleLabels(i64, i64),
}

#[derive(Default)]
pub struct Notes {
    pub labels: LabelLog,
    pub marks: Vec<NotedMark>,
    own_work: Vec<Range<f64>>,
    own_since: Option<f64>,
}

/// The notes of one segment.
#[derive(Default)]
pub struct Taken {
    pub labels: TakenLabels,
    pub marks: Vec<NotedMark>,
    own_work: Vec<Range<f64>>,
}

impl Notes {
    /// `ticks` is how many samples there have been, where that is known. It saves asking for the time. `idle` gives
    /// how long the event loop has waited in all.
    #[inline]
    pub fn add(&mut self, note: Note, ticks: Option<u64>, now: impl Fn() -> f64, idle: impl Fn() -> f64) {
        let moment = || Moment { time: now(), idle: idle() };
        match note {
            Note::BeginOwnWork() => self.own_since = Some(now()),
            Note::EndOwnWork() => self.own_work.extend(self.own_since.take().map(|since| since..now())),
            Note::NameLabels(set, text) => self.labels.name(set, &text),
            Note::ForgetLabels() => self.labels.forget_names(),
            Note::EnterLabels(id) => self.labels.enter(id, ticks, now),
            Note::PointLabels(context, set) => self.labels.point(context, set),
            Note::OpenRequest(context, set) => {
                self.labels.point(context, set);
                self.labels.requests.open(context, moment());
            }
            Note::ResumeRequest(context, kind) => self.labels.requests.resume(context, kind as usize, idle()),
            Note::SettleLabels(context, set) => self.labels.settle(context, set, moment),
        }
    }

    pub fn mark(&mut self, name: String, time: f64, end: Option<f64>) {
        self.marks.push(NotedMark { name, time, end });
    }

    pub fn is_in_own_work(&self) -> bool {
        self.own_since.is_some()
    }

    /// For a thread on which nothing is recorded any more.
    pub fn clear(&mut self) {
        *self = Self { own_since: self.own_since, ..Self::default() };
    }

    pub fn take(&mut self) -> Taken {
        let mut own_work = take(&mut self.own_work);
        own_work.extend(self.own_since.map(|since| since..f64::INFINITY));
        Taken { labels: self.labels.take(), marks: take(&mut self.marks), own_work }
    }
}

impl Taken {
    pub fn is_own_work(&self, time: f64) -> bool {
        self.own_work.get(self.own_work.partition_point(|it| it.end <= time)).is_some_and(|it| it.start <= time)
    }
}
