//! The names of the numbers in Unity's own classes: enums, layers and masks. `enums.txt` is the table.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::{Holds, Integer, is_at, keys};

const WORD: Integer = Integer { bytes: 4, is_signed: true };

struct Row {
    classes: &'static str,
    path: &'static str,
    members: &'static str,
}

/// By the last key of the path.
static TABLE: LazyLock<HashMap<&'static str, Vec<Row>>> = LazyLock::new(|| {
    let mut table = HashMap::<_, Vec<_>>::default();
    for line in include_str!("enums.txt").lines() {
        let [classes, paths, members] = line.split('\t').collect::<Vec<_>>()[..] else { continue };
        for path in paths.split(' ') {
            table.entry(path.rsplit('.').next().unwrap_or(path)).or_default().push(Row { classes, path, members });
        }
    }
    table
});

/// What the number at `path` of a class of Unity's or of its common packages stands for. `layers` gives the name of
/// each of the project's layers.
pub fn engine_enum<'l>(type_name: &str, path: &str, layers: impl FnOnce() -> &'l [String]) -> Option<Holds> {
    let keys = keys(path);
    let covers = |class| class == type_name || class == "*" || (class == "Renderer" && type_name.ends_with(class));
    let is_meant = |row: &&Row| row.classes.split(' ').any(covers) && is_at(row.path, keys.clone());
    let row = TABLE.get(keys.clone().next()?)?.iter().find(is_meant)?;
    // These have bits too, which are no layers.
    if row.members == "mask"
        && keys.clone().any(|key| key.contains("RenderingLayer") || key.contains("InteractionLayer"))
    {
        return None;
    }
    let named = |(at, name): (i64, &String)| (if name.is_empty() { at.to_string() } else { name.clone() }, at);
    let (members, is_flags) = match row.members {
        "layer" => ((0..).zip(layers()).map(named).collect(), false),
        "mask" => ((0..).zip(layers()).map(named).map(|(name, at)| (name, 1 << at)).collect(), true),
        listed => (members(listed.trim_start_matches("flags ")), listed.starts_with("flags ")),
    };
    Some(Holds::Enum { number: WORD, members, is_flags })
}

fn members(listed: &str) -> Vec<(String, i64)> {
    let mut last = -1;
    let member = |word: &str| {
        let (name, number) = word.split_once('=').unwrap_or((word, ""));
        last = number.parse().unwrap_or(last + 1);
        (name.into(), last)
    };
    listed.split(' ').map(member).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::objects::TagManager;

    #[test]
    fn numbers_have_the_names_of_their_class() {
        let mut layers = TagManager::default().layers;
        layers[8] = "Enemy".into();
        let name = |class, path, text| engine_enum(class, path, || &layers)?.readable(text);
        for (class, path, text, expected) in [
            ("Light", "m_Type", "1", Some("Directional")),
            ("Image", "m_Type", "1", Some("Sliced")),
            ("Door", "m_Type", "1", None),
            ("Light", "m_Shadows.m_Type", "2", Some("Soft")),
            ("Light", "m_Type", "99", None),
            ("SpriteRenderer", "m_CastShadows", "3", Some("ShadowsOnly")),
            ("Rigidbody", "m_Constraints", "80", Some("FreezeRotationX | FreezeRotationZ")),
            ("GameObject", "m_Layer", "8", Some("Enemy")),
            ("GameObject", "m_StaticEditorFlags", "4294967295", Some("Everything")),
            ("Door", "sight.m_Bits", "769", Some("Default | Enemy | 9")),
            ("Camera", "m_CullingMask.m_Bits", "4294967263", Some("all but UI")),
            ("Door", "m_InteractionLayers.m_Bits", "1", None),
            ("AnimatorController", "m_AnimatorParameters[Go].m_Type", "9", Some("Trigger")),
        ] {
            assert_eq!(name(class, path, text).as_deref(), expected, "{class}.{path} {text}");
        }
    }

    #[test]
    fn no_two_members_have_one_number() {
        for row in TABLE.values().flatten() {
            let members = members(row.members.trim_start_matches("flags "));
            assert!(members.is_sorted_by(|a, b| a.1 < b.1), "{}", row.path);
        }
    }
}
