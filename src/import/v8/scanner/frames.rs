//! Recognises a call frame by its raw bytes. A profile repeats a few thousand of them a few hundred thousand times.

use super::bytes::Bytes;
use crate::import::v8::frames::{CallFrame, Frames, RawFrame};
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
/// That of `{"functionName":"`.
const NAME_OFFSET: usize = 17;
const GUESS_BITS: u32 = 13;

/// In a nested node, any other member before the id could mean something.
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
    known: Vec<Known>,
    by_text: HashTable<u32>,
    hasher: RandomState,
    /// By the start of a name: the place in `known` of the last frame that had it.
    guesses: Vec<u16>,
    previous: u32,
}

impl Default for FrameCache {
    fn default() -> Self {
        let (texts, known, by_text, hasher) = Default::default();
        Self { texts, known, by_text, hasher, guesses: vec![0; 1 << GUESS_BITS], previous: 0 }
    }
}

struct Known {
    hash: u64,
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
        let slot = self.slot_of(rest);
        let known = match self.known.get(usize::from(self.guesses[slot])) {
            Some(known) if starts_with_frame(rest, known.text(&self.texts), layout) => known,
            _ => {
                let place = self.search(rest, layout, frames)?;
                // A place that does not fit is only a wrong guess.
                self.guesses[slot] = place as u16;
                &self.known[place as usize]
            }
        };
        bytes.at += known.length as usize;
        self.previous = known.frame;
        Some(known.frame)
    }

    #[inline(always)]
    fn slot_of(&self, frame: &[u8]) -> usize {
        let Some(name) = frame.get(NAME_OFFSET..).and_then(<[u8]>::first_chunk::<32>) else { return 0 };
        // A nameless function is best told by the frame before it.
        let seed = if name[0] == b'"' { u64::from(self.previous) } else { 0 };
        let words = name.as_chunks::<8>().0.iter().map(|&word| u64::from_le_bytes(word));
        let mixed = words.fold(seed, |mixed, word| mixed.rotate_left(5) ^ word);
        let mixed = (mixed ^ mixed >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed >> (64 - GUESS_BITS)) as usize
    }

    #[inline(never)]
    fn search(&mut self, rest: &[u8], layout: Layout, frames: &Mutex<Frames>) -> Option<u32> {
        let first = memchr::memchr2(b'}', b'[', rest)?;
        let text = members_before(rest, first, layout);
        // A bracket inside a name makes a text that is not known, and is no JSON.
        text.and_then(|text| self.find_or_decode(text, layout, frames)).or_else(|| {
            let bracket = first_bracket_outside_strings(rest).filter(|&bracket| bracket != first)?;
            self.find_or_decode(members_before(rest, bracket, layout)?, layout, frames)
        })
    }

    fn find_or_decode(&mut self, text: &[u8], layout: Layout, frames: &Mutex<Frames>) -> Option<u32> {
        let Self { texts, known, by_text, .. } = self;
        let hash = self.hasher.hash_one(text);
        if let Some(&place) = by_text.find(hash, |&place| known[place as usize].text(texts) == text) {
            return Some(place);
        }
        let start = texts.len();
        texts.try_reserve(text.len() + 1).ok()?;
        texts.extend_from_slice(text);
        texts.push(b'}');
        let Some(frame) = decode(&texts[start..], layout, frames) else {
            texts.truncate(start);
            return None;
        };
        let place = known.len() as u32;
        known.try_reserve(1).ok()?;
        known.push(Known { hash, start: start.try_into().ok()?, length: text.len().try_into().ok()?, frame });
        by_text.try_reserve(1, |&place| known[place as usize].hash).ok()?;
        by_text.insert_unique(hash, place, |&place| known[place as usize].hash);
        Some(place)
    }
}

#[inline(always)]
fn starts_with_frame(bytes: &[u8], text: &[u8], layout: Layout) -> bool {
    match (bytes.strip_prefix(text), layout) {
        (Some([b'}', ..]), Layout::Listed) => true,
        (Some(after), Layout::Listed) => after.starts_with(TICKS_KEY),
        (Some(after), Layout::Nested) => after.starts_with(ID_KEY),
        (None, _) => false,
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

/// A frame in V8's own order, without escapes. Sparing serde_json these saves 12% on a small profile.
fn plain_frame(json: &[u8]) -> Option<RawFrame<'_>> {
    let text = str::from_utf8(json).ok().filter(|_| memchr::memchr(b'\\', json).is_none())?;
    let string = |bytes: &mut Bytes| {
        let length = bytes.quoted()?.len();
        Some(&text[bytes.at + 1 - length..bytes.at - 1])
    };
    let mut bytes = Bytes::new(json, false);
    bytes.expect(br#"{"functionName":"#)?;
    let name = string(&mut bytes)?;
    bytes.expect(br#","scriptId":""#)?;
    bytes.unsigned()?;
    bytes.expect(br#"","url":"#)?;
    let url = string(&mut bytes)?;
    bytes.expect(br#","lineNumber":"#)?;
    let line = bytes.signed()?;
    bytes.expect(br#","columnNumber":"#)?;
    let column = bytes.signed()?;
    (bytes.rest() == b"}").then_some(RawFrame { name, url, bailout_reason: "", line, column })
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
