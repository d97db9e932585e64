//! Model files as the prefabs that Unity imports them into.

use std::sync::Arc;

use butai_scene::{AssetId, ObjectId, Scene};
use foldhash::HashMap;

use crate::{Document, Limits};

/// A model as Unity's importer would present it.
pub(crate) struct Imported {
    /// One root. Every id is [`NodeId::own`](butai_scene::NodeId::own). Meshes, materials, clips and the
    /// avatar are loose objects.
    pub scene: Scene,
    /// Further ids that name the same objects, each with the id that the object has in `scene`.
    pub aliases: HashMap<ObjectId, ObjectId>,
}

/// Reads the FBX file `bytes` of `asset` at `path`. The error is the cause, as a clause.
pub(crate) fn import(
    asset: AssetId,
    path: &Arc<str>,
    bytes: &[u8],
    meta: Option<&Document>,
    limits: Limits,
) -> Result<Imported, String> {
    let _ = (asset, path, bytes, meta, limits);
    Err("models cannot be read".into())
}

/// The ids that the root GameObject and the root Transform of any model may have, without opening it.
pub(crate) fn root_ids(meta: Option<&Document>) -> [Vec<ObjectId>; 2] {
    let _ = meta;
    [Vec::new(), Vec::new()]
}
