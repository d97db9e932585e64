//! The materials outside a model that its slots find by name.

use butai_scene::{ObjectId, Reference};

use super::search::MaterialSearch;
use crate::Sources;

/// The id of the material in a file of its own.
const MAIN_MATERIAL: ObjectId = ObjectId(2_100_000);

/// A material can be extracted, so its name must suit a file.
pub(super) fn file_name(name: &str) -> String {
    name.replace(['/', '\\', ':', '*', '?', '"', '<', '>', '|'], "_")
}

/// The name of the file at `path`, without its extension.
pub(super) fn stem(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// The file that the model at `path` finds for a slot.
pub(super) fn find(
    sources: &dyn Sources,
    search: &MaterialSearch,
    path: &str,
    material: Option<&ufbx::Material>,
) -> Option<Reference> {
    let named = material.map(|material| {
        let texture = material.fbx.diffuse_color.texture.iter();
        let mut paths = texture.flat_map(|texture| [&*texture.absolute_filename, &*texture.relative_filename]);
        (&*material.element.name, paths.find(|path| !path.is_empty()).unwrap_or_default())
    });
    search.file_names(path, named, |asset| sources.path(asset).is_some()).iter().find_map(|name| {
        let ranked = sources.materials_named(name).into_iter().filter_map(|asset| {
            let material = sources.path(asset)?;
            Some((search.distance(path, &material)?, material, asset))
        });
        ranked.min().map(|(_, _, asset)| Reference::Asset(asset, MAIN_MATERIAL))
    })
}
