//! The materials outside a model that its slots get without naming them: the default, and those found by name.

use butai_scene::{AssetId, ObjectId, Reference};

use super::search::MaterialSearch;
use crate::{Document, Field, FileRef, Sources, package_script_name};

/// Default-Material, of the built-in render pipeline.
const BUILT_IN_DEFAULT: Reference =
    Reference::Asset(AssetId::from_bytes([0, 0, 0, 0, 0, 0, 0, 0, 0xf0, 0, 0, 0, 0, 0, 0, 0]), ObjectId(10303));
/// The GUID of Lit.mat, of the Universal Render Pipeline.
const UNIVERSAL_DEFAULT: &[u8] = b"31321ba15b8f8eb4c954353edc038b1d";
/// The id of the material in a file of its own.
const MAIN_MATERIAL: ObjectId = ObjectId(2_100_000);

/// The default material of the project's render pipeline.
pub(super) fn default(sources: &dyn Sources) -> Reference {
    let is_universal = pipeline_class(sources).is_some_and(|class| class == "UniversalRenderPipelineAsset");
    let universal = AssetId::from_hex(UNIVERSAL_DEFAULT).filter(|_| is_universal);
    universal.map_or(BUILT_IN_DEFAULT, |asset| Reference::Asset(asset, MAIN_MATERIAL))
}

fn pipeline_class(sources: &dyn Sources) -> Option<&'static str> {
    let reference = |bytes: Vec<u8>, key| -> Option<FileRef> {
        let file = Document::parse(bytes).ok()?;
        file.objects().find_map(|object| object.parse().ok()?.get(key).and_then(Field::reference))
    };
    let pipeline = reference(sources.read_settings("GraphicsSettings.asset")?, "m_CustomRenderPipeline")?;
    let script = reference(sources.read(pipeline.asset()?).ok()?, crate::schema::field::SCRIPT)?;
    package_script_name(script.asset()?, script.object())
}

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
    search.file_names(path, named).iter().find_map(|name| {
        let ranked = sources.materials_named(name).into_iter().filter_map(|asset| {
            let material = sources.path(asset)?;
            Some((search.distance(path, &material)?, material, asset))
        });
        ranked.min().map(|(_, _, asset)| Reference::Asset(asset, MAIN_MATERIAL))
    })
}
