//! The values of the selection as lines to show.

use std::sync::Arc;

use butai_formats::Model;
use butai_project::{Asset, AssetType, built_in_name};
use butai_runtime::{Assets, Data};
use butai_scene::ui::is_driven;
use butai_scene::{Located, NodeId, Property, PropertyPath, Reference, Scene, Shape, Step};
use butai_unity::objects::{LAYER_BITS, TAG, TagManager};
use butai_unity::schema::{Control, Holds, Meaning, Rows, Schema, field, main_fields};
use foldhash::HashSet;

use super::widget::{self, Numbers, Widget};
use crate::session::{OpenFile, Snapshot};

pub(super) type Place = (NodeId, PropertyPath);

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
    /// The same object of each selected node, this one included.
    pub objects: Arc<[NodeId]>,
    /// Whether their values differ.
    pub is_mixed: bool,
    /// Whether a layout sets all of it.
    pub is_driven: bool,
    pub depth: usize,
    pub label: String,
    /// `Type.property`, which is unique enough to name its widgets.
    pub name: String,
    /// The list that it is an item of, and its position there.
    pub item: Option<(PropertyPath, usize)>,
    pub widget: Widget,
    pub source: Source,
    pub origin: String,
}

/// The object whose fields are being listed.
struct Owner<'a> {
    located: Located<'a>,
    title: String,
    schema: Schema<'a>,
    objects: Arc<[NodeId]>,
}

struct Writer<'a> {
    state: &'a Snapshot,
    file: &'a OpenFile,
    settings: TagManager,
    toggled: &'a HashSet<Place>,
    lines: Vec<Line>,
}

/// The lines of the last of `selection`, for what all of them have. `toggled` are folded otherwise than at first.
pub(super) fn lines(state: &Snapshot, file: &OpenFile, selection: &[NodeId], toggled: &HashSet<Place>) -> Vec<Line> {
    let settings = state.project().tag_manager().unwrap_or_default();
    let (mut writer, scene) = (Writer { state, file, settings, toggled, lines: Vec::new() }, file.content.scene());
    let selected: Vec<_> = selection.iter().filter_map(|id| scene.get(*id)).collect();
    let Some(&last) = selected.last() else { return Vec::new() };
    let Some(node) = last.node() else {
        writer.object(last, [last.object().id()].into());
        return writer.lines;
    };
    for object in node.objects() {
        let label = object.component_label();
        let same =
            |other: &Located<'_>| Some(other.node()?.objects().find(|it| it.component_label() == label)?.object().id());
        selected.iter().map(same).collect::<Option<_>>().into_iter().for_each(|all| writer.object(object, all));
    }
    if file.draft.is_some() {
        let owner = Owner { located: last, title: String::new(), schema: Schema::UNKNOWN, objects: selection.into() };
        writer.lines.push(owner.line(key_path("+"), "Add component".into(), Widget::AddComponent));
    }
    writer.lines
}

fn key_path(key: &str) -> PropertyPath {
    PropertyPath::from_iter([Step::Key(key.into(), 0)])
}

impl Owner<'_> {
    fn line(&self, path: PropertyPath, label: String, widget: Widget) -> Line {
        let (object, objects) = (self.located.object(), self.objects.clone());
        let name = if path.steps().is_empty() { self.title.clone() } else { format!("{}.{path}", self.title) };
        let (place, origin) = ((object.id(), path), object.properties().origin().to_string());
        Line {
            place,
            objects,
            is_mixed: false,
            is_driven: false,
            depth: 0,
            label,
            name,
            item: None,
            widget,
            source: Source::Plain,
            origin,
        }
    }
}

