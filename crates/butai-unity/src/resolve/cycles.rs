//! Finding the prefabs that contain one another.

use std::sync::{Mutex, MutexGuard, PoisonError};

use butai_scene::AssetId;
use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};

use super::Sources;
use crate::prefab::{InstanceRecord, is_asset_record};
use crate::{Document, Limits, class};

/// Each prefab that is known to lie on a cycle, with the least member of its strongly connected group.
#[derive(Default)]
pub(super) struct Cycles(Mutex<HashMap<AssetId, AssetId>>);

impl Cycles {
    fn groups(&self) -> MutexGuard<'_, HashMap<AssetId, AssetId>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether each of the two is known to contain the other.
    pub fn joins(&self, holder: AssetId, source: AssetId) -> bool {
        let groups = self.groups();
        groups.get(&holder).is_some_and(|group| groups.get(&source) == Some(group))
    }

    /// Records the group of `start`, which has been seen to contain itself.
    pub fn trace(&self, start: AssetId, sources: &dyn Sources, limits: Limits) {
        if self.groups().contains_key(&start) {
            return;
        }
        let mut holders: HashMap<AssetId, Vec<AssetId>> = HashMap::new();
        reach(start, |holder| {
            let held = instanced_by(holder, sources, limits).unwrap_or_default();
            held.iter().for_each(|&source| holders.entry(source).or_default().push(holder));
            held
        });
        let group = reach(start, |source| holders.remove(&source).unwrap_or_default());
        let least = group.iter().copied().min().unwrap_or(start);
        self.groups().extend(group.into_iter().map(|member| (member, least)));
    }
}

fn reach(start: AssetId, mut next: impl FnMut(AssetId) -> Vec<AssetId>) -> HashSet<AssetId> {
    let (mut seen, mut pending) = (HashSet::new(), vec![start]);
    while let Some(asset) = pending.pop() {
        if seen.insert(asset) {
            pending.extend(next(asset));
        }
    }
    seen
}

fn instanced_by(asset: AssetId, sources: &dyn Sources, limits: Limits) -> Option<Vec<AssetId>> {
    let file = Document::parse_with(sources.read(asset).ok()?, limits).ok()?;
    let instances = file.objects().filter(|it| it.class_id() == class::PREFAB_INSTANCE && !it.is_stripped());
    let source_of = |object: crate::RawObject<'_>| {
        let tree = object.parse().ok().filter(|tree| !is_asset_record(object.id(), tree.root()))?;
        InstanceRecord::read(object.id(), tree.root()).source
    };
    Some(instances.filter_map(source_of).collect())
}
