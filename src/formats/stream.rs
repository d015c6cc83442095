//! A text that is read once, in pieces, so that it need not fit in memory.

use super::Limits;
use super::source::{Input, Source};
use crate::error::{Error, Result};
use crate::gzip;
use encoding_rs::{Decoder, UTF_8};
use flate2::read::MultiGzDecoder;
use std::io::{self, Read};

/// Small enough to stay in the processor's cache between decoding and parsing.
const PIECE: usize = 128 << 10;

/// The text is inflated and decoded, and has no byte order mark.
pub struct Stream<'a> {
    reader: Bytes<'a>,
    limits: Limits,
    stored_size: u64,
    read_size: u64,
    piece: Vec<u8>,
    decoder: Decoder,
    is_finished: bool,
    text: String,
    /// Where the part of `text` that is not yet consumed starts.
    start: usize,
    /// How much came before `text`.
    dropped: u64,
}

enum Bytes<'a> {
    Plain(Sequential<'a>),
    Gzip(Box<MultiGzDecoder<Sequential<'a>>>),
}

struct Sequential<'a> {
    source: Source<'a>,
    at: u64,
}

impl Read for Sequential<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = match self.source {
            Source::Bytes(bytes) => (&bytes[self.at as usize..]).read(buffer)?,
            Source::File(file, _) => file.read_at(buffer, self.at)?,
        };
        self.at += count as u64;
        Ok(count)
    }
}

impl<'a> Stream<'a> {
    pub fn new(Input { source, stored_size }: Input<'a>, limits: &Limits) -> Result<Self> {
        let is_gzip = source.view(0, gzip::MAGIC.len(), &mut Vec::new())?.starts_with(gzip::MAGIC);
        let bytes = Sequential { source, at: 0 };
        Ok(Self {
            reader: if is_gzip { Bytes::Gzip(Box::new(MultiGzDecoder::new(bytes))) } else { Bytes::Plain(bytes) },
            limits: *limits,
            stored_size,
            read_size: 0,
            piece: Vec::new(),
            decoder: UTF_8.new_decoder(),
            is_finished: false,
            text: String::new(),
            start: 0,
            dropped: 0,
        })
    }

    /// What has been read and not consumed.
    #[inline]
    pub fn text(&self) -> &str {
        &self.text[self.start..]
    }

    /// Where [`Self::text`] starts in the whole text.
    pub fn offset(&self) -> u64 {
        self.dropped + self.start as u64
    }

    /// Whether [`Self::text`] reaches to the end of the input.
    pub fn is_finished(&self) -> bool {
        self.is_finished
    }

    #[inline]
    pub fn consume(&mut self, length: usize) {
        self.start += length;
    }

    /// Lengthens [`Self::text`], and returns whether it could. The length at least doubles, so a reader that starts a
    /// long item again after each call still takes linear time.
    pub fn read_more(&mut self) -> Result<bool> {
        self.text.drain(..self.start);
        self.dropped += std::mem::take(&mut self.start) as u64;
        let before = self.text.len();
        while !self.is_finished && self.text.len() <= before * 2 {
            self.read_piece()?;
        }
        Ok(self.text.len() > before)
    }

    fn read_piece(&mut self) -> Result<()> {
        self.piece.clear();
        self.piece.try_reserve(PIECE)?;
        let count = match &mut self.reader {
            Bytes::Plain(bytes) => bytes.take(PIECE as u64).read_to_end(&mut self.piece)?,
            Bytes::Gzip(decoder) => {
                let count = decoder.take(PIECE as u64).read_to_end(&mut self.piece);
                count.map_err(|error| gzip::damaged(decoder.get_ref().at, error))?
            }
        };
        self.read_size += count as u64;
        self.limits.check_expansion(self.stored_size, self.read_size)?;
        self.is_finished = count < PIECE;
        let room = self.decoder.max_utf8_buffer_length(count).ok_or_else(|| Error::limit("the text is too long"))?;
        self.text.try_reserve(room)?;
        let _ = self.decoder.decode_to_string(&self.piece, &mut self.text, self.is_finished);
        Ok(())
    }
}
