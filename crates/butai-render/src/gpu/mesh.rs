//! Meshes on the device.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use butai_runtime::{Error, Result};
use butai_scene::Mesh;
use glam::Vec3;

use super::Gpu;
use super::uniforms::Vertex;
use crate::bounds::Extent;

pub(crate) struct GpuMesh {
    pub(super) vertices: wgpu::Buffer,
    pub(super) indices: wgpu::Buffer,
    pub source: Arc<Mesh>,
    pub extent: Extent,
    /// Those of the source, but safe to draw.
    pub parts: Vec<Range<u32>>,
    tips: OnceLock<Vec<Vec3>>,
}

impl GpuMesh {
    /// The vertices that lie furthest in each of 124 directions. From any side, they have nearly the mesh's outline.
    pub fn tips(&self) -> &[Vec3] {
        self.tips.get_or_init(|| {
            let points = self.source.positions.iter().step_by(self.source.positions.len() / 20_000 + 1);
            let points = points.map(|&it| Vec3::from(it)).filter(|it| it.is_finite()).enumerate();
            // As if the mesh filled a cube, so that a long one has tips at its sides too.
            let squeeze = self.extent.half().max(Vec3::splat(1e-20)).recip();
            let ways = (0..125).map(|at| (glam::ivec3(at % 5, at / 5 % 5, at / 25) - 2).as_vec3() * squeeze);
            let furthest = |way: Vec3| points.clone().max_by(|(_, a), (_, b)| a.dot(way).total_cmp(&b.dot(way)));
            ways.filter_map(furthest).collect::<std::collections::BTreeMap<_, _>>().into_values().collect()
        })
    }
}

impl Gpu {
    pub fn mesh(&self, mesh: &Arc<Mesh>) -> Result<Arc<GpuMesh>> {
        let bytes = (mesh.positions.len() * size_of::<Vertex>()).max(mesh.indices.len() * 4);
        if bytes as u64 > self.limits.max_buffer_size {
            let cause = format!("a mesh of {} vertices is too large for the graphics device", mesh.positions.len());
            return Err(Error::invalid(cause).with_hint("split it"));
        }
        Ok(self.meshes.get_or_make(Arc::as_ptr(mesh) as usize, || self.upload_mesh(mesh)))
    }

    fn upload_mesh(&self, mesh: &Arc<Mesh>) -> GpuMesh {
        let uv = |set: usize, at: usize| mesh.uv_sets.get(set).and_then(|set| set.get(at)).copied();
        let vertex = |(at, &position): (usize, &[f32; 3])| Vertex {
            position,
            normal: mesh.normals.get(at).copied().unwrap_or_default(),
            tangent: mesh.tangents.get(at).copied().unwrap_or_default(),
            uvs: [uv(0, at), uv(1, at).or(uv(0, at))].map(Option::unwrap_or_default),
            color: mesh.colors.get(at).map_or([255; 4], |color| color.map(|part| (part * 255.0 + 0.5) as u8)),
        };
        let vertices: Vec<_> = mesh.positions.iter().enumerate().map(vertex).collect();
        let is_whole = |part: &Range<u32>| {
            let indices = mesh.indices.get(part.start as usize..part.end as usize);
            indices.and_then(|it| it.iter().max()).is_some_and(|&last| (last as usize) < vertices.len())
        };
        let whole = mesh.parts.is_empty().then_some(0..mesh.indices.len() as u32);
        GpuMesh {
            vertices: self.filled(bytemuck::cast_slice(&vertices), wgpu::BufferUsages::VERTEX),
            indices: self.filled(bytemuck::cast_slice(&mesh.indices), wgpu::BufferUsages::INDEX),
            extent: mesh.positions.iter().map(|&it| Vec3::from(it)).collect(),
            parts: mesh.parts.iter().cloned().chain(whole).map(|it| if is_whole(&it) { it } else { 0..0 }).collect(),
            source: mesh.clone(),
            tips: OnceLock::new(),
        }
    }
}
