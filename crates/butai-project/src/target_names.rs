//! Naming the object that a reference points at inside another asset.

use std::sync::{Mutex, PoisonError};

use butai_scene::{AssetId, ObjectId};
use butai_unity::{Lookup, Resolver};
use foldhash::HashMap;

use crate::{Asset, AssetType, Project, paths};

/// Looks up names inside assets, and remembers them.
pub struct TargetNames<'p> {
    project: &'p Project,
    resolver: Resolver<'p>,
    sub_assets: Mutex<HashMap<AssetId, HashMap<ObjectId, String>>>,
}

/// The most used of Unity's built-in assets.
#[rustfmt::skip]
const BUILT_IN: [(i64, &str); 25] = [
    (7, "Diffuse"), (46, "Standard"), (10102, "Arial"), (10202, "Cube"), (10206, "Cylinder"), (10207, "Sphere"),
    (10208, "Capsule"), (10209, "Plane"), (10210, "Quad"), (10301, "Default-Particle"), (10302, "Default-Diffuse"),
    (10303, "Default-Material"), (10304, "Default-Skybox"), (10306, "Default-Line"), (10308, "Default-ParticleSystem"),
    (10752, "Unlit/Texture"), (10754, "Sprites-Default"), (10755, "Unlit/Color"), (10901, "Checkmark"),
    (10905, "UISprite"), (10907, "Background"), (10911, "InputFieldBackground"), (10913, "Knob"),
    (10915, "DropdownArrow"), (10917, "UIMask"),
];

/// The name of a built-in asset, if it is a common one.
#[doc(hidden)]
pub fn built_in_name(object: ObjectId) -> Option<&'static str> {
    BUILT_IN.iter().find(|(id, _)| *id == object.0).map(|(_, name)| *name)
}

/// The meshes among them, which have always been given by name.
const SHAPES: std::ops::RangeInclusive<i64> = 10202..=10210;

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
            let shape = built_in_name(object).filter(|_| SHAPES.contains(&object.0));
            return Some(shape.map_or_else(|| format!("&{object}"), Into::into));
        }
        let holder = self.project.asset(asset)?;
        let name = self.in_hierarchy(holder, asset, object).or_else(|| {
            let mut known = self.sub_assets.lock().unwrap_or_else(PoisonError::into_inner);
            let names = || holder.sub_assets().into_iter().flatten().map(|it| (it.id, it.name)).collect();
            known.entry(asset).or_insert_with(names).get(&object).cloned()
        });
        name.filter(|name| name != paths::split_extension(holder.name()).0)
    }

    /// Whether the asset is a prefab that certainly lacks this object.
    pub fn is_gone(&self, asset: AssetId, object: ObjectId) -> bool {
        let is_prefab = self.project.asset(asset).is_some_and(|holder| holder.asset_type() == AssetType::Prefab);
        is_prefab
            && object != butai_unity::objects::PREFAB_ASSET
            && self.resolver.prefab(asset).is_some_and(|prefab| matches!(prefab.lookup(object), Lookup::Gone))
    }

    fn in_hierarchy(&self, holder: Asset<'_>, asset: AssetId, object: ObjectId) -> Option<String> {
        let prefab = matches!(holder.asset_type(), AssetType::Prefab | AssetType::Model)
            .then(|| self.resolver.prefab(asset))??;
        let found = prefab.lookup(object).found()?;
        Some(if found.node().is_some() { found.path() } else { found.object().name().into() })
    }
}
