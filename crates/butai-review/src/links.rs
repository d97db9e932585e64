//! How one written object is tied to the others of its file.

use butai_scene::ObjectId;
use butai_unity::{Field, FileRef, RawObject, class};

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Links {
    pub class_id: u32,
    pub is_stub: bool,
    /// A component's GameObject.
    pub owner: Option<ObjectId>,
    /// The Transform above a Transform or instance.
    pub parent: Option<ObjectId>,
    /// A GameObject's components, a Transform's children or a scene's roots.
    pub listed: Vec<ObjectId>,
    /// For a stub, its instance and the object that it stands for there.
    pub stands_for: Option<(ObjectId, ObjectId)>,
    pub script: Option<FileRef>,
    /// Whether it has a place in the hierarchy: it is a full Transform or an instance.
    pub is_placed: bool,
}

/// The field that holds the parent of a Transform or instance.
pub(crate) fn parent_field<'a>(object: RawObject<'_>, fields: Field<'a>) -> Option<Field<'a>> {
    match object.class_id() {
        _ if object.is_stripped() => None,
        class::PREFAB_INSTANCE => {
            // In a legacy prefab this class also stands for the asset itself.
            let is_asset = ["m_IsPrefabParent", "m_IsPrefabAsset"]
                .iter()
                .any(|key| fields.field(key).is_some_and(|it| it.raw() == b"1"));
            fields.field("m_Modification").filter(|_| !is_asset)?.field("m_TransformParent")
        }
        class_id => fields.field("m_Father").filter(|_| class::is_transform(class_id)),
    }
}

/// The key of the ordered set of objects that this class has.
pub(crate) fn list_key(class_id: u32) -> Option<&'static str> {
    match class_id {
        class::GAME_OBJECT => Some("m_Component"),
        class::SCENE_ROOTS => Some("m_Roots"),
        _ => class::is_transform(class_id).then_some("m_Children"),
    }
}

/// The object that an item of such a set names, or that an instance lists as added.
pub(crate) fn listed_id(item: Field<'_>) -> Option<ObjectId> {
    let inner = || item.field("addedObject").or(item.children().next())?.reference();
    item.reference().or_else(inner)?.local_target()
}

impl Links {
    pub fn read(object: RawObject<'_>, fields: Field<'_>) -> Self {
        let reference = |keys: &[&str]| keys.iter().find_map(|key| fields.field(key)?.reference());
        let local = |keys| reference(keys).and_then(FileRef::local_target);
        let source = || reference(&["m_CorrespondingSourceObject", "m_PrefabParentObject"]).map(FileRef::object);
        let (parent, list) =
            (parent_field(object, fields), list_key(object.class_id()).and_then(|key| fields.field(key)));
        Self {
            class_id: object.class_id(),
            is_stub: object.is_stripped(),
            owner: local(&["m_GameObject"]),
            parent: parent.and_then(|it| it.reference()?.local_target()),
            listed: list.into_iter().flat_map(Field::children).filter_map(listed_id).collect(),
            stands_for: object
                .is_stripped()
                .then(|| local(&["m_PrefabInstance", "m_PrefabInternal"]).zip(source()))
                .flatten(),
            script: (object.class_id() == class::MONO_BEHAVIOUR).then(|| reference(&["m_Script"])).flatten(),
            is_placed: parent.is_some(),
        }
    }

    pub fn instance(&self) -> Option<ObjectId> {
        self.stands_for.map(|(instance, _)| instance)
    }

    /// What no second component of the same GameObject may share with this one, if Unity allows only one.
    /// Whether a script allows several is not in any file, so a script counts as allowing one.
    pub fn exclusive_slot(&self) -> Option<(u32, Option<FileRef>)> {
        const RENDERERS: [u32; 8] = [23, 96, 120, 137, 212, 227, 483_693_784, 1_971_053_207];
        const BODIES: [u32; 3] = [50, 54, 171_741_748];
        // Colliders, joints and audio sources.
        const REPEATABLE: [u32; 25] = [
            58,
            59,
            60,
            61,
            64,
            65,
            68,
            70,
            82,
            135,
            136,
            138,
            144,
            145,
            153,
            231,
            232,
            233,
            234,
            235,
            250,
            254,
            255,
            256,
            893_571_522,
        ];
        let family = [&RENDERERS[..], &BODIES, &[class::TRANSFORM, class::RECT_TRANSFORM]]
            .into_iter()
            .find(|it| it.contains(&self.class_id));
        (!self.is_stub && !REPEATABLE.contains(&self.class_id))
            .then(|| (family.map_or(self.class_id, |it| it[0]), self.script))
    }
}
