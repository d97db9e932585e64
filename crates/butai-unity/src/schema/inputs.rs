//! What a field can be given. Files name no types, so the table has only what Unity's own fields are known to take.

use super::classes::Scope::{self, Any, Components, Importers};
use super::fields::TRANSFORMS;
use super::{Schema, field, infer, is_at, keys};

/// The values that a field takes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Input {
    /// Any text, even where a number stands now.
    Text,
    /// By its name, any text. It is a guess, and does not hold for a field that is 0 or 1.
    LikelyText,
    /// 0 or 1.
    Switch,
    /// One of the 32 layers.
    Layer,
    /// A reference to an object of this class.
    Object(&'static str),
    /// None: it tells the editor how to show the rotation.
    RotationHint,
    /// None: it is a Transform's position among its siblings.
    SiblingIndex,
    /// None: it is the asset's GUID.
    Guid,
}

const NODES: Scope = Components(&["GameObject"]);

const INPUTS: &[(Scope, &str, Input)] = &[
    (Any, "*.m_Name", Input::Text),
    (Any, "*.m_Text", Input::Text),
    (Any, "*.m_text", Input::Text),
    (Any, "*.m_Enabled", Input::Switch),
    (NODES, "m_IsActive", Input::Switch),
    (NODES, "m_Layer", Input::Layer),
    (TRANSFORMS, "m_LocalEulerAnglesHint", Input::RotationHint),
    (TRANSFORMS, field::ROOT_ORDER, Input::SiblingIndex),
    (Importers, "guid", Input::Guid),
    (Components(&["SkinnedMeshRenderer"]), "m_Bones", Input::Object("Transform")),
    (Components(&["Animation"]), "m_Animations", Input::Object("AnimationClip")),
    // Unity's packages use these names in scripts too.
    (Any, "*.m_Mesh", Input::Object("Mesh")),
    (Any, "*.m_Materials", Input::Object("Material")),
    (Any, "*.m_Sprite", Input::Object("Sprite")),
    (Any, "*.m_Texture", Input::Object("Texture")),
];

impl Schema<'_> {
    /// What the field at `path`, or each item of it, takes.
    pub fn input(self, path: &str) -> Option<Input> {
        let keys: Vec<_> = keys(path).collect();
        let known =
            INPUTS.iter().find(|(scope, pattern, _)| scope.covers(self.class) && is_at(pattern, keys.iter().copied()));
        known.map(|(.., input)| *input).or_else(|| infer::names_words(keys.first()?).then_some(Input::LikelyText))
    }

    /// Whether an object of Unity's does little while the reference at `path` is null.
    pub fn is_needed(self, path: &str) -> bool {
        const NEEDED: [&str; 7] =
            ["m_Mesh", "m_Sprite", "m_Controller", "m_Motion", "m_Shader", "m_fontAsset", "m_PlayableAsset"];
        NEEDED.contains(&path) && self.class != "ParticleSystemRenderer"
    }

    /// Whether the field at `path` is a Transform's position among its siblings.
    pub fn is_sibling_index(self, path: &str) -> bool {
        path == field::ROOT_ORDER && self.input(path) == Some(Input::SiblingIndex)
    }
}

/// Whether any class has a link with this key.
pub fn is_link_key(key: &str) -> bool {
    let of_instance = Schema::of("PrefabInstance").link(&format!("{}.{key}", field::MODIFICATION));
    Schema::UNKNOWN.link(key).or(Schema::of("SceneRoots").link(key)).or(of_instance).is_some()
}
