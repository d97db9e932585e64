//! Fields that name something of their own object by its position or number.

use std::collections::{BTreeMap, BTreeSet};

use butai_scene::ObjectId;

use super::Instance;
use crate::schema::{Schema, field};
use crate::{Field, FieldKind, RawObject, class, values};

/// For each field that holds a position in a list, such as the current quality level, that position and the name
/// of the item there.
pub fn indexed_items(object: RawObject<'_>) -> BTreeMap<String, (Option<usize>, Option<String>)> {
    let (mut found, Ok(tree)) = (BTreeMap::new(), object.parse()) else { return BTreeMap::new() };
    for link in Schema::of_object(object).index_links() {
        let items: Vec<_> = tree.get(link.list).into_iter().flat_map(Field::children).collect();
        let name = |item: &Field<'_>| item.field(link.name)?.text().map(String::from);
        let mut add = |holder: String, position: Field<'_>| {
            let at = position.parse::<usize>();
            found.insert(holder, (at, at.and_then(|at| name(items.get(at)?))));
        };
        for (key, value) in link.fields.iter().filter_map(|key| Some((*key, tree.get(key)?))) {
            match value.kind() {
                FieldKind::Scalar => add(key.into(), value),
                _ => value.children().for_each(|own| add(values::join(key, &own.key().unwrap_or_default()), own)),
            }
        }
        for (item, position) in items.iter().filter_map(|item| Some((item, item.field(link.sibling?)?))) {
            // Without a link there is nothing to keep, and a renamed item would seem to have lost one.
            if position.parse::<usize>().is_some() {
                add(format!("{}[{}]", link.list, name(item).unwrap_or_default()), position);
            }
        }
    }
    found
}

/// Whether a script's `[SerializeReference]` objects are in version 1 of their table, which numbers them by position.
pub fn has_numbered_references(fields: Field<'_>) -> bool {
    fields.field(field::MANAGED_TABLE).is_some_and(|table| table.field("version").is_some_and(|own| own.raw() == b"1"))
}

/// Whether a top-level field of a script is the table of its managed objects, or names one in either version.
pub fn holds_managed_reference(value: Field<'_>) -> bool {
    let is_pointer = |map: Field<'_>| {
        let mut keys = map.children().map(Field::key);
        keys.next().flatten().is_some_and(|key| key == "id" || key == "rid") && keys.next().is_none()
    };
    value.key().is_some_and(|key| key == field::MANAGED_TABLE)
        || is_pointer(value)
        || value.descendants().any(is_pointer)
}

/// The managed objects of a script, in version 2 of their table, at which nothing points.
pub fn unused_managed_objects(object: RawObject<'_>) -> BTreeSet<i64> {
    let has_table =
        object.class_id() == class::MONO_BEHAVIOUR && memchr::memmem::find(object.raw(), b"RefIds:").is_some();
    let Some(tree) = has_table.then(|| object.parse().ok()).flatten() else { return BTreeSet::new() };
    let rid = |holder: Field<'_>| holder.field("rid")?.parse::<i64>().filter(|rid| *rid >= 0);
    let rows = tree.get("references.RefIds").into_iter().flat_map(Field::children);
    let pointers = tree.root().descendants().filter(|map| map.children().nth(1).is_none());
    &rows.filter_map(rid).collect::<BTreeSet<_>>() - &pointers.filter_map(rid).collect()
}

/// The managed objects in the overrides of an instance, each with its script.
#[derive(Default)]
pub struct ManagedOverrides {
    /// Those that the instance adds, or gives a type.
    pub declared: BTreeSet<(ObjectId, i64)>,
    /// Those that an override may point at. A pointer looks like any other integer.
    pub mentioned: BTreeSet<(ObjectId, i64)>,
}

impl ManagedOverrides {
    /// Whether `object` may declare any. It costs no parsing.
    pub fn may_be_in(object: RawObject<'_>) -> bool {
        memchr::memmem::find(object.raw(), b"managedReferences[").is_some()
    }

    /// Empty for anything but an instance.
    pub fn read(object: RawObject<'_>) -> Self {
        let (mut found, tree) = (Self::default(), object.parse().ok());
        let instance = tree.as_ref().and_then(|tree| Instance::read(object, tree.root()));
        for change in instance.into_iter().flat_map(Instance::overrides) {
            found.declared.extend(change.managed_object().map(|rid| (change.target().object(), rid)));
            found.mentioned.extend(change.value().parse().ok().map(|rid| (change.target().object(), rid)));
        }
        found
    }
}
