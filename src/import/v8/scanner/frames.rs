//! Recognises a call frame by its raw bytes. A profile repeats a few thousand of them a few hundred thousand times.

use super::bytes::Bytes;
use crate::import::v8::frames::{CallFrame, Frames};
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use std::hash::{BuildHasher, Hasher};
use std::sync::Mutex;

/// Ticks differ from node to node, so a frame's text ends before them.
const TICKS_KEY: &[u8] = br#","lineTicks":"#;

#[derive(Default)]
pub struct FrameCache {
    texts: Vec<u8>,
    known: HashTable<Known>,
    hasher: RandomState,
}

struct Known {
    start: usize,
    length: u32,
    frame: u32,
}

impl FrameCache {
    /// Passes a frame's members, from its `{` up to its `}` or its ticks, and returns its index in `frames`.
    #[inline]
    pub fn read(&mut self, bytes: &mut Bytes, frames: &Mutex<Frames>) -> Option<u32> {
        let rest = bytes.rest();
        // A known text ends outside any string, so a bracket inside a name can only lead to a miss.
        let text = members_before(rest, memchr::memchr2(b'}', b'[', rest)?);
        match self.find(text) {
            Some(frame) => {
                bytes.at += text.len();
                Some(frame)
            }
            None => self.read_with_care(bytes, frames),
        }
    }

    #[inline(never)]
    fn read_with_care(&mut self, bytes: &mut Bytes, frames: &Mutex<Frames>) -> Option<u32> {
        let mut walk = Bytes::new(bytes.rest());
        loop {
            walk.at += memchr::memchr3(b'"', b'}', b'[', walk.rest())?;
            if walk.all[walk.at] != b'"' {
                break;
            }
            walk.quoted()?;
        }
        let text = members_before(walk.all, walk.at);
        bytes.at += text.len();
        self.find(text).or_else(|| self.decode(text, frames))
    }

    fn decode(&mut self, text: &[u8], frames: &Mutex<Frames>) -> Option<u32> {
        let start = self.texts.len();
        self.texts.try_reserve(text.len() + 1).ok()?;
        self.texts.extend_from_slice(text);
        self.texts.push(b'}');
        let decoded: CallFrame = serde_json::from_slice(&self.texts[start..]).ok()?;
        // A bare `{` could not be followed by ticks.
        decoded.function_name.as_ref()?;
        let frame = frames.lock().ok()?.push(decoded.raw()).ok()?;
        let known = Known { start, length: text.len().try_into().ok()?, frame };
        let Self { texts, hasher, .. } = self;
        self.known.insert_unique(hash(hasher, text), known, |known| hash(hasher, known.text(texts)));
        Some(frame)
    }

    #[inline]
    fn find(&self, text: &[u8]) -> Option<u32> {
        self.known.find(hash(&self.hasher, text), |known| known.text(&self.texts) == text).map(|known| known.frame)
    }
}

impl Known {
    #[inline]
    fn text<'a>(&self, texts: &'a [u8]) -> &'a [u8] {
        &texts[self.start..][..self.length as usize]
    }
}

#[inline]
fn members_before(text: &[u8], bracket: usize) -> &[u8] {
    let before = &text[..bracket];
    if text[bracket] == b'[' { before.strip_suffix(TICKS_KEY).unwrap_or(before) } else { before }
}

#[inline]
fn hash(hasher: &RandomState, text: &[u8]) -> u64 {
    let mut hasher = hasher.build_hasher();
    hasher.write(text);
    hasher.finish()
}
