//! What the project's render pipeline adds to a model: the default material, and scripts beside cameras and lights.

use butai_scene::{AssetId, ObjectId, Reference};

use crate::{Document, Field, FileRef, Sources};

/// Default-Material, of the built-in render pipeline.
const BUILT_IN_MATERIAL: Reference =
    Reference::Asset(AssetId::from_bytes([0, 0, 0, 0, 0, 0, 0, 0, 0xf0, 0, 0, 0, 0, 0, 0, 0]), ObjectId(10303));
/// The scripts of the pipelines' assets.
const UNIVERSAL_ASSET: &str = "bf2edee5c58d82540a51f03df9d42094";
const HIGH_DEFINITION_ASSET: &str = "0cf1dab834d4ec34195b920ea7bbf9ec";
/// The first release of each pipeline that adds its scripts to a model.
const ADDS_SCRIPTS_SINCE: [u32; 2] = [10, 4];

/// A script of a pipeline's package.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Script {
    /// With the namespace.
    pub full_name: &'static str,
    guid: &'static str,
}

impl Script {
    pub fn name(self) -> &'static str {
        self.full_name.rsplit('.').next().unwrap_or_default()
    }

    pub fn reference(self) -> Reference {
        main_object(self.guid, 11_500_000)
    }
}

/// The scripts that a pipeline puts beside each camera and light.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Companions {
    pub camera: Script,
    pub light: Script,
    /// Whether the light's script puts a brightness of its own in place of the file's.
    pub sets_intensity: bool,
}

const UNIVERSAL: Companions = Companions {
    camera: Script {
        full_name: "UnityEngine.Rendering.Universal.UniversalAdditionalCameraData",
        guid: "a79441f348de89743a2939f4d699eac1",
    },
    light: Script {
        full_name: "UnityEngine.Rendering.Universal.UniversalAdditionalLightData",
        guid: "474bcb49853aa07438625e644c072ee6",
    },
    sets_intensity: false,
};

const HIGH_DEFINITION: Companions = Companions {
    camera: Script {
        full_name: "UnityEngine.Rendering.HighDefinition.HDAdditionalCameraData",
        guid: "23c1ce4fb46143f46bc5cb5224c934f6",
    },
    light: Script {
        full_name: "UnityEngine.Rendering.HighDefinition.HDAdditionalLightData",
        guid: "7a68c43fe1f2a47cfa234b5eeaa98012",
    },
    sets_intensity: true,
};

/// URP adds its scripts whenever it is installed, and HDRP only while it is in use.
pub(super) fn companions(sources: &dyn Sources) -> Vec<Companions> {
    let adds_scripts = |package| {
        sources.package_version(package).is_some_and(|version| {
            // A package from a folder or from git states no version, and is taken to be recent.
            let numbers: Option<Vec<u32>> = version.split('.').take(2).map(|part| part.parse().ok()).collect();
            numbers.is_none_or(|numbers| numbers[..] >= ADDS_SCRIPTS_SINCE[..])
        })
    };
    let is_universal = adds_scripts("com.unity.render-pipelines.universal");
    let is_high_definition = adds_scripts("com.unity.render-pipelines.high-definition")
        && active_script(sources).as_deref() == Some(HIGH_DEFINITION_ASSET);
    is_high_definition.then_some(HIGH_DEFINITION).into_iter().chain(is_universal.then_some(UNIVERSAL)).collect()
}

pub(crate) fn default_material(sources: &dyn Sources) -> Reference {
    match active_script(sources).as_deref() {
        // Lit.mat
        Some(UNIVERSAL_ASSET) => main_object("31321ba15b8f8eb4c954353edc038b1d", 2_100_000),
        // DefaultHDMaterial.mat
        Some(HIGH_DEFINITION_ASSET) => main_object("73c176f402d2c2f4d929aa5da7585d17", 2_100_000),
        _ => BUILT_IN_MATERIAL,
    }
}

/// Whether the project draws with the Universal Render Pipeline.
pub fn is_universal(sources: &dyn Sources) -> bool {
    active_script(sources).as_deref() == Some(UNIVERSAL_ASSET)
}

fn main_object(guid: &str, id: i64) -> Reference {
    AssetId::from_hex(guid.as_bytes()).map_or(Reference::Null, |asset| Reference::Asset(asset, ObjectId(id)))
}

/// The script of the pipeline's asset: that of the current quality level, or else that of the graphics settings.
fn active_script(sources: &dyn Sources) -> Option<String> {
    let of_quality = |settings: Field<'_>| {
        let level = settings.get("m_CurrentQuality")?.parse()?;
        settings.get("m_QualitySettings")?.children().nth(level)?.get("customRenderPipeline")?.reference()
    };
    let of_graphics = |settings: Field<'_>| settings.get("m_CustomRenderPipeline")?.reference();
    let script = |pipeline: FileRef| {
        let bytes = sources.read(pipeline.asset()?).ok()?;
        Some(find(bytes, |asset| asset.get(crate::schema::field::SCRIPT)?.reference())?.asset()?.to_string())
    };
    let by_quality = || script(find(sources.read_settings("QualitySettings.asset")?, of_quality)?);
    by_quality().or_else(|| script(find(sources.read_settings("GraphicsSettings.asset")?, of_graphics)?))
}

/// The first reference that `pick` finds in an object of the file.
fn find(bytes: Vec<u8>, pick: impl Fn(Field<'_>) -> Option<FileRef>) -> Option<FileRef> {
    Document::parse(bytes).ok()?.objects().find_map(|object| pick(object.parse().ok()?.root()))
}
