//! The values of one object.

mod block;
mod builder;
mod property;

use std::fmt;
use std::sync::Arc;

use block::Layer;
pub use builder::PropertiesBuilder;
pub use property::{Children, Origin, Property, Shape};

use crate::{AssetId, NodeId, ObjectId, PropertyPath};

/// The fields of one object, in file order. Cloning is cheap, and shares the data.
#[derive(Clone)]
pub struct Properties {
    base: Arc<Layer>,
    /// Whole fields that replace or extend those of `base`, so that an override of one small field does not
    /// copy a large component.
    changed: Option<Arc<Layer>>,
}

/// A block of fields that objects may share, as one of them holds it.
pub(crate) struct Part<'a> {
    /// The same for all who share the block.
    pub address: usize,
    /// The map of fields as it is in the prefab.
    pub root: Property<'a>,
    /// The instances through which it is seen, innermost first.
    pub instances: [Option<ObjectId>; 2],
}

impl<'a> Part<'a> {
    fn of(layer: &'a Layer) -> Self {
        let (instances, own) = (layer.scope().map_or([None; 2], |scope| scope.instances()), layer.unscoped());
        Self { address: std::ptr::from_ref(own).addr(), root: Property::root(own), instances }
    }
}

impl Properties {
    /// The object's fields, and those that replace or extend them.
    pub(crate) fn parts(&self) -> (Part<'_>, Option<Part<'_>>) {
        (Part::of(&self.base), self.changed.as_deref().map(Part::of))
    }

    /// What a block has from the file that it was made for lies within one written object, so it shifts as a whole.
    pub(crate) fn shift_lines(&mut self, file: &str, shift: &impl Fn(u32) -> i32) {
        for layer in std::iter::once(&mut self.base).chain(&mut self.changed) {
            if let Some(line) = Property::root(layer).any_line_in(file) {
                *layer = layer.shifted(shift(line));
            }
        }
    }

    /// Where the object itself is written.
    pub fn origin(&self) -> Origin<'_> {
        Property::root(&self.base).origin()
    }

    /// The top-level fields.
    pub fn fields(&self) -> impl Iterator<Item = Property<'_>> + Clone {
        let base = Property::root(&self.base).children();
        let changed = self.changed.as_deref().map(|block| Property::root(block).children());
        let (known, replacements) = (base.clone(), changed.clone());
        let added = changed.into_iter().flatten().filter(move |new| !known.clone().any(|old| old.same_key(*new)));
        let current = base.clone().map(move |old| {
            let new = replacements.clone().and_then(|mut fields| fields.find(|new| new.same_key(old)));
            // Of two fields with one key, only the first is replaced.
            new.filter(|_| base.clone().find(|first| first.same_key(old)).is_some_and(|first| first.is(old)))
                .unwrap_or(old)
        });
        current.chain(added)
    }

    /// The top-level field with exactly this key.
    pub fn field(&self, key: &str) -> Option<Property<'_>> {
        self.changed.iter().chain([&self.base]).find_map(|block| Property::root(block).field(key))
    }

    /// The value at a path such as `m_LocalPosition.x` or `m_Materials[0]`.
    pub fn get(&self, path: &str) -> Option<Property<'_>> {
        self.field(path).or_else(|| PropertyPath::lookup(path, self.fields()))
    }

    /// The target of each reference to another asset, at any depth and in order.
    pub fn asset_references(&self) -> impl Iterator<Item = (AssetId, ObjectId)> {
        self.fields().flat_map(Property::asset_references)
    }

    /// The target of each reference within the scene, at any depth. Those of overridden values are among them.
    #[doc(hidden)]
    pub fn local_references(&self) -> impl Iterator<Item = NodeId> {
        std::iter::once(&self.base).chain(&self.changed).flat_map(|layer| Property::root(layer).local_references())
    }

    /// A copy in which each of `fields` replaces the field of the same key, or is appended.
    pub fn with_fields(&self, fields: &Properties) -> Properties {
        let changed = match (&self.changed, &fields.changed) {
            (None, None) => fields.base.clone(),
            _ => {
                let origin = fields.origin();
                let mut builder = PropertiesBuilder::new(origin.shared_file());
                builder.start(origin.line());
                let earlier = self.changed.iter().flat_map(|block| Property::root(block).children());
                let kept = earlier.filter(|old| !fields.fields().any(|new| new.same_key(*old)));
                kept.chain(fields.fields()).for_each(|field| builder.copy(field.key().unwrap_or(""), field));
                builder.finish().base
            }
        };
        Self { base: self.base.clone(), changed: Some(changed) }
    }

    /// A copy in which every reference within the scene has gone through `map`.
    #[doc(hidden)]
    pub fn map_local_references(&self, map: impl Fn(NodeId) -> NodeId) -> Properties {
        Self { base: self.base.remapped(&map), changed: self.changed.as_ref().map(|it| it.remapped(&map)) }
    }

    /// The copy that a prefab instance makes, whose references within the scene lead to that instance's
    /// objects. It takes constant time and memory.
    #[doc(hidden)]
    pub fn in_instance(&self, instance: ObjectId) -> Properties {
        Self {
            base: self.base.in_instance(instance),
            changed: self.changed.as_ref().map(|it| it.in_instance(instance)),
        }
    }

    /// The file that last overrode any value, or else that of the object.
    #[doc(hidden)]
    pub fn last_file(&self) -> &str {
        Property::root(self.changed.as_ref().unwrap_or(&self.base)).origin().file()
    }

    /// The packed keys and values, in which a search for a key's bytes can rule it out quickly.
    #[doc(hidden)]
    pub fn packed(&self) -> impl Iterator<Item = &[u8]> {
        std::iter::once(&self.base).chain(&self.changed).map(|layer| &*layer.parts().0.bytes)
    }

    /// Roughly how much memory the fields take that [`with_fields`](Self::with_fields) has put in.
    #[doc(hidden)]
    pub fn replaced_bytes(&self) -> usize {
        self.changed.as_ref().map_or(0, |changed| changed.parts().0.bytes.len())
    }
}

/// Compares keys and values, wherever they were written.
impl PartialEq for Properties {
    fn eq(&self, other: &Self) -> bool {
        // Two readings of one text are packed alike, and merging the layers takes far longer than comparing them.
        let is_alike = |ours: &Layer, theirs: &Layer| {
            ours.shares_values(theirs)
                || (ours.scope() == theirs.scope() && ours.parts().0.bytes == theirs.parts().0.bytes)
        };
        let is_shared = is_alike(&self.base, &other.base)
            && match (&self.changed, &other.changed) {
                (Some(ours), Some(theirs)) => is_alike(ours, theirs),
                (ours, theirs) => ours.is_none() && theirs.is_none(),
            };
        is_shared || property::same_entries(self.fields(), other.fields())
    }
}

impl fmt::Debug for Properties {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.fields().map(|field| (field.key().unwrap_or(""), field))).finish()
    }
}
