//! Models: a hierarchy, with the meshes and materials that it refers to.

mod fbx;
mod gltf;
mod paths;
mod weld;

use std::borrow::Borrow;
use std::sync::Arc;

use butai_runtime::{Asset, Context, Error, Result};
use butai_scene::{AssetId, Mesh, NodeId, ObjectId, Reference, Scene};
use foldhash::HashMap;
use xxhash_rust::xxh64::xxh64;

use super::animation::mesh::Deformers;
use super::animation::{Animation, Rig};
use super::linked::Linked;
use super::material::Material;
use super::{content, objects};

/// A glTF, GLB, FBX or OBJ file at rest, in the game's axes. [`AnimatedModel`](crate::AnimatedModel) has what moves.
///
/// Its [`scene`](Self::scene) is read like any other: [`Node::mesh`](butai_scene::Node::mesh) gives the references
/// that [`mesh`](Self::mesh) and [`material`](Self::material) take.
#[derive(Debug)]
pub struct Model {
    scene: Scene,
    parts: Parts,
}

/// A mesh of a [`Model`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ModelMesh {
    /// The name.
    pub name: String,
    /// The id that references use.
    pub id: ObjectId,
    /// The triangles. A skinned mesh is in the pose that the model's [`scene`](Model::scene) has.
    pub mesh: Arc<Mesh>,
    /// The material that the model gives to each of the mesh's parts.
    pub materials: Vec<Linked<Material>>,
    /// glTF's `extras`, as JSON.
    pub extras: Option<String>,
}

#[derive(Debug)]
struct Parts {
    asset: AssetId,
    meshes: Vec<ModelMesh>,
    positions: HashMap<ObjectId, usize>,
    materials: HashMap<Reference, Linked<Material>>,
    /// The size of the textures inside the file.
    texture_bytes: usize,
    /// The id of each of a glTF file's nodes that is shown.
    nodes: HashMap<usize, NodeId>,
    /// By node, and those of the whole file.
    extras: HashMap<Option<NodeId>, String>,
}

impl Parts {
    fn new(asset: AssetId) -> Self {
        Self {
            asset,
            meshes: Vec::new(),
            positions: HashMap::default(),
            materials: HashMap::default(),
            texture_bytes: 0,
            nodes: HashMap::default(),
            extras: HashMap::default(),
        }
    }

    fn add(&mut self, mesh: ModelMesh) {
        self.positions.insert(mesh.id, self.meshes.len());
        // A meta's table can give a mesh another id than the one that files already use.
        self.positions.entry(hashed_id("Mesh", &mesh.name, 0)).or_insert(self.meshes.len());
        self.meshes.push(mesh);
    }
}

/// The id that Unity gives to what an importer makes under this name.
fn hashed_id(class: &str, name: &str, repeat: usize) -> ObjectId {
    ObjectId(xxh64(format!("Type:{class}->{name}{repeat}").as_bytes(), 0) as i64)
}

impl Model {
    /// The hierarchy, which has one root. For an FBX file it is the one that Unity imports, with Unity's ids.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Every mesh.
    pub fn meshes(&self) -> &[ModelMesh] {
        &self.parts.meshes
    }

    /// The mesh that a reference names, if it is one of this model's.
    pub fn mesh(&self, reference: Reference) -> Option<&ModelMesh> {
        let (_, id) = reference.asset().filter(|(asset, _)| *asset == self.parts.asset)?;
        self.parts.positions.get(&id).map(|&at| &self.parts.meshes[at])
    }

    /// The material that a reference names: one inside the file, or one that its meta puts in its place.
    pub fn material(&self, reference: Reference) -> Option<&Linked<Material>> {
        self.parts.materials.get(&reference)
    }

    /// The `extras` of a glTF node as JSON, such as Blender's custom properties. The root has those of the scene.
    pub fn extras(&self, node: NodeId) -> Option<&str> {
        self.parts.extras.get(&Some(node)).map(String::as_str)
    }

    /// The `extras` at the top of a glTF file, or else those of its `asset`, as JSON.
    pub fn file_extras(&self) -> Option<&str> {
        self.parts.extras.get(&None).map(String::as_str)
    }
}

pub(crate) use gltf::hierarchy as gltf_hierarchy;

impl Asset for Model {
    const EXTENSIONS: &'static [&'static str] = &["fbx", "gltf", "glb", "vrm", "obj"];

    fn load(context: &mut Context<'_>) -> Result<Self> {
        let (bytes, path) = (content(context.bytes()?)?, context.entry().path());
        let (scene, parts) = match crate::Format::of_name(path) {
            Some(crate::Format::Fbx) => fbx::load(context, &bytes)?,
            Some(crate::Format::Obj) => fbx::obj::load(context, &bytes)?,
            _ if objects::is_kind::<Self>(path) || bytes.starts_with(b"glTF") => gltf::load(context, &bytes)?,
            _ => return Err(objects::not_a("glTF, FBX or OBJ model")),
        };
        Ok(Self { scene: scene.into_space(context.space()), parts })
    }

    fn size(&self) -> usize {
        let meshes = self.parts.meshes.iter().map(|it| it.mesh.size());
        let materials = self.parts.materials.values().map(Linked::own_size);
        objects::size(&self.scene) + self.parts.texture_bytes + meshes.chain(materials).sum::<usize>()
    }
}

/// Reads the file of a model again, for what moves.
pub(super) fn animation(context: &mut Context<'_>, model: &Model) -> Result<Animation> {
    match crate::Format::of_name(context.entry().path()) {
        Some(crate::Format::Fbx) => fbx::rig::load(context, &context.bytes()?, model),
        Some(crate::Format::Obj) => Ok(still(model)),
        _ => gltf::animation::load(context, &context.bytes()?, model),
    }
}

fn still(model: &Model) -> Animation {
    let mut rig = Rig::of_scene(model.scene());
    let shown = model.scene().nodes().filter_map(|node| Some((node.position() as u32, model.mesh(node.mesh()?.mesh)?)));
    let mesh = |(node, imported): (u32, &ModelMesh)| {
        rig.add_mesh(imported.mesh.clone().into(), Deformers::rigid(node)).of(imported)
    };
    Animation { meshes: shown.map(mesh).collect(), rig, clips: Vec::new() }
}

fn changed() -> Error {
    Error::invalid("the model changed while it was read").with_hint("load it again")
}

impl Borrow<Scene> for Model {
    fn borrow(&self) -> &Scene {
        &self.scene
    }
}
