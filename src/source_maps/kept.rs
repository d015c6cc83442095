//! Keeps decoded maps, their scripts and the outlines of sources from one load to the next.
//!
//! What is kept is used again only if its text equals the present one, byte for byte. No size or time of a file is
//! trusted, and comparing costs a small part of decoding.

use super::generated::Generated;
use super::map::Map;
use super::outline::Outline;
use foldhash::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

/// For the whole process. `docs/source-maps.md` states it.
const MOST_BYTES: usize = 128 << 20;
/// This covers an entry's key and small parts, and keeps the entries few enough to look at after each load.
const BYTES_FOR_AN_ENTRY: usize = 16 << 10;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Key {
    /// The file that the map's sources are relative to.
    Map(String),
    Script(PathBuf),
    Outline(String),
}

#[derive(Clone)]
pub enum Item {
    Map(Arc<Map>),
    Script(Arc<Generated>),
    Outline(Arc<Outline>),
}

impl Item {
    fn size(&self) -> usize {
        BYTES_FOR_AN_ENTRY
            + match self {
                Self::Map(map) => map.size(),
                Self::Script(script) => script.size(),
                Self::Outline(outline) => outline.size,
            }
    }
}

#[derive(Default)]
pub struct Kept {
    /// Each with the number of its last use.
    items: HashMap<Key, (Item, u64)>,
    uses: u64,
}

pub fn kept() -> MutexGuard<'static, Kept> {
    static KEPT: LazyLock<Mutex<Kept>> = LazyLock::new(Mutex::default);
    KEPT.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Restores the bound when a load ends, in whatever way. Until then, items grow as their sources are opened.
pub struct TrimsKept;

impl Drop for TrimsKept {
    fn drop(&mut self) {
        kept().trim_to(MOST_BYTES);
    }
}

impl Kept {
    pub fn get(&mut self, key: &Key) -> Option<Item> {
        let (item, used) = self.items.get_mut(key)?;
        self.uses += 1;
        *used = self.uses;
        Some(item.clone())
    }

    pub fn insert(&mut self, key: Key, item: Item) {
        self.uses += 1;
        self.items.insert(key, (item, self.uses));
    }

    /// Keeps the most recently used that fit. One that is too large pushes no other out.
    fn trim_to(&mut self, mut room: usize) {
        if self.items.values().map(|(item, _)| item.size()).sum::<usize>() <= room {
            return;
        }
        let mut items: Vec<_> = self.items.drain().collect();
        items.sort_unstable_by_key(|(_, (_, used))| std::cmp::Reverse(*used));
        items.retain(|(_, (item, _))| room.checked_sub(item.size()).map(|left| room = left).is_some());
        self.items.extend(items);
    }
}

#[test]
fn the_least_recently_used_go_first_and_opened_sources_count() {
    let map = |bytes: usize| {
        let json = serde_json::json!({ "version": 3, "sources": ["a"], "sourcesContent": ["x".repeat(bytes)], "mappings": "" });
        Arc::new(Map::of(json.to_string().as_str().into(), "").unwrap())
    };
    let (mut kept, key, room) = (Kept::default(), |name: &str| Key::Map(name.into()), 5 << 19);
    let left = |kept: &Kept| ["a", "b", "c", "huge"].map(|name| kept.items.contains_key(&key(name)));
    let sized = |bytes| Item::Map(map(bytes));
    ["a", "b", "c"].into_iter().for_each(|name| kept.insert(key(name), sized(1 << 20)));
    let Some(Item::Map(first)) = kept.get(&key("a")) else { panic!("it was just put there") };
    kept.insert(key("huge"), sized(room));
    kept.trim_to(room);
    assert_eq!(left(&kept), [true, false, true, false]);
    first.opened_source(0).unwrap();
    kept.trim_to(room);
    assert_eq!(left(&kept), [true, false, false, false]);
}
