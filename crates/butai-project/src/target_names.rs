//! Naming the object that a reference points at inside another asset.

use std::sync::{Mutex, PoisonError};

use butai_scene::{AssetId, ObjectId};
use butai_unity::Resolver;
use foldhash::HashMap;

use crate::{Asset, AssetType, Project, paths};

/// Looks up names inside assets, and remembers them.
pub struct TargetNames<'p> {
    project: &'p Project,
    resolver: Resolver<'p>,
    sub_assets: Mutex<HashMap<AssetId, HashMap<ObjectId, String>>>,
}

/// The meshes among Unity's built-in assets.
const SHAPES: [(i64, &str); 6] =
    [(10202, "Cube"), (10206, "Cylinder"), (10207, "Sphere"), (10208, "Capsule"), (10209, "Plane"), (10210, "Quad")];

impl Project {
    /// A source of names for the targets of references.
    #[doc(hidden)]
    pub fn target_names(&self) -> TargetNames<'_> {
        TargetNames { project: self, resolver: self.resolver(), sub_assets: Mutex::default() }
    }
}

impl TargetNames<'_> {
    /// The name of a sprite, mesh or prefab object within its asset. It is `None` where the name would only
    /// repeat the file's, or is unknown.
    pub fn inner_name(&self, asset: AssetId, object: ObjectId) -> Option<String> {
        if asset.is_built_in() {
            return Some(
                SHAPES
                    .iter()
                    .find(|(id, _)| *id == object.0)
                    .map_or_else(|| format!("&{object}"), |(_, name)| (*name).into()),
            );
        }
        let holder = self.project.asset(asset)?;
        let name = self.in_hierarchy(holder, asset, object).or_else(|| {
            let mut known = self.sub_assets.lock().unwrap_or_else(PoisonError::into_inner);
            let names = || holder.sub_assets().into_iter().flatten().map(|it| (it.id, it.name)).collect();
            known.entry(asset).or_insert_with(names).get(&object).cloned()
        });
        name.filter(|name| name != paths::split_extension(holder.name()).0)
    }

    fn in_hierarchy(&self, holder: Asset<'_>, asset: AssetId, object: ObjectId) -> Option<String> {
        let prefab = matches!(holder.asset_type(), AssetType::Prefab | AssetType::Model)
            .then(|| self.resolver.prefab(asset))??;
        let found = prefab.lookup(object).found()?;
        Some(if found.node().is_some() { found.path() } else { found.object().name().into() })
    }
}
