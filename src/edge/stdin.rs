//! Reads a profile from the process's standard input.

use crate::error::Result;
use crate::formats::{Options, Source, read, read_all};
use crate::load::finish;
use crate::model::Profile;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::time::Duration;

pub fn load_stdin(options: &Options) -> Result<Profile> {
    #[cfg(unix)]
    let mut file = File::from(std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned()?);
    #[cfg(windows)]
    let mut file = File::from(std::os::windows::io::AsHandle::as_handle(&io::stdin()).try_clone_to_owned()?);
    // A redirected file is read in pieces as any other, unless an earlier reader has taken its start.
    let size = file.metadata().ok().filter(|it| it.is_file() && it.len() > 0).map(|it| it.len());
    let profile = match size.filter(|_| file.stream_position().is_ok_and(|at| at == 0)) {
        Some(size) => read(Source::File(&file, size), options)?,
        None => read(Source::Bytes(&read_all(Patient(file), 0, &options.limits)?), options)?,
    };
    finish(profile, options)
}

/// Waits for a pipe that another process has made non-blocking.
struct Patient(File);

impl Read for Patient {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.0.read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => std::thread::sleep(Duration::from_millis(1)),
                result => return result,
            }
        }
    }
}
