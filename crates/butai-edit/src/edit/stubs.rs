//! The records by which a file names the objects inside its prefab instances.

use butai_scene::{NodeId, ObjectId};
use butai_unity::objects::Links;
use butai_unity::{Document, RawObject, Resolved, values};
use foldhash::HashSet;

use super::mentions::mentioning;
use super::{Attempt, apply};

/// For a stub, its instance and the object that it stands for there.
pub(crate) fn stands_for(object: RawObject<'_>) -> Option<(ObjectId, ObjectId)> {
    let tree = object.is_stripped().then(|| object.parse().ok())??;
    Links::read(object, tree.root()).stands_for()
}

/// The object that `target` names in `instance`. An object of a model answers to several ids.
pub(crate) fn target_of(resolved: &Resolved, instance: ObjectId, target: ObjectId) -> NodeId {
    let found = resolved.lookup_in(instance, target).found();
    found.map_or(NodeId::in_instance(instance, target), |found| found.object().id())
}

/// Every id that something in the file points at.
pub(crate) fn referenced(file: &Document) -> Attempt<HashSet<ObjectId>> {
    let mut ids = HashSet::default();
    for object in file.objects() {
        ids.extend(values::local_targets(object.parse()?.root()));
    }
    Ok(ids)
}

/// Removes the stubs among `ids` at which nothing points, as Unity does when it saves.
pub(crate) fn drop_unused(file: &mut Document, ids: impl IntoIterator<Item = ObjectId>) -> Attempt {
    let ids: HashSet<_> = ids.into_iter().collect();
    let stubs: Vec<_> = file.objects().filter(|object| object.is_stripped() && ids.contains(&object.id())).collect();
    let mut used = HashSet::default();
    for user in mentioning(file, &stubs.iter().map(|stub| stub.id()).collect()) {
        used.extend(values::local_targets(user.parse()?.root()));
    }
    let splices: Vec<_> = stubs.into_iter().filter(|stub| !used.contains(&stub.id())).map(RawObject::remove).collect();
    apply(file, splices)
}
