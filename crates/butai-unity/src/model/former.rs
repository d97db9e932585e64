//! The ids that release 0.1 gave to a model's meshes, which the scenes that it saved still use.
//!
//! It named a mesh after its node with the node's number, numbered equal names depth first, sorted siblings by
//! code point, and knew only the rotation pivot.

use butai_scene::ObjectId;
use foldhash::HashMap;

use super::hierarchy::{Distinct, walk};
use super::ids::{self, Ids};
use super::placement::{mesh_offset, point};
use super::settings::Settings;

/// The former id of the mesh of each node. `ids` must not have handed out any yet.
pub(super) fn mesh_ids(file: &ufbx::Scene, settings: &Settings, mut ids: Ids) -> HashMap<u32, ObjectId> {
    let mut names = vec![String::new(); file.nodes.len()];
    let mut scopes: HashMap<u32, Distinct> = HashMap::default();
    for node in walk(file, |_| ()) {
        if let Some(parent) = &node.parent {
            let scope = if settings.hashes_paths { parent.element.typed_id } else { 0 };
            names[node.element.typed_id as usize] = scopes.entry(scope).or_default().name(&node.element.name);
        }
    }
    let name = |node: &ufbx::Node| &names[node.element.typed_id as usize];
    let mut made = HashMap::default();
    let id = |node: &ufbx::Node| {
        let mesh = node.mesh.as_ref()?;
        let pivot = if mesh.skin_deformers.is_empty() { point(node, "RotationPivot") } else { Default::default() };
        let entry = made.entry((mesh.element.element_id, mesh_offset(node, pivot)));
        Some((node.element.typed_id, *entry.or_insert_with(|| ids.of_loose(ids::MESH, name(node), None))))
    };
    walk(file, |node| settings.sort_by_name.then(|| name(node))).into_iter().filter_map(id).collect()
}
