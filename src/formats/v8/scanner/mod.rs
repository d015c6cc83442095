//! The fast reader for profiles as V8 and `JSON.stringify` write them: members in a known order, and whole numbers.
//!
//! On any other input it returns `None`, and serde_json then reads the text or reports the error.

mod bytes;
mod frames;
mod gather_digits;
mod head;
mod nodes;
mod numbers;
mod pieces;
mod short_numbers;

use super::raw::RawProfile;
use crate::error::Result;
use crate::formats::Limits;
use crate::formats::source::Source;
use crate::json::Cursor;
use bytes::{Bytes, space_at_start};
pub use pieces::PieceSize;

/// This many bytes of a file hold any key, or any small member.
const PEEK: usize = 512;

pub fn scan(source: &Source, limits: &Limits) -> Result<Option<RawProfile>> {
    scan_in_pieces(source, limits, PieceSize::default())
}

pub fn scan_in_pieces(source: &Source, limits: &Limits, piece_size: PieceSize) -> Result<Option<RawProfile>> {
    let mut buffer = Vec::new();
    let is_indented = source.view(0, 2, &mut buffer)?.get(1).is_some_and(u8::is_ascii_whitespace);
    let mut scanner = Scanner { source, limits, piece_size, is_indented, at: 0, buffer, raw: RawProfile::default() };
    Ok(scanner.document()?.then_some(scanner.raw))
}

/// Returns where the items end, or `None` on unexpected input.
type Scan = fn(&mut RawProfile, pieces::Array) -> Result<Option<u64>>;

struct Scanner<'a> {
    source: &'a Source<'a>,
    limits: &'a Limits,
    piece_size: PieceSize,
    is_indented: bool,
    at: u64,
    buffer: Vec<u8>,
    raw: RawProfile,
}

impl Scanner<'_> {
    fn document(&mut self) -> Result<bool> {
        let Some(wrappers) = self.step(PEEK, open_profile)? else { return Ok(false) };
        let mut has_tree = false;
        loop {
            let Some(key) = self.step(PEEK, |bytes| Some(bytes.key()?.to_owned()))? else { return Ok(false) };
            let is_read = match key.as_str() {
                "nodes" if !has_tree => {
                    has_tree = true;
                    self.array(nodes::scan_nodes)?
                }
                "head" if !has_tree => {
                    has_tree = true;
                    self.items(head::scan_head)?
                }
                "timestamps" if self.raw.timestamps.is_none() => self.array(numbers::scan_timestamps)?,
                "samples" if self.raw.samples.is_empty() => self.array(numbers::scan_samples)?,
                "timeDeltas" if self.raw.time_deltas.is_none() => self.array(numbers::scan_deltas)?,
                "nodes" | "head" | "samples" | "timeDeltas" | "timestamps" => false,
                // Before the tree, any other member could mean another format.
                "typeId" | "uid" | "title" | "startTime" | "endTime" => self.small_member(&key)?,
                _ => has_tree && self.small_member(&key)?,
            };
            if !is_read {
                return Ok(false);
            }
            if self.step(PEEK, |bytes| bytes.expect(b","))?.is_none() {
                break;
            }
        }
        let is_closed = self.step(PEEK, |bytes| close_profile(bytes, wrappers))?.is_some();
        Ok(has_tree && is_closed && self.at == self.source.size())
    }

    /// Moves past what `read` accepts of the next `length` bytes.
    fn step<T>(&mut self, length: usize, read: impl FnOnce(&mut Bytes) -> Option<T>) -> Result<Option<T>> {
        let mut bytes = Bytes::new(self.source.view(self.at, length, &mut self.buffer)?, self.is_indented);
        Ok(read(&mut bytes).inspect(|_| self.at += bytes.at as u64))
    }

    fn array(&mut self, scan: Scan) -> Result<bool> {
        Ok(self.step(PEEK, |bytes| bytes.expect(b"["))?.is_some() && self.items(scan)?)
    }

    fn items(&mut self, scan: Scan) -> Result<bool> {
        let Self { source, limits, piece_size, is_indented, at: start, .. } = *self;
        let end = scan(&mut self.raw, pieces::Array { source, start, limits, piece_size, is_indented })?;
        Ok(end.inspect(|&end| self.at = end).is_some())
    }

    fn small_member(&mut self, key: &str) -> Result<bool> {
        // The store of a long recording holds its turns and labels, and can have any size.
        let whole = (key == crate::store::MEMBER).then(|| (self.source.size() - self.at) as usize);
        for length in [PEEK, 1 << 20].into_iter().chain(whole) {
            let view = self.source.view(self.at, length, &mut self.buffer)?;
            let mut cursor = Cursor::new(view);
            // A number that touches the end of the view may continue past it.
            if self.raw.members.read(key, &mut cursor).is_ok() && cursor.offset() < view.len() {
                self.at += cursor.offset() as u64;
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Enters the profile, and returns how many objects of an inspector's reply lie around it.
fn open_profile(bytes: &mut Bytes) -> Option<usize> {
    bytes.expect(b"{")?;
    if bytes.eat(br#""id":"#) {
        bytes.unsigned()?;
        bytes.expect(br#","result":{"profile":{"#)?;
        return Some(2);
    }
    Some(usize::from(bytes.eat(br#""profile":{"#)))
}

fn close_profile(bytes: &mut Bytes, wrappers: usize) -> Option<()> {
    (0..=wrappers).try_for_each(|_| bytes.expect(b"}"))?;
    bytes.at += space_at_start(bytes.rest());
    Some(())
}
