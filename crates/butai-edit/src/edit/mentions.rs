//! Finding the objects that may point at some others by searching the text, which is far cheaper than parsing it.

use butai_scene::ObjectId;
use butai_unity::{Document, RawObject};
use foldhash::HashSet;

/// In the order of the file. There may be more than those that do.
pub(crate) fn mentioning<'a>(file: &'a Document, ids: &HashSet<ObjectId>) -> Vec<RawObject<'a>> {
    const KEY: &[u8] = b"fileID";
    let (bytes, mut objects, mut found) = (file.bytes(), file.objects().peekable(), Vec::new());
    for at in memchr::memmem::find_iter(bytes, KEY).filter(|_| !ids.is_empty()) {
        // Whatever is not spelt as usual counts as a mention.
        if number(&bytes[at + KEY.len()..]).is_none_or(|id| ids.contains(&id)) {
            while objects.next_if(|object| object.span().end <= at).is_some() {}
            found.extend(objects.next_if(|object| object.span().start <= at));
        }
    }
    found
}

fn number(text: &[u8]) -> Option<ObjectId> {
    let text = text.strip_prefix(b": ")?;
    let end = text.iter().take(21).position(|byte| matches!(byte, b',' | b'}'))?;
    str::from_utf8(&text[..end]).ok()?.parse().ok().map(ObjectId)
}
