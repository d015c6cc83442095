//! Bytes in memory or in a file, behind one way to look at a part of them.

use super::Limits;
use crate::error::Result;
use crate::memory::with_room;
use std::borrow::Cow;
use std::io::{self, Read};

/// An input that was opened for the core, which several threads may read at once.
pub trait OpenFile: Sync {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize>;

    fn read_whole(&self, expected_size: u64, limits: &Limits) -> Result<Vec<u8>>;

    /// Whether reads succeed only on the thread that opened it.
    fn is_for_one_thread(&self) -> bool {
        false
    }
}

#[derive(Clone, Copy)]
pub enum Source<'a> {
    Bytes(&'a [u8]),
    /// A regular file and its size.
    File(&'a dyn OpenFile, u64),
}

/// What a reader of bytes is given.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub source: Source<'a>,
    /// The size before gzip was undone, which limits how far it may expand.
    pub stored_size: u64,
}

impl<'a> Source<'a> {
    pub fn size(&self) -> u64 {
        match *self {
            Self::Bytes(bytes) => bytes.len() as u64,
            Self::File(_, size) => size,
        }
    }

    /// At least `length` bytes from `start`, or all that are left. A file's are read into `buffer`.
    pub fn view<'b>(&self, start: u64, length: usize, buffer: &'b mut Vec<u8>) -> Result<&'b [u8]>
    where
        'a: 'b,
    {
        match *self {
            Self::Bytes(bytes) => Ok(bytes.get(start as usize..).unwrap_or_default()),
            Self::File(file, size) => {
                let length = size.saturating_sub(start).min(length as u64) as usize;
                if buffer.len() < length {
                    buffer.try_reserve(length - buffer.len())?;
                    buffer.resize(length, 0);
                }
                let mut filled = 0;
                while filled < length {
                    match file.read_at(&mut buffer[filled..length], start + filled as u64) {
                        Ok(0) => break,
                        Ok(count) => filled += count,
                        Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                        Err(error) => return Err(error.into()),
                    }
                }
                Ok(&buffer[..filled])
            }
        }
    }

    pub fn whole(&self, limits: &Limits) -> Result<Cow<'a, [u8]>> {
        match *self {
            Self::Bytes(bytes) => Ok(bytes.into()),
            Self::File(file, size) => Ok(file.read_whole(size, limits)?.into()),
        }
    }
}

/// Reads to the end, or to just past the limit.
pub fn read_all(reader: impl Read, expected_size: u64, limits: &Limits) -> Result<Vec<u8>> {
    let mut bytes = with_room(expected_size as usize)?;
    reader.take(limits.most_bytes().saturating_add(1)).read_to_end(&mut bytes)?;
    limits.check_bytes(bytes.len() as u64)?;
    Ok(bytes)
}
