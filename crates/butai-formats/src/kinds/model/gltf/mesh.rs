//! A glTF mesh, with its primitives as parts.

use butai_runtime::Result;
use butai_scene::Mesh;
use glam::{Mat3, Mat4, Vec3, Vec4};
use gltf_json::mesh::{Mode, Primitive, Semantic};
use gltf_json::validation::Checked::Valid;

use super::accessor::List;
use super::file::File;
use crate::kinds::damaged;
use crate::kinds::model::weld;

/// How a node deforms its mesh.
#[derive(Clone, Copy)]
pub(super) struct Pose<'a> {
    /// The strength of each morph target.
    pub weights: &'a [f32],
    /// From the mesh's space to the node's, under each joint.
    pub joints: &'a [Mat4],
}

/// The triangles of a primitive.
pub(super) struct Part {
    pub mesh: Mesh,
    /// The places of the vertices that it uses in its accessors, rising.
    used: Vec<u32>,
    /// For each vertex of the mesh, its place in `used`.
    sources: Vec<u32>,
}

impl Part {
    /// An accessor's element for each vertex of the mesh.
    pub fn values<const N: usize>(&self, file: &File, list: &List<'_>) -> Result<Vec<[f32; N]>> {
        let values = list.pick(file, &self.used)?;
        Ok(self.sources.iter().map(|&at| values[at as usize]).collect())
    }
}

pub(super) fn has_triangles(primitive: &Primitive) -> bool {
    primitive.attributes.contains_key(&Valid(Semantic::Positions))
        && matches!(primitive.mode, Valid(Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan))
}

/// `None` for points and lines. Missing tangents are computed for `normal_map_set`. Without a pose, the vertices are
/// left for a skin to move.
pub(super) fn read(
    file: &File,
    primitive: &Primitive,
    pose: Option<Pose<'_>>,
    normal_map_set: Option<usize>,
) -> Result<Option<Part>> {
    let (is_bound, pose) = (pose.is_none(), pose.unwrap_or(Pose { weights: &[], joints: &[] }));
    let list = |semantic| primitive.attributes.get(&Valid(semantic)).map(|&index| List::new(file, index)).transpose();
    let Some(positions) = list(Semantic::Positions)? else { return Ok(None) };
    let listed = match primitive.indices {
        Some(indices) => List::new(file, indices)?.indices(file)?,
        None => file.spend(positions.len).map(|()| (0..positions.len as u32).collect())?,
    };
    let strip = |(at, it): (usize, &[u32])| [it[0], it[1 + at % 2], it[2 - at % 2]];
    let corners: Vec<u32> = match primitive.mode {
        Valid(Mode::Triangles) => listed[..listed.len() / 3 * 3].into(),
        Valid(Mode::TriangleStrip) => listed.windows(3).enumerate().flat_map(strip).collect(),
        Valid(Mode::TriangleFan) => listed.windows(2).skip(1).flat_map(|it| [it[0], it[1], listed[0]]).collect(),
        _ => return Ok(None),
    };
    // Primitives often share one long list of vertices.
    let mut used = corners.clone();
    used.sort_unstable();
    used.dedup();

    let mut mesh = Mesh::default();
    mesh.positions = positions.pick(file, &used)?;
    mesh.normals = list(Semantic::Normals)?.map_or(Ok(Vec::new()), |it| it.pick(file, &used))?;
    mesh.tangents = list(Semantic::Tangents)?.map_or(Ok(Vec::new()), |it| it.pick(file, &used))?;
    mesh.colors = list(Semantic::Colors(0))?.map_or(Ok(Vec::new()), |it| it.pick(file, &used))?;
    while let Some(set) = list(Semantic::TexCoords(mesh.uv_sets.len() as u32))?.filter(|_| mesh.uv_sets.len() < 8) {
        mesh.uv_sets.push(set.pick(file, &used)?.into_iter().map(|[u, v]| [u, 1.0 - v]).collect());
    }
    morph(file, primitive, pose.weights, &used, &mut mesh)?;
    if !pose.joints.is_empty() {
        let mut matrices = vec![(Mat4::ZERO, 0.0); used.len()];
        for set in 0.. {
            let (Some(joints), Some(weights)) = (list(Semantic::Joints(set))?, list(Semantic::Weights(set))?) else {
                break;
            };
            let influences = joints.pick::<4>(file, &used)?.into_iter().zip(weights.pick::<4>(file, &used)?);
            for ((sum, total), (joints, weights)) in matrices.iter_mut().zip(influences) {
                for (joint, weight) in joints.into_iter().zip(weights).filter(|(_, weight)| *weight > 0.0) {
                    let joint =
                        pose.joints.get(joint as usize).ok_or_else(|| damaged("a vertex names a missing joint"))?;
                    (*sum, *total) = (*sum + *joint * weight, *total + weight);
                }
            }
        }
        let moved = matrices.into_iter().enumerate().filter(|(_, (_, total))| *total > 0.0);
        moved.for_each(|(at, (sum, total))| transform(&mut mesh, at, sum / total));
    }
    weld::check_positions(&mesh)?;
    mesh.normals.iter_mut().for_each(|it| *it = Vec3::from(*it).normalize_or(Vec3::Y).into());

    let is_dense = used.last().is_none_or(|&last| last as usize + 1 == used.len());
    mesh.indices =
        if is_dense { corners } else { corners.iter().map(|it| used.partition_point(|at| at < it) as u32).collect() };
    let tangents_for = normal_map_set.filter(|_| mesh.tangents.is_empty() || mesh.normals.is_empty());
    let mut sources = Vec::from_iter(0..used.len() as u32);
    if mesh.normals.is_empty() || tangents_for.is_some() {
        let mut corners = weld::pick(&mesh, &mesh.indices);
        corners.tangents.clear();
        if corners.normals.is_empty() {
            weld::add_flat_normals(&mut corners);
        }
        if let Some(set) = tangents_for {
            weld::add_tangents(&mut corners, set);
        }
        let (welded, firsts) = weld::weld(&corners, if is_bound { &mesh.indices } else { &[] });
        sources = firsts.iter().map(|&corner| mesh.indices[corner as usize]).collect();
        mesh = welded;
    }
    Ok(Some(Part { mesh, used, sources }))
}

