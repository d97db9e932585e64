//! What an added object or file holds: each object in it, with the values that a new one of its class would not have.

mod values;

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use butai_scene::{AssetId, Located, Node, NodeId, Object, ObjectId, Properties};
use butai_unity::objects::graph::Graph;
use butai_unity::schema::Usual;
use butai_unity::{Resolved, SkipReason, Skipped};
use foldhash::HashMap;
use values::Values;

use super::naming::{Names, World};
use super::readable::Reader;
use super::scenes::Scenes;
use super::{Difference, Kind};
use crate::words::count;

/// The most objects that one change lists.
const MOST_OBJECTS: usize = 2000;

/// One object of something that was added.
#[derive(Clone, Default, PartialEq, Eq, Hash, Debug)]
pub struct Content {
    /// How far it lies within what was added.
    pub depth: usize,
    /// Its name or type. It is empty for the added object itself.
    pub title: String,
    /// Such as the prefab of which it is an instance, or the components that have nothing to show.
    pub remarks: Vec<String>,
    /// Each property that someone has set, with its value.
    pub values: Vec<(String, String)>,
    /// The references that are null.
    pub unset: Vec<String>,
}

impl Content {
    fn is_empty(&self) -> bool {
        self.remarks.is_empty() && self.values.is_empty() && self.unset.is_empty()
    }
}

struct Lister<'a> {
    names: Names<'a>,
    resolved: &'a Resolved,
    earlier: &'a World<'a>,
    /// The first values of each script that the project has.
    scripts: RefCell<HashMap<AssetId, Option<Arc<Usual>>>>,
    /// The overrides of each instance whose prefab cannot be read.
    unapplied: OnceCell<HashMap<ObjectId, Vec<&'a Skipped>>>,
}

/// Gives each object that `changes` add its contents.
pub(super) fn attach(changes: &mut [Difference], scenes: &Scenes<'_>) {
    let lister = Lister::new(scenes.names(1), scenes.sides[1].resolved, scenes.sides[0].world);
    let is_new = |node: Node<'_>| scenes.old.get(node.id()).is_none();
    for change in changes.iter_mut().filter(|change| change.kind == Kind::Added && change.property.is_none()) {
        let Some(object) = change.subject.first().and_then(|&id| scenes.scene(1).get(id)) else { continue };
        match object.node().filter(|_| object.component_index().is_none()) {
            Some(node) => change.contents = lister.nodes(node.subtree().filter(|node| is_new(*node)), Some(node)),
            None => change.contents.extend(Some(lister.object(object)).filter(|content| !content.is_empty())),
        }
    }
}

/// All of a new file.
pub(super) fn of_file(world: &World<'_>, earlier: &World<'_>, resolved: &Resolved) -> Vec<Content> {
    let (scene, graph) = (resolved.scene(), Graph::of(resolved.scene()));
    let lister = Lister::new(Names { graph: Some(&graph), ..Names::new(world, Some(resolved)) }, resolved, earlier);
    let mut contents = lister.nodes(scene.nodes(), None);
    let (outside, mut depths) =
        (scene.loose_objects().filter(|it| graph.part(it.object().id()).is_none()), HashMap::default());
    let parts = graph.order().iter().filter_map(|&id| scene.get(id));
    for object in outside.chain(parts).take(MOST_OBJECTS) {
        let (id, mut content) = (object.object().id(), lister.object(object));
        if let Some(part) = graph.part(id) {
            content.depth = part.owner.and_then(|owner| depths.get(&owner)).map_or(0, |depth| depth + 1);
            content.title = format!("{} {}", part.noun, part.name);
            depths.insert(id, content.depth);
        } else if scene.nodes().len() > 0 && content.is_empty() {
            continue;
        } else {
            content.title = object.path();
        }
        contents.push(content);
    }
    contents.extend(rest(scene.loose_objects().len()));
    contents
}

/// The settings of a new asset that matter most, and that differ from its importer's own.
pub(super) fn of_meta(world: &World<'_>, meta: &Properties) -> Vec<Content> {
    let (usual, reader) = (Usual::of("meta"), Reader::new(Names::new(world, None), world, "", "meta"));
    let set = usual.paths().filter_map(|path| Some((path, meta.get(path)?)));
    let mut set: Vec<_> = set.filter(|&(path, value)| usual.has(path, value) == Some(false)).collect();
    set.sort_by_key(|(_, value)| value.origin().line());
    let spell = |(path, value): (&str, _)| (path.rsplit('.').next().unwrap_or(path).into(), reader.quoted(path, value));
    let content =
        Content { title: "import settings".into(), values: set.into_iter().map(spell).collect(), ..Content::default() };
    Some(content).filter(|content| !content.is_empty()).into_iter().collect()
}

fn rest(listed: usize) -> Option<Content> {
    let more = listed.checked_sub(MOST_OBJECTS).filter(|&more| more > 0)?;
    Some(Content { title: format!("… and {}", count(more, "more object")), ..Content::default() })
}

impl<'a> Lister<'a> {
    fn new(names: Names<'a>, resolved: &'a Resolved, earlier: &'a World<'a>) -> Self {
        Self { names, resolved, earlier, scripts: RefCell::default(), unapplied: OnceCell::new() }
    }

