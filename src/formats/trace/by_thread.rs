//! Sorts the entries of a trace into a list for each thread.

use super::events::ThreadNames;
use super::json_stream::Value;
use crate::error::Result;
use crate::formats::builder::Builder;
use crate::memory::TryGrow;
use compact_str::CompactString;
use foldhash::HashMap;

pub struct ThreadList<T> {
    /// As written: a number, or a name.
    ids: [CompactString; 2],
    pub entries: Vec<T>,
}

impl<T> ThreadList<T> {
    pub fn start_thread(&self, builder: &mut Builder, names: &ThreadNames, start: f64) -> Result<()> {
        let ([pid, tid], thread) = (&self.ids, builder.start_thread()?);
        (thread.name, thread.start) = (names.of(pid, tid), start);
        (thread.pid, thread.tid) = (pid.parse().ok(), tid.parse().ok());
        Ok(())
    }
}

pub struct ByThread<T> {
    lists: Vec<ThreadList<T>>,
    index_of: HashMap<[CompactString; 2], usize>,
    /// Most entries are of the same thread as the one before.
    last: usize,
    pub count: usize,
}

impl<T> Default for ByThread<T> {
    fn default() -> Self {
        Self { lists: Vec::new(), index_of: HashMap::default(), last: 0, count: 0 }
    }
}

impl<T> ByThread<T> {
    pub fn push(&mut self, pid: Value, tid: Value, entry: T) -> Result<()> {
        let ids = [pid.plain(), tid.plain()];
        if self.lists.get(self.last).is_none_or(|list| list.ids != ids) {
            let ids = ids.map(CompactString::from);
            self.index_of.try_reserve(1)?;
            self.last = *self.index_of.entry(ids.clone()).or_insert(self.lists.len());
            if self.last == self.lists.len() {
                self.lists.try_push(ThreadList { ids, entries: Vec::new() })?;
            }
        }
        self.count += 1;
        self.lists[self.last].entries.try_push(entry)
    }

    /// In the order of their ids.
    pub fn into_lists(mut self) -> Vec<ThreadList<T>> {
        self.lists.sort_by_key(|list| list.ids.each_ref().map(|id| id.parse::<i64>().ok()));
        self.lists
    }
}
