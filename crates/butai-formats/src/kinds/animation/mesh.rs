//! Meshes as they were bound, with what deforms them.

use std::ops::Range;
use std::sync::Arc;

use butai_runtime::Result;
use butai_scene::{Conversion, Mesh, ObjectId};
use glam::{Affine3A, Mat3A, Mat4, Quat, Vec3, Vec3A, Vec4};

use super::Pose;
use super::rig::{Channel, Joint, Rig};
use crate::kinds::damaged;
use crate::{Linked, Material, ModelMesh, Shared};

/// A mesh of an [`AnimatedModel`](crate::AnimatedModel), as one node shows it.
///
/// A vertex is first moved by each target, times its [weight](Pose::morph_weights). It is then taken to the model's
/// space by the sum of its [joints' matrices](Pose::joint_matrices), each times its weight.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AnimatedMesh {
    /// The node of the rig that shows it.
    pub node: usize,
    /// The triangles, neither skinned nor morphed.
    pub mesh: Arc<Mesh>,
    /// The material of each part, or why there is none.
    pub materials: Vec<Result<Shared<Material>>>,
    /// Sets of four joints for each vertex, the weightiest first. Without any, all follow the only joint.
    pub influences: Arc<[Influences]>,
    /// For each vertex, the share of it that its file wants skinned by dual quaternions, or nothing.
    /// [`deform`](Self::deform) heeds it, and a shader may ignore it at the cost of thinner joints.
    pub dual_quaternion_shares: Arc<[f32]>,
    /// The morph targets.
    pub targets: Arc<[MorphTarget]>,
    /// Whether the scene has its renderer, its node and those above that switched on.
    pub is_visible: bool,
    /// The id of the model's mesh.
    pub(super) source: ObjectId,
    pub(super) rig: u64,
    pub(super) joint_range: Range<usize>,
    pub(super) target_range: Range<usize>,
}

/// Four joints and their weights, for each vertex. Over all sets, the weights of a vertex add up to 1.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Influences {
    /// Places in the mesh's [`joint_matrices`](Pose::joint_matrices).
    pub joints: Vec<[u16; 4]>,
    /// 0 where a vertex has fewer.
    pub weights: Vec<[f32; 4]>,
}

/// A blend shape.
#[derive(Clone, Default, Debug)]
#[non_exhaustive]
pub struct MorphTarget {
    /// The name.
    pub name: String,
    /// What it adds to each position.
    pub positions: Vec<[f32; 3]>,
    /// What it adds to each normal, or nothing.
    pub normals: Vec<[f32; 3]>,
}

/// A mesh that is being read, in the axes of its file.
#[derive(Default)]
pub(crate) struct Deformable {
    pub mesh: Mesh,
    /// The joints and weights of each vertex, or nothing. A vertex with none follows the last joint.
    pub weights: Vec<Vec<(u32, f32)>>,
    pub dual_quaternion_shares: Vec<f32>,
    pub targets: Vec<MorphTarget>,
}

/// The vertex data of an [`AnimatedMesh`], which several nodes may share.
#[derive(Clone)]
pub(crate) struct Vertices {
    pub mesh: Arc<Mesh>,
    pub influences: Arc<[Influences]>,
    pub dual_quaternion_shares: Arc<[f32]>,
    pub targets: Arc<[MorphTarget]>,
}

/// What one node's mesh follows.
pub(crate) struct Deformers {
    pub node: u32,
    pub joints: Vec<Joint>,
    /// What the whole skin moves with as well.
    pub carrier: Option<Joint>,
    pub channels: Vec<Channel>,
}

impl Deformers {
    /// For a mesh that follows its own node alone.
    pub fn rigid(node: u32) -> Self {
        let joints = vec![Joint { node, inverse_bind: Affine3A::IDENTITY }];
        Self { node, joints, carrier: None, channels: Vec::new() }
    }
}

impl Deformable {
    pub fn finish(mut self, joint_count: usize, conversion: &Conversion) -> Result<Vertices> {
        if joint_count > 1 << 16 || self.weights.iter().flatten().any(|&(joint, _)| joint as usize >= joint_count) {
            return Err(damaged("a vertex names a missing joint, or a skin has more than 65,536"));
        }
        for weights in &mut self.weights {
            weights.retain(|(_, weight)| weight.is_finite() && *weight > 0.0);
            weights.sort_by(|a, b| b.1.total_cmp(&a.1));
            weights.extend(weights.is_empty().then_some((joint_count as u32 - 1, 1.0)));
            let total: f32 = weights.iter().map(|(_, weight)| weight).sum();
            weights.iter_mut().for_each(|(_, weight)| *weight /= total);
        }
        let set = |set: usize| {
            let four = |all: &Vec<_>| std::array::from_fn(|at| all.get(4 * set + at).copied().unwrap_or((0, 0.0)));
            let split = |four: [(u32, f32); 4]| (four.map(|(joint, _)| joint as u16), four.map(|(_, weight)| weight));
            let (joints, weights) = self.weights.iter().map(four).map(split).unzip();
            Influences { joints, weights }
        };
        let influences = (0..self.weights.iter().map(Vec::len).max().unwrap_or(0).div_ceil(4)).map(set).collect();
        self.mesh.convert(conversion);
        for target in &mut self.targets {
            target.positions.iter_mut().for_each(|offset| *offset = conversion.point((*offset).into()).into());
            target.normals.iter_mut().for_each(|offset| *offset = conversion.direction((*offset).into()).into());
        }
        let dual_quaternion_shares = self.dual_quaternion_shares.into();
        Ok(Vertices { mesh: Arc::new(self.mesh), influences, dual_quaternion_shares, targets: self.targets.into() })
    }
}

