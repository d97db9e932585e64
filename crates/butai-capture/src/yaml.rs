//! The pieces of Unity's text that scenes and materials share.

use butai_scene::Reference;
use butai_unity::{Document, FileRef};

pub const HEADER: &str = "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n";

/// The start of an object that belongs to no prefab.
pub fn object(class_id: u32, id: i64, class: &str) -> String {
    format!(
        "--- !u!{class_id} &{id}\n{class}:\n  m_ObjectHideFlags: 0\n  m_CorrespondingSourceObject: {{fileID: 0}}\n  \
         m_PrefabInstance: {{fileID: 0}}\n  m_PrefabAsset: {{fileID: 0}}\n"
    )
}

/// The field `m_Name`, quoted and folded as Unity would.
pub fn name(name: &str) -> String {
    const START: &str = "--- !u!1 &1\nGameObject:\n";
    let is_bare = name.len() < 60 && name.bytes().all(|it| it.is_ascii_alphanumeric() || b"_.".contains(&it));
    let quoted = || {
        let mut document = Document::parse(format!("{START}  m_Name: x\n")).ok()?;
        let splice = document.objects().next()?.parse().ok()?.root().field("m_Name")?.set_text(name);
        document.apply([splice]).ok()?;
        Some(String::from_utf8_lossy(&document.bytes()[START.len()..]).into_owned())
    };
    if is_bare { format!("  m_Name: {name}\n") } else { quoted().unwrap_or_else(|| "  m_Name: \n".into()) }
}

/// A reference to another asset.
pub fn reference(target: Reference) -> FileRef {
    const MATERIAL: i64 = 2_100_000;
    match target.asset() {
        Some((asset, object)) if asset.is_built_in() => FileRef::external(asset, object, 0),
        Some((asset, object)) => FileRef::external(asset, object, if object.0 == MATERIAL { 2 } else { 3 }),
        None => FileRef::NULL,
    }
}

/// A field whose value is a list of these items.
pub fn list(indent: &str, key: &str, items: impl IntoIterator<Item = String>) -> String {
    let lines: String = items.into_iter().map(|it| format!("{indent}- {it}\n")).collect();
    format!("{indent}{key}:{}{lines}", if lines.is_empty() { " []\n" } else { "\n" })
}
