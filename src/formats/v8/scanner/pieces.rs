//! Cuts a long array into pieces for rayon.
//!
//! Each piece guesses where its first item starts. A guess holds only if the piece before it ends exactly there.

use super::bytes::Bytes;
use crate::error::Result;
use crate::formats::Limits;
use crate::formats::source::Source;
use crate::vectors::prefetch;
use rayon::prelude::*;
use std::sync::Mutex;

#[derive(Clone, Copy)]
pub struct PieceSize(pub usize);

impl Default for PieceSize {
    /// A piece of a file stays in the core's cache between its reading and its scanning.
    fn default() -> Self {
        Self(256 * 1024)
    }
}

/// Below this many pieces, starting the thread pool costs more than it saves.
const FEWEST_IN_PARALLEL: u64 = 16;
/// The pieces that a thread gets per round. More would need more memory, and fewer would leave threads waiting.
const PIECES_PER_THREAD: usize = 4;

/// An array whose `[` lies just before `start`.
#[derive(Clone, Copy)]
pub struct Array<'a> {
    pub source: &'a Source<'a>,
    pub start: u64,
    pub limits: &'a Limits,
    pub piece_size: PieceSize,
    pub is_indented: bool,
}

pub trait Items: Sync {
    /// What a thread keeps from one piece to the next.
    type Memory: Default + Send;
    /// The output for one piece. It is cleared and reused, because faulting in new pages costs more than scanning.
    type Piece: Default + Send;

    /// Guesses where an item starts.
    fn guess_start(bytes: Bytes) -> Option<usize>;

    /// Reads the items that start before `limit`.
    fn scan(&self, memory: &mut Self::Memory, bytes: Bytes, limit: usize, piece: &mut Self::Piece) -> Stop;
}

pub enum Stop {
    /// The next item starts here, at or past the limit.
    Limit(usize),
    /// The array's `]` lies just before here.
    End(usize),
    /// The item that starts here is unexpected, or runs past the view. The piece holds those before it.
    Stuck(usize),
}

/// Reads items with `read`, which leaves nothing behind when it fails, until something stops it.
#[inline(always)]
pub fn scan_items(bytes: Bytes, limit: usize, read: impl FnMut(&mut Bytes) -> Option<bool>) -> Stop {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("lzcnt")
        && is_x86_feature_detected!("popcnt")
    {
        // SAFETY: this processor has every feature that the function is compiled for.
        return unsafe { read_items_with_avx2(bytes, limit, read) };
    }
    read_items_by_layout(bytes, limit, read)
}

/// The loop is compiled separately for indented text, so that the usual one never checks for white space.
#[inline(always)]
fn read_items_by_layout(bytes: Bytes, limit: usize, read: impl FnMut(&mut Bytes) -> Option<bool>) -> Stop {
    if bytes.is_indented {
        read_items(Bytes { is_indented: true, ..bytes }, limit, read)
    } else {
        read_items(Bytes { is_indented: false, ..bytes }, limit, read)
    }
}

/// The same loop compiled for AVX2, whose wider vectors and bit instructions the baseline x86-64 target lacks.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
fn read_items_with_avx2(bytes: Bytes, limit: usize, read: impl FnMut(&mut Bytes) -> Option<bool>) -> Stop {
    read_items_by_layout(bytes, limit, read)
}

#[inline(always)]
fn read_items(mut bytes: Bytes, limit: usize, mut read: impl FnMut(&mut Bytes) -> Option<bool>) -> Stop {
    while bytes.at < limit {
        let start = bytes.at;
        prefetch(bytes.rest());
        match read(&mut bytes) {
            Some(true) => {}
            Some(false) => return Stop::End(bytes.at),
            None => return Stop::Stuck(start),
        }
    }
    Stop::Limit(bytes.at)
}

/// Reads what follows an item, and returns whether there is another item.
#[inline(always)]
pub fn has_next(bytes: &mut Bytes) -> Option<bool> {
    if bytes.eat(b",") { Some(true) } else { bytes.expect(b"]").map(|()| false) }
}

/// A pool of buffers that threads have finished with, kept for reuse.
#[derive(Default)]
struct Idle<T>(Mutex<Vec<T>>);

impl<T: Default> Idle<T> {
    fn take(&self) -> T {
        self.0.lock().ok().and_then(|mut idle| idle.pop()).unwrap_or_default()
    }