impl Writer<'_> {
    fn object(&mut self, located: Located<'_>, objects: Arc<[NodeId]>) {
        let (object, is_component) = (located.object(), located.component_index().is_some());
        let (code, class) = (self.state.project().script_schema(object.properties()), object.object_type());
        let title = located.component_label().unwrap_or(class.name().into()).into_owned();
        let owner = Owner { located, title, schema: Schema::of(class.class()).with(&code), objects };
        let is_open = !self.toggled.contains(&(object.id(), PropertyPath::default()));
        let is_added =
            object.id().instance().is_none() && located.node().is_some_and(|it| it.id().instance().is_some());
        let source = object.properties().fields().map(|it| self.source(it).0).max().unwrap_or(Source::Plain);
        let head = owner.line(PropertyPath::default(), spaced(&owner.title), Widget::Object { is_open, is_added });
        self.lines.push(Line { source, ..head });
        if !is_open {
            return;
        }
        // A field that was declared after the file was saved shows its default.
        let defaults = code.defaults();
        let lacking = defaults.iter().flat_map(|it| it.fields());
        let lacking = lacking.filter(|it| it.key().is_some_and(|key| code.unwritten(key).is_some()));
        let fields = object.properties().fields().filter(|it| !is_component || it.key() != Some(field::NAME));
        let main = main_fields(class.name());
        let rank =
            |value: &Property<'_>| main.map_or(Some(0), |keys| keys.iter().position(|key| value.key() == Some(key)));
        let (mut first, rest): (Vec<_>, Vec<_>) = fields.chain(lacking).partition(|it| rank(it).is_some());
        first.sort_by_key(rank);
        self.children(&owner, &PropertyPath::default(), first, 0);

        let (fold, at) = (key_path("More"), self.lines.len());
        let is_open = self.toggled.contains(&(object.id(), fold.clone()));
        self.children(&owner, &PropertyPath::default(), rest, 0);
        if let Some(source) = self.lines[at..].iter().map(|line| line.source).max() {
            self.lines.truncate(if is_open { usize::MAX } else { at });
            self.lines.insert(at, Line { source, ..owner.line(fold, "More".into(), Widget::More { is_open }) });
        }
    }

    fn children<'p>(
        &mut self,
        owner: &Owner<'_>,
        above: &PropertyPath,
        values: impl IntoIterator<Item = Property<'p>>,
        depth: usize,
    ) {
        let (mut repeats, scene) = (foldhash::HashMap::<&str, usize>::default(), self.file.content.scene());
        for (at, mut value) in values.into_iter().enumerate() {
            let mut path = above.clone();
            let mut label = value.key().map_or_else(|| value.row_key().unwrap_or_else(|| at.to_string()), spaced);
            let is_fixed = || matches!(owner.schema.meaning(&above.to_string()), Some(Meaning::List(Rows::Table)));
            let item = (value.key().is_none() && !is_fixed()).then(|| (above.clone(), at));
            path.push(value.key().map_or(Step::Index(at), |key| {
                Step::Key(key.into(), *repeats.entry(key).and_modify(|it| *it += 1).or_insert(0))
            }));
            if self.control(owner, &path) == Some(Control::Hidden) {
                continue;
            }
            // A material's colours matter most, and are written last.
            if value.key() == Some(field::MATERIAL_TABLES) {
                self.children(owner, &path, value.children().collect::<Vec<_>>().into_iter().rev(), depth);
                continue;
            }
            // A row of a material's table is a map of one entry, and a mask of layers a struct around its bits.
            let only = value.children().next().filter(|_| value.key().is_none() && value.children().nth(1).is_none());
            if let Some((inner, key)) = value.field(LAYER_BITS).or(only).and_then(|it| Some((it, it.key()?))) {
                path.push(Step::Key(key.into(), 0));
                (label, value) = (if key == LAYER_BITS { label } else { spaced(key.trim_start_matches('_')) }, inner);
            }
            let widget = self.widget(owner, &path, value).unwrap_or_else(|| {
                let meaning = owner.schema.meaning(&path.to_string());
                let is_table = meaning == Some(Meaning::List(Rows::Table));
                let (count, is_list) = (value.children().count(), value.shape() == Shape::List && !is_table);
                let has_colors = value.children().next().and_then(|row| row.children().next()?.field("r")).is_some();
                let starts_open = ((is_table || (is_list && depth == 0)) && count <= 8) || (is_table && has_colors);
                let summary = if is_list { crate::look::count(count, "item") } else { String::new() };
                let is_open = starts_open != self.toggled.contains(&(owner.located.object().id(), path.clone()));
                Widget::Group { is_open, summary, is_list }
            });
            let of = |id: &NodeId| path.follow(scene.get(*id)?.object().properties().fields());
            let is_mixed =
                owner.objects.len() > 1 && owner.objects.iter().any(|id| of(id).is_some_and(|it| it != value));
            let (is_open, (source, origin)) =
                (matches!(widget, Widget::Group { is_open: true, .. }), self.source(value));
            let is_driven =
                |part: Property<'_>| is_driven(owner.located, &format!("{path}.{}", part.key().unwrap_or_default()));
            let is_driven = matches!(widget, Widget::Numbers(Numbers::Parts(_), _)) && value.children().all(is_driven);
            self.lines.push(Line {
                depth,
                item,
                is_mixed,
                is_driven,
                source,
                origin,
                ..owner.line(path.clone(), label, widget)
            });
            if is_open {
                self.children(owner, &path, value.children(), depth + 1);
            }
        }
    }

    /// The strongest source among the value's parts, and where that is written.
    fn source(&self, value: Property<'_>) -> (Source, String) {
        let (mut pending, mut strongest) = (vec![value], (Source::Plain, value.origin()));
        while let Some(part) = pending.pop() {
            let origin = part.origin();
            let source = if origin.file() == self.file.path { Source::Override } else { Source::Inherited };
            if origin.is_override() && source > strongest.0 {
                strongest = (source, origin);
            }
            pending.extend(part.children());
        }
        let (source, origin) = strongest;
        (source, if origin.file().is_empty() { "its default".into() } else { origin.to_string() })
    }

    fn control(&self, owner: &Owner<'_>, path: &PropertyPath) -> Option<Control> {
        let (class, path) = (owner.located.object().object_type().name(), path.to_string());
        match path == TAG && owner.located.component_index().is_none() {
            true => Some(Control::Named(Holds::Choice(self.settings.tags.clone()))),
            false => owner.schema.control(class, &path, &self.settings.layers),
        }
    }

    /// `None` for a value that unfolds.
    fn widget(&self, owner: &Owner<'_>, path: &PropertyPath, value: Property<'_>) -> Option<Widget> {
        let (control, spelt) = (self.control(owner, path), path.to_string());
        let class = if let Some(Control::Takes(class)) = &control { Some(class.clone()) } else { None };
        let target = match value.shape() {
            Shape::Reference(target) => target,
            // An override of None leaves no trace of being a reference.
            Shape::Text("") if class.is_some() => Reference::Null,
            Shape::Text(text) => return Some(widget::scalar(text, control, owner.schema, &spelt)),
            _ => return widget::numbers(value, owner.schema, &spelt),
        };
        let name = target_name(self.state, self.file.content.scene(), target);
        let absent = || target.asset().map_or("Missing".into(), |(guid, _)| format!("Unknown {guid}"));
        Some(Widget::Reference { is_missing: name.is_none(), name: name.unwrap_or_else(absent), target, class })
    }
}

