//! The records that tie a file to its prefabs, as they are written in any generation of the format.

use butai_scene::ObjectId;

use crate::{Field, FileRef};

/// The id by which a prefab as a whole is named.
pub(crate) const PREFAB_ASSET: ObjectId = ObjectId(100_100_000);

/// The keys of an object's source object and of its instance: new, then legacy.
pub(crate) const SOURCE_OBJECT: [&str; 2] = ["m_CorrespondingSourceObject", "m_PrefabParentObject"];
pub(crate) const OWNING_INSTANCE: [&str; 2] = ["m_PrefabInstance", "m_PrefabInternal"];

/// One changed value of a prefab instance.
#[derive(Clone, Debug)]
pub struct Override {
    pub(crate) target: FileRef,
    pub(crate) path: Box<str>,
    pub(crate) value: Box<str>,
    pub(crate) reference: FileRef,
    pub(crate) line: u32,
    /// The line of whichever of the value and the reference counts.
    pub(crate) value_line: u32,
}

impl Override {
    /// Reads one item of `m_Modifications`.
    pub fn read(item: Field<'_>) -> Option<Self> {
        let (value, reference) = (item.field("value"), item.field("objectReference"));
        let target = reference.and_then(Field::reference).unwrap_or(FileRef::NULL);
        Some(Self {
            target: item.field("target")?.reference()?,
            path: item.field("propertyPath")?.text()?.into(),
            value: value.and_then(Field::text).unwrap_or_default().into(),
            reference: target,
            line: item.line(),
            value_line: if target.is_null() { value } else { reference }.unwrap_or(item).line(),
        })
    }

    /// The changed object, by its id in the instance's source.
    pub fn target(&self) -> FileRef {
        self.target
    }

    /// The path in Unity's spelling, such as `m_Materials.Array.data[0]`.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The path as Butai prints paths, such as `m_Materials[0]`.
    pub fn short_path(&self) -> String {
        self.path.replace(".Array.data[", "[")
    }

    /// The new text; empty if a reference is set.
    pub fn value(&self) -> &str {
        &self.value
    }

    /// The new reference; null if a text is set.
    pub fn reference(&self) -> FileRef {
        self.reference
    }

    /// The line on which the override starts.
    pub fn line(&self) -> u32 {
        self.line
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
    pub fn read(object: crate::RawObject<'_>, fields: Field<'_>) -> Self {
        let link = |keys: [&str; 2]| {
            keys.into_iter().find_map(|key| fields.field(key)).and_then(Field::reference).unwrap_or(FileRef::NULL)
        };
        Self {
            id: object.id(),
            class_id: object.class_id(),
            line: object.line(),
            instance: link(OWNING_INSTANCE).local_target(),
            source: link(SOURCE_OBJECT).object(),
        }
    }
}
