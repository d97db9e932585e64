//! The tags and layers that a project defines.

use crate::schema::field;
use crate::{Document, Field, Override};

/// A GameObject's tag.
pub const TAG: &str = "m_TagString";
/// A GameObject's layer.
pub const LAYER: &str = "m_Layer";
/// The key of the number within a mask of layers.
pub const LAYER_BITS: &str = "m_Bits";

const BUILT_IN_TAGS: [&str; 7] =
    ["Untagged", "Respawn", "Finish", "EditorOnly", "MainCamera", "Player", "GameController"];
/// Those without a name were reserved before Unity 2020.2.
const BUILT_IN_LAYERS: [&str; 6] = ["Default", "TransparentFX", "Ignore Raycast", "", "Water", "UI"];

/// What `ProjectSettings/TagManager.asset` says, with what every project has.
#[derive(Clone, Debug)]
pub struct TagManager {
    /// The tags.
    pub tags: Vec<String>,
    /// The name of each of the 32 layers, which may be empty.
    pub layers: Vec<String>,
    /// The names of the sorting layers.
    pub sorting_layers: Vec<String>,
}

/// That of a new project.
impl Default for TagManager {
    fn default() -> Self {
        let layers = BUILT_IN_LAYERS.into_iter().chain(std::iter::repeat("")).take(32).map(Into::into).collect();
        Self { tags: BUILT_IN_TAGS.map(Into::into).into(), layers, sorting_layers: vec!["Default".into()] }
    }
}

impl TagManager {
    /// From the project's root.
    pub const PATH: &str = "ProjectSettings/TagManager.asset";

    /// Whether every project has this tag.
    pub fn is_built_in(tag: &str) -> bool {
        BUILT_IN_TAGS.contains(&tag)
    }

    /// `None` unless the file has such settings, and they parse.
    pub fn read(file: &Document) -> Option<Self> {
        let tree = file.objects().find(|object| object.class() == "TagManager")?.parse().ok()?;
        let list = |key| tree.get(key).into_iter().flat_map(Field::children);
        let text = |item: Field<'_>| item.field("name").unwrap_or(item).text().unwrap_or_default().into_owned();
        let mut layers: Vec<_> = list("layers").map(text).collect();
        layers.resize(32, String::new());
        for (layer, name) in layers.iter_mut().zip(BUILT_IN_LAYERS).filter(|(layer, _)| layer.is_empty()) {
            *layer = name.into();
        }
        Some(Self {
            tags: BUILT_IN_TAGS.map(String::from).into_iter().chain(list("tags").map(text)).collect(),
            layers,
            sorting_layers: list("m_SortingLayers").map(text).chain(["Default".into()]).collect(),
        })
    }
}

/// The fields that hold a tag among those of an object: a GameObject's own, an instance's overrides of one, or the
/// project's list.
pub fn tag_fields<'a>(class: &str, fields: Field<'a>) -> Vec<Field<'a>> {
    let overrides = super::Instance::of(fields).override_list().into_iter().flat_map(Field::children);
    let overrides = overrides.filter(|item| Override::read(*item).is_some_and(|change| change.path() == TAG));
    match class {
        "GameObject" => fields.field(TAG).into_iter().collect(),
        "TagManager" => fields.field("tags").into_iter().flat_map(Field::children).collect(),
        _ => overrides.filter_map(|item| item.field(field::OVERRIDE_VALUE)).collect(),
    }
}
