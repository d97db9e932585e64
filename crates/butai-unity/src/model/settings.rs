//! The choices that a model's meta makes.

use butai_scene::{ObjectId, Reference};
use foldhash::HashMap;

use crate::{Document, Field, ReadError};

/// What the model is animated by.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rig {
    None,
    Legacy,
    /// A generic or humanoid rig without an avatar of its own. It gets no Animator, even if it copies another's.
    Bare,
    OwnAvatar,
}

/// Where the materials that are not remapped come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Materials {
    None,
    Embedded,
    /// Files that Unity finds by name, and records nowhere.
    Searched(Naming, Reach),
}

/// What the file of a material is called.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Naming {
    /// After its base texture, or without one as [`Material`](Self::Material).
    Texture,
    Material,
    ModelAndMaterial,
    /// After its base texture, or without one as [`ModelAndMaterial`](Self::ModelAndMaterial).
    TextureOrModelAndMaterial,
}

/// Where the file of a material is looked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    /// In the folder `Materials` beside the model.
    Local,
    /// Also in those beside each folder above it.
    Upward,
    Project,
}

/// A clip that the meta cuts from a take.
pub(super) struct Clip {
    pub name: String,
    pub take: String,
    pub id: Option<ObjectId>,
}

pub(super) struct Settings {
    /// Whether Unity has written the meta. If not, only Butai has given out ids of this model.
    pub is_from_unity: bool,
    pub hashes_paths: bool,
    pub global_scale: f64,
    pub use_file_scale: bool,
    pub bake_axes: bool,
    pub preserve_hierarchy: bool,
    /// Whether an earlier import, or that of the model whose avatar is copied, had a root above the top nodes.
    pub has_extra_root: bool,
    pub sort_by_name: bool,
    pub visibility: bool,
    pub blend_shapes: bool,
    pub cameras: bool,
    pub lights: bool,
    pub colliders: bool,
    pub lod_heights: Vec<f64>,
    pub materials: Materials,
    /// Whether a mesh without a material gets a made-up one, and not the default.
    pub invents_material: bool,
    pub remapped_materials: HashMap<String, Reference>,
    pub rig: Rig,
    /// Whether a skin's renderer goes to its root bone, as in the deprecated ways to store legacy animation.
    pub moves_skins: bool,
    /// With "Optimize Game Objects", the paths of the bones that remain.
    pub exposed: Option<Vec<String>>,
    pub animation: bool,
    /// A legacy rig can be told to make no clips, and still gets its component.
    pub has_clips: bool,
    pub clips: Vec<Clip>,
}

impl Settings {
    pub fn read(meta: Option<&Document>) -> Result<Self, ReadError> {
        let tree = meta.and_then(|meta| meta.objects().next()).map(|object| object.parse()).transpose()?;
        Ok(Self::of(tree.as_ref().and_then(|tree| tree.get("ModelImporter"))))
    }

    fn of(importer: Option<Field<'_>>) -> Self {
        let get = |path: &str| importer?.get(path);
        let number = |path| get(path).and_then(Field::parse::<i64>);
        let flag = |path, default| number(path).map_or(default, |value| value != 0);
        let items = |path| get(path).into_iter().flat_map(Field::children);
        let text = |field: Option<Field<'_>>| field.and_then(Field::text).unwrap_or_default().into_owned();
        // A model without settings gets today's defaults. An old meta keeps the behaviour from before each setting.
        let is_new = importer.is_none();

        let rig = match (number("animationType").unwrap_or(2), number("avatarSetup")) {
            (0, _) => Rig::None,
            (1, _) => Rig::Legacy,
            (_, Some(0 | 2)) => Rig::Bare,
            (_, None) if is_new || flag("copyAvatar", false) => Rig::Bare,
            _ => Rig::OwnAvatar,
        };
        let naming = match number("materials.materialName") {
            Some(1) => Naming::Material,
            Some(2) => Naming::ModelAndMaterial,
            Some(3) => Naming::TextureOrModelAndMaterial,
            _ => Naming::Texture,
        };
        let reach = match number("materials.materialSearch") {
            Some(0) => Reach::Local,
            Some(2) => Reach::Project,
            _ => Reach::Upward,
        };
        let material_mode = number("materials.materialImportMode").or(number("materials.importMaterials"));
        let materials = match material_mode {
            Some(0) => Materials::None,
            _ if flag("materials.materialLocation", is_new) => Materials::Embedded,
            _ => Materials::Searched(naming, reach),
        };
        let remaps = items("externalObjects").filter(|row| text(row.get("first.type")) == "UnityEngine:Material");
        let remaps = remaps.map(|row| (text(row.get("first.name")), target(row.field("second"))));
        let clip = |clip: Field<'_>| Clip {
            name: text(clip.field("name")),
            take: text(clip.field("takeName")),
            id: clip.field("internalID").and_then(Field::parse).filter(|&id| id != 0).map(ObjectId),
        };
        Self {
            is_from_unity: !is_new,
            hashes_paths: number("meshes.fileIdsGeneration").map_or(is_new, |generation| generation >= 2),
            global_scale: get("meshes.globalScale").and_then(Field::parse).unwrap_or(1.0),
            use_file_scale: flag("meshes.useFileScale", is_new),
            bake_axes: flag("meshes.bakeAxisConversion", false),
            preserve_hierarchy: flag("meshes.preserveHierarchy", false),
            has_extra_root: flag("humanDescription.hasExtraRoot", false),
            sort_by_name: flag("meshes.sortHierarchyByName", true),
            visibility: flag("meshes.importVisibility", is_new),
            blend_shapes: flag("meshes.importBlendShapes", true),
            cameras: flag("meshes.importCameras", is_new),
            lights: flag("meshes.importLights", is_new),
            colliders: flag("meshes.addColliders", false),
            lod_heights: items("meshes.lODScreenPercentages").filter_map(Field::parse).collect(),
            materials,
            invents_material: material_mode.map_or(!is_new, |mode| mode != 2),
            remapped_materials: remaps.filter(|(_, target)| *target != Reference::Null).collect(),
            rig,
            moves_skins: rig == Rig::Legacy && matches!(number("animations.legacyGenerateAnimations"), Some(1..=3)),
            exposed: (rig == Rig::OwnAvatar && flag("animations.optimizeGameObjects", false))
                .then(|| items("animations.extraExposedTransformPaths").map(|path| text(Some(path))).collect()),
            animation: rig != Rig::None && flag("importAnimation", true),
            has_clips: rig != Rig::Legacy || number("animations.legacyGenerateAnimations") != Some(0),
            clips: items("animations.clipAnimations").map(clip).collect(),
        }
    }
}

fn target(field: Option<Field<'_>>) -> Reference {
    let reference = field.and_then(Field::reference).filter(|reference| !reference.is_null());
    reference.and_then(|it| Some(Reference::Asset(it.asset()?, it.object()))).unwrap_or(Reference::Null)
}
