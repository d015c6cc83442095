//! Fallible allocation for buffers whose size depends on the input. A failed `Vec::push` would abort the host process.

use crate::error::Result;
use std::io;
use std::mem::MaybeUninit;

pub fn with_room<T>(count: usize) -> Result<Vec<T>> {
    let mut list = Vec::new();
    list.try_reserve_exact(count)?;
    Ok(list)
}

pub fn filled<T: Clone>(count: usize, value: T) -> Result<Vec<T>> {
    let mut list = with_room(count)?;
    prefaulted(list.spare_capacity_mut());
    list.resize(count, value);
    Ok(list)
}

pub fn collected<T>(items: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    let mut list = with_room(items.len())?;
    prefaulted(list.spare_capacity_mut());
    list.extend(items);
    Ok(list)
}

/// Asks Linux to map all the pages of `room` in one call, which is cheaper than a page fault for each.
#[inline]
pub fn prefaulted<T>(room: &mut [MaybeUninit<T>]) -> &mut [MaybeUninit<T>] {
    #[cfg(target_os = "linux")]
    {
        const PAGE: usize = 4096;
        let start = room.as_mut_ptr().cast::<u8>();
        let (skipped, size) = (start.align_offset(PAGE), size_of_val(room));
        if size > skipped + 8 * PAGE {
            // SAFETY: the range lies in `room`, and this advice changes no byte. If it is refused, the pages fault in.
            let advice = rustix::mm::Advice::LinuxPopulateWrite;
            unsafe { rustix::mm::madvise(start.add(skipped).cast(), size - skipped, advice) }.ok();
        }
    }
    room
}

pub trait TryGrow<T> {
    fn try_push(&mut self, item: T) -> Result<()>;
    fn try_extend(&mut self, items: impl ExactSizeIterator<Item = T>) -> Result<()>;
    fn try_append(&mut self, other: &mut Self) -> Result<()>;
}

impl<T> TryGrow<T> for Vec<T> {
    #[inline(always)]
    fn try_push(&mut self, item: T) -> Result<()> {
        if self.len() == self.capacity() {
            grow(self)?;
        }
        self.push(item);
        Ok(())
    }

    fn try_extend(&mut self, items: impl ExactSizeIterator<Item = T>) -> Result<()> {
        self.try_reserve(items.len())?;
        self.extend(items);
        Ok(())
    }

    fn try_append(&mut self, other: &mut Self) -> Result<()> {
        self.try_reserve(other.len())?;
        self.append(other);
        Ok(())
    }
}

#[cold]
fn grow<T>(list: &mut Vec<T>) -> Result<()> {
    Ok(list.try_reserve(1)?)
}

/// An output buffer whose writes return an error, and do not abort, when memory runs out.
#[derive(Default)]
pub struct Output(pub Vec<u8>);

impl io::Write for Output {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.try_reserve(bytes.len())?;
        self.0.extend_from_slice(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The bytes that a list has reserved.
pub fn held_by<T>(list: &Vec<T>) -> usize {
    list.capacity() * size_of::<T>()
}
