//! A mesh as a GLB file.

use butai_scene::{Color, Mesh, ObjectId};
use serde_json::{Value, json};

use crate::glb::Glb;

/// A mesh's id follows from its name in the file, so the one mesh of a model always has this.
pub const MESH: &str = "Mesh";

/// The id of the mesh that has this name in a file.
pub fn mesh_id(name: &str) -> ObjectId {
    ObjectId(xxhash_rust::xxh64::xxh64(format!("Type:Mesh->meshes/{name}0").as_bytes(), 0) as i64)
}

/// The grey in which the link shows an empty slot. glTF's own default is a dark metal.
pub fn plain_material() -> Value {
    let grey = Color::from_srgb([0.75, 0.75, 0.75, 1.0]).to_linear();
    json!({"name": "Plain", "pbrMetallicRoughness": {"baseColorFactor": grey, "metallicFactor": 0, "roughnessFactor": 0.7}})
}

/// The file of a mesh that has triangles and is in glTF's space, unless it would pass GLB's 4 GiB. It has a material
/// only if it `has_empty_slot` somewhere in the scene.
pub fn file(mesh: Mesh, has_empty_slot: bool) -> Option<Vec<u8>> {
    let mut glb = Glb::default();
    let mut primitives =
        Vec::from_iter(glb.primitives(mesh, Default::default()).into_iter().map(|(_, primitive)| primitive));
    primitives.iter_mut().filter(|_| has_empty_slot).for_each(|primitive| primitive["material"] = 0.into());
    glb.finish([
        ("scenes", vec![json!({"nodes": [0]})]),
        ("nodes", vec![json!({"name": MESH, "mesh": 0})]),
        ("meshes", vec![json!({"name": MESH, "primitives": primitives})]),
        ("materials", Vec::from_iter(has_empty_slot.then(plain_material))),
    ])
}
