//! Models: a hierarchy, with the meshes and materials that it refers to.

mod fbx;
mod gltf;
mod paths;
mod weld;

use std::borrow::Borrow;
use std::sync::Arc;

use butai_runtime::{Asset, Context, Result};
use butai_scene::{AssetId, Mesh, ObjectId, Reference, Scene};
use foldhash::HashMap;
use xxhash_rust::xxh64::xxh64;

use super::linked::Linked;
use super::material::Material;
use super::{content, objects};

/// A glTF, GLB or FBX file, in the game's axes.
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
}

#[derive(Debug)]
struct Parts {
    asset: AssetId,
    meshes: Vec<ModelMesh>,
    positions: HashMap<ObjectId, usize>,
    materials: HashMap<Reference, Linked<Material>>,
    /// The size of the textures inside the file.
    texture_bytes: usize,
}

impl Parts {
    fn new(asset: AssetId) -> Self {
        Self {
            asset,
            meshes: Vec::new(),
            positions: HashMap::default(),
            materials: HashMap::default(),
            texture_bytes: 0,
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
}

impl Asset for Model {
    const EXTENSIONS: &'static [&'static str] = &["fbx", "gltf", "glb", "vrm"];

    fn load(context: &mut Context<'_>) -> Result<Self> {
        let (bytes, path) = (content(context.bytes()?)?, context.entry().path());
        let (scene, parts) = match crate::Format::of_name(path) {
            Some(crate::Format::Fbx) => fbx::load(context, &bytes)?,
            _ if objects::is_kind::<Self>(path) || bytes.starts_with(b"glTF") => gltf::load(context, &bytes)?,
            _ => return Err(objects::not_a("glTF or FBX model")),
        };
        Ok(Self { scene: scene.into_space(context.space()), parts })
    }

    fn size(&self) -> usize {
        let meshes = self.parts.meshes.iter().map(|it| it.mesh.size());
        let materials = self.parts.materials.values().map(Linked::own_size);
        objects::size(&self.scene) + self.parts.texture_bytes + meshes.chain(materials).sum::<usize>()
    }
}

impl Borrow<Scene> for Model {
    fn borrow(&self) -> &Scene {
        &self.scene
    }
}
