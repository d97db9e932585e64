//! The resolved values of objects.

pub(crate) mod reader;
mod rects;

use butai_scene::{AssetId, Located};
use butai_unity::Resolved;
use reader::{Reader, rows};
use serde::{Deserialize, Serialize, Serializer};

use crate::{Call, Error, ErrorKind, Request, Result, names};

/// Reads resolved properties, with the file and line that set each.
#[derive(Clone, Default, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Show {
    /// A path, GUID, address or unique file name.
    pub asset: String,
    /// `Root/Child`, `Root/Child:Component` or `&fileID`. Without it: the roots, or all of an asset that has none.
    pub object: Option<String>,
    /// Only this property, such as `m_LocalPosition` or `m_Materials[0]`.
    pub property: Option<String>,
    /// Every object of the file, or the object with all that is below it.
    #[serde(default)]
    pub all: bool,
    /// Give a vector or colour that was set in one place as one value, and not one for each part.
    #[serde(default)]
    #[cfg_attr(feature = "schema", schemars(skip))]
    pub grouped: bool,
}

/// The objects that were asked for. A GameObject is followed by its components.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Shown {
    /// The asset's.
    pub path: String,
    /// In the order of the hierarchy.
    pub objects: Vec<Object>,
}

/// A GameObject, a component or an object outside the hierarchy.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Object {
    /// Its fileID.
    pub id: String,
    /// Its path, as `Root/Child:Component`.
    pub object: String,
    /// Unity's class, or the script's.
    #[serde(rename = "type")]
    pub type_name: String,
    /// The file in which it is written.
    pub file: String,
    /// Its line there, or 0 in a model.
    pub line: u32,
    /// A transform's matrix from its own space to the world, column by column.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub world: Option<[f64; 16]>,
    /// A RectTransform's rectangle, as layout makes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rect: Option<Rect>,
    /// In the order of the file.
    pub properties: Vec<Property>,
    /// The file's own overrides of it that have no effect.
    pub skipped: Vec<Skipped>,
    /// For the root of an instance, each prefab on the way to it, with the file and line of its instance.
    #[doc(hidden)]
    #[serde(skip)]
    pub sources: Vec<(String, String, u32)>,
}

/// Where an element of a user interface lies in its parent, in its own units and on a screen of 1920 × 1080. Rotation
/// and scale do not count.
#[derive(Clone, Copy, PartialEq, Debug, Serialize)]
#[non_exhaustive]
pub struct Rect {
    /// From the parent's left edge to its own.
    pub x: f32,
    /// From the parent's bottom edge to its own.
    pub y: f32,
    /// The width.
    pub width: f32,
    /// The height.
    pub height: f32,
}

/// One value.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Property {
    /// Its path within the object.
    pub property: String,
    /// What it holds.
    pub value: Value,
    /// Whether an instance overrides it.
    #[serde(rename = "override")]
    pub is_override: bool,
    /// The file that set it.
    pub file: String,
    /// The line there, or 0 in a model.
    pub line: u32,
    /// The field of a script that it belongs to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<Field>,
    /// The value as the Inspector shows it, where that differs: an enum's names, say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub readable: Option<String>,
}

/// What a property holds.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Value {
    /// A text or number, as it is written.
    Text(String),
    /// A reference to an object of the same file.
    #[non_exhaustive]
    Local {
        /// Its fileID.
        id: String,
        /// Its path, unless it is missing.
        object: Option<String>,
    },
    /// A reference into an asset.
    #[non_exhaustive]
    Asset {
        /// The fileID within it.
        id: String,
        /// The name of that object, unless it is the asset itself.
        object: Option<String>,
        /// The asset's.
        #[serde(serialize_with = "crate::json::text")]
        guid: AssetId,
        /// `None` if no asset has the GUID.
        path: Option<String>,
        /// The path, or else all that is known of the asset.
        #[doc(hidden)]
        #[serde(skip)]
        description: String,
    },
    /// A list without items. Those of another list are properties of their own.
    #[serde(serialize_with = "empty_list")]
    EmptyList,
    /// The parts of a [grouped](Show::grouped) value by key, or none for an empty map.
    #[serde(serialize_with = "map")]
    Parts(Vec<(String, String)>),
    /// A reference to nothing.
    None,
}

