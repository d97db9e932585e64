//! The unit in which packs are compressed, verified and downloaded.

use std::cell::RefCell;
use std::io::{self, Read};
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_128;
use zstd_safe::DCtx;

use super::input::Input;
use super::root::Block;
use crate::{Error, ErrorKind};

const MAGIC: [u8; 8] = *b"BUTAIPAK";
const HEADER: usize = 16;
const MOST_CONTENT: usize = 1 << 20;
/// Content is compressed only if that makes it smaller.
pub(super) const MOST_STORED: usize = HEADER + MOST_CONTENT;

pub(super) const HINT: &str = "run `butai pack` again, or copy the packs anew";

/// A block in memory. Its content runs from `start` to the end, so that a plain one needs no copy.
#[derive(Clone)]
pub(super) struct Content {
    pub bytes: Arc<Vec<u8>>,
    pub start: usize,
}

/// The pack at `place` is not what was written.
pub(super) fn damaged(place: &str) -> Error {
    Error::new(ErrorKind::Damaged, format!("{place} is cut short or altered")).with_hint(HINT)
}

/// Reads a block into `stored`, and says whether it is the right one.
pub(super) fn take(input: impl Read, block: Block, stored: &mut Vec<u8>) -> io::Result<bool> {
    stored.clear();
    // The root has bounded the length.
    stored.reserve_exact(block.length as usize);
    input.take(block.length.into()).read_to_end(stored)?;
    Ok(xxh3_128(stored) == block.hash)
}

/// The content of a verified block. It may take the buffer.
pub(super) fn unpack(stored: &mut Vec<u8>) -> Option<Content> {
    thread_local!(static ZSTD: RefCell<Option<DCtx<'static>>> = RefCell::new(DCtx::try_create()));
    let mut input = Input(stored);
    let (MAGIC, [1, 0, method, 0]) = (input.array()?, input.array()?) else { return None };
    let length = Some(input.u32()? as usize).filter(|&length| length <= MOST_CONTENT)?;
    match method {
        0 if length == input.0.len() => {
            stored.shrink_to_fit();
            Some(Content { bytes: Arc::new(std::mem::take(stored)), start: HEADER })
        }
        1 => {
            let mut bytes = Vec::with_capacity(length);
            ZSTD.with_borrow_mut(|zstd| zstd.as_mut()?.decompress(&mut bytes, input.0).ok())?;
            (bytes.len() == length).then(|| Content { bytes: Arc::new(bytes), start: 0 })
        }
        _ => None,
    }
}
