//! Which release's importer made a hierarchy. A pack stores it, and the meshes must be built to fit.

use butai_scene::Scene;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rules {
    /// Those of release 0.1: siblings sorted by code point, meshes named with their node's number, only the
    /// rotation pivot, and the pose that the file stores.
    First,
    Current,
}

impl Rules {
    pub fn of(scene: &Scene) -> Self {
        let is_marked = scene.loose_objects().any(|loose| loose.object().properties().field("importVersion").is_some());
        if is_marked { Self::Current } else { Self::First }
    }
}
