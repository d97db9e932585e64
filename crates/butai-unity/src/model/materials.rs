//! The materials outside a model that its slots get without naming them: the default, and those found by name.

use butai_scene::{AssetId, ObjectId, Reference};

use super::settings::{Naming, Reach};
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

/// The names that the file of a material may have, the likeliest first. Unity names it after a texture only if it
/// finds that texture.
pub(super) fn names(naming: Naming, model: &str, name: &str, material: Option<&ufbx::Material>) -> Vec<String> {
    let texture = material.and_then(|material| material.fbx.diffuse_color.texture.as_ref()).and_then(|texture| {
        let path = [&texture.absolute_filename, &texture.relative_filename].into_iter().find(|path| !path.is_empty());
        path.map(|path| file_name(stem(path)))
    });
    let (texture, other) = match naming {
        Naming::Texture => (texture, name.into()),
        Naming::Material => (None, name.into()),
        Naming::ModelAndMaterial => (None, format!("{model}-{name}")),
        Naming::TextureOrModelAndMaterial => (texture, format!("{model}-{name}")),
    };
    texture.into_iter().chain([other]).collect()
}

/// The name of the file at `path`, without its extension.
pub(super) fn stem(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// The material called `name` that the model at `path` finds: the nearest, or else the first by path.
pub(super) fn find(sources: &dyn Sources, path: &str, name: &str, reach: Reach) -> Option<Reference> {
    let folders = || std::iter::successors(parent(path), |folder| parent(folder));
    let distance = |material: &str| {
        let (above, folder) = parent(material)?.rsplit_once('/')?;
        folders().position(|own| own == above).filter(|_| folder.eq_ignore_ascii_case("Materials"))
    };
    let ranked = sources.materials_named(name).into_iter().filter_map(|asset| {
        let material = sources.path(asset)?;
        let distance = match (reach, distance(&material)) {
            (Reach::Local, Some(1..) | None) | (Reach::Upward, None) => return None,
            (_, distance) => distance.unwrap_or(usize::MAX),
        };
        Some((distance, material, asset))
    });
    ranked.min().map(|(_, _, asset)| Reference::Asset(asset, MAIN_MATERIAL))
}

fn parent(path: &str) -> Option<&str> {
    path.rsplit_once('/').map(|(folder, _)| folder)
}
