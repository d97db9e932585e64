//! A mesh apart from its model's rig, which follows any bones, as a SkinnedMeshRenderer's does.

use butai_runtime::Result;
use butai_scene::{Mesh, ObjectId, Space};
use glam::Mat4;
use mint::ColumnMatrix4;

use super::mesh::{Deformable, Deformers};
use super::pose::spread;
use super::{AnimatedMesh, AnimatedModel, MorphTarget, Rig};

/// A mesh as it was bound, with its blend shapes.
pub struct Skin {
    mesh: AnimatedMesh,
    /// The last is for the renderer's own node.
    inverse_binds: Vec<Mat4>,
    /// For each blend shape, the value at which each of its targets has its full weight.
    stops: Vec<Vec<f32>>,
}

impl Skin {
    /// That of the model's mesh with this id.
    pub fn of(model: &AnimatedModel, mesh: ObjectId) -> Option<Self> {
        let mesh = model.meshes.iter().find(|candidate| candidate.source == mesh)?;
        let stops = model.rig.channels_of(mesh.node).map(|(_, channel)| channel.stops.clone()).collect();
        Some(Self {
            mesh: mesh.clone(),
            inverse_binds: model.joints(mesh).map(|(_, bind)| bind.into()).collect(),
            stops,
        })
    }

    /// `weights` has the bones of each vertex, and `shapes` the frames of each blend shape with their values.
    pub fn new(
        mesh: Mesh,
        weights: Vec<Vec<(u32, f32)>>,
        inverse_binds: &[ColumnMatrix4<f32>],
        shapes: Vec<Vec<(f32, MorphTarget)>>,
    ) -> Result<Self> {
        let stops = shapes.iter().map(|frames| frames.iter().map(|(stop, _)| *stop).collect()).collect();
        let targets = shapes.into_iter().flatten().map(|(_, target)| target).collect();
        let inverse_binds: Vec<_> = inverse_binds.iter().map(|&bind| bind.into()).chain([Mat4::IDENTITY]).collect();
        let deformable = Deformable { mesh, weights, targets, ..Deformable::default() };
        let vertices = deformable.finish(inverse_binds.len(), &Space::UNITY.to(Space::UNITY))?;
        Ok(Self { mesh: Rig::empty().add_mesh(vertices, Deformers::rigid(0)), inverse_binds, stops })
    }

    /// How many bones it was bound to.
    pub fn bone_count(&self) -> usize {
        self.inverse_binds.len() - 1
    }

    /// The mesh in the world, given the world matrix of each bone and then of the renderer, and each blend shape's
    /// value from 0 to 1. `None` unless there is a matrix for each.
    pub fn deformed(&self, places: &[ColumnMatrix4<f32>], shapes: &[f32]) -> Option<Mesh> {
        let joint = |(&place, bind): (&ColumnMatrix4<f32>, &Mat4)| (Mat4::from(place) * *bind).into();
        let joints: Vec<_> = places.iter().zip(&self.inverse_binds).map(joint).collect();
        let mut weights = Vec::new();
        for (stops, &value) in self.stops.iter().zip(shapes.iter().chain(std::iter::repeat(&0.0))) {
            let start = weights.len();
            weights.resize(start + stops.len(), 0.0);
            spread(value, stops, &mut weights[start..]);
        }
        (places.len() == self.inverse_binds.len()).then(|| self.mesh.deformed(&joints, &weights))
    }
}

impl AnimatedMesh {
    /// A copy to draw, for [joint matrices](super::Pose::joint_matrices) and [weights](super::Pose::morph_weights).
    #[doc(hidden)]
    pub fn deformed(&self, joints: &[ColumnMatrix4<f32>], weights: &[f32]) -> Mesh {
        let mut mesh = Mesh::clone(&self.mesh);
        mesh.tangents.clear();
        self.deform_by(joints, weights, &mut mesh.positions, &mut mesh.normals);
        if joints.first().is_some_and(|&joint| Mat4::from(joint).determinant() < 0.0) {
            mesh.indices.as_chunks_mut::<3>().0.iter_mut().for_each(|corners| corners.reverse());
        }
        mesh
    }
}
