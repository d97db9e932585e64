//! Model files as the prefabs that Unity imports them into.
//!
//! A model's objects are in no text file, yet scenes override them by id. So the importer's work is redone here:
//! the same hierarchy, names, transforms and ids. Only values that follow from the file and its meta are set.

#[cfg(test)]
mod corpus_tests;
mod fbx;
mod former;
mod hierarchy;
mod ids;
mod materials;
mod pipeline;
mod placement;
mod prefab;
mod search;
mod settings;
#[cfg(test)]
mod tests;
mod value;

use std::sync::Arc;

use butai_scene::{AssetId, ObjectId, Scene};
use foldhash::HashMap;

use self::ids::Ids;
pub(crate) use self::pipeline::default_material;
pub use self::pipeline::is_universal;
pub use self::search::MaterialSearch;
use self::settings::Settings;
use crate::{Document, Limits, ReadError, Sources, listed_sub_assets};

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
    sources: &dyn Sources,
    limits: Limits,
) -> Result<Imported, String> {
    let (settings, ids) = read_meta(meta).map_err(|error| format!("its meta cannot be read: {error}"))?;
    let file = fbx::load(bytes, limits)?;
    Ok(prefab::build(asset, path, &file, &settings, ids, sources))
}

fn read_meta(meta: Option<&Document>) -> Result<(Settings, Ids), ReadError> {
    let settings = Settings::read(meta)?;
    let ids = Ids::new(meta.map(listed_sub_assets).transpose()?.unwrap_or_default(), settings.hashes_paths);
    Ok((settings, ids))
}

/// The ids that the root GameObject and the root Transform of any model may have, without opening it.
/// The first of each is the one that [`import`] gives.
pub(crate) fn root_ids(meta: Option<&Document>) -> [Vec<ObjectId>; 2] {
    [ids::GAME_OBJECT, ids::TRANSFORM].map(|class| {
        let mut ids = read_meta(meta).map_or_else(|_| Ids::new(Vec::new(), true), |(_, ids)| ids);
        let id = ids.of_node(class, ids::ROOT_NAME, &ids::path_of(class, ids::ROOT_PATH));
        let mut aliases: Vec<_> = ids.into_aliases().into_keys().collect();
        aliases.sort();
        [vec![id], aliases].concat()
    })
}
