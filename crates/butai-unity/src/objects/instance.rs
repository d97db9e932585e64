//! A prefab instance, as its file records it.

use butai_scene::ObjectId;

use crate::schema::field;
use crate::{Field, FileRef, Override, RawObject, class};

/// The id by which a prefab as a whole is named.
pub const PREFAB_ASSET: ObjectId = ObjectId(100_100_000);

/// The fields of a prefab instance.
#[derive(Clone, Copy, Debug)]
pub struct Instance<'a> {
    fields: Field<'a>,
}

impl<'a> Instance<'a> {
    /// `None` for another class, and for a legacy prefab's record of itself.
    pub fn read(object: RawObject<'_>, fields: Field<'a>) -> Option<Self> {
        let is_asset = || field::IS_PREFAB_ASSET.iter().filter_map(|key| fields.field(key)).any(|is| is.raw() == b"1");
        (object.class_id() == class::PREFAB_INSTANCE && !is_asset()).then_some(Self::of(fields))
    }

    /// For the fields of what is known to be an instance.
    pub fn of(fields: Field<'a>) -> Self {
        Self { fields }
    }

    /// Whether the byte at `offset` in the file, within `object`, is part of an override's target. Nothing is parsed.
    pub fn has_target_at(object: RawObject<'_>, offset: usize) -> bool {
        let key = || {
            let before = &object.raw()[..offset - object.span().start];
            let open = memchr::memrchr2(b'{', b'}', before).filter(|&at| before[at] == b'{')?;
            before[..open].strip_suffix(b": ")?.strip_suffix(field::OVERRIDE_TARGET.as_bytes())
        };
        object.class_id() == class::PREFAB_INSTANCE && key().is_some_and(|before| before.ends_with(b"- "))
    }

    /// The prefab or model.
    pub fn source(self) -> Option<FileRef> {
        field::SOURCE_PREFAB.iter().find_map(|key| self.fields.field(key))?.reference()
    }

    /// The map of all that the instance changes.
    pub fn modification(self) -> Option<Field<'a>> {
        self.fields.field(field::MODIFICATION)
    }

    /// One field of that map, by its name in [`field`].
    pub fn part(self, key: &str) -> Option<Field<'a>> {
        self.modification()?.field(key)
    }

    /// The list of overrides.
    pub fn override_list(self) -> Option<Field<'a>> {
        self.part(field::OVERRIDES)
    }

    /// The overrides that can be read, in file order.
    pub fn overrides(self) -> impl Iterator<Item = Override> + use<'a> {
        self.override_list().into_iter().flat_map(Field::children).filter_map(Override::read)
    }

    /// The components and GameObjects of the source that the instance removes.
    pub fn removals(self) -> impl Iterator<Item = FileRef> + use<'a> {
        let lists = [field::REMOVED_COMPONENTS, field::REMOVED_OBJECTS].map(|key| self.part(key));
        lists.into_iter().flatten().flat_map(Field::children).filter_map(Field::reference)
    }
}
