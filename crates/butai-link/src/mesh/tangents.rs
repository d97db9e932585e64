//! MikkTSpace tangents, for which Blender, Unity and glTF bake normal maps.

use bevy_mikktspace::{Geometry, TangentSpace};
use butai_scene::Mesh;
use glam::Vec3;

use super::weld::Weld;

struct Indexed<'a> {
    mesh: &'a Mesh,
    uvs: &'a [[f32; 2]],
    /// One for each index.
    tangents: Vec<[f32; 4]>,
}

impl Indexed<'_> {
    fn pick<T: Copy>(&self, values: &[T], triangle: usize, corner: usize) -> T {
        values[self.mesh.indices[3 * triangle + corner] as usize]
    }
}

impl Geometry for Indexed<'_> {
    fn num_faces(&self) -> usize {
        self.tangents.len() / 3
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, triangle: usize, corner: usize) -> [f32; 3] {
        self.pick(&self.mesh.positions, triangle, corner)
    }

    fn normal(&self, triangle: usize, corner: usize) -> [f32; 3] {
        self.pick(&self.mesh.normals, triangle, corner)
    }

    fn tex_coord(&self, triangle: usize, corner: usize) -> [f32; 2] {
        self.pick(self.uvs, triangle, corner)
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, triangle: usize, corner: usize) {
        if let Some(space) = space {
            self.tangents[3 * triangle + corner] = space.tangent_encoded();
        }
    }
}

/// Gives the mesh tangents, and splits the vertices that get more than one. Returns the vertex that each new one was.
pub fn add(mesh: &mut Mesh, uv_set: usize) -> Vec<usize> {
    let mut indexed = Indexed { mesh, uvs: &mesh.uv_sets[uv_set], tangents: vec![[0.0; 4]; mesh.indices.len()] };
    if !mesh.indices.is_empty() {
        // Its error has no values yet.
        let _ = bevy_mikktspace::generate_tangents(&mut indexed);
    }
    let (tangents, old) = (indexed.tangents, std::mem::take(mesh));
    let mut weld = Weld::new(old.indices.clone(), old.positions.len());
    weld.split(|at| tangents[at]);
    let vertex = |at: usize| old.indices[at] as usize;
    mesh.positions = weld.gather(|at| old.positions[vertex(at)]);
    mesh.normals = weld.gather(|at| old.normals[vertex(at)]);
    mesh.tangents = weld.gather(|at| mend(tangents[at], old.normals[vertex(at)]));
    mesh.uv_sets = old.uv_sets.iter().map(|set| weld.gather(|at| set[vertex(at)])).collect();
    if !old.colors.is_empty() {
        mesh.colors = weld.gather(|at| old.colors[vertex(at)]);
    }
    let sources = weld.gather(vertex);
    (mesh.indices, mesh.parts) = (weld.vertices, old.parts);
    sources
}

/// A unit tangent with a sign of 1 or -1. A triangle without area in the texture has none of its own.
pub fn mend([x, y, z, sign]: [f32; 4], normal: [f32; 3]) -> [f32; 4] {
    let tangent = Vec3::new(x, y, z).try_normalize().unwrap_or_else(|| Vec3::from(normal).any_orthonormal_vector());
    tangent.extend(if sign < 0.0 { -1.0 } else { 1.0 }).into()
}
