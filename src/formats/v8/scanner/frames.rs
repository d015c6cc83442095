//! Recognises a call frame by its raw bytes. A profile repeats a few thousand of them a few hundred thousand times.

use super::bytes::Bytes;
use crate::formats::v8::frames::{CallFrame, Frames, RawFrame};
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use serde::Deserialize;
use serde::de::IgnoredAny;
use std::hash::BuildHasher;
use std::sync::Mutex;

/// Where a frame's text ends: before the members that differ from node to node.
#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// At the `}` of a `callFrame`, or before its ticks.
    Listed,
    /// Before the node's id.
    Nested,
}

const TICKS_KEY: &[u8] = br#","lineTicks":"#;
const ID_KEY: &[u8] = br#","id":"#;
/// The length of `{"functionName":"`.
const NAME_OFFSET: usize = 17;
const GUESS_BITS: u32 = 13;
/// The table starts with this capacity, so that it never has to grow for most profiles.
const USUAL_FRAMES: usize = 1500;

/// In a nested node, any other member before the id could change the node's meaning, so it is refused.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[expect(dead_code, reason = "only the keys are checked")]
struct NestedStart {
    function_name: IgnoredAny,
    url: IgnoredAny,
    line_number: IgnoredAny,
    column_number: Option<IgnoredAny>,
    bailout_reason: Option<IgnoredAny>,
}

pub struct FrameCache {
    texts: Vec<u8>,
    by_text: HashTable<(u64, Known)>,
    hasher: RandomState,
    /// Maps the start of a name to the last frame whose name started that way.
    guesses: Box<[Known; 1 << GUESS_BITS]>,
    previous: u32,
    /// Where the name started in the last indented frame that was searched for.
    indented_name_offset: usize,
}

impl Default for FrameCache {
    fn default() -> Self {
        let (texts, by_text) = (Vec::with_capacity(USUAL_FRAMES * 160), HashTable::with_capacity(USUAL_FRAMES));
        let guesses = vec![Known::default(); 1 << GUESS_BITS].try_into().expect("the lengths are the same");
        Self { texts, by_text, hasher: RandomState::default(), guesses, previous: 0, indented_name_offset: 0 }
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Known {
    start: u32,
    length: u32,
    frame: u32,
}

impl Known {
    #[inline]
    fn text<'a>(&self, texts: &'a [u8]) -> &'a [u8] {
        &texts[self.start as usize..][..self.length as usize]
    }
}

impl FrameCache {
    /// Passes a frame's members, from its `{` on, and returns its index in `frames`.
    ///
    /// It guesses the frame from its name, and one comparison then saves finding the end and hashing up to it.
    #[inline(always)]
    pub fn read(&mut self, bytes: &mut Bytes, layout: Layout, frames: &Mutex<Frames>) -> Option<u32> {
        bytes.skip_indent();
        let rest = bytes.rest();
        let slot = self.slot_of(rest, if bytes.is_indented { self.indented_name_offset } else { NAME_OFFSET });
        let mut known = self.guesses[slot];
        if !starts_with_frame(rest, known.text(&self.texts), layout) {
            known = self.search(rest, layout, frames)?;
            self.guesses[slot] = known;
            if bytes.is_indented {
                self.indented_name_offset = memchr::memchr_iter(b'"', rest).nth(2).map_or(0, |quote| quote + 1);
            }
        }
        bytes.at += known.length as usize;
        self.previous = known.frame;
        Some(known.frame)
    }

    #[inline(always)]
    fn slot_of(&self, frame: &[u8], name_offset: usize) -> usize {
        let Some(name) = frame.get(name_offset..).and_then(<[u8]>::first_chunk::<32>) else { return 0 };
        // A nameless function is best predicted from the previous frame.
        let seed = if name[0] == b'"' { u64::from(self.previous) } else { 0 };
        let word = |index: usize| u64::from_le_bytes(name.as_chunks().0[index]).rotate_left(index as u32 * 13);
        let mixed = ((word(0) ^ word(1)) ^ (word(2) ^ word(3)) ^ seed).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed >> (64 - GUESS_BITS)) as usize
    }

    #[cold]
    #[inline(never)]
    fn search(&mut self, rest: &[u8], layout: Layout, frames: &Mutex<Frames>) -> Option<Known> {
        let first = memchr::memchr2(b'}', b'[', rest)?;
        let text = members_before(rest, first, layout);
        // A bracket inside a name cuts the text short. Such a text matches no known frame, and is not valid JSON.
        text.and_then(|text| self.find_or_decode(text, layout, frames)).or_else(|| {
            let bracket = first_bracket_outside_strings(rest).filter(|&bracket| bracket != first)?;
            self.find_or_decode(members_before(rest, bracket, layout)?, layout, frames)
        })
    }

    fn find_or_decode(&mut self, text: &[u8], layout: Layout, frames: &Mutex<Frames>) -> Option<Known> {
        let Self { texts, by_text, .. } = self;
        let hash = self.hasher.hash_one(text);
        if let Some(&(_, known)) = by_text.find(hash, |(_, known)| known.text(texts) == text) {
            return Some(known);
        }
        let start = texts.len();
        texts.try_reserve(text.len() + 1).ok()?;
        texts.extend_from_slice(text);
        texts.push(b'}');
        let Some(frame) = decode(&texts[start..], layout, frames) else {
            texts.truncate(start);
            return None;
        };
        let known = Known { start: start.try_into().ok()?, length: text.len().try_into().ok()?, frame };
        by_text.try_reserve(1, |&(hash, _)| hash).ok()?;
        by_text.insert_unique(hash, (hash, known), |&(hash, _)| hash);
        Some(known)
    }
}

