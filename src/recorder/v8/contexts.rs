//! Finds out, inside a signal handler, for whom the thread works. It needs no hook on promises.
//!
//! From Node 24, `AsyncLocalStorage` keeps its stores in a `Map`, which V8 carries from a promise to its continuation in one
//! slot of the isolate. Ours is an object whose first two fields are a mark and a number. A tick can come in the middle of a
//! collection, so every word of the heap is read through the kernel: a stale address gives an error, and never a crash.

use super::Isolate;
use std::fs::File;

const WORD: u64 = 8;
/// Where the fields of an object start, after its map, properties and elements. The first of a `Map` is its table.
const FIELDS: u64 = 3 * WORD;
/// A table has a map, a length, the counts of entries, deleted ones and buckets, the buckets, and three words an entry.
const TABLE_HEAD: usize = 5;
/// Enough for 32 stores.
const TABLE_WORDS: usize = 128;
/// The slot lies in this many of the isolate's first words.
const ISOLATE_WORDS: usize = 8192;

pub struct Contexts {
    memory: File,
    slot: u64,
    mark: i32,
}

impl Contexts {
    /// Looks for the slot that leads to the store with this mark and number, which the caller has just entered.
    pub fn find(isolate: Isolate, mark: i32, number: i32) -> Option<Self> {
        let mut contexts = Self { memory: File::open("/proc/self/mem").ok()?, slot: 0, mark };
        let start = isolate.address.addr() as u64;
        let mut slots = (0..ISOLATE_WORDS as u64).map(|word| start + word * WORD);
        contexts.slot = slots.find(|&slot| contexts.number_at(slot) == Some(number))?;
        Some(contexts)
    }

    /// It takes no lock and no memory, and leaves `errno` alone.
    pub fn current(&self) -> i32 {
        self.number_at(self.slot).unwrap_or(0)
    }

    fn number_at(&self, slot: u64) -> Option<i32> {
        let [map] = self.words(slot)?;
        let [table] = self.words(object(map)? + FIELDS)?;
        let table: [u64; TABLE_WORDS] = self.words(object(table)?)?;
        let [entries, deleted, buckets] =
            [2, 3, 4].map(|at| small_integer(table[at]).and_then(|it| usize::try_from(it).ok()));
        let entries = table.get(TABLE_HEAD + buckets?..)?.chunks_exact(3).take(entries? + deleted?);
        entries
            .filter_map(|entry| self.words(object(entry[1])? + FIELDS))
            .find_map(|[mark, number]| small_integer(number).filter(|_| small_integer(mark) == Some(self.mark)))
    }

    /// What lies past the end of the mapping reads as zero.
    fn words<const COUNT: usize>(&self, address: u64) -> Option<[u64; COUNT]> {
        let mut words = [[0; WORD as usize]; COUNT];
        read_at(&self.memory, words.as_flattened_mut(), address)?;
        Some(words.map(u64::from_ne_bytes))
    }
}

#[cfg(unix)]
fn read_at(memory: &File, bytes: &mut [u8], address: u64) -> Option<usize> {
    rustix::io::pread(memory, bytes, address).ok()
}

#[cfg(not(unix))]
fn read_at(_: &File, _: &mut [u8], _: u64) -> Option<usize> {
    None
}

/// V8 sets the lowest bit of a pointer into its heap.
fn object(word: u64) -> Option<u64> {
    (word & 7 == 1 && word < 1 << 56).then(|| word - 1)
}

/// It keeps a small integer in the upper half.
fn small_integer(word: u64) -> Option<i32> {
    (word as u32 == 0).then_some((word >> 32) as i32)
}
