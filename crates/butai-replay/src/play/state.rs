//! All that holds at one moment.

use std::sync::Arc;

use butai_scene::{AssetId, Change, Patch};
use foldhash::HashMap;

use crate::ledger::Ledger;
use crate::{Id, Input, Pose};

/// The game's id for each recorded id that it wants.
pub(super) type Bindings = HashMap<Id, Id>;

/// The world at one time. It depends on that time alone, and not on how a player came there.
#[derive(Clone, Debug)]
pub struct State {
    pub(super) time: f64,
    pub(super) ids: Vec<Id>,
    pub(super) poses: Vec<Pose>,
    pub(super) ledger: Arc<Ledger>,
    pub(super) is_recorded: bool,
    pub(super) bindings: Option<Arc<Bindings>>,
}

impl State {
    /// The game's time, in seconds.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// The objects that have a pose now, by rising id.
    pub fn ids(&self) -> &[Id] {
        &self.ids
    }

    /// The pose of each of the [`ids`](Self::ids).
    pub fn poses(&self) -> &[Pose] {
        &self.poses
    }

    /// The pose of one object.
    pub fn pose(&self, id: Id) -> Option<Pose> {
        self.ids.binary_search(&id).ok().map(|at| self.poses[at])
    }

    /// The objects that have been spawned and not despawned, each with its asset.
    pub fn spawned(&self) -> impl Iterator<Item = (Id, AssetId)> {
        let bound = |id: &Id| self.bindings.as_ref().map_or(Some(*id), |bindings| bindings.get(id).copied());
        self.ledger.spawned.iter().filter_map(move |(id, asset)| Some((bound(id)?, *asset)))
    }

    /// The latest value of each input channel, by name.
    pub fn inputs(&self) -> impl Iterator<Item = (&str, Input)> {
        self.ledger.inputs.iter().map(|(channel, value)| (&**channel, *value))
    }

    /// The latest value of one input channel.
    pub fn input(&self, channel: &str) -> Option<Input> {
        self.ledger.inputs.get(channel).copied()
    }

    /// The sum of all patches so far. It applies to the scene as that was when recording began.
    pub fn patch(&self) -> Patch {
        let patch = self.ledger.changes.patch();
        self.bindings.as_ref().map(|bindings| rebound(&patch, bindings)).unwrap_or(patch)
    }

    /// False in a pause, among dropped frames and in a lost chunk. The state is then the last one known.
    pub fn is_recorded(&self) -> bool {
        self.is_recorded
    }

    pub(super) fn bind(&mut self, bindings: &Arc<Bindings>) {
        let bound = |(id, pose): (&Id, &Pose)| Some((*bindings.get(id)?, *pose));
        let mut objects: Vec<_> = self.ids.iter().zip(&self.poses).filter_map(bound).collect();
        objects.sort_by_key(|(id, _)| *id);
        (self.ids, self.poses) = objects.into_iter().unzip();
        self.bindings = Some(bindings.clone());
    }
}

/// The property edits of bound objects. Changes of structure have no meaning among other objects.
pub(super) fn rebound(patch: &Patch, bindings: &Bindings) -> Patch {
    let bound = |change: &Change| match change {
        Change::Edit(id, edit) => Some(Change::Edit((*bindings.get(&(*id).into())?).into(), edit.clone())),
        _ => None,
    };
    patch.changes().iter().filter_map(bound).collect()
}

/// Poses are compared by their bits, so a NaN equals itself.
impl PartialEq for State {
    fn eq(&self, other: &Self) -> bool {
        (self.time, &self.ids, self.is_recorded) == (other.time, &other.ids, other.is_recorded)
            && self.poses.iter().zip(&other.poses).all(|(a, b)| a.has_bits_of(b))
            && self.spawned().eq(other.spawned())
            && self.ledger.inputs.keys().eq(other.ledger.inputs.keys())
            && self.inputs().zip(other.inputs()).all(|((_, a), (_, b))| a.has_bits_of(&b))
            && self.patch().encode() == other.patch().encode()
    }
}
