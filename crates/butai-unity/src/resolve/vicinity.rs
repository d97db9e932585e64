//! The objects that an edit of a hierarchy can affect, with all that it takes to resolve those.
//!
//! That is each changed object with its whole node or instance, and the same for all above it. What hangs on such an
//! instance belongs to it too. The other children of a node do not: only their place in its list can change.

use butai_scene::{Node, ObjectId};
use foldhash::{HashMap, HashSet};

use super::Resolved;
use crate::objects::{Links, PREFAB_ASSET};
use crate::schema::classes::RENDER_SETTINGS;
use crate::{Document, ObjectChange, RawObject, class, values};

/// Beyond this share of a file's objects, resolving all of it is as quick.
const LARGEST_SHARE: usize = 4;
/// Below this many objects, the share does not matter.
const FEW: usize = 2_000;

/// The ids of the vicinity, in either version of the file. `None` where it cannot be told, or is most of the file.
pub(super) fn of(before: &Resolved, files: [&Document; 2], changes: &[ObjectChange<'_>]) -> Option<HashSet<ObjectId>> {
    let [old, new] = files;
    let most = FEW.max(new.objects().len() / LARGEST_SHARE);
    if changes.len() > most || files.iter().any(|file| file.object(PREFAB_ASSET).is_some()) {
        return None;
    }
    let mut pending: Vec<_> =
        changes.iter().filter_map(|change| change.old.or(change.new)).map(RawObject::id).collect();
    let changed: HashSet<_> = pending.iter().copied().collect();
    // A reference means something else once its target has gone, or has come as a stub.
    let has_other_meaning = |change: &&ObjectChange<'_>| change.new.is_none_or(|new| new.is_stripped());
    let targets = changes.iter().filter(has_other_meaning).filter_map(|change| change.old.or(change.new));
    pending.extend(new.mentioning(&targets.map(RawObject::id).collect()).into_iter().map(RawObject::id));
    // These decide what the roots are. A placeholder is built with its lines.
    let is_global = |object: &RawObject<'_>| matches!(object.class_id(), class::SCENE_ROOTS | RENDER_SETTINGS);
    let globals: Vec<_> = new.objects().filter(is_global).collect();
    if globals.iter().all(|object| object.class_id() != class::SCENE_ROOTS) {
        pending.extend(before.scene().roots().map(written));
    }
    pending.extend(globals.into_iter().map(RawObject::id).chain(before.placeholders()));

    let (mut ids, mut stubs) = (HashSet::default(), HashMap::<_, Vec<_>>::default());
    before.stubs.iter().for_each(|(stub, node)| stubs.entry(node.instance()).or_default().push(*stub));
    while let Some(id) = pending.pop() {
        if !ids.insert(id) {
            continue;
        }
        let versions = [new.object(id), old.object(id).filter(|_| changed.contains(&id))];
        versions.into_iter().flatten().try_for_each(|object| needs(object, new, &mut pending))?;
        pending.extend(stubs.remove(&Some(id)).into_iter().flatten());
        pending.extend(before.instance_root(id).map(additions).into_iter().flatten());
        if ids.len() > most {
            return None;
        }
    }
    Some(ids)
}

/// The instance that a node is part of, or else its GameObject.
pub(super) fn written(node: Node<'_>) -> ObjectId {
    node.id().instance().unwrap_or(node.id().object())
}

/// Adds what `object` cannot be resolved without.
fn needs(object: RawObject<'_>, file: &Document, pending: &mut Vec<ObjectId>) -> Option<()> {
    let tree = object.parse().ok()?;
    let links = Links::without_list(object, tree.root());
    // Old files have full objects that an instance replaces.
    if links.named_instance.is_some() && !links.is_stub {
        return None;
    }
    pending.extend([links.owner, links.parent, links.instance()].into_iter().flatten());
    let targets = values::local_targets(tree.root());
    match links.class_id {
        class::GAME_OBJECT | class::PREFAB_INSTANCE => pending.extend(targets),
        class_id if class_id == class::SCENE_ROOTS || class::is_transform(class_id) => {}
        _ => pending.extend(targets.filter(|id| file.object(*id).is_some_and(RawObject::is_stripped))),
    }
    Some(())
}

/// The components and nodes that the file hangs on the instance with this root.
fn additions(root: Node<'_>) -> Vec<ObjectId> {
    let (mut added, mut pending) = (Vec::new(), vec![root]);
    while let Some(node) = pending.pop() {
        let own = node.components().iter().map(|component| component.id()).filter(|id| id.instance().is_none());
        added.extend(own.map(|id| id.object()));
        for child in node.children() {
            if child.id().instance() == root.id().instance() { pending.push(child) } else { added.push(written(child)) }
        }
    }
    added
}
