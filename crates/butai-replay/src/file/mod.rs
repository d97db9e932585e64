//! The container: a header, checksummed chunks, and an index if the writer came to an end.

mod layout;
mod source;
mod writer;

pub(crate) use layout::{Block, Entry, HEAD_BYTES, HEADER_BYTES, Head};
pub(crate) use source::Source;
pub(crate) use writer::Writer;
