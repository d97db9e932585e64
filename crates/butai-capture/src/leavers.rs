//! Objects that have left the link but stay in a saved file, because someone changed them there.
//!
//! The next base no longer has them. Their last text is kept beside it, so that on their return, as after undo or
//! unhiding, the merge can still tell that person's changes from the artist's.

use butai_scene::ObjectId;
use butai_unity::Document;
use foldhash::HashSet;

const HEADER: &[u8] = b"%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n";

/// The objects of `text` that are `wanted`. A damaged text has none, and it is for the merge to refuse it.
fn objects(text: &[u8], mut wanted: impl FnMut(ObjectId) -> bool) -> Vec<u8> {
    let Ok(document) = Document::parse(text.to_vec()) else { return Vec::new() };
    document.objects().filter(|it| wanted(it.id())).map(|it| it.raw()).collect::<Vec<_>>().concat()
}

fn ids(text: &[u8]) -> HashSet<ObjectId> {
    Document::parse(text.to_vec()).map(|it| it.objects().map(|it| it.id()).collect()).unwrap_or_default()
}

/// `base`, with those of the `leavers` that are still in the `saved` file and are `linked` again.
pub fn recall(base: &[u8], leavers: &[u8], saved: &[u8], linked: &[u8]) -> Vec<u8> {
    if leavers.is_empty() {
        return base.to_vec();
    }
    let [known, saved, linked] = [base, saved, linked].map(ids);
    [base, &objects(leavers, |id| !known.contains(&id) && saved.contains(&id) && linked.contains(&id))].concat()
}

/// The leavers after a merge: the last text of what is `saved` and no longer `linked`. Empty if there are none.
pub fn update(base: &[u8], leavers: &[u8], saved: &[u8], linked: &[u8]) -> Vec<u8> {
    let mut open: HashSet<_> = ids(saved).difference(&ids(linked)).copied().collect();
    let texts = [base, leavers].map(|text| objects(text, |id| open.remove(&id))).concat();
    if texts.is_empty() { texts } else { [HEADER, &texts].concat() }
}
