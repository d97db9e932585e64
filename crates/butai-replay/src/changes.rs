//! The sum of all patches so far. Every chunk opens with it, so it must not grow with the length of a recording.

use std::collections::BTreeMap;

use butai_scene::{Change, Edit, Holder, NodeId, Patch, Place};
use foldhash::HashMap;

#[derive(Clone, Default, Debug)]
pub(crate) struct Changes {
    log: BTreeMap<u64, Change>,
    /// The keys in `log` of each object's changes, in order.
    by_object: HashMap<NodeId, Vec<u64>>,
    next: u64,
}

fn place(change: &Change) -> Option<Place> {
    match change {
        Change::Add(_, place) | Change::Move(_, place) => Some(*place),
        _ => None,
    }
}

impl Changes {
    /// One patch with the effect of all that were added.
    pub fn patch(&self) -> Patch {
        self.log.values().cloned().collect()
    }

    pub fn add(&mut self, patch: &Patch) {
        let mut removals = Vec::new();
        for change in patch.changes() {
            if let Change::Remove(id) = change {
                self.forget_edits(*id);
                removals.push((*id, self.next));
            }
            if !self.merge(change) {
                self.log.insert(self.next, change.clone());
                self.by_object.entry(change.id()).or_default().push(self.next);
                self.next += 1;
            }
        }
        // A parent can be cancelled only after its children, and a patch may remove them in any order.
        loop {
            let before = removals.len();
            removals.retain(|&(id, key)| self.cancel(id, key).is_none());
            if removals.len() == before {
                break;
            }
        }
    }

    /// Drops the property edits of an object that is gone.
    pub fn forget_edits(&mut self, id: NodeId) {
        self.forget(id, |_, change| matches!(change, Change::Edit(..)));
    }

    fn forget(&mut self, id: NodeId, is_moot: impl Fn(u64, &Change) -> bool) {
        let Some(keys) = self.by_object.get_mut(&id) else { return };
        keys.retain(|key| !is_moot(*key, &self.log[key]) || self.log.remove(key).is_none());
        if keys.is_empty() {
            self.by_object.remove(&id);
        }
    }

    /// Folds the setting of a value into the last one, unless something between them touched that value.
    fn merge(&mut self, change: &Change) -> bool {
        let Change::Edit(id, Edit::Set(path, _, new)) = change else { return false };
        let touches = |key: &&u64| match &self.log[*key] {
            Change::Edit(_, edit) => edit.path().steps().iter().zip(path.steps()).all(|(a, b)| a == b),
            other => !matches!(other, Change::Move(..)),
        };
        let last = self.by_object.get(id).and_then(|keys| keys.iter().rev().find(touches));
        match last.and_then(|key| self.log.get_mut(key)) {
            Some(Change::Edit(_, Edit::Set(earlier, _, value))) if earlier == path => {
                *value = new.clone();
                true
            }
            _ => false,
        }
    }

    /// Forgets an object that was added and then removed, if no other change needs it.
    fn cancel(&mut self, id: NodeId, removed: u64) -> Option<()> {
        let keys = self.by_object.get(&id)?.iter().rev().filter(|&&key| key < removed);
        let (added, own_place) = keys.filter_map(|key| Some((*key, place(&self.log[key])?))).next()?;
        let Change::Add(..) = self.log[&added] else { return None };
        // What was put after it can follow its predecessor instead, as long as the two were still neighbours.
        let (mut followers, mut are_neighbours) = (Vec::new(), true);
        for (key, change) in self.log.range(added + 1..removed).filter(|(_, it)| !matches!(it, Change::Edit(..))) {
            are_neighbours &= place(change) != Some(own_place) && Some(change.id()) != own_place.after;
            let Some(Place { holder, after }) = place(change) else { continue };
            let is_below = holder == Holder::Children(Some(id)) || holder == Holder::Components(id);
            if is_below || (after == Some(id) && (!are_neighbours || holder != own_place.holder)) {
                return None;
            }
            followers.extend((after == Some(id)).then_some(*key));
        }
        for key in followers {
            if let Some(Change::Add(_, place) | Change::Move(_, place)) = self.log.get_mut(&key) {
                *place = own_place;
            }
        }
        self.forget(id, |key, _| (added..=removed).contains(&key));
        Some(())
    }
}
