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

use std::borrow::Cow;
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

/// The instances through which a block is seen, so that a copy of a prefab need not rewrite its references.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Scope {
    outermost: ObjectId,
    /// All the others, folded into one.
    inner: Option<ObjectId>,
}

impl Scope {
    /// Innermost first.
    pub fn instances(self) -> [Option<ObjectId>; 2] {
        [self.inner, Some(self.outermost)]
    }

    pub fn apply(self, id: NodeId) -> NodeId {
        NodeId::in_instance(self.outermost, self.inner.map_or(id.flatten(), |inner| id.flatten().within(inner)))
    }
}

/// A block as one object holds it.
pub(super) enum Layer {
    Own(Block),
    /// Points at an `Own`, whose values from its first file now stand this many lines further down.
    Shifted(Arc<Layer>, i32),
    /// Never points at another of its kind.
    Scoped(Arc<Layer>, Scope),
}

impl Layer {
    #[inline]
    pub fn parts(&self) -> (&Block, Option<&Scope>) {
        match self {
            Self::Own(block) => (block, None),
            Self::Shifted(own, _) => own.parts(),
            Self::Scoped(own, scope) => (own.parts().0, Some(scope)),
        }
    }

    #[inline]
    pub fn scope(&self) -> Option<&Scope> {
        if let Self::Scoped(_, scope) = self { Some(scope) } else { None }
    }

    #[inline]
    pub fn unscoped(&self) -> &Self {
        if let Self::Scoped(own, _) = self { own } else { self }
    }

    #[inline]
    pub fn shift(&self) -> i32 {
        if let Self::Shifted(_, by) = self.unscoped() { *by } else { 0 }
    }

    pub fn shifted(self: &Arc<Self>, by: i32) -> Arc<Self> {
        match &**self {
            _ if by == 0 => self.clone(),
            Self::Own(_) => Arc::new(Self::Shifted(self.clone(), by)),
            Self::Shifted(own, old) => own.shifted(old.saturating_add(by)),
            Self::Scoped(own, scope) => Arc::new(Self::Scoped(own.shifted(by), *scope)),
        }
    }

    /// Whether the two are known to hold the same values without a look at them.
    pub fn shares_values(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || (std::ptr::eq(self.parts().0, other.parts().0) && self.scope() == other.scope())
    }

    pub fn in_instance(self: &Arc<Self>, outermost: ObjectId) -> Arc<Self> {
        let (own, inner) = match &**self {
            Self::Scoped(own, old) => (own, Some(old.inner.map_or(old.outermost, |it| it.within(old.outermost)))),
            own if !own.parts().0.has_local_references => return self.clone(),
            _ => (self, None),
        };
        Arc::new(Self::Scoped(own.clone(), Scope { outermost, inner }))
    }

    /// A copy with mapped local references, which is shared if none of them changes.
    pub fn remapped(self: &Arc<Self>, map: &impl Fn(NodeId) -> NodeId) -> Arc<Self> {
        let (block, scope) = self.parts();
        let mut bytes = Cow::Borrowed(&*block.bytes);
        let mut at = 0;
        while block.has_local_references && at < bytes.len() {
            let Layout { tag, payload, .. } = layout(&bytes, at);
            at = if matches!(tag & KIND, MAP | LIST) { payload.start } else { payload.end };
            if tag & KIND == LOCAL {
                let old = node_at(&bytes, payload.start);
                let new = map(scope.map_or(old, |scope| scope.apply(old)));
                if new != old || scope.is_some() {
                    bytes.to_mut()[payload].copy_from_slice(&node_bytes(new));
                }
            }
        }
        let Cow::Owned(bytes) = bytes else { return self.clone() };
        let block = Block { files: block.files.clone(), bytes: bytes.into(), has_local_references: true };
        Arc::new(Self::Own(block)).shifted(self.shift())
    }
}