    /// `nodes` are in the order of the hierarchy, and `top` is the one that the change itself names.
    fn nodes(&self, nodes: impl Iterator<Item = Node<'a>>, top: Option<Node<'a>>) -> Vec<Content> {
        // The listed nodes around the latest. Of an instance, only what the file itself changes is listed.
        let (mut contents, mut outer, mut listed) = (Vec::new(), Vec::<Node<'a>>::new(), 0);
        for node in nodes {
            let is_top = top.is_some_and(|top| top.id() == node.id());
            let is_own = node.id().instance().is_none() || self.is_own_instance(node);
            if listed >= MOST_OBJECTS {
                listed += usize::from(is_own);
                continue;
            }
            let (mut own, mut components) = (self.object(node.into()), Vec::new());
            if let Some(instance) = node.instance().filter(|_| is_own && !is_top) {
                own.remarks.insert(0, format!("instance of {}", self.names.world.file_name(instance.source())));
            }
            for component in node.objects().skip(1) {
                let (title, content) = (component.component_label().unwrap_or_default().into(), self.object(component));
                let is_plain = component.component_index() == Some(0) || title == "CanvasRenderer";
                match content.is_empty() {
                    false => components.push(Content { title, ..content }),
                    true if is_plain || component.object().id().instance().is_some() || is_top => {}
                    true => own.remarks.push(title),
                }
            }
            self.note_instance(node, &mut own);
            if !is_own && own.is_empty() && components.is_empty() {
                continue;
            }
            while outer.pop_if(|last| node.position() >= last.position() + last.subtree().len()).is_some() {}
            let depth = outer.len() + usize::from(top.is_none());
            if !is_top {
                let start = outer.last().map_or(0, |last| last.path().len() + 1);
                (own.title, own.depth) = (node.path().split_off(start), depth.saturating_sub(1));
            }
            contents.extend((!is_top || !own.is_empty()).then_some(own));
            contents.extend(components.into_iter().map(|component| Content { depth, ..component }));
            outer.push(node);
            listed += 1;
        }
        contents.extend(rest(listed));
        contents
    }

    fn is_own_instance(&self, node: Node<'_>) -> bool {
        let root = node.id().instance().and_then(|instance| self.resolved.instance_root(instance));
        root.is_some_and(|root| root.id() == node.id())
    }

    /// What an instance removes from this node, and the overrides that cannot be applied.
    fn note_instance(&self, node: Node<'_>, content: &mut Content) {
        let Some(instance) = node.id().instance() else { return };
        let is_removed = |id: NodeId| self.resolved.lookup_in(instance, id.flatten()).found().is_none();
        if let Some(original) = self.resolved.original(node.id()).and_then(|(_, it)| it.node()) {
            let parts = original.objects().skip(1).chain(original.children().map(Into::into));
            let name =
                |part: Located<'_>| part.component_label().map_or_else(|| part.object().name().to_owned(), Into::into);
            let removed = parts.filter(|part| self.resolved.has_removals() && is_removed(part.object().id()));
            content.remarks.extend(removed.map(|part| format!("without {}", name(part))));
        }
        let unapplied = self.unapplied.get_or_init(|| {
            let mut all = HashMap::<_, Vec<_>>::default();
            let undecided = self.resolved.skipped().iter().filter(|skipped| skipped.reason == SkipReason::Undecidable);
            undecided.for_each(|skipped| all.entry(skipped.instance).or_default().push(skipped));
            all
        });
        for Skipped { change, .. } in
            unapplied.get(&instance).filter(|_| self.is_own_instance(node)).into_iter().flatten()
        {
            let value = match change.reference() {
                target if target.is_null() => change.value().into(),
                target => Reader::new(self.names, self.earlier, "", "").written(target),
            };
            if !butai_unity::schema::Schema::UNKNOWN.is_derived(change.path()) {
                content.values.push((format!("&{}.{}", change.target().object(), change.short_path()), value));
            }
        }
    }

    fn object(&self, object: Located<'a>) -> Content {
        let own = object.object();
        let is_inherited = own.id().instance().is_some();
        if is_inherited && own.properties().last_file() != self.resolved.path() {
            return Content::default();
        }
        let first_values = (!is_inherited).then(|| self.first_values(own)).flatten();
        let values = Values {
            object,
            reader: Reader::of(self.names, self.earlier, own),
            rules: self.names.world.rules(),
            usual: first_values.unwrap_or_else(|| Usual::of(own.object_type().name())),
            overrider: is_inherited.then(|| self.resolved.path()),
        };
        values.list(self.resolved.original(own.id()).map(|(_, original)| original.object().properties()))
    }

    fn first_values(&self, object: &Object) -> Option<Arc<Usual>> {
        let ((script, _), project) = object.object_type().script().zip(self.names.world.project)?;
        let read = || Some(Usual::of_fields(&project.script_schema(object.properties()).first_values()?).into());
        self.scripts.borrow_mut().entry(script).or_insert_with(read).clone()
    }
}
