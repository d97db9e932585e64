//! Writing a new GameObject or component, as the editor that saved the file would.

use butai_project::{Asset, NewComponent};
use butai_scene::{Located, Node, NodeId, ObjectId, ObjectType, Property};
use butai_unity::edit::{Map, NewObject, ObjectOrder, Value, new_file};
use butai_unity::objects::{Generation, LAYER, LinkList, PREFAB_ASSET, Preset, new_addition, new_component_item};
use butai_unity::schema::defaults::{self, Defaults};
use butai_unity::schema::{self, UnityClass, classes, field};
use butai_unity::{Document, FileRef, RawObject, class};
use glam::Vec3;

use super::open::Open;
use crate::Version;
use crate::draft::action::{Slot, is_prefab, transform};
use crate::draft::instantiate::free_ids;
use crate::draft::placing::{self, ELSEWHERE};
use crate::edit::{Attempt, apply, refusal, resolve};
use crate::restore::root_order::siblings;
use crate::set::{overrides, stub};

const RECT_TRANSFORM: &str = "RectTransform";

impl Open<'_> {
    fn default_fields(&self, class: &str) -> Map<'static> {
        let version = defaults::version_of(&self.document, class, self.project.editor());
        Defaults::named(class).map(|known| known.fields(version)).unwrap_or_default()
    }

    fn common_fields(&self, is_hidden: bool) -> Map<'static> {
        Generation::of_file(&self.document).common_fields(is_prefab(&self.resolved), is_hidden)
    }

    /// A prefab from before Unity 2018.3 is sorted by id, as a scene is.
    pub fn order(&self) -> ObjectOrder {
        if self.document.object(PREFAB_ASSET).is_some() {
            ObjectOrder::ById
        } else {
            ObjectOrder::of(self.resolved.path())
        }
    }

    /// A free id for an object of a prefab. In a legacy one it starts with the number of the class.
    pub fn prefab_id(&self, class_id: u32) -> ObjectId {
        const STRIDE: i64 = 1_000_000_000_000_000;
        let id = free_ids(&self.document, true, 1);
        let by_class =
            i64::from(class_id).checked_mul(STRIDE).and_then(|first| first.checked_add(id.0 % STRIDE)).map(ObjectId);
        by_class.filter(|&id| self.order() == ObjectOrder::ById && self.document.object(id).is_none()).unwrap_or(id)
    }

    /// Adds a GameObject with only a Transform.
    pub fn create_object(&mut self, name: &str, slot: Slot) -> Attempt<NodeId> {
        self.create_node(name, slot, Preset::Empty, None)
    }

    /// Like Unity, it takes the layer and the sort of Transform from its parent. `position` is relative to that.
    pub fn create_node(&mut self, name: &str, slot: Slot, preset: Preset, position: Option<Vec3>) -> Attempt<NodeId> {
        let (project, file) = (self.project, self.version());
        let (parent, mut result) = (placing::parent_of(file.resolved, slot)?, file.document.clone());
        let above = placing::link_to(project, file, &mut result, parent)?;
        let is_rect = parent.is_some_and(|parent| parent.component(RECT_TRANSFORM).is_some());
        let (class_id, class) =
            if is_rect { (class::RECT_TRANSFORM, RECT_TRANSFORM) } else { (class::TRANSFORM, "Transform") };
        let mut components = Vec::new();
        for (class, fields) in preset.components(project) {
            let new = self.new_component(class)?;
            components.push(NewComponent { fields: new.fields.overlaid(fields), ..new });
        }
        let classes: Vec<_> =
            [class::GAME_OBJECT, class_id].into_iter().chain(components.iter().map(|it| it.class_id)).collect();
        let first = free_ids(&result, false, classes.len() as i64);
        let new_id =
            |(at, &class_id)| if is_prefab(file.resolved) { self.prefab_id(class_id) } else { ObjectId(first.0 + at) };
        let ids: Vec<_> = (0..).zip(&classes).map(new_id).collect();
        let (id, transform_id) = (ids[0], ids[1]);

        let layer = parent.and_then(|parent| parent.object().properties().field(LAYER)?.text()).unwrap_or("0");
        // Early Unity 5 has a format of its own, which the table lacks and the file's other GameObjects show.
        let other =
            file.document.objects().find(|other| other.class_id() == class::GAME_OBJECT && !other.is_stripped());
        let other = other.map(RawObject::parse).transpose()?;
        let list = other.as_ref().and_then(|other| other.get(field::COMPONENTS));
        let items = classes.iter().zip(&ids).skip(1).map(|(&class_id, &id)| new_component_item(list, class_id, id));
        let mut own = self.default_fields("GameObject").replacing(field::COMPONENTS, Value::list(items));
        if let Some(format) = other.as_ref().and_then(|other| other.get(field::VERSION)) {
            own = own.replacing(field::VERSION, Value::owned(format));
        }
        let own = self
            .common_fields(parent.is_some_and(|it| it.depth() > 0))
            .and(own.replacing(field::NAME, name).replacing(LAYER, layer));
        let place = self.default_fields(class).replacing(field::PARENT, above);
        let place = place.replacing(field::ROOT_ORDER, siblings(file.resolved, slot.parent).len());
        // Adding 0 turns -0 into 0.
        let parts = |parts: &[f32]| {
            ["x", "y", "z", "w"].into_iter().zip(parts.iter().map(|it| it + 0.0)).collect::<Map<'_>>().inline()
        };
        let pose = Map::new()
            .with_some(field::POSITION, position.filter(|_| !is_rect).map(|it| parts(&it.to_array())))
            .with_some(field::ROTATION, preset.rotation().map(|it| parts(&it)));
        let place = self.common_fields(true).with(field::OWNER, FileRef::local(id)).and(place.overlaid(pose));
        let mut objects = vec![
            NewObject::new(class::GAME_OBJECT, "GameObject", id, own),
            NewObject::new(class_id, class, transform_id, place),
        ];
        objects.extend(components.iter().zip(&ids[2..]).map(|(new, &own)| self.component_object(new, own, id)));
        let alone =
            resolve(project, file.resolved.path(), &Document::parse_with(new_file(&objects), project.limits())?)?;
        if self.order() == ObjectOrder::ById {
            objects.sort_by_key(NewObject::id);
        }
        let together = if self.order() == ObjectOrder::ById { 1 } else { objects.len() };
        let splices: Vec<_> =
            objects.chunks(together).map(|objects| result.add_objects(objects, self.order())).collect();
        result.apply(splices)?;

        let nodes = vec![NodeId::own(id)];
        placing::attach(project, file, &alone, &mut result, &[(slot, nodes.clone())])?;
        let after = placing::confirm(project, file, &result, &nodes, slot)?;
        self.take_resolved(result, after);
        Ok(NodeId::own(id))
    }

    fn component_object<'n>(&self, new: &'n NewComponent, id: ObjectId, owner: ObjectId) -> NewObject<'n> {
        let fields = Map::new().with_some(field::VERSION, new.format).and(self.common_fields(true));
        let fields = fields.with(field::OWNER, FileRef::local(owner)).and(new.fields.clone());
        NewObject::new(new.class_id, new.object_type.class(), id, fields)
    }

    /// Adds a component of the class `name`, after those that it requires. `pending` are waiting for it in turn.
    pub fn create_component(
        &mut self,
        node: NodeId,
        name: &str,
        pending: &[ObjectType],
        notes: &mut Vec<String>,
    ) -> Attempt<NodeId> {
        if name == RECT_TRANSFORM {
            return self.make_rectangular(node);
        }
        let new = self.new_component(name)?;
        self.require_room(self.node(node)?, &new.object_type, new.class_id)?;
        let pending = [pending, std::slice::from_ref(&new.object_type)].concat();
        for required in self.project.required_by(&new.object_type) {
            let (class, holder) = (self.project.class(&required), self.node(node)?);
            if !holder.components().iter().map(|own| own.object_type()).chain(&pending).any(|own| class.covers(own)) {
                self.create_component(node, &required, &pending, notes)
                    .map_err(|failure| failure.because(&format!("`{name}` requires a {required}")))?;
                notes.push(format!("`{name}` requires a {}, which was added too", class.name()));
            }
        }
        notes.extend_from_slice(&new.notes);
        self.write_component(node, new)
    }

    pub fn new_component(&self, name: &str) -> Attempt<NewComponent> {
        let class = self.project.exact_class(name);
        Ok(class.new_component(defaults::version_of(&self.document, class.name(), self.project.editor()))?)
    }

    /// Refuses a component that Unity would not add beside those of `node`.
    pub fn require_room(&self, node: Node<'_>, new: &ObjectType, class_id: u32) -> Attempt {
        let dimensions = |of: &ObjectType| UnityClass::named(of.class()).map(UnityClass::physics).unwrap_or_default();
        let excludes = |own: &Located<'_>| {
            let own = own.object().object_type();
            let own_id = Defaults::named(own.class()).map(|known| known.class_id).or(schema::class_id(own.class()));
            match (own.script(), new.script()) {
                (Some(_), Some(_)) => self.project.scripts_exclude(own, new),
                _ if matches!([dimensions(own), dimensions(new)], [[true, _], [_, true]] | [[_, true], [true, _]]) => {
                    true
                }
                (_, Some(_)) => false,
                _ => classes::exclusive_family(class_id)
                    .is_some_and(|family| own == new || own_id.and_then(classes::exclusive_family) == Some(family)),
            }
        };
        let Some(rival) = node.objects().skip(1).find(excludes) else { return Ok(()) };
        let (own, path) = (rival.object().object_type().name(), node.path());
        let cause = format!(
            "`{path}` has a {own}, beside which Unity allows no {}",
            if own == new.name() { "second" } else { new.name() }
        );
        Err(refusal(cause, "remove that first, or use a child").into())
    }

    pub fn write_component(&mut self, node: NodeId, new: NewComponent) -> Attempt<NodeId> {
        let (file, mut result) = (self.version(), self.text());
        let (owner, id, previous) = self.component_place(&mut result, node, new.class_id)?;
        let object = self.component_object(&new, id, owner);
        let after = result.object(previous).filter(|_| self.order() == ObjectOrder::Prefab);
        let splice = after.map_or_else(
            || result.add_objects(std::slice::from_ref(&object), ObjectOrder::ById),
            |it| result.add_after(it, &object),
        );
        result.apply([splice])?;
        list_component(file, &mut result, self.get(node)?, new.class_id, id)?;
        let after = placing::checked(self.project, file, &result)?;
        self.take_resolved(result, after);
        Ok(NodeId::own(id))
    }

    /// For a new component of `node`: the id by which `result` names its owner, its own, and that of the object before it.
    pub fn component_place(
        &self,
        result: &mut Document,
        node: NodeId,
        class_id: u32,
    ) -> Attempt<(ObjectId, ObjectId, ObjectId)> {
        let owner = stub::id_for(self.project, self.version(), result, node)?;
        let own = self.node(node)?.components().iter().filter(|component| component.id().instance().is_none());
        let written = own.map(|component| component.id().object()).chain([owner]).filter_map(|id| result.object(id));
        let previous = written.max_by_key(|object| object.position()).map_or(owner, RawObject::id);
        // In a scene, the ids of one GameObject's parts follow each other.
        let next = (previous.0..i64::MAX).take(64).map(ObjectId).find(|&id| id.0 != 0 && result.object(id).is_none());
        let id = if is_prefab(&self.resolved) {
            self.prefab_id(class_id)
        } else {
            next.unwrap_or_else(|| free_ids(result, false, 1))
        };
        Ok((owner, id, previous))
    }

    /// Turns a node's Transform into a RectTransform. It keeps its id, so that what points at it still does.
    fn make_rectangular(&mut self, node: NodeId) -> Attempt<NodeId> {
        let (file, holder) = (self.version(), self.node(node)?);
        let id = transform(holder)?.object().id();
        if holder.component(RECT_TRANSFORM).is_some() {
            return Err(refusal(format!("`{}` has a RectTransform already", holder.path()), "leave it so").into());
        }
        let Some(old) = file.document.object(id.object()).filter(|_| id.instance().is_none()) else {
            let cause =
                format!("`{}` has its Transform from a prefab, so that cannot become a RectTransform", holder.path());
            return Err(refusal(cause, "add it in the prefab, or to a new child").into());
        };
        let users = self.project.at_path(file.resolved.path()).map(Asset::dependants).unwrap_or_default();
        if let Some(user) = users.into_iter().find(|&user| super::is_hierarchy(user)) {
            let cause = format!(
                "`{}` cannot get a RectTransform, since {} may rely on its Transform",
                holder.path(),
                user.path()
            );
            return Err(refusal(cause, "add it in Unity, or to a node below a RectTransform").into());
        }
        let (tree, mut known) = (old.parse()?, self.default_fields(RECT_TRANSFORM));
        // Anchored at its parent's pivot, it stays where it is.
        if let Some(pivot) =
            holder.parent().and_then(|parent| parent.component(RECT_TRANSFORM)?.properties().field(field::PIVOT))
        {
            let part = |part: Property<'_>| Some((part.key()?.to_owned(), part.text()?.to_owned()));
            for key in field::ANCHORS {
                known = known.replacing(key, pivot.children().filter_map(part).collect::<Map<'_>>().inline());
            }
        }
        let is_kept = |key: &str| key != field::VERSION;
        let kept = tree.root().children().filter_map(|own| Some((own.key().filter(|key| is_kept(key))?, own)));
        let added = known
            .entries()
            .filter(|(key, _)| tree.root().field(key).is_none())
            .map(|(key, value)| (key, value.clone()));
        let part =
            |axis: &'static str| Some((axis, tree.root().field(field::POSITION)?.field(axis)?.text()?.into_owned()));
        let anchored = ["x", "y"].into_iter().filter_map(part).collect::<Map<'_>>().inline();
        let fields = kept.collect::<Map<'_>>().and(added.collect()).replacing(field::ANCHORED_POSITION, anchored);
        let mut result = file.document.clone();
        let new = NewObject::new(class::RECT_TRANSFORM, RECT_TRANSFORM, old.id(), fields);
        result.apply([old.remove(), file.document.add_after(old, &new)])?;
        let after = placing::checked(self.project, file, &result)?;
        self.take_resolved(result, after);
        Ok(id)
    }
}

/// Enters the written component `id` in the list of its GameObject, or of that one's instance.
pub(super) fn list_component(
    file: Version<'_>,
    result: &mut Document,
    node: Located<'_>,
    class_id: u32,
    id: ObjectId,
) -> Attempt {
    let Some(instance) = node.object().id().instance() else {
        let tree = overrides::record(result, node.object().id().object())?;
        let list = LinkList::Components
            .find(tree.root())
            .ok_or_else(|| refusal("the GameObject lists no components", ELSEWHERE))?;
        let splice = list.push(butai_unity::edit::Entry::item(new_component_item(Some(list), class_id, id)))?;
        return apply(result, [splice]);
    };
    if LinkList::AddedComponents.find(overrides::record(result, instance)?.root()).is_none() {
        return Ok(());
    }
    let item = new_addition(overrides::source_of(result, file.resolved, instance, node)?, id);
    placing::push_item(result, (instance, LinkList::AddedComponents), item)
}
