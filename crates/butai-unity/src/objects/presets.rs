//! What the editor's menus make: ready-made nodes, and new files.

use std::f32::consts::FRAC_1_SQRT_2;

use butai_scene::{AssetId, ObjectId};

use crate::edit::{Map, NewObject, Value, new_file};
use crate::model::default_material;
use crate::schema::defaults::EditorVersion;
use crate::schema::{classes, field};
use crate::{FileRef, Sources, class, compose};

/// From this editor on, a scene lists its roots.
const LISTS_ROOTS: EditorVersion = [2022, 3];
const RESOURCES: u128 = 0xe000_0000_0000_0000;
const EXTRA_RESOURCES: u128 = 0xf000_0000_0000_0000;
const UNIVERSAL_LIT: u128 = 0x9335_32a4_fcc9_baf4_fa04_91de_14d0_8ed7;

fn external(guid: u128, id: i64, import_type: u8) -> FileRef {
    FileRef::external(AssetId::from_bytes(guid.to_be_bytes()), ObjectId(id), import_type)
}

/// A node as the GameObject menu makes it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Preset {
    Empty,
    Cube,
    Sphere,
    Capsule,
    Cylinder,
    Plane,
    Quad,
    DirectionalLight,
    PointLight,
    SpotLight,
    Camera,
    AudioSource,
}

impl Preset {
    /// The built-in meshes.
    pub const SHAPES: [Self; 6] = [Self::Cube, Self::Sphere, Self::Capsule, Self::Cylinder, Self::Plane, Self::Quad];
    /// The lights.
    pub const LIGHTS: [Self; 3] = [Self::DirectionalLight, Self::PointLight, Self::SpotLight];

    /// The name that its node gets.
    pub fn name(self) -> &'static str {
        match self {
            Self::Empty => "GameObject",
            Self::Cube => "Cube",
            Self::Sphere => "Sphere",
            Self::Capsule => "Capsule",
            Self::Cylinder => "Cylinder",
            Self::Plane => "Plane",
            Self::Quad => "Quad",
            Self::DirectionalLight => "Directional Light",
            Self::PointLight => "Point Light",
            Self::SpotLight => "Spot Light",
            Self::Camera => "Camera",
            Self::AudioSource => "Audio Source",
        }
    }

    /// How it is turned, as a quaternion: a sun shines from above and aside, and a spot straight down.
    pub fn rotation(self) -> Option<[f32; 4]> {
        match self {
            Self::DirectionalLight => Some([0.408_217_88, -0.234_569_68, 0.109_381_63, 0.875_426_1]),
            Self::SpotLight => Some([FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2]),
            _ => None,
        }
    }

    /// The built-in mesh of a shape.
    pub fn mesh(self) -> Option<FileRef> {
        const IDS: [i64; 6] = [10202, 10207, 10208, 10206, 10209, 10210];
        Self::SHAPES.iter().zip(IDS).find(|(shape, _)| **shape == self).map(|(_, id)| external(RESOURCES, id, 0))
    }

    /// The classes of its components, each with the fields that differ from the defaults.
    pub fn components(self, sources: &dyn Sources) -> Vec<(&'static str, Map<'static>)> {
        let shape = |collider: &'static str| {
            let mesh = Map::new().with_some("m_Mesh", self.mesh());
            let materials =
                Map::new().with("m_Materials", Value::list([compose::reference(default_material(sources))]));
            let fitted = match collider {
                "MeshCollider" => mesh.clone(),
                "CapsuleCollider" => Map::new().with("m_Height", 2),
                _ => Map::new(),
            };
            vec![("MeshFilter", mesh), ("MeshRenderer", materials), (collider, fitted)]
        };
        let light = |sort: u8| vec![("Light", Map::new().with("m_Type", sort))];
        match self {
            Self::Empty => Vec::new(),
            Self::Cube => shape("BoxCollider"),
            Self::Cylinder => shape("CapsuleCollider"),
            Self::Sphere => shape("SphereCollider"),
            Self::Capsule => shape("CapsuleCollider"),
            Self::Plane => shape("MeshCollider"),
            Self::Quad => shape("MeshCollider"),
            Self::SpotLight => light(0),
            Self::DirectionalLight => {
                // At full strength, it would burn out the white of a new shape.
                vec![(
                    "Light",
                    Map::new()
                        .with("m_Type", 1)
                        .with("m_Intensity", 0.6f32)
                        .with("m_Shadows", Map::new().with("m_Type", 2)),
                )]
            }
            Self::PointLight => light(2),
            Self::Camera => vec![("Camera", Map::new())],
            Self::AudioSource => vec![("AudioSource", Map::new())],
        }
    }
}

