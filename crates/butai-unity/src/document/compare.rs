//! Finding objects by their text alone, which is far cheaper than parsing it: those that differ between two versions
//! of a file, and those that point at some others.

use butai_scene::ObjectId;
use foldhash::HashSet;

use super::{Document, RawObject};

/// An object that is removed, added or edited.
#[derive(Clone, Copy, Debug)]
pub struct ObjectChange<'a> {
    /// The object as it was.
    pub old: Option<RawObject<'a>>,
    /// As it is.
    pub new: Option<RawObject<'a>>,
    /// The position that it has, or is put at, among the old objects.
    pub position: usize,
}

#[doc(hidden)]
impl Document {
    /// What stands before the first object.
    pub fn preamble(&self) -> &[u8] {
        &self.bytes[..self.start_of(0)]
    }

    /// Where the object at this position starts, or else the end of the file.
    pub fn start_of(&self, position: usize) -> usize {
        self.headers.get(position).map_or(self.bytes.len(), |header| header.start as usize)
    }

    /// How `new` differs, in the order of the file. An object that has moved is removed and added.
    pub fn changes_to<'a>(&'a self, new: &'a Self) -> Vec<ObjectChange<'a>> {
        let (mut changes, mut wanted) = (Vec::new(), new.objects().peekable());
        for old in self.objects() {
            let position = old.position();
            let is_added = |new: &RawObject<'_>| {
                new.id() != old.id() && self.object(new.id()).is_none_or(|own| own.position() < position)
            };
            while let new @ Some(_) = wanted.next_if(is_added) {
                changes.push(ObjectChange { old: None, new, position });
            }
            let new = wanted.next_if(|new| new.id() == old.id());
            changes.extend(new.is_none_or(|new| new.raw() != old.raw()).then_some(ObjectChange {
                old: Some(old),
                new,
                position,
            }));
        }
        changes.extend(wanted.map(|new| ObjectChange { old: None, new: Some(new), position: self.headers.len() }));
        changes
    }

    /// The objects that may point at any of `ids`, in the order of the file. There may be more than those that do.
    pub fn mentioning(&self, ids: &HashSet<ObjectId>) -> Vec<RawObject<'_>> {
        const KEY: &[u8] = b"fileID";
        let (mut objects, mut found) = (self.objects().peekable(), Vec::new());
        if ids.is_empty() {
            return found;
        }
        for at in memchr::memmem::find_iter(&self.bytes, KEY) {
            // Whatever is not spelt as usual counts as a mention.
            if number(&self.bytes[at + KEY.len()..]).is_none_or(|id| ids.contains(&id)) {
                while objects.next_if(|object| object.span().end <= at).is_some() {}
                found.extend(objects.next_if(|object| object.span().start <= at));
            }
        }
        found
    }
}

/// The id in `: 123}` or `: -123,`.
fn number(text: &[u8]) -> Option<ObjectId> {
    let text = text.strip_prefix(b": ")?;
    let (sign, digits) = text.strip_prefix(b"-").map_or((1, text), |digits| (-1, digits));
    let mut id = 0i64;
    for &byte in digits {
        match byte {
            b'0'..=b'9' => id = id.checked_mul(10)?.checked_add((byte - b'0').into())?,
            _ => return matches!(byte, b',' | b'}').then_some(ObjectId(sign * id)),
        }
    }
    None
}
