//! pprof's `profile.proto`.

mod fields;
mod frames;
mod messages;
mod node_agents;
mod read;
#[cfg(test)]
mod tests;
mod write;

use super::table::{Format, Reader, Signature};

pub const FORMAT: Format = Format {
    name: "pprof",
    title: "pprof",
    signatures: &[Signature::Binary(fields::is_profile)],
    reader: Reader::Bytes(read::read),
    writer: Format::written_by(write::write),
};
