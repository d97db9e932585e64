//! What the Addressables package stores, and what it rejects. The rules are those of its version 4.0.

use butai_scene::{PropertyPath, Step};

/// A group's list of entries. The next fields lie in each of them.
pub const ENTRIES: &str = "m_SerializeEntries";
/// The GUID of an entry's asset. At the top of a group it is the group's own id, which is not that of its file.
pub const GUID: &str = "m_GUID";
/// An entry's address.
pub const ADDRESS: &str = "m_Address";
/// An entry's labels.
pub const LABELS: &str = "m_SerializedLabels";
/// All labels, in the settings.
pub const LABEL_TABLE: &str = "m_LabelTable.m_LabelNames";
/// The GUID in an `AssetReference` and all its subclasses, and the name that the field had at first.
pub const REFERENCE_GUID: [&str; 2] = ["m_AssetGUID", "m_assetGUID"];

/// Why [`rejects`] does.
pub const REJECTION: &str = "Addressables keeps `[` and `]` for sub-assets";

/// Whether this cannot be an address or a label. Such an address fails the content build.
pub fn rejects(name: &str) -> bool {
    name.contains('[') && name.contains(']')
}

/// Whether `path` leads to an address or a label, in a group or in the settings.
pub fn is_name(path: &PropertyPath) -> bool {
    match path.steps() {
        [Step::Key(list, _), Step::Index(_), Step::Key(field, _), ..] => {
            list == ENTRIES && (field == ADDRESS || field == LABELS)
        }
        [Step::Key(table, _), Step::Key(list, _), Step::Index(_)] => LABEL_TABLE.split('.').eq([table, list]),
        _ => false,
    }
}

/// Whether the property at `path` is the GUID of an `AssetReference`.
pub fn is_reference(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, field)| REFERENCE_GUID.contains(&field))
}

/// What the file or folder at `path` is, if it gets no address for that, not even from a folder above it.
pub fn exclusion(path: &str) -> Option<&'static str> {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    match extension {
        "cs" | "js" | "boo" | "dll" | "exe" | "asmdef" => Some("code"),
        "preset" => Some("presets"),
        _ if path.split('/').any(|part| part.eq_ignore_ascii_case("Editor")) => {
            Some("what lies in a folder named Editor")
        }
        _ => None,
    }
}
