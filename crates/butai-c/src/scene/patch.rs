//! The difference between two versions of a scene.

use butai_scene::{Change, Edit, Holder, NodeId, Patch, Place, SceneBuilder};

use super::butai_object;
use super::properties::{butai_property, flatten};
use crate::boundary::{Failure, Out, Result, butai_result, handle, list};
use crate::data::butai_data;
use crate::values::{butai_guid, butai_id, butai_string};

pub const BUTAI_CHANGE_ADD: i32 = 1;
pub const BUTAI_CHANGE_REMOVE: i32 = 2;
pub const BUTAI_CHANGE_MOVE: i32 = 3;
pub const BUTAI_CHANGE_SET_TYPE: i32 = 4;
pub const BUTAI_CHANGE_SET_PREFAB: i32 = 5;
pub const BUTAI_CHANGE_SET_VALUE: i32 = 6;
pub const BUTAI_CHANGE_INSERT_ENTRY: i32 = 7;
pub const BUTAI_CHANGE_REMOVE_ENTRY: i32 = 8;
pub const BUTAI_CHANGE_REORDER_ENTRIES: i32 = 9;

pub const BUTAI_LIST_CHILDREN: i32 = 1;
pub const BUTAI_LIST_COMPONENTS: i32 = 2;
pub const BUTAI_LIST_LOOSE: i32 = 3;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct butai_patch {
    id: u64,
}
handle!(butai_patch, Listed);

#[repr(C)]
#[derive(Default)]
pub struct butai_change {
    what: i32,
    list: i32,
    object: butai_object,
    owner: butai_id,
    after: butai_id,
    prefab: butai_guid,
    path: butai_string,
    index: usize,
}

#[repr(C)]
pub struct butai_reordering {
    from: usize,
    to: usize,
}

/// A patch, with the texts that C holds pointers to.
pub(crate) struct Listed {
    pub patch: Patch,
    paths: Vec<String>,
}

impl From<Patch> for Listed {
    fn from(patch: Patch) -> Self {
        let path = |change: &Change| match change {
            Change::Edit(_, edit) => edit.path().to_string(),
            _ => String::new(),
        };
        Self { paths: patch.changes().iter().map(path).collect(), patch }
    }
}

impl Listed {
    fn change(&self, index: usize) -> Result<&Change> {
        let absent = || Failure::argument(format_args!("there is no change {index} among {}", self.paths.len()));
        self.patch.changes().get(index).ok_or_else(absent)
    }
}

impl butai_change {
    fn new(change: &Change, path: &str) -> Self {
        let object = butai_object { id: change.id().into(), ..Default::default() };
        let mut it = Self { object, path: path.into(), ..Self::default() };
        match change {
            Change::Add(object, place) => {
                (it.what, it.object) = (BUTAI_CHANGE_ADD, butai_object::new(object, None));
                it.set_place(*place);
            }
            Change::Remove(_) => it.what = BUTAI_CHANGE_REMOVE,
            Change::Move(_, place) => {
                it.what = BUTAI_CHANGE_MOVE;
                it.set_place(*place);
            }
            Change::SetType(id, new) => {
                (it.what, it.object) = (BUTAI_CHANGE_SET_TYPE, butai_object::typed(*id, None, new))
            }
            Change::SetInstance(_, instance) => {
                it.what = BUTAI_CHANGE_SET_PREFAB;
                it.prefab = instance.as_ref().map(|instance| instance.source().into()).unwrap_or_default();
            }
            Change::Edit(_, Edit::Set(..)) => it.what = BUTAI_CHANGE_SET_VALUE,
            Change::Edit(_, Edit::Insert(_, index, _)) => (it.what, it.index) = (BUTAI_CHANGE_INSERT_ENTRY, *index),
            Change::Edit(_, Edit::Remove(_, index, _)) => (it.what, it.index) = (BUTAI_CHANGE_REMOVE_ENTRY, *index),
            Change::Edit(_, Edit::Reorder(..)) => it.what = BUTAI_CHANGE_REORDER_ENTRIES,
            _ => {}
        }
        it
    }

    fn set_place(&mut self, place: Place) {
        let id = |id: Option<NodeId>| id.map(butai_id::from).unwrap_or_default();
        self.after = id(place.after);
        (self.list, self.owner) = match place.holder {
            Holder::Children(parent) => (BUTAI_LIST_CHILDREN, id(parent)),
            Holder::Components(node) => (BUTAI_LIST_COMPONENTS, node.into()),
            _ => (BUTAI_LIST_LOOSE, id(None)),
        };
    }
}

#[unsafe(no_mangle)]
extern "C" fn butai_scene_diff(before: butai_data, after: butai_data, patch: Out<butai_patch>) -> butai_result {
    patch.fill(|| {
        let after = after.get()?;
        let after = after.scene()?;
        Ok(butai_patch::new(Listed::from(match before.id {
            0 => SceneBuilder::new(after.space()).finish().diff(after),
            _ => before.get()?.scene()?.diff(after),
        })))
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_patch_changes(
    patch: butai_patch,
    changes: Out<butai_change>,
    capacity: usize,
    count: Out<usize>,
) -> butai_result {
    list(changes, capacity, count, |items| {
        let listed = patch.get()?;
        items.extend(listed.patch.changes().iter().zip(&listed.paths), |(change, path)| butai_change::new(change, path))
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_patch_values(
    patch: butai_patch,
    change: usize,
    values: Out<butai_property>,
    capacity: usize,
    count: Out<usize>,
) -> butai_result {
    list(values, capacity, count, |items| match patch.get()?.change(change)? {
        Change::Add(object, _) => flatten(object.properties().fields(), items),
        Change::Edit(_, Edit::Set(_, _, value) | Edit::Insert(_, _, value) | Edit::Remove(_, _, value)) => {
            flatten([value.get()], items)
        }
        _ => Ok(()),
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_patch_reorderings(
    patch: butai_patch,
    change: usize,
    moves: Out<butai_reordering>,
    capacity: usize,
    count: Out<usize>,
) -> butai_result {
    list(moves, capacity, count, |items| match patch.get()?.change(change)? {
        Change::Edit(_, Edit::Reorder(_, moves)) => items.extend(moves, |&(from, to)| butai_reordering { from, to }),
        _ => Ok(()),
    })
}