/// The declaration of a script's field.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Field {
    /// What it is called now. The data may still have a former name.
    pub name: String,
    /// Its type in C#.
    #[serde(rename = "type")]
    pub type_name: String,
    /// The script.
    pub path: String,
    /// The line of the declaration.
    pub line: u32,
}

/// An override that has no effect.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Skipped {
    /// What it would set.
    pub property: String,
    /// Its line in the asset.
    pub line: u32,
    /// Why it sets nothing.
    pub reason: String,
}

fn empty_list<S: Serializer>(serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq([(); 0])
}

fn map<S: Serializer>(parts: &[(String, String)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(parts.iter().map(|(key, text)| (key, text)))
}

impl Show {
    /// Asks for the roots of this asset.
    pub fn new(asset: impl Into<String>) -> Self {
        Self { asset: asset.into(), ..Self::default() }
    }

    fn chosen<'r>(&self, resolved: &'r Resolved) -> Result<Vec<Located<'r>>> {
        let scene = resolved.scene();
        Ok(match self.object.as_ref().map(|object| names::object(resolved, object)).transpose()? {
            Some(object) => match as_node(object).filter(|_| self.all) {
                Some(top) => top.subtree().map(Into::into).collect(),
                None => vec![object],
            },
            None if self.all => scene.nodes().map(Into::into).chain(scene.loose_objects()).collect(),
            None if scene.nodes().len() > 0 => scene.roots().map(Into::into).collect(),
            None => scene.loose_objects().collect(),
        })
    }
}

impl Request for Show {
    type Response = Shown;
    const IS_REPEATABLE: bool = true;

    fn answer(&self, call: &mut Call<'_>) -> Result<Shown> {
        let project = call.project()?;
        let resolved = &names::resolve(call.asset(&project, &self.asset)?, &mut call.notices)?;
        let (chosen, reader) = (self.chosen(resolved)?, Reader::new(&project, resolved, self));
        let mut objects = Vec::new();
        project.progress().begin("reading objects", chosen.len());
        for &object in &chosen {
            project.progress().step()?;
            objects.extend(sections_of(object).into_iter().filter_map(|section| reader.object(section)));
        }
        if let (Some(property), Some(object), true) = (&self.property, chosen.first(), objects.is_empty()) {
            return Err(no_property(resolved, *object, property));
        }
        call.notices.follow_result();
        for problem in chosen.iter().filter_map(|object| object.node()?.instance()?.problem()) {
            call.notices.warn(format_args!("this is only a placeholder: {problem}"));
        }
        Ok(Shown { path: resolved.path().into(), objects })
    }
}

fn as_node(object: Located<'_>) -> Option<butai_scene::Node<'_>> {
    object.node().filter(|_| object.component_index().is_none())
}

/// A GameObject is shown with its components.
fn sections_of(object: Located<'_>) -> Vec<Located<'_>> {
    as_node(object).map_or(vec![object], |node| node.objects().collect())
}

fn no_property(resolved: &Resolved, object: Located<'_>, typed: &str) -> Error {
    let all = sections_of(object).into_iter().flat_map(|section| rows(section, None, true)).flatten();
    let hint = butai_scene::closest(typed, all.map(|(path, _)| path))
        .map_or("leave the property out to see them all".into(), |near| format!("did you mean `{near}`?"));
    let cause = format!("`{}` has no property `{typed}`", object.path());
    Error::new(ErrorKind::NotFound, cause).in_file(resolved.path(), None).with_hint(hint)
}
