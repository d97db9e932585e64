//! The packed form of an object's values. It lives in memory only, and promises nothing.
//!
//! A tree of boxed values takes up to nine times the text that it came from (think of a list of
//! `{x: 0, y: 0, z: 0}`); this form takes about as much as the text. Each value is
//!
//! ```text
//! tag: u8, line: u32, [file: u16], [key: length + bytes], payload: length + bytes
//! ```
//!
//! A length is one byte, or `LONG` and a `u32`. The payload of a map or list is its children.

use std::ops::Range;
use std::sync::Arc;

use crate::{NodeId, ObjectId};

pub(super) const TEXT: u8 = 0;
pub(super) const MAP: u8 = 1;
pub(super) const LIST: u8 = 2;
pub(super) const NULL: u8 = 3;
pub(super) const LOCAL: u8 = 4;
pub(super) const ASSET: u8 = 5;
pub(super) const KIND: u8 = 7;

pub(super) const KEYED: u8 = 8;
pub(super) const OVERRIDE: u8 = 16;
/// The value comes from another file than the block's first.
pub(super) const OTHER_FILE: u8 = 32;

pub(super) const LONG: u8 = 255;

/// One map of fields. Only the builder makes these, so reading never meets a malformed one.
pub(super) struct Block {
    pub files: Arc<[Arc<str>]>,
    pub bytes: Box<[u8]>,
    pub has_local_references: bool,
}

/// Where the parts of one value lie.
pub(super) struct Layout {
    pub tag: u8,
    pub key: Range<usize>,
    pub payload: Range<usize>,
}

#[inline]
pub(super) fn array<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    let mut array = [0; N];
    array.copy_from_slice(&bytes[at..at + N]);
    array
}

#[inline]
fn sized(bytes: &[u8], at: usize) -> Range<usize> {
    match bytes[at] {
        LONG => at + 5..at + 5 + u32::from_le_bytes(array(bytes, at + 1)) as usize,
        length => at + 1..at + 1 + usize::from(length),
    }
}

#[inline]
pub(super) fn layout(bytes: &[u8], at: usize) -> Layout {
    let tag = bytes[at];
    let at = at + if tag & OTHER_FILE == 0 { 5 } else { 7 };
    let key = if tag & KEYED == 0 { at..at } else { sized(bytes, at) };
    Layout { tag, payload: sized(bytes, key.end), key }
}

pub(super) fn node_bytes(id: NodeId) -> [u8; 16] {
    let mut bytes = [0; 16];
    bytes[..8].copy_from_slice(&id.instance().map_or(0, |instance| instance.0).to_le_bytes());
    bytes[8..].copy_from_slice(&id.object().0.to_le_bytes());
    bytes
}

pub(super) fn object_at(bytes: &[u8], at: usize) -> ObjectId {
    ObjectId(i64::from_le_bytes(array(bytes, at)))
}

pub(super) fn node_at(bytes: &[u8], at: usize) -> NodeId {
    NodeId::in_instance(object_at(bytes, at), object_at(bytes, at + 8))
}

impl Block {
    /// A copy with mapped local references, or `None` if there are none and the block can be shared.
    pub fn remapped(&self, map: &impl Fn(NodeId) -> NodeId) -> Option<Block> {
        if !self.has_local_references {
            return None;
        }
        let mut bytes = self.bytes.clone();
        let mut at = 0;
        while at < bytes.len() {
            let Layout { tag, payload, .. } = layout(&bytes, at);
            at = if matches!(tag & KIND, MAP | LIST) { payload.start } else { payload.end };
            if tag & KIND == LOCAL {
                let mapped = node_bytes(map(node_at(&bytes, payload.start)));
                bytes[payload].copy_from_slice(&mapped);
            }
        }
        Some(Block { files: self.files.clone(), bytes, has_local_references: true })
    }
}
