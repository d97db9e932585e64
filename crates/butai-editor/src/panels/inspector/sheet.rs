//! An object's values as lines to show. Files name no types, so the widget follows from the schema, the key and the
//! value.

use butai_formats::Model;
use butai_project::{Asset, AssetType, Project, TargetNames};
use butai_runtime::{Assets, Data};
use butai_scene::{Located, NodeId, Property, PropertyPath, Reference, Scene, Shape, Step};
use butai_unity::schema::{Meaning, Schema, field};
use foldhash::HashSet;
use glam::{EulerRot, Quat};

/// What Unity's own inspector hides too, besides the fields that the schema knows as derived or as bookkeeping.
const HIDDEN: [&str; 7] = [
    "m_ObjectHideFlags",
    "m_EditorHideFlags",
    "m_ConstrainProportionsScale",
    "m_Icon",
    "m_NavMeshLayer",
    "m_StaticEditorFlags",
    field::SCRIPT,
];
/// What people look for, which files put after dozens of lighting switches.
const FIRST: [&str; 8] =
    ["m_Name", "m_IsActive", "m_Enabled", "m_LocalPosition", "m_Sprite", "m_Mesh", "m_Color", "m_Materials"];
const LONGEST_EDITED: usize = 4_000;

pub(super) type Place = (NodeId, PropertyPath);

pub(super) enum Widget {
    /// The head of a node, component or loose object.
    Object {
        is_open: bool,
        is_component: bool,
        is_added: bool,
    },
    Group {
        is_open: bool,
        summary: String,
    },
    Text(String),
    /// Too long to edit on a line.
    Fixed(String),
    Switch(bool),
    Numbers(Numbers, Vec<f64>),
    Reference {
        name: String,
        target: Reference,
        is_missing: bool,
    },
}

#[derive(Clone, PartialEq)]
pub(super) enum Numbers {
    One {
        is_whole: bool,
    },
    Parts(Vec<String>),
    /// A rotation, in degrees about x, y and z.
    Angles,
    Color,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Source {
    Plain,
    /// An override in a prefab that this file holds an instance of.
    Inherited,
    /// An override in this file, which can be reverted.
    Override,
}

pub(super) struct Line {
    pub place: Place,
    pub depth: usize,
    pub label: String,
    /// `Type.property`, which is unique enough to name its widgets.
    pub name: String,
    pub widget: Widget,
    pub source: Source,
    pub origin: String,
}

pub(super) struct Writer<'a> {
    pub project: &'a Project,
    pub assets: &'a Assets,
    pub names: TargetNames<'a>,
    pub scene: &'a Scene,
    pub path: &'a str,
    pub toggled: &'a HashSet<Place>,
    pub lines: Vec<Line>,
}