fn color([r, g, b]: [f32; 3]) -> Value<'static> {
    Map::new().with("r", r).with("g", g).with("b", b).with("a", 1).inline()
}

/// A scene with no nodes, under the default sky. Unity adds the settings that it lacks when it opens it.
pub fn new_scene(editor: Option<EditorVersion>) -> Vec<u8> {
    let settings = Map::new()
        .with(field::HIDE_FLAGS, 0)
        .with(field::VERSION, 9)
        .with("m_Fog", 0)
        .with("m_FogColor", color([0.5; 3]))
        .with("m_FogMode", 3)
        .with("m_FogDensity", 0.01f32)
        .with("m_LinearFogStart", 0)
        .with("m_LinearFogEnd", 300)
        .with("m_AmbientSkyColor", color([0.212, 0.227, 0.259]))
        .with("m_AmbientEquatorColor", color([0.114, 0.125, 0.133]))
        .with("m_AmbientGroundColor", color([0.047, 0.043, 0.035]))
        .with("m_AmbientIntensity", 0.5f32)
        .with("m_AmbientMode", 0)
        .with("m_SkyboxMaterial", external(EXTRA_RESOURCES, 10304, 0));
    let mut objects = vec![NewObject::new(classes::RENDER_SETTINGS, "RenderSettings", ObjectId(2), settings)];
    if editor.is_none_or(|editor| editor >= LISTS_ROOTS) {
        let roots = Map::new().with(field::HIDE_FLAGS, 0).with(field::ROOTS, Value::EMPTY_LIST);
        objects.push(NewObject::new(class::SCENE_ROOTS, "SceneRoots", ObjectId(i64::MAX), roots));
    }
    new_file(&objects)
}

/// A white material of the project's usual lit shader.
pub fn new_material(name: &str, sources: &dyn Sources) -> Vec<u8> {
    let (shader, [map, tint, smoothness]) = match super::is_universal(sources) {
        true => (external(UNIVERSAL_LIT, 4_800_000, 3), ["_BaseMap", "_BaseColor", "_Smoothness"]),
        false => (external(EXTRA_RESOURCES, 46, 0), ["_MainTex", "_Color", "_Glossiness"]),
    };
    let table = |mut rows: Vec<(&'static str, Value<'static>)>| {
        rows.sort_by_key(|(name, _)| *name);
        Value::list(rows.into_iter().map(|(name, value)| Map::new().with(name, value)))
    };
    let pair = |both: u8| Map::new().with("x", both).with("y", both).inline();
    let slot = || {
        Map::new().with(super::SLOT_TEXTURE, FileRef::NULL).with("m_Scale", pair(1)).with("m_Offset", pair(0)).into()
    };
    let numbers = [("_BumpScale", 1.0), ("_Cutoff", 0.5), ("_Metallic", 0.0), (smoothness, 0.5f32)];
    let tables = Map::new()
        .with(field::VERSION, 3)
        .with("m_TexEnvs", table(vec![(map, slot()), ("_BumpMap", slot())]))
        .with("m_Floats", table(numbers.map(|(name, number)| (name, number.into())).into()))
        .with("m_Colors", table(vec![(tint, color([1.0; 3]))]));
    let fields = Map::new()
        .with(field::VERSION, 6)
        .and(compose::common_fields())
        .with(field::NAME, name)
        .with("m_Shader", shader)
        .with("m_LightmapFlags", 4)
        .with("m_CustomRenderQueue", -1)
        .with(field::MATERIAL_TABLES, tables);
    new_file(&[NewObject::new(21, "Material", compose::MATERIAL_ID, fields)])
}

/// The end of the meta of a scene, prefab or material, by the file's extension.
pub fn new_importer(extension: &str) -> String {
    let (importer, main) = match extension {
        "prefab" => ("PrefabImporter", None),
        "mat" => ("NativeFormatImporter", Some(compose::MATERIAL_ID.0)),
        _ => ("DefaultImporter", None),
    };
    let blank = ["userData", "assetBundleName", "assetBundleVariant"].into_iter().map(|key| (key, "")).collect();
    let settings = Map::new().with("externalObjects", Map::new()).with_some("mainObjectFileID", main);
    compose::meta(Map::new().with(importer, settings.and(blank)))
}
