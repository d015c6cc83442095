//! One pass over a trace, which can be gigabytes. It notes where the profiles are and builds nothing else.

use crate::error::Result;
use crate::formats::MOST_TICKS;
use crate::json::{Cursor, Text};
use crate::memory::TryGrow;
use crate::model::Mark;
use foldhash::HashMap;
use serde::Deserialize;
use serde_json::value::RawValue;

/// A process id and a thread id.
pub type ThreadKey = (Option<i64>, Option<i64>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Start,
    Chunk,
    Whole,
}

pub struct ProfileEvent<'a> {
    pub kind: Kind,
    pub thread: ThreadKey,
    pub id: &'a str,
    pub time: Option<f64>,
    /// Where its `args` start in the text.
    pub args: Option<usize>,
}

#[derive(Default)]
pub struct Events<'a> {
    pub profiles: Vec<ProfileEvent<'a>>,
    pub thread_names: HashMap<ThreadKey, String>,
    /// On the trace's clock.
    pub marks: Vec<(ThreadKey, Mark)>,
    pub has_stack_frames: bool,
    /// A list of objects, none of which is an event.
    pub is_foreign: bool,
}

/// Other events may have any type in any member.
#[derive(Deserialize)]
#[serde(expecting = "an event")]
struct Event<'a> {
    #[serde(borrow)]
    name: Option<&'a RawValue>,
    cat: Option<&'a RawValue>,
    ph: Option<&'a RawValue>,
    pid: Option<&'a RawValue>,
    tid: Option<&'a RawValue>,
    id: Option<&'a RawValue>,
    ts: Option<&'a RawValue>,
    args: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Named<'a> {
    #[serde(borrow)]
    name: Text<'a>,
}

/// The browser files its own page-load timings under user timing too.
const NAVIGATION_TIMINGS: &str = "navigationStart unloadEventStart unloadEventEnd redirectStart redirectEnd fetchStart \
    domainLookupStart domainLookupEnd connectStart connectEnd secureConnectionStart requestStart responseStart \
    responseEnd domLoading domInteractive domContentLoadedEventStart domContentLoadedEventEnd domComplete \
    loadEventStart loadEventEnd commitNavigationEnd firstLayout";

impl<'a> Events<'a> {
    pub fn of(text: &'a str) -> Result<Self> {
        let mut events = Self::default();
        let mut cursor = Cursor::new(text.as_bytes());
        if cursor.peek() == Some(b'[') {
            events.read_list(text, &mut cursor)?;
        } else {
            cursor.enter_object()?;
            while let Some(key) = cursor.next_key()? {
                events.has_stack_frames |=
                    &*key == "stackFrames" && cursor.clone().value::<&RawValue>()?.get().contains('"');
                if &*key != "traceEvents" {
                    cursor.skip()?;
                } else if !events.read_list(text, &mut cursor)? {
                    break;
                }
            }
            events.is_foreign = false;
        }
        cursor.finish()?;
        Ok(events)
    }

    /// Returns whether the list is closed. The format allows it not to be, for a recorder that was killed.
    fn read_list(&mut self, text: &'a str, cursor: &mut Cursor<'a>) -> Result<bool> {
        let mut has_events = false;
        cursor.enter_array()?;
        while cursor.peek().is_some() {
            if !cursor.next_item()? {
                return Ok(true);
            }
            // Recorders that write a comma after each event leave one before the end.
            if !matches!(cursor.peek(), None | Some(b']')) {
                let event: Event = cursor.value()?;
                has_events |= event.ph.is_some();
                self.is_foreign = !has_events;
                self.note(text, &event)?;
            }
        }
        Ok(false)
    }

    fn note(&mut self, text: &'a str, event: &Event<'a>) -> Result<()> {
        let plain = |value: Option<&'a RawValue>| value.map_or("", |value| value.get().trim_matches('"'));
        let thread = || (plain(event.pid).parse().ok(), plain(event.tid).parse().ok());
        let time = || plain(event.ts).parse().ok().filter(|time: &f64| time.abs() < MOST_TICKS);
        let kind = match plain(event.name) {
            name if matches!(plain(event.cat), cat if cat.contains("user_timing") || cat.contains("usertiming")) => {
                let is_mark = matches!(plain(event.ph), "I" | "i" | "R" | "n")
                    && !NAVIGATION_TIMINGS.split(' ').any(|known| known == name);
                let name =
                    event.name.filter(|_| is_mark).and_then(|name| serde_json::from_str::<Text>(name.get()).ok());
                return name.zip(time()).map_or(Ok(()), |(name, time)| {
                    self.marks.try_push((thread(), Mark { name: name.into_string(), time }))
                });
            }
            "Profile" => Kind::Start,
            "ProfileChunk" => Kind::Chunk,
            "CpuProfile" => Kind::Whole,
            "thread_name" => {
                if let Some(Named { name }) = event.args.and_then(|args| serde_json::from_str(args.get()).ok()) {
                    self.thread_names.insert(thread(), name.into_string());
                }
                return Ok(());
            }
            _ => return Ok(()),
        };
        let args = event.args.map(|args| args.get().as_ptr().addr() - text.as_ptr().addr());
        self.profiles.try_push(ProfileEvent { kind, thread: thread(), id: plain(event.id), time: time(), args })
    }
}