impl Writer<'_> {
    pub fn write(mut self, id: NodeId) -> Vec<Line> {
        if let Some(object) = self.scene.get(id) {
            object
                .node()
                .map_or(vec![object], |node| node.objects().collect())
                .into_iter()
                .for_each(|it| self.object(it));
        }
        self.lines
    }

    fn object(&mut self, located: Located<'_>) {
        let (object, is_component) = (located.object(), located.component_index().is_some());
        let title = located.component_label().unwrap_or(object.object_type().name().into()).into_owned();
        let place = (object.id(), PropertyPath::default());
        let is_open = !self.toggled.contains(&place);
        let is_added =
            object.id().instance().is_none() && located.node().is_some_and(|it| it.id().instance().is_some());
        let fields = object.properties().fields();
        let source = fields.clone().map(|it| self.source(it).0).max().unwrap_or(Source::Plain);
        let (widget, origin) =
            (Widget::Object { is_open, is_component, is_added }, object.properties().origin().to_string());
        let schema = Schema::of(object.object_type().class());
        self.lines.push(Line { place, depth: 0, label: spaced(&title), name: title.clone(), widget, source, origin });
        if is_open {
            let is_hidden = |key: &str| HIDDEN.contains(&key) || (is_component && key == field::NAME);
            let mut fields: Vec<_> = fields.collect();
            fields.sort_by_key(|it| FIRST.iter().position(|key| it.key() == Some(key)).unwrap_or(FIRST.len()));
            self.children((&title, schema), object.id(), &PropertyPath::default(), fields.into_iter(), 0, &is_hidden);
        }
    }

    fn children<'p>(
        &mut self,
        (owner, schema): (&str, Schema<'_>),
        id: NodeId,
        path: &PropertyPath,
        values: impl Iterator<Item = Property<'p>>,
        depth: usize,
        is_hidden: &dyn Fn(&str) -> bool,
    ) {
        let mut repeats = foldhash::HashMap::<&str, usize>::default();
        for (at, mut value) in values.enumerate() {
            let mut path = path.clone();
            let mut label = value.key().map_or_else(|| value.row_key().unwrap_or_else(|| at.to_string()), spaced);
            path.push(value.key().map_or(Step::Index(at), |key| {
                Step::Key(key.into(), *repeats.entry(key).and_modify(|it| *it += 1).or_insert(0))
            }));
            let spelt = path.to_string();
            let is_internal = schema.is_bookkeeping(&spelt) || schema.meaning(&spelt) == Some(Meaning::Version);
            if value.key().is_some_and(is_hidden) || schema.is_derived(&spelt) || is_internal {
                continue;
            }
            // A row of a material's table is a map of one entry.
            let mut inner = value.children().filter(|_| value.key().is_none());
            if let (Some(only), None) = (inner.next(), inner.next())
                && let Some(key) = only.key()
            {
                path.push(Step::Key(key.into(), 0));
                (label, value) = (key.into(), only);
            }
            let (place, (source, origin)) = ((id, path), self.source(value));
            let widget = self.widget(value, schema, &spelt).unwrap_or_else(|| {
                let (count, is_list) = (value.children().count(), value.shape() == Shape::List);
                let starts_open = matches!(value.key(), Some("m_SavedProperties" | "m_Colors" | "m_Materials"));
                let summary = if is_list { crate::look::count(count, "item") } else { String::new() };
                Widget::Group { is_open: starts_open != self.toggled.contains(&place), summary }
            });
            let (is_open, name) =
                (matches!(widget, Widget::Group { is_open: true, .. }), format!("{owner}.{}", place.1));
            self.lines.push(Line { place: place.clone(), depth, label, name, widget, source, origin });
            if is_open {
                self.children((owner, schema), id, &place.1, value.children(), depth + 1, &|_| false);
            }
        }
    }

    /// The strongest source among the value's parts, and where that is written.
    fn source(&self, value: Property<'_>) -> (Source, String) {
        let (mut pending, mut strongest) = (vec![value], (Source::Plain, value.origin()));
        while let Some(part) = pending.pop() {
            let origin = part.origin();
            let source = if origin.file() == self.path { Source::Override } else { Source::Inherited };
            if origin.is_override() && source > strongest.0 {
                strongest = (source, origin);
            }
            pending.extend(part.children());
        }
        (strongest.0, strongest.1.to_string())
    }

    /// `None` for a value that unfolds.
    fn widget(&self, value: Property<'_>, schema: Schema<'_>, path: &str) -> Option<Widget> {
        let key = value.key().unwrap_or_default();
        match value.shape() {
            Shape::Text(text) => Some(scalar(key, text)),
            Shape::Reference(target) => Some(self.reference(target)),
            Shape::Map => {
                let keys: Vec<_> = value.children().take(5).filter_map(Property::key).collect();
                let numbers: Vec<_> = value.children().take(5).map(|it| number(it.text()?)).collect::<Option<_>>()?;
                Some(match (&keys[..], &numbers[..]) {
                    (["x", "y", "z", "w"], &[x, y, z, w]) if is_rotation(schema, path, [x, y, z, w]) => {
                        let rotation = glam::DVec4::new(x, y, z, w)
                            .as_vec4()
                            .try_normalize()
                            .map_or(Quat::IDENTITY, Quat::from_vec4);
                        let (y, x, z) = rotation.as_dquat().to_euler(EulerRot::YXZ);
                        Widget::Numbers(
                            Numbers::Angles,
                            [x, y, z].map(|it| (it.to_degrees() * 1e3).round() / 1e3 + 0.0).into(),
                        )
                    }
                    (["r", "g", "b", "a"], _) if numbers.iter().all(|it| (0.0..=1.0).contains(it)) => {
                        Widget::Numbers(Numbers::Color, numbers)
                    }
                    (["x", "y"] | ["x", "y", "z"] | ["x", "y", "z", "w"] | ["r", "g", "b", "a"], _) => {
                        Widget::Numbers(Numbers::Parts(keys.into_iter().map(Into::into).collect()), numbers)
                    }
                    _ => return None,
                })
            }
            _ => None,
        }
    }

    fn reference(&self, target: Reference) -> Widget {
        let name = match target {
            Reference::Local(id) => self.scene.get(id).map(|it| crate::look::file_name(&it.path()).to_owned()),
            Reference::Asset(guid, object) => match (self.project.asset(guid), self.names.inner_name(guid, object)) {
                (Some(asset), Some(inner)) => Some(format!("{inner} in {}", asset.name())),
                (Some(asset), None) => {
                    let inner = gltf_model(self.assets, asset).and_then(|model| match model.mesh(target) {
                        Some(mesh) => Some(mesh.name.clone()),
                        None => Some(model.material(target)?.get().ok()?.name.clone()),
                    });
                    let inner = inner.filter(|it| !it.is_empty()).map_or(String::new(), |it| it + " in ");
                    Some(inner + asset.name())
                }
                (None, Some(inner)) => Some(format!("{inner} (built in)")),
                (None, None) => butai_unity::package_asset(guid).map(|it| it.name().into()),
            },
            _ => Some("None".into()),
        };
        let absent = || target.asset().map_or("Missing".into(), |(guid, _)| format!("Unknown {guid}"));
        Widget::Reference { is_missing: name.is_none(), name: name.unwrap_or_else(absent), target }
    }
}