/// A text too short to compare in vectors, such as that of an empty guess, is left to the search.
#[inline(always)]
fn starts_with_frame(bytes: &[u8], text: &[u8], layout: Layout) -> bool {
    const LANE: usize = 32;
    let (Some((start, after)), Some(last)) = (bytes.split_at_checked(text.len()), text.len().checked_sub(LANE)) else {
        return false;
    };
    // Lanes past the end repeat the last one, so that most lengths take the same number of iterations.
    let agrees = |at: usize| start[at.min(last)..].first_chunk::<LANE>() == text[at.min(last)..].first_chunk();
    let mut at = 0;
    while at < text.len() {
        if !(0..6).all(|lane| agrees(at + lane * LANE)) {
            return false;
        }
        at += 6 * LANE;
    }
    match layout {
        Layout::Listed => after.first() == Some(&b'}') || after.starts_with(TICKS_KEY),
        Layout::Nested => after.starts_with(ID_KEY),
    }
}

fn decode(json: &[u8], layout: Layout, frames: &Mutex<Frames>) -> Option<u32> {
    if let Some(frame) = (layout == Layout::Listed).then(|| plain_frame(json)).flatten() {
        return frames.lock().ok()?.push(frame).ok();
    }
    if layout == Layout::Nested {
        serde_json::from_slice::<NestedStart>(json).ok()?;
    }
    let decoded: CallFrame = serde_json::from_slice(json).ok()?;
    // A bare `{` could not be followed by other members.
    decoded.function_name.as_ref()?;
    frames.lock().ok()?.push(decoded.raw()).ok()
}

/// Parses a frame in V8's own order that has no escapes. Nearly all frames are like that, and serde_json is slower.
fn plain_frame(json: &[u8]) -> Option<RawFrame<'_>> {
    let text = str::from_utf8(json).ok().filter(|_| memchr::memchr(b'\\', json).is_none())?;
    let string = |bytes: &mut Bytes| {
        let length = bytes.quoted()?.len();
        Some(&text[bytes.at + 1 - length..bytes.at - 1])
    };
    let mut bytes = Bytes::new(json, json.get(1)?.is_ascii_whitespace());
    bytes.expect(br#"{"functionName":"#)?;
    let name = string(&mut bytes)?;
    bytes.expect(br#","scriptId":"#)?;
    bytes.skip_indent();
    let mut id = Bytes { is_indented: false, ..bytes };
    id.expect(b"\"")?;
    let has_script = id.unsigned()? > 0;
    id.expect(b"\"")?;
    bytes.at = id.at;
    bytes.expect(br#","url":"#)?;
    let url = string(&mut bytes)?;
    bytes.expect(br#","lineNumber":"#)?;
    let line = bytes.signed()?;
    bytes.expect(br#","columnNumber":"#)?;
    let column = bytes.signed()?;
    bytes.skip_indent();
    (bytes.rest() == b"}").then_some(RawFrame { name, url, bailout_reason: "", line, column, has_script })
}

fn first_bracket_outside_strings(text: &[u8]) -> Option<usize> {
    let mut walk = Bytes::new(text, false);
    loop {
        walk.at += memchr::memchr3(b'"', b'}', b'[', walk.rest())?;
        if text[walk.at] != b'"' {
            return Some(walk.at);
        }
        walk.quoted()?;
    }
}

fn members_before(text: &[u8], bracket: usize, layout: Layout) -> Option<&[u8]> {
    let before = &text[..bracket];
    match layout {
        Layout::Nested => Some(&before[..memchr::memmem::rfind(before, ID_KEY)?]),
        Layout::Listed if text[bracket] == b'[' => before.strip_suffix(TICKS_KEY),
        Layout::Listed => Some(before),
    }
}
