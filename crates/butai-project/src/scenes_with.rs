//! Finding the scene that some ids belong to.

use butai_scene::NodeId;
use rayon::prelude::*;

use crate::{Asset, AssetType, Project};

/// Up to this, ids are in every scene, and are also what a game's own counters give.
const COMMON_IDS: u64 = 1_000;
/// So many ids tell scenes apart.
const SAMPLE: usize = 64;

impl Project {
    /// The scene that has the most of these nodes, as for a recording, which does not name its scene. It gives several
    /// if they tie, and none if no scene has any. Only the first few dozen ids count, and no small ones.
    ///
    /// It reads every scene, and passes over those that cannot be read.
    pub fn scenes_with(&self, nodes: impl IntoIterator<Item = NodeId>) -> Vec<Asset<'_>> {
        let written = nodes.into_iter().map(|id| id.instance().unwrap_or(id.object()));
        let ids: Vec<_> = written.filter(|id| id.0.unsigned_abs() > COMMON_IDS).take(SAMPLE).collect();
        let scenes: Vec<_> =
            self.assets().filter(|it| it.asset_type() == AssetType::Scene && !ids.is_empty()).collect();
        let count = |scene: &Asset<'_>| {
            scene.document().map_or(0, |file| ids.iter().filter(|id| file.object(**id).is_some()).count())
        };
        let counts: Vec<_> = scenes.par_iter().map(count).collect();
        let most = counts.iter().copied().max().filter(|&it| it > 0);
        scenes.into_iter().zip(counts).filter(|(_, count)| Some(*count) == most).map(|(scene, _)| scene).collect()
    }
}