impl From<Arc<Mesh>> for Vertices {
    fn from(mesh: Arc<Mesh>) -> Self {
        Self { mesh, influences: Arc::default(), dual_quaternion_shares: Arc::default(), targets: Arc::default() }
    }
}

impl Rig {
    /// The stops of the channels must be as many as the targets.
    pub(crate) fn add_mesh(&mut self, vertices: Vertices, deformers: Deformers) -> AnimatedMesh {
        let Vertices { mesh, influences, dual_quaternion_shares, targets } = vertices;
        let joint_range = self.joints.len()..self.joints.len() + deformers.joints.len();
        let target_range = self.targets..self.targets + targets.len();
        self.joints.extend(deformers.joints);
        // The last joint is the mesh's own node, which has moved already.
        self.carried.extend(deformers.carrier.map(|carrier| (joint_range.start..joint_range.end - 1, carrier)));
        self.channels.extend(deformers.channels);
        self.targets = target_range.end;
        let (node, materials) = (deformers.node as usize, Vec::new());
        AnimatedMesh {
            node,
            mesh,
            materials,
            influences,
            dual_quaternion_shares,
            targets,
            is_visible: true,
            source: ObjectId(0),
            rig: self.number,
            joint_range,
            target_range,
        }
    }
}

impl AnimatedMesh {
    /// How many [joint matrices](Pose::joint_matrices) it has. The last follows its own node.
    pub fn joint_count(&self) -> usize {
        self.joint_range.len()
    }

    /// Morphs and skins the vertices on the CPU, into the model's space. Each slice is filled as far as it and the
    /// mesh reach, so an empty one is skipped. A pose of another model fills nothing.
    pub fn deform(&self, pose: &Pose, positions: &mut [[f32; 3]], normals: &mut [[f32; 3]]) {
        self.deform_by(pose.joint_matrices(self), pose.morph_weights(self), positions, normals);
    }

    pub(super) fn deform_by(
        &self,
        matrices: &[mint::ColumnMatrix4<f32>],
        weights: &[f32],
        positions: &mut [[f32; 3]],
        normals: &mut [[f32; 3]],
    ) {
        let Some(&only) = matrices.first() else { return };
        let morph = |out: &mut [[f32; 3]], base: &[[f32; 3]], offsets: fn(&MorphTarget) -> &[[f32; 3]]| {
            out.iter_mut().zip(base).for_each(|(out, base)| *out = *base);
            for (target, &weight) in self.targets.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
                for (out, &offset) in out.iter_mut().zip(offsets(target)) {
                    *out = (Vec3::from(*out) + Vec3::from(offset) * weight).into();
                }
            }
        };
        morph(positions, &self.mesh.positions, |target| &target.positions);
        morph(normals, &self.mesh.normals, |target| &target.normals);
        for at in 0..self.mesh.positions.len().min(positions.len().max(normals.len())) {
            let shares = self.influences.iter().flat_map(|set| set.joints[at].into_iter().zip(set.weights[at]));
            let shares = shares.map(|(joint, weight)| (Mat4::from(matrices[usize::from(joint)]), weight));
            let linear = shares.clone().map(|(matrix, weight)| matrix * weight).reduce(|sum, share| sum + share);
            let matrix = match (linear, self.dual_quaternion_shares.get(at)) {
                (Some(linear), Some(&share)) if share > 0.0 => {
                    Some(linear * (1.0 - share) + screw(shares) * share).filter(Mat4::is_finite).unwrap_or(linear)
                }
                _ => linear.unwrap_or(only.into()),
            };
            let axes = Mat3A::from_mat4(matrix);
            if let Some(position) = positions.get_mut(at) {
                *position = (axes * Vec3A::from(*position) + Vec3A::from_vec4(matrix.w_axis)).into();
            }
            if let Some(normal) = normals.get_mut(at) {
                let turn = axes.try_inverse().map_or(axes, |inverse| inverse.transpose());
                *normal = (turn * Vec3A::from(*normal)).normalize_or(Vec3A::Y).into();
            }
        }
    }

    /// With the materials that the model gives it.
    pub(crate) fn of(self, imported: &ModelMesh) -> Self {
        Self { materials: imported.materials.iter().map(Linked::get).collect(), source: imported.id, ..self }
    }

    pub(super) fn size(&self) -> usize {
        let targets = self.targets.iter().map(|target| 12 * (target.positions.len() + target.normals.len()));
        let own = self.influences.len() * self.mesh.positions.len() * 24 + targets.sum::<usize>();
        // A rigid mesh is the model's.
        if own > 0 { own + self.mesh.size() } else { 0 }
    }
}

/// The weighted mean of matrices as dual quaternions, which keeps a twisted limb's volume. Scales are averaged apart.
fn screw(shares: impl Iterator<Item = (Mat4, f32)>) -> Mat4 {
    let (mut real, mut dual, mut scales, mut first) = (Vec4::ZERO, Vec4::ZERO, Vec3::ZERO, None);
    for (matrix, weight) in shares.filter(|(_, weight)| *weight > 0.0) {
        let (scale, rotation, position) = matrix.to_scale_rotation_translation();
        let signed = weight.copysign(rotation.dot(*first.get_or_insert(rotation)));
        real += Vec4::from(rotation) * signed;
        dual += Vec4::from(Quat::from_vec4(position.extend(0.0)) * rotation) * signed;
        scales += scale * weight;
    }
    let [rotation, moved] = [real, dual].map(|part| Quat::from_vec4(part / real.length()));
    Mat4::from_scale_rotation_translation(scales, rotation, (moved * rotation.conjugate()).xyz())
}