    fn put(&self, item: T) {
        self.0.lock().map(|mut idle| idle.push(item)).ok();
    }
}

struct Scanned<Piece> {
    /// Where its view starts in the source; the other offsets count from there.
    base: u64,
    first_item: usize,
    piece: Piece,
    stop: Stop,
}

impl Array<'_> {
    /// How many items of this size the rest of the source could hold. Room that stays unused is never touched.
    pub fn likely_most(&self, item_size: usize) -> usize {
        (self.source.size() - self.start) as usize / item_size
    }

    /// Passes the pieces in order to `append`, which empties them. Returns the offset after the `]`, or `None` on
    /// unexpected input.
    pub fn scan<I: Items>(
        &self,
        items: &I,
        append: impl FnMut(&mut I::Piece) -> Result<()> + Send,
    ) -> Result<Option<u64>> {
        if self.source.view(self.start, 1, &mut Vec::new())?.starts_with(b"]") {
            return Ok(Some(self.start + 1));
        }
        let is_large = self.source.size() >= FEWEST_IN_PARALLEL * self.piece_size.0 as u64
            && !matches!(self.source, Source::File(file, _) if file.is_for_one_thread());
        let scan = || self.scan_in_rounds(items, append, is_large);
        // The rounds run inside the pool. Outside it, this thread would have to sleep and be woken in each round.
        if is_large { rayon::scope(|_| scan()) } else { scan() }
    }

    fn scan_in_rounds<I: Items>(
        &self,
        items: &I,
        mut append: impl FnMut(&mut I::Piece) -> Result<()> + Send,
        is_large: bool,
    ) -> Result<Option<u64>> {
        let size = self.piece_size.0;
        let (memories, pieces) = (Idle::<(I::Memory, Vec<u8>)>::default(), Idle::<I::Piece>::default());
        let mut append = |mut piece| append(&mut piece).map(|()| pieces.put(piece));
        let mut at = self.start;
        let mut overlap = size / 16 + 1;
        let mut count = 1;
        // One round's pieces are appended while the next round is scanned.
        let mut accepted = Vec::new();
        loop {
            let round_start = at;
            let scan_piece = |index: usize| {
                let (mut memory, mut buffer) = memories.take();
                let base = round_start + (index * size) as u64;
                let scanned = self.source.view(base, size + overlap, &mut buffer).map(|all| {
                    let first_item = if index == 0 {
                        0
                    } else {
                        I::guess_start(Bytes::new(&all[..all.len().min(size + overlap)], self.is_indented))?
                    };
                    // The next piece's guess is the first item whose separator lies wholly in that piece.
                    let (bytes, mut piece) =
                        (Bytes { all, at: first_item, is_indented: self.is_indented }, pieces.take());
                    let stop = items.scan(&mut memory, bytes, size + 1, &mut piece);
                    Some(Scanned { base, first_item, piece, stop })
                });
                memories.put((memory, buffer));
                scanned
            };
            let mut append_accepted = || accepted.drain(..).try_for_each(&mut append);
            let (round, appended): (Vec<_>, _) = if count == 1 {
                (vec![scan_piece(0)], append_accepted())
            } else {
                rayon::join(|| (0..count).into_par_iter().map(scan_piece).collect(), append_accepted)
            };
            appended?;

            for scanned in round {
                let Some(scanned) = scanned?.filter(|scanned| scanned.base + scanned.first_item as u64 == at) else {
                    break;
                };
                accepted.push(scanned.piece);
                match scanned.stop {
                    Stop::End(end) => {
                        return accepted.into_iter().try_for_each(append).map(|()| Some(scanned.base + end as u64));
                    }
                    Stop::Limit(next) | Stop::Stuck(next) => at = scanned.base + next as u64,
                }
            }
            if at == round_start {
                let saw_all =
                    matches!(self.source, Source::Bytes(_)) || at + (size + overlap) as u64 >= self.source.size();
                if saw_all {
                    return Ok(None);
                }
                overlap *= 8;
                count = 1;
            } else {
                overlap = size / 16 + 1;
                // Rounds grow only while the guesses hold, so wasted work stays in proportion.
                count = if is_large {
                    (accepted.len() * 2).min(PIECES_PER_THREAD * rayon::current_num_threads())
                } else {
                    1
                };
            }
        }
    }
}