fn morph(file: &File, primitive: &Primitive, weights: &[f32], used: &[u32], mesh: &mut Mesh) -> Result<()> {
    for (target, &weight) in primitive.targets.iter().flatten().zip(weights).filter(|(_, weight)| **weight != 0.0) {
        for (offsets, values) in [(target.positions, &mut mesh.positions), (target.normals, &mut mesh.normals)] {
            let Some(offsets) = offsets else { continue };
            for (value, offset) in values.iter_mut().zip(List::new(file, offsets)?.pick(file, used)?) {
                *value = (Vec3::from(*value) + Vec3::from(offset) * weight).into();
            }
        }
    }
    Ok(())
}

fn transform(mesh: &mut Mesh, at: usize, matrix: Mat4) {
    let linear = Mat3::from_mat4(matrix);
    mesh.positions[at] = (linear * Vec3::from(mesh.positions[at]) + matrix.w_axis.truncate()).into();
    if let Some(normal) = mesh.normals.get_mut(at) {
        *normal = (linear.try_inverse().map_or(linear, |it| it.transpose()) * Vec3::from(*normal)).into();
    }
    if let Some(tangent) = mesh.tangents.get_mut(at) {
        *tangent = (linear * Vec4::from(*tangent).truncate()).normalize_or(Vec3::X).extend(tangent[3]).into();
    }
}

/// Adds `part` to `mesh`. An attribute that only one of them has gets a neutral value in the other.
pub(super) fn append(mesh: &mut Mesh, mut part: Mesh) {
    fn join<T: Copy>(all: &mut Vec<T>, more: Vec<T>, [before, after]: [usize; 2], neutral: T) {
        if !all.is_empty() || !more.is_empty() {
            all.resize(before, neutral);
            all.extend(more);
            all.resize(after, neutral);
        }
    }
    let (first, start) = (mesh.positions.len(), mesh.indices.len() as u32);
    let lengths = [first, first + part.positions.len()];
    mesh.positions.extend(part.positions);
    mesh.normals.extend(part.normals);
    join(&mut mesh.tangents, part.tangents, lengths, [1.0, 0.0, 0.0, 1.0]);
    join(&mut mesh.colors, part.colors, lengths, [1.0; 4]);
    let sets = mesh.uv_sets.len().max(part.uv_sets.len());
    mesh.uv_sets.resize(sets, Vec::new());
    part.uv_sets.resize(sets, Vec::new());
    mesh.uv_sets.iter_mut().zip(part.uv_sets).for_each(|(all, more)| join(all, more, lengths, [0.0; 2]));
    mesh.indices.extend(part.indices.iter().map(|index| index + first as u32));
    mesh.parts.push(start..mesh.indices.len() as u32);
}
