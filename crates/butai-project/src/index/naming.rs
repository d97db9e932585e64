//! The address, profiles and labels that a native meta gives its own asset.

use butai_unity::Document;
use memchr::memmem;

use super::facts::Facts;
use super::tables::{Content, Index, NoteKind, Run};
use crate::Error;
use crate::identity::{meta, record};

pub(super) fn read_meta(path: &str, bytes: &[u8], facts: &mut Facts) {
    let has = |text: &str| memmem::find(bytes, text.as_bytes()).is_some();
    if facts.content != Content::UnityText || !(has(record::PREFIX) || has("labels:")) {
        return;
    }
    let document = Document::parse(bytes).map_err(|error| Error::unreadable(path, &error));
    match document.and_then(|document| meta::read(path, &document)) {
        Ok(naming) => {
            let address = naming.record.address.into_iter().map(|address| (NoteKind::OwnAddress, address));
            let profiles = naming.record.profiles.into_iter().map(|profile| (NoteKind::Profile, profile));
            let labels = naming.labels.into_iter().map(|label| (NoteKind::OwnLabel, label));
            address.chain(profiles).chain(labels).for_each(|(kind, text)| facts.note(kind, None, naming.line, text));
        }
        Err(error) => facts.problem(error.line(), error.cause(), error.hint().unwrap_or_default()),
    }
}

/// Replaces what was noted of a meta that is in no format of Unity's.
pub(super) fn note_foreign(facts: &mut Facts) {
    facts.notes.clear();
    facts.problem(
        None,
        "this meta is in another tool's format, so its asset has no GUID",
        "if it is Bevy's or another tool's, set `meta-extension = \"butai\"` in butai.toml; if it is damaged, restore it",
    );
}

pub(super) fn derive(index: &mut Index) {
    let Index { assets, files, notes, labels, .. } = index;
    for asset in assets {
        let (first, own) = (labels.len(), files.get(asset.meta as usize).map_or(0..0, |meta| meta.notes.rows()));
        for note in &notes[own] {
            match note.kind() {
                NoteKind::OwnAddress => asset.address = note.text,
                NoteKind::OwnLabel => labels.push(note.text),
                _ => {}
            }
        }
        asset.labels = Run::new(first..labels.len());
    }
}
