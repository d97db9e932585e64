//! The addresses and labels in an Addressables group.

use butai_unity::{Document, Field};

use super::facts::Facts;
use super::tables::{Content, LinkKind, NoteKind};

pub(super) fn read_group(bytes: &[u8], facts: &mut Facts) {
    let has_entries = facts.mentions.iter().any(|mention| mention.kind == LinkKind::Guid as u64);
    if !has_entries
        || facts.content != Content::UnityText
        || memchr::memmem::find(bytes, b"m_SerializeEntries:").is_none()
    {
        return;
    }
    let read = Document::parse(bytes).and_then(|group| {
        for object in group.objects() {
            let tree = object.parse()?;
            tree.get("m_SerializeEntries")
                .into_iter()
                .flat_map(Field::children)
                .for_each(|entry| read_entry(entry, facts));
        }
        Ok(())
    });
    if let Err(error) = read {
        facts.unreadable(&error);
    }
}

fn read_entry(entry: Field<'_>, facts: &mut Facts) {
    let Some(guid) = entry.field("m_GUID").and_then(Field::parse) else { return };
    let address = entry.field("m_Address").map(|address| (NoteKind::Address, address));
    let labels = entry.field("m_SerializedLabels").into_iter().flat_map(Field::children);
    for (kind, field) in address.into_iter().chain(labels.map(|label| (NoteKind::Label, label))) {
        facts.note(kind, Some(guid), field.line(), field.text().unwrap_or_default());
    }
}
