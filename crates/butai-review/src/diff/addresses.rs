//! The address and profiles that a native meta keeps in one word.

use butai_project::stored_address;
use butai_scene::Properties;

use super::{Difference, Kind};

/// The word: the importer's `userData`, or a label where another tool has that field.
fn record(meta: &Properties) -> Option<&str> {
    let labels = meta.field("labels").into_iter().flat_map(|it| it.children());
    let user_data = meta.fields().filter_map(|it| it.field("userData"));
    labels.chain(user_data).filter_map(|it| it.text()).find(|text| stored_address(text).is_some())
}

/// Puts what the word means in the place of the changes that only spell it out.
pub(super) fn reword(metas: [&Properties; 2], changes: &mut Vec<Difference>) {
    let records = metas.map(record);
    let [old, new] = records.map(|it| it.and_then(stored_address).unwrap_or_default());
    let is_only_record = |value: &Option<String>, record: Option<&str>| {
        let forms = record.map(|it| [it.into(), format!("[{it}]"), format!("{{userData: {it}}}")]);
        value.as_ref().is_none_or(|it| it.is_empty() || forms.is_some_and(|forms| forms.contains(it)))
    };
    let is_spelling = |it: &Difference| {
        [&it.old, &it.new].into_iter().flatten().any(|text| !text.is_empty())
            && is_only_record(&it.old, records[0])
            && is_only_record(&it.new, records[1])
    };
    let Some(at) = changes.iter().position(is_spelling).filter(|_| old != new) else { return };
    let property_path = changes[at].property_path.clone();
    changes.retain(|it| !is_spelling(it));
    let joined = |profiles: Vec<String>| (!profiles.is_empty()).then(|| profiles.join(", "));
    let parts = [("address", old.0, new.0), ("profiles", joined(old.1), joined(new.1))];
    let told = parts.into_iter().filter(|(_, old, new)| old != new).map(|(name, old, new)| {
        let kind = match (&old, &new) {
            (None, _) => Kind::Added,
            (_, None) => Kind::Removed,
            _ => Kind::Changed,
        };
        let (property, property_path) = (Some(name.into()), property_path.clone());
        Difference { kind, property, property_path, old, new, ..Difference::default() }
    });
    changes.splice(at..at, told);
}
