//! How one written object is tied to the others of its file.

use butai_scene::ObjectId;

use super::{Instance, LinkList};
use crate::schema::{classes, field};
use crate::{Field, FileRef, RawObject, class};

/// An object's place in the hierarchy, and its tie to a prefab.
#[derive(Clone, Default, PartialEq, Debug)]
pub struct Links {
    /// Unity's number for the class.
    pub class_id: u32,
    /// Whether it only stands for an object of a prefab instance.
    pub is_stub: bool,
    /// Whether it has a place in the hierarchy: it is a full Transform or an instance.
    pub is_placed: bool,
    /// A component's GameObject.
    pub owner: Option<ObjectId>,
    /// The Transform above a Transform or instance.
    pub parent: Option<ObjectId>,
    /// A GameObject's components, a Transform's children or a scene's roots.
    pub listed: Vec<ObjectId>,
    /// The instance that it names as its own. Old files have full objects that name one.
    pub named_instance: Option<ObjectId>,
    /// The object of a prefab that it came from.
    pub source: Option<ObjectId>,
    /// A script component's script.
    pub script: Option<FileRef>,
}

/// The field that holds the parent of a Transform or instance.
pub fn parent_field<'a>(object: RawObject<'_>, fields: Field<'a>) -> Option<Field<'a>> {
    match object.class_id() {
        _ if object.is_stripped() => None,
        class_id if class::is_transform(class_id) => fields.field(field::PARENT),
        _ => Instance::read(object, fields)?.part(field::INSTANCE_PARENT),
    }
}

/// The field that holds a component's GameObject.
pub fn owner_field(fields: Field<'_>) -> Option<Field<'_>> {
    fields.field(field::OWNER)
}

/// The object of a prefab that an object came from, or that a stub stands for.
pub fn source_object(fields: Field<'_>) -> Option<FileRef> {
    field::SOURCE_OBJECT.iter().find_map(|key| fields.field(key)?.reference()).filter(|source| !source.is_null())
}

/// The key of the ordered set of objects that this class has.
pub fn list_key(class_id: u32) -> Option<&'static str> {
    if let [only] = LinkList::of_class(class_id) { Some(only.key()) } else { None }
}

/// The object that an item of such a set names, or that an instance lists as added.
pub fn listed_id(item: Field<'_>) -> Option<ObjectId> {
    let inner = || item.field(field::ADDITION_OBJECT).or(item.children().next())?.reference();
    item.reference().or_else(inner)?.local_target()
}

impl Links {
    /// Reads the links of `object`, whose parsed `fields` these are.
    pub fn read(object: RawObject<'_>, fields: Field<'_>) -> Self {
        let list = list_key(object.class_id()).and_then(|key| fields.field(key));
        let listed = list.into_iter().flat_map(Field::children).filter_map(listed_id).collect();
        Self { listed, ..Self::without_list(object, fields) }
    }

    /// The same, but for what it lists.
    pub(crate) fn without_list(object: RawObject<'_>, fields: Field<'_>) -> Self {
        let reference = |keys: &[&str]| keys.iter().find_map(|key| fields.field(key)?.reference());
        let (local, parent) = (|keys| reference(keys).and_then(FileRef::local_target), parent_field(object, fields));
        Self {
            class_id: object.class_id(),
            is_stub: object.is_stripped(),
            is_placed: parent.is_some(),
            owner: local(&[field::OWNER]),
            parent: parent.and_then(|parent| parent.reference()?.local_target()),
            listed: Vec::new(),
            named_instance: local(&field::OWNING_INSTANCE),
            source: source_object(fields).map(FileRef::object),
            script: (object.class_id() == class::MONO_BEHAVIOUR).then(|| reference(&[field::SCRIPT])).flatten(),
        }
    }

    /// Like [`read`](Self::read), but `None` where the object does not parse.
    pub fn parse(object: RawObject<'_>) -> Option<Self> {
        Some(Self::read(object, object.parse().ok()?.root()))
    }

    /// For a stub, its instance.
    pub fn instance(&self) -> Option<ObjectId> {
        self.named_instance.filter(|_| self.is_stub)
    }

    /// For a stub, its instance and the object that it stands for there.
    pub fn stands_for(&self) -> Option<(ObjectId, ObjectId)> {
        Some((self.instance()?, self.source.unwrap_or(ObjectId(0))))
    }

    /// What no second component of the same GameObject may share with this one, if Unity allows only one.
    /// Whether a script allows several is not in any file, so a script counts as allowing one.
    pub fn exclusive_slot(&self) -> Option<(u32, Option<FileRef>)> {
        Some((classes::exclusive_family(self.class_id).filter(|_| !self.is_stub)?, self.script))
    }
}

/// An object of a file that stands for an object of a prefab instance, so that others can point at it.
#[derive(Clone, Copy)]
pub(crate) struct Stub {
    pub id: ObjectId,
    pub class_id: u32,
    pub line: u32,
    pub instance: Option<ObjectId>,
    pub source: ObjectId,
}

impl Stub {
    pub fn read(object: RawObject<'_>, fields: Field<'_>) -> Self {
        let Links { class_id, named_instance: instance, source, .. } = Links::read(object, fields);
        Self { id: object.id(), class_id, line: object.line(), instance, source: source.unwrap_or(ObjectId(0)) }
    }
}
