//! What the events so far have left standing. Each chunk opens with it.

use std::collections::BTreeMap;
use std::sync::Arc;

use butai_scene::AssetId;

use crate::changes::Changes;
use crate::{EventKind, Id, Input};

#[derive(Clone, Default, Debug)]
pub(crate) struct Ledger {
    pub spawned: BTreeMap<Id, AssetId>,
    pub inputs: BTreeMap<Arc<str>, Input>,
    pub changes: Changes,
    pub is_paused: bool,
}

impl Ledger {
    pub fn apply(&mut self, event: &EventKind) {
        match event {
            EventKind::Spawn(id, asset) => {
                if self.spawned.insert(*id, *asset).is_some() {
                    self.changes.forget_edits((*id).into());
                }
            }
            EventKind::Despawn(id) => {
                if self.spawned.remove(id).is_some() {
                    self.changes.forget_edits((*id).into());
                }
            }
            EventKind::Patch(patch) => self.changes.add(patch),
            EventKind::Input(channel, value) => drop(self.inputs.insert(channel.clone(), *value)),
            EventKind::Pause => self.is_paused = true,
            EventKind::Resume => self.is_paused = false,
            EventKind::Teleport(_) | EventKind::Marker(_) | EventKind::Dropped(..) => {}
        }
    }

    /// The fewest events that lead from nothing to here.
    pub fn as_events(&self) -> Vec<EventKind> {
        let spawns = self.spawned.iter().map(|(id, asset)| EventKind::Spawn(*id, *asset));
        let inputs = self.inputs.iter().map(|(channel, value)| EventKind::Input(channel.clone(), *value));
        let patch = Some(self.changes.patch()).filter(|patch| !patch.is_empty()).map(EventKind::Patch);
        spawns.chain(inputs).chain(patch).chain(self.is_paused.then_some(EventKind::Pause)).collect()
    }

    pub fn after<'a>(events: impl IntoIterator<Item = &'a EventKind>) -> Self {
        let mut ledger = Self::default();
        events.into_iter().for_each(|event| ledger.apply(event));
        ledger
    }
}
