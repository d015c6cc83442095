//! Loads a string that has no character above U+00FF. V8 copies those as they are, far faster than it writes UTF-8.

use super::from_json;
use super::load::{Loading, load_named_bytes, named};
use super::profile::NativeProfile;
use crate::error::{Error, Result};
use crate::formats::{self, Limits, OpenFile, Options, Source};
use crate::load::finish;
use crate::memory::{filled, prefaulted, with_room};
use crate::model::Profile;
use napi::bindgen_prelude::{AsyncTask, FnArgs, Function};
use napi::{Env, JsString, JsValue, check_status, sys};
use napi_derive::napi;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::{self, ThreadId};

/// From this length on, mapping memory for a whole copy costs more than asking for pieces.
const LONG: usize = 1 << 20;

type Slice<'env> = Function<'env, FnArgs<(f64, f64)>, JsString<'env>>;

/// `slice` gives the part of `text` between two offsets.
#[napi(catch_unwind)]
pub fn load_latin1<'env>(
    env: &'env Env,
    text: JsString<'env>,
    #[napi(ts_arg_type = "(start: number, end: number) => string")] slice: Slice<'env>,
    options: String,
) -> napi::Result<NativeProfile> {
    let (options, length): (Options, _) = (from_json(&options)?, text.latin1_len()?);
    if length >= LONG {
        let pieces = Pieces { slice, owner: thread::current().id(), has_given_up: AtomicBool::new(false) };
        let read = formats::read(Source::File(&pieces, length as u64), &options);
        if !pieces.has_given_up.into_inner() {
            let profile = read.and_then(|profile| finish(profile, &options));
            return Ok(NativeProfile::of(env, profile.map_err(|error| named(error, &options))?));
        }
    }
    Ok(NativeProfile::of(env, load_copy(copy_of(text)?, &options)?))
}

#[napi(catch_unwind, ts_return_type = "Promise<NativeProfile>")]
pub fn load_latin1_async(text: JsString, options: String) -> napi::Result<AsyncTask<Loading>> {
    let bytes = copy_of(text)?;
    Loading::start(&options, move |options| load_copy(bytes, options))
}

/// napi's own conversion would abort the process when memory runs out.
fn copy_of(text: JsString) -> napi::Result<Vec<u8>> {
    let mut bytes: Vec<u8> = with_room(text.latin1_len()? + 1)?;
    let room = prefaulted(bytes.spare_capacity_mut());
    // SAFETY: `room` is writable, and as many of its bytes are then filled as the call returns.
    unsafe {
        let length = copy_into(text, room.as_mut_ptr().cast(), room.len())?;
        bytes.set_len(length);
    }
    Ok(bytes)
}

/// Copies up to `size - 1` characters and a zero, and returns how many characters.
///
/// # Safety
/// `room` must be writable for `size` bytes.
unsafe fn copy_into(text: JsString, room: *mut u8, size: usize) -> napi::Result<usize> {
    let (text, mut length) = (text.value(), 0);
    // SAFETY: the handle is alive, and the caller answers for the room.
    check_status!(unsafe {
        sys::napi_get_value_string_latin1(text.env, text.value, room.cast(), size, &raw mut length)
    })?;
    Ok(length)
}

fn load_copy(mut bytes: Vec<u8>, options: &Options) -> Result<Profile> {
    if !bytes.is_ascii() {
        let mut utf8 = filled(bytes.len() + bytes.iter().filter(|byte| !byte.is_ascii()).count(), 0)?;
        encoding_rs::mem::convert_latin1_to_utf8_partial(&bytes, &mut utf8);
        bytes = utf8;
    }
    load_named_bytes(&bytes, options)
}

/// A string that is read as a file is. That works while it is ASCII, whose offsets are those of its UTF-8.
struct Pieces<'env> {
    slice: Slice<'env>,
    owner: ThreadId,
    /// The result then means nothing, and the string is copied whole.
    has_given_up: AtomicBool,
}

// SAFETY: `slice` is used only on the thread of `owner`, which `copy` checks first.
unsafe impl Sync for Pieces<'_> {}

impl Pieces<'_> {
    /// Leaves the last byte of `buffer` for the zero.
    fn copy(&self, buffer: &mut [u8], offset: u64) -> Option<usize> {
        (thread::current().id() == self.owner).then_some(())?;
        let part = self.slice.call((offset as f64, (offset + buffer.len() as u64) as f64).into()).ok()?;
        // SAFETY: the room is `buffer`.
        let length = unsafe { copy_into(part, buffer.as_mut_ptr(), buffer.len()) }.ok()?;
        buffer[..length].is_ascii().then_some(length)
    }

    fn give_up(&self) -> io::Error {
        self.has_given_up.store(true, Relaxed);
        io::ErrorKind::Unsupported.into()
    }
}

impl OpenFile for Pieces<'_> {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let length = match buffer {
            [] => Some(0),
            [only] => {
                let mut pair = [0; 2];
                self.copy(&mut pair, offset).inspect(|_| *only = pair[0])
            }
            _ => self.copy(buffer, offset),
        };
        length.ok_or_else(|| self.give_up())
    }

    fn read_whole(&self, _: u64, _: &Limits) -> Result<Vec<u8>> {
        Err(Error::from(self.give_up()))
    }

    fn is_for_one_thread(&self) -> bool {
        true
    }
}
