//! Leaving out what a file only inherits from changed prefabs.
//!
//! That is whatever also happens to the old file when it is resolved against the new prefabs.

use butai_scene::{Change, Edit, NodeId, PropertyPath};
use foldhash::HashMap;

use super::Difference;
use super::scenes::{Scenes, Side};

/// The file's own changes. `untouched` is its old text, resolved in the new world.
pub(super) fn own_changes(scenes: &Scenes<'_>, untouched: Side<'_>) -> Vec<Difference> {
    let [old, new] = scenes.sides;
    let inherited = Scenes::new(old, untouched);
    if inherited.patch.is_empty() {
        return scenes.describe(|_| true);
    }
    let mut known = HashMap::<_, Vec<_>>::default();
    inherited.patch.changes().iter().for_each(|change| known.entry(key(change)).or_default().push(change));
    // All of an instance that the file removes is the file's doing.
    let stays = |id: NodeId| id.instance().is_none_or(|it| new.resolved.instance_source(it).is_some());
    let is_inherited = |change: &Change| {
        stays(change.id()) && known.get(&key(change)).is_some_and(|all| all.iter().any(|it| is_same(it, change)))
    };
    let mut own = scenes.describe(|change| !is_inherited(change));
    // What the file does to an object that a prefab has only just gained.
    let is_gained = |id| scenes.old.get(id).is_none() && untouched.resolved.scene().get(id).is_some() && stays(id);
    own.extend(Scenes::new(untouched, new).describe(|change| is_gained(change.id())));
    own
}

fn key(change: &Change) -> (NodeId, Option<&PropertyPath>) {
    (change.id(), if let Change::Edit(_, edit) = change { Some(edit.path()) } else { None })
}

/// Positions are left aside, since the file's own changes shift them.
fn is_same(a: &Change, b: &Change) -> bool {
    match (a, b) {
        (Change::Edit(_, Edit::Insert(_, _, a)), Change::Edit(_, Edit::Insert(_, _, b)))
        | (Change::Edit(_, Edit::Remove(_, _, a)), Change::Edit(_, Edit::Remove(_, _, b))) => a == b,
        (Change::Edit(_, a), Change::Edit(_, b)) => a == b,
        (Change::Move(_, a), Change::Move(_, b)) => a.holder == b.holder,
        _ => std::mem::discriminant(a) == std::mem::discriminant(b),
    }
}
