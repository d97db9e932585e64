//! Links by name or position, which a merge can break while every reference stays whole.

use std::collections::BTreeSet;

use butai_scene::ObjectId;
use butai_unity::objects::{self, Controllers, ManagedOverrides};
use butai_unity::schema::Schema;
use butai_unity::{Document, RawObject};

use super::inputs::Inputs;
use super::{Side, Versions};

/// What is wrong with a result, and the objects that must come from one side to mend it.
pub(super) struct Breach {
    pub what: String,
    pub objects: Vec<ObjectId>,
}

/// The breaches of `result` that no input has.
pub(super) fn breaches(inputs: &Inputs, result: &Document) -> Vec<Breach> {
    let mut found = in_controllers(inputs, result);
    for object in inputs.touched.iter().filter_map(|&id| result.object(id)) {
        found.extend(
            by_position(inputs, object)
                .or_else(|| unused(inputs, object))
                .or_else(|| in_overrides(inputs, object))
                .map(|what| Breach { what, objects: vec![object.id()] }),
        );
    }
    found
}

fn in_controllers(inputs: &Inputs, result: &Document) -> Vec<Breach> {
    let mut faults = Controllers::read(result).faults();
    if faults.is_empty() {
        return Vec::new();
    }
    let versions = inputs.files.as_ref().map(Controllers::read);
    let known: BTreeSet<_> = versions.as_ref().all().into_iter().flat_map(Controllers::faults).collect();
    faults.retain(|fault| !known.contains(fault));
    // With one side's parameters must come that side's uses of all those that differ.
    let is_unsteady = |name: &str| {
        versions.as_ref().map(|version| version.parameter(name)).all().windows(2).any(|pair| pair[0] != pair[1])
    };
    let uses_unsteady =
        |id: &ObjectId| versions.as_ref().all().iter().flat_map(|version| version.uses(*id)).any(is_unsteady);
    let breach = |fault: objects::ControllerFault| {
        let users = inputs.touched.iter().copied().filter(|id| fault.is_about_parameters && uses_unsteady(id));
        Breach { objects: fault.objects.iter().copied().chain(users).collect(), what: fault.what }
    };
    faults.into_iter().map(breach).collect()
}

/// The first managed object that has lost its last user, as when a choice keeps an edit of one that was deleted.
fn unused(inputs: &Inputs, object: RawObject<'_>) -> Option<String> {
    let mut unused = objects::unused_managed_objects(object);
    for side in Side::BOTH {
        if let Some(own) = inputs.files[side].object(object.id()).filter(|_| !unused.is_empty()) {
            unused = &unused - &objects::unused_managed_objects(own);
        }
    }
    Some(format!("nothing in &{} uses the managed reference {}", object.id(), unused.first()?))
}

/// The first managed object of an instance that has lost its last user, or that is gone and still has one.
fn in_overrides(inputs: &Inputs, object: RawObject<'_>) -> Option<String> {
    let versions = inputs.objects(object.id());
    let sides = Side::BOTH.into_iter().filter_map(|side| versions[side]);
    sides.clone().find(|own| ManagedOverrides::may_be_in(*own))?;
    let (result, sides) = (ManagedOverrides::read(object), sides.map(ManagedOverrides::read).collect::<Vec<_>>());
    let state = |managed: &ManagedOverrides, id: &_| (managed.declared.contains(id), managed.mentioned.contains(id));
    let is_broken = |id: &_| {
        let (is_declared, is_mentioned) = state(&result, id);
        is_declared != is_mentioned && sides.iter().all(|side| state(side, id) != (is_declared, is_mentioned))
    };
    let (_, rid) = sides.iter().flat_map(|side| &side.declared).find(|&id| is_broken(id))?;
    Some(format!("in &{}, the managed reference {rid} has lost its object or its user", object.id()))
}

/// The first position in `object` that names another item than the sides meant.
fn by_position(inputs: &Inputs, object: RawObject<'_>) -> Option<String> {
    Schema::of_object(object).index_links().next()?;
    let meant: Versions<_> = inputs.objects(object.id()).map(|own| own.map(objects::indexed_items).unwrap_or_default());
    let is_wrong = |(holder, (_, item)): &(String, (_, Option<String>))| {
        let links = meant.as_ref().map(|meant| meant.get(holder));
        let (positions, items) =
            (links.map(|link| link.map(|(at, _)| at)), links.map(|link| link.map(|(_, item)| item)));
        match items.agreed(PartialEq::eq).filter(|&side| items[side].is_some()) {
            Some(side) => items[side] != Some(item),
            // Two positions are a conflict of their own, which gives one side's item. One position hides it.
            None => positions.ours == positions.theirs || Side::BOTH.iter().all(|&side| items[side] != Some(item)),
        }
    };
    let (holder, _) = objects::indexed_items(object).into_iter().find(is_wrong)?;
    Some(format!("`{holder}` of &{} names another item than it did", object.id()))
}
