//! Failures, each with the code that a caller sees.

use std::collections::TryReserveError;
use std::fmt::{self, Display};
use std::io;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    UnknownFormat,
    NoProfile,
    Malformed,
    Limit,
    InvalidArgument,
    /// A file error, by its number in the operating system. Node has the names for these.
    System(i32),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    pub code: Code,
    pub message: String,
}

impl Error {
    pub fn new(code: Code, message: impl Display) -> Self {
        Self { code, message: message.to_string() }
    }

    pub fn unknown_format(message: impl Display) -> Self {
        Self::new(Code::UnknownFormat, message)
    }

    pub fn malformed(message: impl Display) -> Self {
        Self::new(Code::Malformed, message)
    }

    pub fn limit(message: impl Display) -> Self {
        Self::new(Code::Limit, message)
    }

    pub fn invalid_argument(message: impl Display) -> Self {
        Self::new(Code::InvalidArgument, message)
    }

    /// Names the input, or the part of it, that failed.
    pub fn within(self, place: impl Display) -> Self {
        Self::new(self.code, format_args!("{place}: {}", self.message))
    }
}

impl Display for Code {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::UnknownFormat => out.write_str("CPUPROF_UNKNOWN_FORMAT"),
            Self::NoProfile => out.write_str("CPUPROF_NO_PROFILE"),
            Self::Malformed => out.write_str("CPUPROF_MALFORMED"),
            Self::Limit => out.write_str("CPUPROF_LIMIT"),
            Self::InvalidArgument => out.write_str("CPUPROF_INVALID_ARGUMENT"),
            Self::System(number) => write!(out, "{number}"),
        }
    }
}

impl From<TryReserveError> for Error {
    fn from(_: TryReserveError) -> Self {
        Self::limit("there is not enough memory for this profile")
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        let code = match (error.raw_os_error(), error.kind()) {
            (Some(number), _) => Code::System(number),
            (None, io::ErrorKind::OutOfMemory) => Code::Limit,
            (None, io::ErrorKind::InvalidInput) => Code::InvalidArgument,
            (None, _) => Code::Malformed,
        };
        Self::new(code, error)
    }
}