/// Editing angles writes a unit quaternion, so a guess from the name counts only where the value is one already.
fn is_rotation(schema: Schema<'_>, path: &str, parts: [f64; 4]) -> bool {
    let is_unit = (glam::DVec4::from(parts).length() - 1.0).abs() < 1e-3;
    schema.meaning(path) == Some(Meaning::Rotation) || (is_unit && schema.is_rotation(path))
}

/// A project knows what is inside an FBX file. Of other models only the loader does.
pub(super) fn gltf_model(assets: &Assets, asset: Asset<'_>) -> Option<Data<Model>> {
    let is_gltf = asset.asset_type() == AssetType::Model && !asset.name().to_ascii_lowercase().ends_with(".fbx");
    assets.load::<Model>(asset.guid().filter(|_| is_gltf)?).wait().ok()
}

/// Long runs of digits are ids or arrays in hex, which must not pass through a float.
fn number(text: &str) -> Option<f64> {
    let is_digits = text.bytes().all(|it| it.is_ascii_digit() || it == b'-');
    text.parse().ok().filter(|it: &f64| it.is_finite() && text.len() < 16 && !(is_digits && text.len() >= 8))
}

fn scalar(key: &str, text: &str) -> Widget {
    const SWITCHES: [&str; 10] = ["is", "use", "has", "enable", "enabled", "loop", "mute", "play", "receive", "flip"];
    let words = spaced(key).to_ascii_lowercase();
    match number(text) {
        _ if text.len() > LONGEST_EDITED || text.contains('\n') => Widget::Fixed(text.chars().take(200).collect()),
        _ if matches!(text, "0" | "1") && SWITCHES.contains(&words.split(' ').next().unwrap_or_default()) => {
            Widget::Switch(text == "1")
        }
        Some(value) if !matches!(words.as_str(), "name" | "text") => {
            Widget::Numbers(Numbers::One { is_whole: text.parse::<i64>().is_ok() }, vec![value])
        }
        _ => Widget::Text(text.into()),
    }
}

/// `m_LocalPosition` as `Local Position`.
fn spaced(key: &str) -> String {
    let key = key.strip_prefix("m_").unwrap_or(key);
    let (mut words, mut before) = (String::new(), ' ');
    for letter in key.chars() {
        if letter.is_ascii_uppercase() && before.is_ascii_lowercase() {
            words.push(' ');
        }
        words.push(if words.is_empty() { letter.to_ascii_uppercase() } else { letter });
        before = letter;
    }
    words
}