/// `None` if it is missing.
pub(crate) fn target_name(state: &Snapshot, scene: &Scene, target: Reference) -> Option<String> {
    let project = state.project();
    match target {
        Reference::Local(id) => scene.get(id).map(|it| crate::look::file_name(&it.path()).to_owned()),
        Reference::Asset(guid, object) => {
            match (project.asset(guid), project.target_names().inner_name(guid, object)) {
                (Some(asset), Some(inner)) => Some(format!("{inner} in {}", asset.name())),
                (Some(asset), None) => {
                    let inner = gltf_model(&state.assets, asset).and_then(|model| match model.mesh(target) {
                        Some(mesh) => Some(mesh.name.clone()),
                        None => Some(model.material(target)?.get().ok()?.name.clone()),
                    });
                    Some(inner.filter(|it| !it.is_empty()).map_or(String::new(), |it| it + " in ") + asset.name())
                }
                (None, Some(inner)) => Some(format!("{} (built in)", built_in_name(object).unwrap_or(&inner))),
                (None, None) => butai_unity::package_asset(guid).map(|it| it.name().into()),
            }
        }
        _ => Some("None".into()),
    }
}

/// A project knows what is inside an FBX file. Of other models only the loader does.
pub(super) fn gltf_model(assets: &Assets, asset: Asset<'_>) -> Option<Data<Model>> {
    let is_gltf = asset.asset_type() == AssetType::Model && !asset.name().to_ascii_lowercase().ends_with(".fbx");
    assets.load::<Model>(asset.guid().filter(|_| is_gltf)?).wait().ok()
}

/// `m_LocalPosition` as `Local Position`, and `open_time` as `Open time`.
pub(super) fn spaced(key: &str) -> String {
    let key = match key {
        TAG => "Tag",
        "m_TexEnvs" => "Textures",
        _ => key.strip_prefix("m_").unwrap_or(key),
    };
    let key = key.strip_prefix('<').and_then(|it| it.split_once('>')).map_or(key, |(property, _)| property);
    let (mut words, mut before) = (String::new(), ' ');
    for letter in key.trim_start_matches('_').replace('_', " ").chars() {
        if letter.is_ascii_uppercase() && before.is_ascii_lowercase() {
            words.push(' ');
        }
        words.push(if words.is_empty() { letter.to_ascii_uppercase() } else { letter });
        before = letter;
    }
    words
}
